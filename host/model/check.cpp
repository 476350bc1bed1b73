#include "model/check.hpp"

#include <fmt/format.h>
#include <tsl/robin_set.h>

#include <algorithm>
#include <cmath>

#include "model/check_time.hpp"
#include "model/modes.hpp"
#include "model/view.hpp"
#include "tenfill/error.hpp"

namespace tenfill {
namespace {

bool fits(const Groups& groups, const std::vector<std::size_t>& sizes) {
  const auto exists = [&](std::size_t mode) { return mode < sizes.size(); };
  const auto is_within = [&](const Cell& ids) {
    return std::ranges::all_of(groups.modes,
                               [&](std::size_t mode) { return ids[mode] < sizes[mode]; });
  };
  if (groups.fold != Fold::kNone && groups.of_times.empty()) return false;
  return std::ranges::all_of(groups.modes, exists) &&
         std::ranges::all_of(groups.combinations, is_within) && count_groups(groups, sizes) > 0;
}

/// One of a member's arrays, by the name that it has in a file.
struct NamedArray {
  char name;
  const std::vector<float>& values;
  std::size_t needed;
};

std::vector<NamedArray> arrays_of(const Factors& factors, const Shape& shape) {
  const bool has_biases = std::ranges::count(factors.biases, 0, &std::vector<float>::size) < 3;
  std::vector<NamedArray> arrays;
  for (std::size_t axis = 0; axis < kAxes; ++axis) {
    arrays.push_back({"UVW"[axis], factors.pairwise[axis], shape[axis] * factors.pairwise_rank});
    arrays.push_back({"ABC"[axis], factors.cp[axis], shape[axis] * factors.cp_rank});
    arrays.push_back({"abc"[axis], factors.biases[axis], has_biases ? shape[axis] : 0});
  }
  return arrays;
}

Flaw flaw_in_sizes(const Member& member, const std::vector<std::size_t>& sizes) {
  if (Flaw flaw = find_flaw(member.view, sizes)) return flaw;
  const Factors& factors = member.factors;
  if (factors.term_rank() > kMaxRank)
    return fmt::format("the rank is {}, not from 1 to {}", factors.term_rank(), kMaxRank);
  const Shape shape = shape_of(member.view, sizes);
  for (const auto& [name, values, needed] : arrays_of(factors, shape)) {
    if (values.size() != needed)
      return fmt::format("the array {} has {} values where {} are needed", name, values.size(),
                         needed);
  }
  for (std::size_t axis = 0; axis < kAxes; ++axis) {
    const auto& counts = factors.counts[axis];
    if (!counts.empty() &&
        (counts.size() != shape[axis] || std::ranges::none_of(counts, std::identity())))
      return fmt::format("the array counts_{} does not fit the labels", axis);
  }
  return std::nullopt;
}

bool are_finite(const auto& numbers) {
  return std::ranges::all_of(numbers, [](auto number) { return std::isfinite(number); });
}

bool is_whole(const Calibration& calibration) {
  const auto& [edges, quantiles] = calibration;
  return quantiles.size() == (edges.size() + 1) * Calibration::kQuantiles && are_finite(edges) &&
         are_finite(quantiles) && std::ranges::is_sorted(edges);
}

Flaw flaw_in_calibrations(const Model& model) {
  const std::vector<Calibration>& all = model.calibrations;
  const bool fits_gate = !model.correction ||
                         model.correction->gate.calibration.quantiles.empty() ||
                         is_whole(model.correction->gate.calibration);
  if (fits_gate && (all.empty() || all.size() == 1 + model.modes.size()) &&
      std::ranges::all_of(all, is_whole))
    return std::nullopt;
  return "the quantiles of its errors are damaged";
}

Flaw flaw_in_sizes(const Model& model) {
  if (model.modes.empty() || model.modes.size() > kMaxModes)
    return fmt::format("it has {} modes, not 1 to {}", model.modes.size(), kMaxModes);
  for (std::size_t n = 0; n < model.modes.size(); ++n) {
    const Mode& mode = model.modes[n];
    if (mode.labels.empty()) return fmt::format("the array labels_{} is empty", n);
    if (!mode.counts.empty() && mode.counts.size() != mode.labels.size())
      return fmt::format("the counts of mode {} do not fit its labels", n);
  }
  if (model.members.empty()) return "it has no member";
  if (!(model.bounds.lowest <= model.bounds.highest)) return "its bounds are not in order";
  for (const Member& member : model.members) {
    if (Flaw flaw = flaw_in_sizes(member, sizes_of(model.modes))) return flaw;
  }
  if (Flaw flaw = flaw_in_calibrations(model)) return flaw;
  return flaw_in_time(model);
}

Flaw flaw_in_numbers(const Member& member, const std::vector<std::size_t>& sizes) {
  for (const auto& [name, values, needed] :
       arrays_of(member.factors, shape_of(member.view, sizes))) {
    if (!are_finite(values))
      return fmt::format("the array {} holds a value that is not finite", name);
    if (!member.tuning.is_signed && std::ranges::any_of(values, [](float x) { return x < 0; }))
      return fmt::format("the array {} holds a negative value", name);
  }
  return std::nullopt;
}

Flaw flaw_in_numbers(const std::vector<Rescaling>& transform) {
  for (const auto& [groups, offsets, scales] : transform) {
    if (!are_finite(offsets) || !are_finite(scales) || std::ranges::min(scales) <= 0)
      return "an offset or a scale is out of range";
  }
  return std::nullopt;
}

}  // namespace

Flaw find_flaw(const std::vector<Rescaling>& transform, const std::vector<std::size_t>& sizes) {
  for (const auto& [groups, offsets, scales] : transform) {
    if (!fits(groups, sizes) || groups.fold != Fold::kNone ||
        scales.size() != count_groups(groups, sizes) + 1 || offsets.size() != scales.size()) {
      return "a rescaling does not fit the modes";
    }
  }
  return std::nullopt;
}

Flaw find_flaw(const View& view, const std::vector<std::size_t>& sizes) {
  if (const auto empty = std::ranges::find(sizes, 0); empty != sizes.end())
    return fmt::format("the array labels_{} is empty", empty - sizes.begin());
  std::vector<std::size_t> uses(sizes.size());
  for (const Groups& axis : view.axes) {
    if (!fits(axis, sizes)) return "an axis does not fit the modes";
    // A time that is folded has one axis for its days, and one for its slots.
    for (const std::size_t mode : axis.modes) uses[mode] += axis.fold != Fold::kSlot ? 1 : 0;
  }
  if (std::ranges::count(uses, 1) != std::ssize(uses)) return "a mode is not on exactly one axis";
  return find_flaw(view.transform, sizes);
}

Flaw find_flaw(const Model& model) {
  if (Flaw flaw = flaw_in_sizes(model)) return flaw;
  for (std::size_t mode = 0; mode < model.modes.size(); ++mode) {
    tsl::robin_set<std::string_view> seen;
    seen.reserve(model.modes[mode].labels.size());
    for (const std::string& label : model.modes[mode].labels) {
      if (!seen.insert(label).second)
        return fmt::format("the array labels_{} repeats the id {:?}", mode, label.substr(0, 40));
    }
  }
  for (const Member& member : model.members) {
    if (Flaw flaw = flaw_in_numbers(member, sizes_of(model.modes))) return flaw;
    if (Flaw flaw = flaw_in_numbers(member.view.transform)) return flaw;
  }
  if (!model.correction) return std::nullopt;
  if (!are_finite(model.correction->gate.first) || !are_finite(model.correction->gate.second) ||
      !std::isfinite(model.correction->gate.low_end))
    return "the gate holds a value that is not finite";
  return flaw_in_numbers(model.correction->transform);
}

void check_sizes(const Model& model) {
  if (const Flaw flaw = flaw_in_sizes(model)) throw InputError("the model is unsound: " + *flaw);
}

}  // namespace tenfill
