#include "model/grouping.hpp"

#include <algorithm>
#include <numeric>

namespace tenfill {

Groups groups_of(const Context& context, const TensorPart& part, std::vector<std::size_t> modes) {
  if (modes.size() < 2) return {std::move(modes)};
  CellSet combinations;
  Cell last{kUnknownRow};
  for (const Entry& entry : part.entries) {
    const Cell ids = only_modes(part.cell(entry), modes);
    if (std::exchange(last, ids) != ids) combinations.insert(ids);
  }
  return {std::move(modes), sorted_union(combinations, context.team)};
}

Groups united(const Groups& some, const Groups& others) {
  Groups both = {some.modes};
  std::ranges::set_union(some.combinations, others.combinations,
                         std::back_inserter(both.combinations));
  return both;
}

std::vector<std::size_t> series_modes(std::size_t modes) {
  std::vector<std::size_t> all_but_last(modes - 1);
  std::iota(all_but_last.begin(), all_but_last.end(), 0);
  return all_but_last;
}

View balanced_view(const Context& context, const TensorPart& part) {
  struct Merged {
    double rows;
    std::vector<std::size_t> modes;
  };
  std::vector<Merged> axes;
  for (const auto& ids : part.labels)
    axes.push_back({static_cast<double>(ids.size()), {axes.size()}});
  while (axes.size() > kAxes) {
    std::ranges::sort(axes, {}, [](const Merged& axis) { return std::tie(axis.rows, axis.modes); });
    axes[1].rows *= axes[0].rows;
    axes[1].modes.insert(axes[1].modes.end(), axes[0].modes.begin(), axes[0].modes.end());
    std::ranges::sort(axes[1].modes);
    axes.erase(axes.begin());
  }
  std::ranges::sort(axes, {}, [](const Merged& axis) { return axis.modes.back(); });
  View view;
  for (std::size_t axis = 0; axis < axes.size(); ++axis)
    view.axes[axis] = groups_of(context, part, axes[axis].modes);
  return view;
}

std::vector<std::string> group_labels(const Groups& groups, const Labels& labels) {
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
