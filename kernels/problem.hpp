#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <typeindex>
#include <unordered_map>
#include <vector>

#include "parallel.hpp"
#include "tenfill/entry.hpp"

namespace tenfill {

/// All parameters as one row-major matrix: the rows of mode 0, then of mode 1, then of mode 2. A
/// row holds `rank` pairwise factors, the bias, `cp_rank` three-way factors, and then zeros up to a
/// multiple of 32 bytes.
struct Geometry {
  static constexpr std::size_t kRowAlignment = 8;

  Shape shape{};
  std::size_t rank = 0;
  bool bias = true;  ///< Without biases, their column stays zero.
  std::size_t cp_rank = 0;

  std::size_t first_cp_column() const { return rank + 1; }
  std::size_t columns() const { return first_cp_column() + cp_rank; }
  bool is_live(std::size_t column) const { return column == rank ? bias : column < columns(); }
  std::size_t stride() const { return round_up(columns(), kRowAlignment); }
  std::size_t rows() const { return first_row(kModes); }
  std::size_t size() const { return rows() * stride(); }

  std::size_t first_row(std::size_t mode) const {
    std::size_t row = 0;
    for (std::size_t earlier = 0; earlier < mode; ++earlier) row += shape[earlier];
    return row;
  }

  /// The cells, observed or not, that a row of `mode` takes part in.
  double cells_per_row(std::size_t mode) const {
    return static_cast<double>(shape[(mode + 1) % kModes]) *
           static_cast<double>(shape[(mode + 2) % kModes]);
  }
  double cells() const { return static_cast<double>(shape[0]) * cells_per_row(0); }

  /// The three modes, from the one with the most rows to the one with the fewest.
  std::array<std::size_t, kModes> modes_by_length() const {
    std::array<std::size_t, kModes> modes = {0, 1, 2};
    std::ranges::sort(modes, [&](std::size_t a, std::size_t b) {
      return shape[a] != shape[b] ? shape[a] > shape[b] : a < b;
    });
    return modes;
  }
};

/// An entry's weight w in every sum. It is taken at the point from which a step starts.
enum class Weighting : std::uint8_t {
  kEqual,     ///< 1
  kLevel,     ///< 3 / (1 + 2 yhat)
  kAbsolute,  ///< 1 / max(smoothing, |y - yhat|), which turns the square into the absolute value.
};

using LayoutCache = std::unordered_map<std::type_index, std::shared_ptr<const void>>;

/// What a back end is built for. It copies what it needs, so the entries may go once it exists.
struct Problem {
  Geometry geometry;
  std::span<const Entry> train;       ///< Each cell at most once, in any order.
  std::span<const Entry> valid;       ///< May be empty.
  std::vector<std::uint32_t> counts;  ///< The number of training entries of each row.
  std::vector<bool> frozen;           ///< Rows that stay as they are; empty for none.
  double unit = 1;                    ///< Back ends work on value / unit.
  double sum_of_squares = 0;          ///< Of the training values, in that unit.
  double sum = 0;                     ///< Likewise.
  bool alternating = false;           ///< Whether steps are those of AlternatingPasses.
  Weighting weighting = Weighting::kEqual;
  /// If set, back ends for copies of this problem share their layouts, whatever their method.
  std::shared_ptr<LayoutCache> layouts;

  /// The paper's model, loss and update, whose sums have kernels of their own.
  bool is_plain() const {
    return geometry.cp_rank == 0 && weighting == Weighting::kEqual && !alternating;
  }

  bool is_trained(std::size_t row) const {
    return counts[row] > 0 || (!frozen.empty() && frozen[row]);
  }

  /// The counts, with 0 for each row that stays.
  std::vector<std::uint32_t> moving_counts() const {
    std::vector<std::uint32_t> moving = counts;
    for (std::size_t row = 0; row < frozen.size(); ++row) {
      if (frozen[row]) moving[row] = 0;
    }
    return moving;
  }

  float scaled(float value) const { return static_cast<float>(value * (1 / unit)); }

  void set_unit(double new_unit) {
    sum_of_squares *= (unit / new_unit) * (unit / new_unit);
    sum *= unit / new_unit;
    unit = new_unit;
  }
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
Problem make_problem(const Geometry& geometry, std::span<const Entry> train, int threads);

}  // namespace tenfill
