#include "io/member_arrays.hpp"

#include <algorithm>

#include "data/timeline.hpp"

namespace tenfill {
namespace {

/// The letter of each axis's array.
constexpr std::string_view kPairwiseLetters = "UVW";
constexpr std::string_view kBiasLetters = "abc";
constexpr std::string_view kCpLetters = "ABC";

bool has_any(const ModelReader& file, const std::string& prefix, std::string_view letters) {
  return std::ranges::any_of(letters, [&](char letter) { return file.has(prefix + letter); });
}

/// Returns the term's rank.
std::size_t read_term(const ModelReader& file, const Shape& shape, const std::string& prefix,
                      std::string_view letters, std::array<std::vector<float>, kAxes>& factors) {
  if (!has_any(file, prefix, letters)) return 0;
  std::size_t rank = 0;
  for (std::size_t axis = 0; axis < kAxes; ++axis) {
    Array<float> factor = file.read<float>(prefix + letters[axis], 2);
    if (axis == 0) rank = factor.shape[1];
    if (const ArrayShape expected = {shape[axis], rank}; factor.shape != expected) {
      throw Fault(fmt::format("the array {} has the shape {}, not {}", prefix + letters[axis],
                              shape_text(factor.shape), shape_text(expected)));
    }
    factors[axis] = std::move(factor.items);
  }
  return rank;
}

void write_groups(const Groups& groups, const std::string& name, ModelWriter& file) {
  file.add(name + "_modes", {groups.modes.size()}, groups.modes);
  if (groups.modes.size() < 2) return;
  std::vector<std::uint32_t> ids;
  for (const Cell& combination : groups.combinations) {
    for (const std::size_t mode : groups.modes) ids.push_back(combination[mode]);
  }
  file.add(name + "_ids", {groups.combinations.size(), groups.modes.size()}, ids);
}

Groups read_groups(const ModelReader& file, const std::string& name) {
  Groups groups = {file.read<std::uint64_t>(name + "_modes", 1).items};
  if (groups.modes.size() < 2) return groups;
  const Array<std::uint32_t> ids = file.read<std::uint32_t>(name + "_ids", 2);
  if (ids.shape[1] != groups.modes.size() || std::ranges::max(groups.modes) >= kMaxModes)
    throw Fault(fmt::format("the array {}_ids does not fit its modes", name));
  for (auto id = ids.items.begin(); id != ids.items.end();) {
    Cell& combination = groups.combinations.emplace_back();
    for (const std::size_t mode : groups.modes) combination[mode] = *id++;
  }
  return groups;
}

std::string axis_name(const std::string& prefix, std::size_t axis) {
  return fmt::format("{}axis_{}", prefix, axis);
}

std::string rescaling_name(const std::string& prefix, std::size_t step) {
  return fmt::format("{}rescaling_{}", prefix, step);
}

}  // namespace

void write_factors(const Factors& factors, const Shape& shape, const std::string& prefix,
                   ModelWriter& file) {
  for (std::size_t axis = 0; axis < kAxes && factors.pairwise_rank > 0; ++axis) {
    file.add(prefix + kPairwiseLetters[axis], {shape[axis], factors.pairwise_rank},
             factors.pairwise[axis]);
  }
  for (std::size_t axis = 0; axis < kAxes && factors.has_biases(); ++axis)
    file.add(prefix + kBiasLetters[axis], {shape[axis]}, factors.biases[axis]);
  for (std::size_t axis = 0; axis < kAxes && factors.cp_rank > 0; ++axis)
    file.add(prefix + kCpLetters[axis], {shape[axis], factors.cp_rank}, factors.cp[axis]);
}

Factors read_factors(const ModelReader& file, const Shape& shape, const std::string& prefix) {
  Factors factors;
  factors.pairwise_rank = read_term(file, shape, prefix, kPairwiseLetters, factors.pairwise);
  factors.cp_rank = read_term(file, shape, prefix, kCpLetters, factors.cp);
  for (std::size_t axis = 0; axis < kAxes && has_any(file, prefix, kBiasLetters); ++axis)
    factors.biases[axis] = file.read<float>(prefix + kBiasLetters[axis], 1).items;
  return factors;
}

void write_transform(const std::vector<Rescaling>& transform, const std::string& prefix,
                     ModelWriter& file) {
  for (std::size_t step = 0; step < transform.size(); ++step) {
    const auto& [groups, offsets, scales] = transform[step];
    const std::string name = rescaling_name(prefix, step);
    write_groups(groups, name, file);
    file.add(name + "_offsets", {offsets.size()}, offsets);
    file.add(name + "_scales", {scales.size()}, scales);
  }
}

std::vector<Rescaling> read_transform(const ModelReader& file, const std::string& prefix) {
  std::vector<Rescaling> transform;
  for (std::string name; file.has((name = rescaling_name(prefix, transform.size())) + "_modes");) {
    transform.push_back({read_groups(file, name), file.read<double>(name + "_offsets", 1).items,
                         file.read<double>(name + "_scales", 1).items});
  }
  return transform;
}

void write_view(const View& view, const std::string& prefix, ModelWriter& file) {
  for (std::size_t axis = 0; axis < kAxes; ++axis) {
    write_groups(view.axes[axis], axis_name(prefix, axis), file);
    if (const Fold fold = view.axes[axis].fold; fold != Fold::kNone)
      file.add_one(axis_name(prefix, axis) + "_fold", name_of(fold));
  }
  write_transform(view.transform, prefix, file);
  if (view.takes_root) file.add_one(prefix + "takes_root", std::uint8_t{1});
}

View read_view(const ModelReader& file, const std::string& prefix,
               const std::optional<Timeline>& timeline) {
  View view = {.transform = read_transform(file, prefix),
               .takes_root = file.read_one<std::uint8_t>(prefix + "takes_root").value_or(0) != 0};
  for (std::size_t axis = 0; axis < kAxes; ++axis) {
    const std::string name = axis_name(prefix, axis);
    const Fold fold = file.read_choice<Fold>(name + "_fold").value_or(Fold::kNone);
    if (fold == Fold::kNone) {
      view.axes[axis] = read_groups(file, name);
    } else if (timeline && can_fold(*timeline)) {
      view.axes[axis] = folded_groups(*timeline, fold);
    } else {
      throw Fault(fmt::format("the array {}_fold needs a timeline with a period", name));
    }
  }
  return view;
}

void write_tuning(const Tuning& tuning, const std::string& prefix, ModelWriter& file) {
  file.add_one(prefix + "signed_factors", static_cast<std::uint8_t>(tuning.is_signed));
  file.add_one(prefix + "loss", name_of(tuning.loss));
  file.add_one(prefix + "weights", name_of(tuning.weights));
  if (tuning.lambda) file.add_one(prefix + "lambda", *tuning.lambda);
  if (tuning.valid_mae) file.add_one(prefix + "valid_mae", *tuning.valid_mae);
  if (tuning.valid_nmae) file.add_one(prefix + "valid_nmae", *tuning.valid_nmae);
  if (tuning.chosen_on) file.add_one(prefix + "chosen_on", std::uint64_t{*tuning.chosen_on});
  if (tuning.is_drawn) file.add_one(prefix + "drawn", std::uint8_t{1});
  if (!tuning.strengths) return;
  std::vector<double> strengths;
  for (const auto& terms : *tuning.strengths)
    strengths.insert(strengths.end(), terms.begin(), terms.end());
  file.add(prefix + "strengths", {kAxes, strengths.size() / kAxes}, strengths);
}

Tuning read_tuning(const ModelReader& file, const std::string& prefix) {
  Tuning tuning = {
      .is_signed = file.read_one<std::uint8_t>(prefix + "signed_factors").value_or(0) != 0,
      .loss = file.read_choice<Loss>(prefix + "loss").value_or(Loss::kSquared),
      .weights = file.read_choice<Weights>(prefix + "weights").value_or(Weights::kEqual),
      .lambda = file.read_one<double>(prefix + "lambda"),
      .valid_mae = file.read_one<double>(prefix + "valid_mae"),
      .valid_nmae = file.read_one<double>(prefix + "valid_nmae"),
      .chosen_on = file.read_one<std::uint64_t>(prefix + "chosen_on"),
      .is_drawn = file.read_one<std::uint8_t>(prefix + "drawn").value_or(0) != 0};
  if (!file.has(prefix + "strengths")) return tuning;
  const Array<double> numbers = file.read<double>(prefix + "strengths", 2);
  Strengths& strengths = tuning.strengths.emplace();
  if (numbers.shape != ArrayShape{kAxes, strengths[0].size()} ||
      !std::ranges::all_of(numbers.items, [](double x) { return x >= 0 && std::isfinite(x); })) {
    throw Fault(fmt::format("the array {}strengths is damaged", prefix));
  }
  for (auto number = numbers.items.begin(); auto& terms : strengths) {
    for (double& strength : terms) strength = *number++;
  }
  return tuning;
}

}  // namespace tenfill
