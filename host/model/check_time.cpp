#include "model/check_time.hpp"

#include "correction/layout.hpp"
#include "data/bins.hpp"
#include "model/modes.hpp"

namespace tenfill {
namespace {

bool has_time(const Groups& groups, const Timeline& timeline) {
  return std::ranges::any_of(groups.modes,
                             [&](std::size_t mode) { return is_time(timeline, mode); });
}

bool rescales_by_time(const std::vector<Rescaling>& transform, const Timeline& timeline) {
  return std::ranges::any_of(
      transform, [&](const Rescaling& step) { return has_time(step.groups, timeline); });
}

bool folds_as_it_may(const View& view, const std::optional<Timeline>& timeline) {
  const auto count = [&](Fold fold) { return std::ranges::count(view.axes, fold, &Groups::fold); };
  if (count(Fold::kNone) == std::ssize(view.axes)) return true;
  return timeline && can_fold(*timeline) && count(Fold::kDay) == 1 && count(Fold::kSlot) == 1 &&
         std::ranges::all_of(view.axes, [&](const Groups& axis) {
           return axis.fold == Fold::kNone || axis == folded_groups(*timeline, axis.fold);
         });
}

Flaw flaw_in_layout(const Correction& correction, const Timeline& order, std::size_t modes) {
  const std::vector<std::size_t>& panel = correction.panel_modes;
  const auto is_of_series = [&](std::size_t mode) { return mode < modes && !is_time(order, mode); };
  const auto has_its_mode = [&](const Direction& direction) {
    return direction.kind != Direction::Kind::kMode ||
           std::ranges::count(panel, direction.mode) == 1;
  };
  constexpr std::size_t kMostSteps = 1000;
  if (std::ranges::all_of(panel, is_of_series) &&
      std::ranges::adjacent_find(panel, std::greater_equal()) == panel.end() &&
      correction.directions.size() <= kMostDirections &&
      (panel.empty() || !correction.directions.empty()) &&
      std::ranges::is_sorted(correction.directions, {}, &Direction::kind) &&
      std::ranges::all_of(correction.directions, has_its_mode) &&
      correction.solver_steps <= kMostSteps)
    return std::nullopt;
  return "the correction's directions do not fit the modes";
}

Flaw flaw_in_correction(const Model& model, const Correction& correction) {
  const std::vector<std::size_t> sizes = sizes_of(model.modes);
  if (correction.series_along >= sizes.size() || !SeriesKeys::can_number(sizes))
    return "the correction does not fit the modes";
  const Timeline order = order_of(sizes, model.timeline, correction);
  if (Flaw flaw = flaw_in_layout(correction, order, sizes.size())) return flaw;
  if (Flaw flaw = find_flaw(correction.transform, sizes)) return flaw;
  const auto is_apart = [&](const Member& member) { return keeps_time_apart(member.view, order); };
  if (rescales_by_time(correction.transform, order) ||
      !std::ranges::all_of(model.members, is_apart))
    return "a view does not fit the correction";
  const Layout layout(sizes, model.timeline, correction);
  if (model.observations &&
      !is_affordable(layout, model.observations->entries.size() + model.observations->elsewhere))
    return "the correction's panels are too large for its observations";
  const auto is_observed = [&](const Index& index) {
    return !model.observations || model.observations->elsewhere > 0 ||
           std::ranges::binary_search(model.observations->entries, index, {}, &Entry::index);
  };
  if (!std::ranges::all_of(correction.wild, is_observed))
    return "a wild value is not among the observations";
  const auto& [hidden, first, second, keeps_to_range, low_end, calibration] = correction.gate;
  if (first.size() != hidden * layout.sources.inputs() ||
      second.size() != (hidden + 1) * (layout.sources.proposals() + 1))
    return "the gate does not fit the correction's directions";
  return std::nullopt;
}

}  // namespace

bool keeps_time_apart(const View& view, const Timeline& timeline) {
  return !rescales_by_time(view.transform, timeline) &&
         std::ranges::none_of(view.axes, [&](const Groups& axis) {
           return axis.modes.size() > 1 && has_time(axis, timeline);
         });
}

Flaw find_flaw(const Timeline& timeline, const std::vector<std::size_t>& sizes) {
  constexpr std::size_t kMostTicks = std::size_t{1} << 31;
  const auto& [mode, ticks, period, slot_mode] = timeline;
  const bool fits_modes = mode < sizes.size() && !ticks.empty() && ticks.size() == sizes[mode] &&
                          (!slot_mode || (*slot_mode < sizes.size() && *slot_mode != mode &&
                                          period == sizes[*slot_mode]));
  // Ticks take memory, so a file may not claim many more of them than it has labels.
  const std::size_t most = 2 * (ticks.size() + most_empty_slices(ticks.size()));
  if (fits_modes && std::ranges::max(ticks) <= most && (slot_mode || period <= most) &&
      count_ticks(timeline) <= kMostTicks && SeriesKeys::can_number(sizes))
    return std::nullopt;
  return "the timeline does not fit the modes";
}

Flaw flaw_in_time(const Model& model) {
  if (model.timeline) {
    if (Flaw flaw = find_flaw(*model.timeline, sizes_of(model.modes))) return flaw;
  }
  for (const Member& member : model.members) {
    if (!folds_as_it_may(member.view, model.timeline) ||
        (model.timeline && !keeps_time_apart(member.view, *model.timeline)))
      return "a view does not fit the timeline";
  }
  return model.correction ? flaw_in_correction(model, *model.correction) : std::nullopt;
}

}  // namespace tenfill
