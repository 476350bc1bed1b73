#include "model/grouping.hpp"

#include <algorithm>

#include "data/timeline.hpp"

namespace tenfill {

Groups groups_of(const Context& context, const TensorPart& part, std::vector<std::size_t> modes) {
  if (modes.size() < 2) return {std::move(modes)};
  CellSet combinations;
  // Entries in a row mostly differ only on axes that these modes are not on.
  Index mask{};
  for (const std::size_t mode : modes) mask[axis_of(mode, part.modes())] = kUnknownRow;
  const Entry* last = nullptr;
  for (const Entry& entry : part.entries) {
    const auto differs = [&](std::size_t axis) {
      return (entry.index[axis] ^ last->index[axis]) & mask[axis];
    };
    if (last == nullptr || (differs(0) | differs(1) | differs(2)) != 0)
      combinations.insert(only_modes(part.cell(entry), modes));
    last = &entry;
  }
  return {std::move(modes), sorted_union(combinations, context.team)};
}

Groups united(const Groups& some, const Groups& others) {
  Groups both = {some.modes};
  std::ranges::set_union(some.combinations, others.combinations,
                         std::back_inserter(both.combinations));
  return both;
}

std::vector<std::size_t> series_modes(std::size_t modes, const std::optional<Timeline>& timeline) {
  std::vector<std::size_t> others;
  for (std::size_t mode = 0; mode < modes; ++mode) {
    if (timeline ? !is_time(*timeline, mode) : mode + 1 < modes) others.push_back(mode);
  }
  return others;
}

View balanced_view(const Context& context, const TensorPart& part,
                   const std::optional<Timeline>& timeline, bool folds_time) {
  struct Merged {
    double rows;
    std::vector<std::size_t> modes;
  };
  std::vector<Merged> merged;
  std::vector<Groups> axes;
  for (std::size_t mode = 0; mode < part.modes(); ++mode) {
    if (!timeline || !is_time(*timeline, mode)) {
      merged.push_back({static_cast<double>(part.labels[mode].size()), {mode}});
    } else if (folds_time) {
      axes = {folded_groups(*timeline, Fold::kDay), folded_groups(*timeline, Fold::kSlot)};
    } else {
      axes.push_back({{mode}});
    }
  }
  while (axes.size() + merged.size() > kAxes) {
    std::ranges::sort(merged, {}, [](const Merged& one) { return std::tie(one.rows, one.modes); });
    merged[1].rows *= merged[0].rows;
    merged[1].modes.insert(merged[1].modes.end(), merged[0].modes.begin(), merged[0].modes.end());
    std::ranges::sort(merged[1].modes);
    merged.erase(merged.begin());
  }
  for (const Merged& one : merged) axes.push_back(groups_of(context, part, one.modes));
  std::ranges::sort(axes, {},
                    [](const Groups& axis) { return std::pair(axis.modes.back(), axis.fold); });
  View view;
  std::ranges::move(axes, view.axes.begin());
  return view;
}

std::vector<std::string> group_labels(const Groups& groups, const Labels& labels) {
  if (groups.fold != Fold::kNone) return numbered_labels(0, count_groups(groups, sizes_of(labels)));
  if (groups.modes.size() == 1) return labels[groups.modes[0]];
  std::vector<std::string> texts(count_groups(groups, sizes_of(labels)));
  for (std::size_t group = 0; group < groups.combinations.size(); ++group) {
    // No id holds a zero byte.
    for (const std::size_t mode : groups.modes)
      texts[group].append(labels[mode][groups.combinations[group][mode]]).push_back('\0');
  }
  return texts;
}

std::array<std::vector<std::uint32_t>, kAxes> count_rows(const Context& context,
                                                         const TensorPart& part, const View& view) {
  const Shape shape = shape_of(view, sizes_of(part.labels));
  std::array<std::vector<std::uint64_t>, kAxes> sums;
  for (std::size_t axis = 0; axis < kAxes; ++axis) sums[axis].resize(shape[axis]);
  const RowFinder rows_of(view);
  for (const Entry& entry : part.entries) {
    const Index index = rows_of(part.cell(entry));
    for (std::size_t axis = 0; axis < kAxes; ++axis) ++sums[axis][index[axis]];
  }
  std::array<std::vector<std::uint32_t>, kAxes> counts;
  for (std::size_t axis = 0; axis < kAxes; ++axis) {
    context.team.sum(std::span(sums[axis]));
    counts[axis].assign(sums[axis].begin(), sums[axis].end());
  }
  return counts;
}

}  // namespace tenfill
