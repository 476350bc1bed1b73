#include "model/view.hpp"

namespace tenfill {

View plain_view(std::size_t modes) {
  View view;
  for (std::size_t axis = 0; axis < std::min(modes, kAxes); ++axis) view.axes[axis].modes = {axis};
  return view;
}

std::size_t count_groups(const Groups& groups, const std::vector<std::size_t>& sizes) {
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

MemberSummary::Rescaled kind_of(const Rescaling& step) {
  return {step.groups.modes, std::ranges::count(step.offsets, 0) < std::ssize(step.offsets),
          std::ranges::count(step.scales, 1) < std::ssize(step.scales)};
}

MemberSummary summarise(const Member& member) {
  MemberSummary summary = {member.factors.form(), member.factors.term_rank(),
                           member.tuning.is_signed};
  std::ranges::transform(member.view.axes, summary.axes.begin(), &Groups::modes);
  for (const Rescaling& step : member.view.transform) summary.transform.push_back(kind_of(step));
  return summary;
}

}  // namespace tenfill
