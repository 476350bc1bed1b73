#include "model/member_margins.hpp"

#include <algorithm>

#include "model/ensemble.hpp"
#include "model/locator.hpp"
#include "model/modes.hpp"
#include "runtime/collectives.hpp"

namespace tenfill {

std::vector<Calibration> calibrate_members(const Context& context, const Model& model,
                                           const TensorPart& held_out) {
  constexpr double kSample = 8000;
  constexpr std::uint64_t kEntriesForOneHiding = 4;
  const std::size_t count = total(context.team, held_out.entries.size());
  if (count == 0) return {};
  const std::size_t modes = model.modes.size();
  const Locator locator(model, held_out.labels, {});
  const Ensemble ensemble(model.members, sizes_of(model.modes), /*meets_unknown_ids=*/true, {});
  std::vector<std::vector<Miss>> misses(1 + modes);
  const auto add_miss = [&](std::size_t kind, const Cell& cell, float value) {
    double mean = 0;
    ensemble.predict({&cell, 1}, &kNoTick, &mean);
    mean = std::clamp(mean, model.bounds.lowest, model.bounds.highest);
    misses[kind].push_back({static_cast<float>(mean), static_cast<float>(value - mean)});
  };
  const double share = kSample / static_cast<double>(count);
  for (const Entry& entry : held_out.entries) {
    const auto [i, j, k] = entry.index;
    const std::uint64_t draw = mix((std::uint64_t{i} << 32 | j) * kGoldenRatio + k);
    if (to_unit(draw) >= share) continue;
    const Cell cell = locator.to_model()(held_out.cell(entry));
    const bool has_known_ids = is_known(cell);
    if (has_known_ids) add_miss(0, cell, entry.value);
    for (std::size_t mode = 0; mode < modes; ++mode) {
      // Few entries all serve for each mode.
      const bool hides =
          has_known_ids && (share > kEntriesForOneHiding || draw % kEntriesForOneHiding == 0);
      if (!hides && cell[mode] != kUnknownRow) continue;
      Cell hidden = cell;
      hidden[mode] = kUnknownRow;
      add_miss(1 + mode, hidden, entry.value);
    }
  }
  std::vector<Calibration> calibrations(misses.size());
  std::ranges::transform(misses, calibrations.begin(), [&](const std::vector<Miss>& own) {
    return calibrate(joined<Miss>(context.team, own));
  });
  // If every entry had an unknown id, those errors are all that there is to go by.
  const auto is_empty = [](const Calibration& one) { return one.quantiles.empty(); };
  const auto some = std::ranges::find_if_not(calibrations, is_empty);
  if (some == calibrations.end()) return {};
  std::ranges::replace_if(calibrations, is_empty, Calibration(*some));
  return calibrations;
}

MemberMargins::MemberMargins(const Model& model, double level)
    : known_(model.calibrations.empty() ? Calibration() : model.calibrations.front(), level) {
  unknown_.reserve(model.modes.size());
  for (std::size_t mode = 0; mode < model.modes.size(); ++mode)
    unknown_.emplace_back(model.calibrations[1 + mode], level);
}

Interval MemberMargins::operator()(const Cell& cell, float prediction) const {
  Interval widest = known_(prediction);
  for (std::size_t mode = 0; mode < unknown_.size(); ++mode) {
    if (cell[mode] != kUnknownRow) continue;
    const auto [lower, upper] = unknown_[mode](prediction);
    widest = {std::min(widest.lower, lower), std::max(widest.upper, upper)};
  }
  return widest;
}

}  // namespace tenfill
