#include <algorithm>
#include <cmath>

#include "io/model_archive.hpp"
#include "tenfill/error.hpp"
#include "tenfill/hinge.hpp"
#include "tenfill/io.hpp"

namespace tenfill::hinge {
namespace {

constexpr ModelKind kKind = {.name = "hinge", .version = 2};

/// What both saving and loading demand, so that a model that was saved can be loaded.
void check_model(const Model& model) {
  const auto [smaller, larger] = model.classes;
  if (!std::isfinite(smaller) || !std::isfinite(larger) || smaller >= larger) {
    throw Fault("the array classes does not hold two ascending numbers");
  }
  if (std::ranges::adjacent_find(model.features, std::greater_equal()) != model.features.end()) {
    throw Fault("the array features does not ascend");
  }
  if (model.weights.size() != model.features.size()) {
    throw Fault(fmt::format("the array weights has {} values where {} are needed",
                            model.weights.size(), model.features.size()));
  }
  if (!std::isfinite(model.intercept)) throw Fault("the array intercept is not finite");
  if (!std::ranges::all_of(model.weights, [](double w) { return std::abs(w) <= kLargestNumber; })) {
    throw Fault(fmt::format("the array weights holds NaN or a value beyond {}", kLargestNumber));
  }
}

ModelWriter encode_model(const Model& model, const std::filesystem::path& path) try {
  check_model(model);
  ModelWriter writer;
  writer.add("classes", {2}, std::vector(model.classes.begin(), model.classes.end()));
  writer.add("features", {model.features.size()}, model.features);
  writer.add("weights", {model.weights.size()}, model.weights);
  // Version 1 has no intercept, and is the same otherwise.
  if (model.intercept != 0) writer.add_one("intercept", model.intercept);
  writer.add_meta({kKind.name, model.intercept != 0 ? kKind.version : 1}, model.meta);
  return writer;
} catch (const Fault& fault) {
  throw InputError(fmt::format("{}: cannot save the model: {}", path.string(), fault.what()));
}

}  // namespace

void save_model(const Model& model, const std::filesystem::path& path) {
  check_output_kind(path, FileKind::kHingeModel);
  encode_model(model, path).save(path);
}

std::filesystem::path save_model_as_new(const Model& model, const std::filesystem::path& stem) {
  return encode_model(model, stem.string() + ".npz").save_as_new(stem);
}

Model load_model(const std::filesystem::path& path) try {
  const ModelReader file(path);
  Model model{.meta = file.meta(kKind)};
  const std::vector<double> classes = file.read<double>("classes", 1).items;
  if (classes.size() == 2) model.classes = {classes[0], classes[1]};
  model.features = file.read<std::uint64_t>("features", 1).items;
  model.weights = file.read<double>("weights", 1).items;
  model.intercept = file.read_one<double>("intercept").value_or(0);
  check_model(model);
  return model;
} catch (const Fault& fault) {
  throw InputError(fmt::format("{}: {}", path.string(), fault.what()));
}

}  // namespace tenfill::hinge
