#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "problem.hpp"
#include "tenfill/train.hpp"

// Parameters on the host, laid out as a Geometry says and in the problem's unit.

namespace tenfill {

/// A start that predicts about 1 or, for alternating steps, the mean. A row depends only on the
/// seed and on its own axis, label and count.
Buffer<float> initial_parameters(const Problem& problem, const Labels& labels, std::uint64_t seed,
                                 int threads);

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

/// Where a model keeps a parameter. The column must be live.
auto& parameter_of(auto& model, std::size_t axis, std::size_t row, std::size_t column) {
  if (column < model.rank) return model.factors[axis][row * model.rank + column];
  if (column == model.rank) return model.biases[axis][row];
  return model.cp_factors[axis][row * model.cp_rank + column - model.rank - 1];
}

/// The model in the data's units. Rows that are not frozen and have no entries become the mean row,
/// in `parameters` too.
Model to_model(const Problem& problem, const Labels& labels, std::span<float> parameters,
               int threads);

}  // namespace tenfill
