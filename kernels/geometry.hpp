#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>

#include "runtime/parallel.hpp"
#include "tenfill/entry.hpp"

namespace tenfill {

/// Consecutive rows.
struct RowSpan {
  std::size_t first = 0, count = 0;

  std::size_t end() const { return first + count; }
};

/// All parameters as one row-major matrix: the rows of axis 0, then of axis 1, then of axis 2. A
/// row holds `pairwise_rank` pairwise factors, the bias, `cp_rank` three-way factors, and then
/// zeros up to a multiple of 32 bytes.
struct Geometry {
  static constexpr std::size_t kRowAlignment = 8;

  Shape shape{};
  std::size_t pairwise_rank = 0;
  bool bias = true;  ///< Without biases, their column stays zero.
  std::size_t cp_rank = 0;
  bool is_signed = false;  ///< Whether parameters may be negative. Only alternating steps allow it.

  /// The bound below which no step takes a parameter.
  float lowest() const { return is_signed ? -INFINITY : 0; }

  std::size_t first_cp_column() const { return pairwise_rank + 1; }
  std::size_t columns() const { return first_cp_column() + cp_rank; }
  bool is_live(std::size_t column) const {
    return column == pairwise_rank ? bias : column < columns();
  }
  std::size_t stride() const { return round_up(columns(), kRowAlignment); }
  std::size_t rows() const { return first_row(kAxes); }
  std::size_t size() const { return rows() * stride(); }

  std::size_t first_row(std::size_t axis) const {
    std::size_t row = 0;
    for (std::size_t earlier = 0; earlier < axis; ++earlier) row += shape[earlier];
    return row;
  }

  RowSpan rows_of(std::size_t axis) const { return {first_row(axis), shape[axis]}; }

  /// The cells, observed or not, that a row of `axis` takes part in.
  double cells_per_row(std::size_t axis) const {
    return static_cast<double>(shape[(axis + 1) % kAxes]) *
           static_cast<double>(shape[(axis + 2) % kAxes]);
  }
  double cells() const { return static_cast<double>(shape[0]) * cells_per_row(0); }

  /// The three axes, from the one with the most rows to the one with the fewest.
  std::array<std::size_t, kAxes> axes_by_length() const {
    std::array<std::size_t, kAxes> axes = {0, 1, 2};
    std::ranges::sort(axes, [&](std::size_t a, std::size_t b) {
      return shape[a] != shape[b] ? shape[a] > shape[b] : a < b;
    });
    return axes;
  }
};

}  // namespace tenfill
