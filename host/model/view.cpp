#include "model/view.hpp"

namespace tenfill {

View plain_view(std::size_t modes) {
  View view;
  for (std::size_t axis = 0; axis < std::min(modes, kAxes); ++axis) view.axes[axis].modes = {axis};
  return view;
}

bool is_plain_view(const View& view, std::size_t modes) {
  return modes <= kAxes && view.transform.empty() && !view.takes_root &&
         view.axes == plain_view(modes).axes;
}

std::size_t count_groups(const Groups& groups, const std::vector<std::size_t>& sizes) {
  if (groups.fold != Fold::kNone) return std::size_t{std::ranges::max(groups.of_times)} + 1;
  if (groups.modes.size() == 1) return sizes[groups.modes[0]];
  return groups.modes.empty() ? 1 : groups.combinations.size();
}

Shape shape_of(const View& view, const std::vector<std::size_t>& sizes) {
  Shape shape{};
  for (std::size_t axis = 0; axis < kAxes; ++axis)
    shape[axis] = count_groups(view.axes[axis], sizes);
  return shape;
}

Cell ids_of_group(const Groups& groups, std::size_t group) {
  if (groups.modes.size() > 1) return groups.combinations[group];
  Cell ids{};
  for (const std::size_t mode : groups.modes) ids[mode] = static_cast<std::uint32_t>(group);
  return ids;
}

GroupFinder::GroupFinder(const Groups& groups)
    : modes_(groups.modes),
      of_times_(groups.fold != Fold::kNone ? groups.of_times.data() : nullptr) {
  constexpr double kPlacesForOneGroup = 16;
  if (modes_.size() < 2) return;
  double places = 1;
  for (const std::size_t mode : modes_) {
    for (const Cell& ids : groups.combinations)
      sizes_[mode] = std::max(sizes_[mode], ids[mode] + 1);
    places *= sizes_[mode];
  }
  if (places > kPlacesForOneGroup * static_cast<double>(groups.combinations.size())) {
    places_.emplace(groups.combinations);
    return;
  }
  table_.assign(static_cast<std::size_t>(places), kUnknownRow);
  for (std::uint32_t group = 0; group < groups.combinations.size(); ++group) {
    std::size_t place = 0;
    for (const std::size_t mode : modes_)
      place = place * sizes_[mode] + groups.combinations[group][mode];
    table_[place] = group;
  }
}

std::uint32_t GroupFinder::find_combination(const Cell& cell) const {
  if (places_) return (*places_)(only_modes(cell, modes_));
  std::size_t place = 0;
  for (const std::size_t mode : modes_) {
    if (cell[mode] >= sizes_[mode]) return kUnknownRow;
    place = place * sizes_[mode] + cell[mode];
  }
  return table_[place];
}

MemberSummary::Rescaled kind_of(const Rescaling& step) {
  return {step.groups.modes, std::ranges::count(step.offsets, 0) < std::ssize(step.offsets),
          std::ranges::count(step.scales, 1) < std::ssize(step.scales)};
}

MemberSummary summarise(const Member& member) {
  MemberSummary summary = {member.factors.form(), member.factors.term_rank(),
                           member.tuning.is_signed};
  std::ranges::transform(member.view.axes, summary.axes.begin(), &Groups::modes);
  summary.folds_time = std::ranges::count(member.view.axes, Fold::kDay, &Groups::fold) > 0;
  summary.takes_root = member.view.takes_root;
  for (const Rescaling& step : member.view.transform) summary.transform.push_back(kind_of(step));
  return summary;
}

ModelSummary summarise(const Model& model) {
  ModelSummary summary = {.bounds = model.bounds};
  for (const Member& member : model.members) summary.members.push_back(summarise(member));
  if (const auto& timeline = model.timeline)
    summary.time = {timeline->mode, timeline->period, timeline->slot_mode};
  if (model.correction) summary.correction = model.correction->directions;
  return summary;
}

}  // namespace tenfill
