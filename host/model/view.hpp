#pragma once

// Looking through a View: from a cell to its three rows, and from its value to what factors fit.

#include <vector>

#include "data/labels.hpp"
#include "tenfill/train.hpp"

namespace tenfill {

/// The view of a plain model: an axis for each of up to three modes, and the values as they are.
View plain_view(std::size_t modes);

/// `sizes` are those of the modes.
std::size_t count_groups(const Groups& groups, const std::vector<std::size_t>& sizes);

Shape shape_of(const View& view, const std::vector<std::size_t>& sizes);

/// The ids that a group's cells share, with 0 in the other modes.
Cell ids_of_group(const Groups& groups, std::size_t group);

/// The cell's ids in those modes, with 0 in the others.
inline Cell only_modes(const Cell& cell, const std::vector<std::size_t>& modes) {
  Cell ids{};
  for (const std::size_t mode : modes) ids[mode] = cell[mode];
  return ids;
}

/// Finds the group of a cell. The groups must outlive it.
class GroupFinder {
 public:
  explicit GroupFinder(const Groups& groups) : modes_(groups.modes), places_(groups.combinations) {}

  /// kUnknownRow if there is none, or if one of the ids that decide it is unknown.
  std::uint32_t operator()(const Cell& cell) const {
    if (modes_.size() == 1) return cell[modes_[0]];
    return modes_.empty() ? 0 : find_combination(cell);
  }

 private:
  /// Not inline, so that the usual cases are.
  [[gnu::noinline]] std::uint32_t find_combination(const Cell& cell) const {
    return places_(only_modes(cell, modes_));
  }

  const std::vector<std::size_t>& modes_;
  CellPlaces places_;
};

/// Finds the row of a cell on each axis. The view must outlive it.
class RowFinder {
 public:
  explicit RowFinder(const View& view)
      : axes_{GroupFinder(view.axes[0]), GroupFinder(view.axes[1]), GroupFinder(view.axes[2])} {}

  Index operator()(const Cell& cell) const {
    return {axes_[0](cell), axes_[1](cell), axes_[2](cell)};
  }

 private:
  std::array<GroupFinder, kAxes> axes_;
};

/// What a whole transform does to the value of one cell.
struct Level {
  double offset = 0, scale = 1;

  double to_view(double value) const { return (value - offset) / scale; }
  double to_data(double value) const { return offset + scale * value; }

  friend bool operator==(const Level&, const Level&) = default;
};

/// What one step does in a group, which may be kUnknownRow.
inline Level level_at(const Rescaling& step, std::size_t group) {
  group = std::min(group, step.scales.size() - 1);
  return {step.offsets[group], step.scales[group]};
}

MemberSummary::Rescaled kind_of(const Rescaling& step);

/// Finds that for a cell. The transform must outlive it.
class LevelFinder {
 public:
  explicit LevelFinder(const std::vector<Rescaling>& transform) : transform_(transform) {
    for (const Rescaling& step : transform) groups_.emplace_back(step.groups);
  }

  Level operator()(const Cell& cell) const {
    Level level;
    for (std::size_t n = 0; n < groups_.size(); ++n) {
      const auto [offset, scale] = level_at(transform_[n], groups_[n](cell));
      level = {level.to_data(offset), level.scale * scale};
    }
    return level;
  }

 private:
  const std::vector<Rescaling>& transform_;
  std::vector<GroupFinder> groups_;
};

}  // namespace tenfill
