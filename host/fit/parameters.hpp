#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "problem.hpp"
#include "tenfill/train.hpp"

// Parameters on the host, laid out as a Geometry says and in the problem's unit.

namespace tenfill {

/// For each row of each axis, the seed of its random start.
using RowSeeds = std::array<std::vector<std::uint64_t>, kAxes>;

/// A row's seed depends only on `seed`, its axis and its label.
std::vector<std::uint64_t> seeds_of_rows(std::span<const std::string> labels, std::size_t axis,
                                         std::uint64_t seed);

/// A start that predicts about 1 or, for alternating steps, the mean. A row depends only on its
/// seed and its count.
Buffer<float> initial_parameters(const Problem& problem, const RowSeeds& seeds, int threads);

/// The mean of the axis's rows that are `trained`, on all ranks.
std::vector<float> mean_row(const Problem& problem, std::size_t axis,
                            const std::vector<bool>& trained, std::span<const float> parameters,
                            int threads);

/// Sets each row that is not `trained` to the mean of its axis's rows that are.
void fill_untrained_rows(const Problem& problem, const std::vector<bool>& trained,
                         std::span<float> parameters, int threads);

/// What a column's parameters are multiplied by when the values are multiplied by `unit`.
double column_unit(const Geometry& geometry, std::size_t column, double unit);

/// The same for strengths of shrinkage.
Strengths scaled(Strengths strengths, double unit);

/// Where factors keep a parameter. The column must be live.
auto& parameter_of(auto& factors, std::size_t axis, std::size_t row, std::size_t column) {
  const std::size_t rank = factors.pairwise_rank;
  if (column < rank) return factors.pairwise[axis][row * rank + column];
  if (column == rank) return factors.biases[axis][row];
  return factors.cp[axis][row * factors.cp_rank + column - rank - 1];
}

/// The rows of all ranks, in the unit of the values that were fitted.
Factors to_factors(const Problem& problem, std::span<const float> parameters, int threads);

}  // namespace tenfill
