#pragma once

// Which cells are observed says something about their values: people rate the films that they chose
// to see. This file describes each row by where its training entries lie.

#include <array>
#include <span>
#include <vector>

#include "problem.hpp"
#include "tenfill/buffer.hpp"

namespace tenfill {

/// A row-major matrix with a row for each of this rank's rows of an axis.
struct RowMatrix {
  std::size_t rows = 0;
  std::size_t width = 0;  ///< A multiple of 8.
  Buffer<float> numbers;
};

/// The features of an axis's rows. The first is constant, and the second is the log of the row's
/// count. On the two most important axes, the others are the leading singular vectors of the matrix
/// that counts their entries. Over all ranks the columns are orthonormal, or 0. An untrained row is
/// 0.
struct Pattern {
  static constexpr std::size_t kPlainFeatures = 2;

  Pattern(const Problem& problem, int threads);

  std::array<RowMatrix, kAxes> features;
  std::array<std::size_t, kAxes> used{};          ///< The columns that are not 0.
  std::array<std::size_t, kAxes> trained_rows{};  ///< On all ranks.
};

/// The transpose of `left` times `right`, which has as many rows and `width` columns, summed over
/// the team.
std::vector<double> inner_products(const RowMatrix& left, const float* right, std::size_t width,
                                   Team& team, int threads);

/// Writes `left` times the row-major matrix `right` to `product`, which may be `left` itself.
void multiply_rows(const RowMatrix& left, std::span<const double> right, float* product,
                   int threads);

}  // namespace tenfill
