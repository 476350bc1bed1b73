#include "fit/checkpoint_version_1.hpp"

#include <algorithm>

#include "fit/fingerprint.hpp"

namespace tenfill {
namespace {

struct StateField {
  const char* name;
  std::size_t size;  ///< 0 for the one that has all the numbers that the others leave.
};

std::vector<StateField> layout_for(const Recipe& recipe) {
  std::vector<StateField> layout = {{"iteration", 1}, {"best", 2}, {"error", 1}};
  const auto add = [&](std::initializer_list<StateField> fields) {
    layout.insert(layout.end(), fields);
  };
  if (recipe.solver == Solver::kAls) {
    add({{"steps", 2}, {"loss", 1}, {"noise", 1}, {"strengths", 9}, {"priors", 0}});
  } else if (recipe.solver == Solver::kSgd) {
    add({{"rate", 1}, {"loss", 1}});
  } else {
    add({{"random", 1}, {"particles", 0}, {"winner", 2}, {"rounds_to_search", 1}});
  }
  add({{"mark", 2}});
  if (recipe.loss == Loss::kAbsolute) add({{"smoothing", 1}});
  return layout;
}

}  // namespace

Fields fields_of_version_1(const ModelReader& file, const Recipe& recipe) {
  const std::vector<std::uint64_t> numbers = file.read<std::uint64_t>("state", 1).items;
  const std::vector<StateField> layout = layout_for(recipe);
  std::size_t fixed = 0;
  for (const StateField& field : layout) fixed += field.size;
  if (numbers.size() < fixed) throw Fault("the array state is damaged");
  Fields fields;
  std::span<const std::uint64_t> left = numbers;
  for (const auto [name, size] : layout) {
    const auto own = left.first(size > 0 ? size : numbers.size() - fixed);
    fields[name].assign(own.begin(), own.end());
    left = left.subspan(own.size());
  }
  return fields;
}

std::vector<double> valid_maes_of_version_1(const ModelReader& file, std::size_t points) {
  return file.has("valid_mae") ? file.read<double>("valid_mae", 1).items
                               : std::vector<double>(points, -1);
}

Array<double> search_of_version_1(const ModelReader& file, std::size_t columns) {
  return file.has("search") ? file.read<double>("search", 2) : Array<double>{{0, columns}, {}};
}

std::uint64_t early_fingerprint(std::uint64_t of_data, std::span<const float> first_parameters) {
  return hash_floats(of_data, first_parameters);
}

bool may_have_checkpoint(const CheckpointOptions& options) {
  std::error_code unreadable;
  if (options.path.empty() || !options.automatic) return exists(options.path, unreadable);
  const std::filesystem::path stem = absolute(options.path, unreadable);
  return std::ranges::any_of(std::filesystem::directory_iterator(stem.parent_path(), unreadable),
                             [&](const std::filesystem::path& file) {
                               return file.extension() == ".checkpoint" &&
                                      file.stem().stem() == stem.filename();
                             });
}

}  // namespace tenfill
