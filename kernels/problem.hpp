#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <typeindex>
#include <unordered_map>
#include <vector>

#include "geometry.hpp"
#include "shard.hpp"

namespace tenfill {

/// An entry's weight w in every sum. It is taken at the point from which a step starts.
enum class Weighting : std::uint8_t {
  kEqual,     ///< 1
  kLevel,     ///< 3 / (1 + 2 max(yhat, 0))
  kAbsolute,  ///< 1 / max(smoothing, |y - yhat|), which turns the square into the absolute value.
};

using LayoutCache = std::unordered_map<std::type_index, std::shared_ptr<const void>>;

/// What a back end is built for. It copies what it needs, so the entries may go once it exists.
/// In a team, the geometry and the entries are those of this rank, and the counts and sums are of
/// all ranks.
struct Problem {
  Geometry geometry;
  std::span<const Entry> train;       ///< Each cell at most once, in any order.
  std::span<const Entry> valid;       ///< May be empty.
  std::vector<std::uint32_t> counts;  ///< The number of training entries of each row.
  std::vector<bool> frozen;           ///< Rows that stay as they are; empty for none.
  double unit = 1;                    ///< Back ends work on value / unit.
  double sum_of_squares = 0;          ///< Of the training values, in that unit.
  double sum = 0;                     ///< Likewise.
  bool has_negative_values = false;   ///< Among the training values.
  bool alternating = false;           ///< Whether steps are those of AlternatingPasses.
  bool draws = false;                 ///< Whether they are draws.
  std::size_t time_axis = kAxes;      ///< The one that is known to be time, if any.
  Weighting weighting = Weighting::kEqual;
  /// If set, back ends for copies of this problem share their layouts, whatever their method.
  std::shared_ptr<LayoutCache> layouts;

  Shard shard;
  std::vector<std::uint32_t> held_counts;  ///< The counts of `train`, if they are not `counts`.
  std::size_t train_elsewhere = 0, valid_elsewhere = 0;  ///< The entries of the other ranks.

  Team& team() const { return shard.team(); }
  std::size_t train_count() const { return train.size() + train_elsewhere; }
  std::size_t valid_count() const { return valid.size() + valid_elsewhere; }
  Geometry whole_geometry() const { return shard.whole(geometry); }

  /// By length, but with time last: users and films say the most, however many days there are.
  std::array<std::size_t, kAxes> axes_by_importance() const {
    const Geometry whole = whole_geometry();
    std::array<std::size_t, kAxes> axes = whole.axes_by_length();
    for (std::size_t n = 1; n < kAxes && whole.shape[axes.back()] > 1; ++n) {
      if (axes[n - 1] == time_axis) std::swap(axes[n - 1], axes[n]);
    }
    return axes;
  }

  /// The paper's model, loss and update, whose sums have kernels of their own.
  bool is_plain() const {
    return geometry.cp_rank == 0 && weighting == Weighting::kEqual && !alternating;
  }

  bool is_trained(std::size_t row) const {
    return counts[row] > 0 || (!frozen.empty() && frozen[row]);
  }

  std::vector<bool> trained_rows() const {
    std::vector<bool> trained(counts.size());
    for (std::size_t row = 0; row < trained.size(); ++row) trained[row] = is_trained(row);
    return trained;
  }

  /// The counts, with 0 for each row that stays.
  std::vector<std::uint32_t> moving_counts() const {
    std::vector<std::uint32_t> moving = counts;
    for (std::size_t row = 0; row < frozen.size(); ++row) {
      if (frozen[row]) moving[row] = 0;
    }
    return moving;
  }

  /// Of the training values, in the problem's unit.
  double mean() const { return sum / static_cast<double>(train_count()); }
  double variance() const {
    return std::max(0.0, sum_of_squares / static_cast<double>(train_count()) - mean() * mean());
  }

  float scaled(float value) const { return static_cast<float>(value * (1 / unit)); }

  void set_unit(double new_unit) {
    sum_of_squares *= (unit / new_unit) * (unit / new_unit);
    sum *= unit / new_unit;
    unit = new_unit;
  }
};

/// What a rank adds to a plain problem's training error, so that a sum over the ranks has each term
/// once: sum y^2, and the terms of these rows.
struct OwnErrorTerms {
  explicit OwnErrorTerms(const Problem& problem);

  double sum_of_squares;
  RowSpan rows;
};

/// `Layout(problem, arguments...)`, or the one that was built before. It must depend only on the
/// shape, the entries, the unit and the frozen rows.
template <class Layout, class... Arguments>
std::shared_ptr<const Layout> shared_layout(const Problem& problem, const Arguments&... arguments) {
  if (!problem.layouts) return std::make_shared<const Layout>(problem, arguments...);
  std::shared_ptr<const void>& kept = (*problem.layouts)[typeid(Layout)];
  if (!kept) kept = std::make_shared<const Layout>(problem, arguments...);
  return std::static_pointer_cast<const Layout>(kept);
}

/// Counts the rows' entries, and takes the RMS of the training values as the unit unless it is 0.
Problem make_problem(const Geometry& geometry, std::span<const Entry> train, int threads,
                     const Shard& shard = {});

}  // namespace tenfill
