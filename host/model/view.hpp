#pragma once

// Looking through a View: from a cell to its three rows, and from its value to what factors fit.

#include <memory>
#include <vector>

#include "correction/base.hpp"
#include "data/labels.hpp"
#include "model/unseen_levels.hpp"
#include "tenfill/train.hpp"

namespace tenfill {

/// The view of a plain model: an axis for each of up to three modes, and the values as they are.
View plain_view(std::size_t modes);

/// Whether it makes a matrix of the data, or less.
inline bool has_spare_axis(const View& view) { return view.axes.back().modes.empty(); }

bool is_plain_view(const View& view, std::size_t modes);

/// `sizes` are those of the modes.
std::size_t count_groups(const Groups& groups, const std::vector<std::size_t>& sizes);

Shape shape_of(const View& view, const std::vector<std::size_t>& sizes);

/// The ids that a group's cells share, with 0 in the other modes. The groups must not be folded.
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
  explicit GroupFinder(const Groups& groups);

  /// kUnknownRow if there is none, or if one of the ids that decide it is unknown.
  std::uint32_t operator()(const Cell& cell) const {
    if (modes_.size() != 1) return modes_.empty() ? 0 : find_combination(cell);
    const std::uint32_t id = cell[modes_[0]];
    return of_times_ != nullptr && id != kUnknownRow ? of_times_[id] : id;
  }

 private:
  /// Not inline, so that the usual cases are.
  std::uint32_t find_combination(const Cell& cell) const;

  const std::vector<std::size_t>& modes_;
  const std::uint32_t* of_times_;
  // Combinations are looked up in a table of all that their ids allow or, if those are far more, by
  // hash.
  Cell sizes_{};
  std::vector<std::uint32_t> table_;
  std::optional<CellPlaces> places_;
};

/// Finds the row of a cell on each axis. The view must outlive it.
class RowFinder {
 public:
  explicit RowFinder(const View& view)
      : axes_{GroupFinder(view.axes[0]), GroupFinder(view.axes[1]), GroupFinder(view.axes[2])} {}

  Index operator()(const Cell& cell) const {
    return {axes_[0](cell), axes_[1](cell), axes_[2](cell)};
  }

  std::uint32_t on(std::size_t axis, const Cell& cell) const { return axes_[axis](cell); }

 private:
  std::array<GroupFinder, kAxes> axes_;
};

/// The power of a view, and its inverse. Both keep the sign, so that they take any value.
inline double signed_root(double value) { return std::copysign(std::sqrt(std::abs(value)), value); }

template <class Number>
Number signed_square(Number value) {
  return value * std::abs(value);
}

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
    for (const Rescaling& step : transform) {
      groups_.emplace_back(step.groups);
      unseen_.push_back(step.groups.modes.size() > 1 ? std::make_shared<UnseenLevels>(step)
                                                     : nullptr);
    }
  }

  Level operator()(const Cell& cell) const {
    Level level;
    for (std::size_t n = 0; n < groups_.size(); ++n) {
      const std::uint32_t group = groups_[n](cell);
      const auto [offset, scale] =
          group == kUnknownRow && unseen_[n] ? (*unseen_[n])(cell) : level_at(transform_[n], group);
      level = {level.to_data(offset), level.scale * scale};
    }
    return level;
  }

 private:
  const std::vector<Rescaling>& transform_;
  std::vector<GroupFinder> groups_;
  std::vector<std::shared_ptr<const UnseenLevels>> unseen_;
};

}  // namespace tenfill
