#include "fit/parameters.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "data/random.hpp"
#include "model/sums.hpp"

namespace tenfill {
namespace {

constexpr std::size_t kTaskRows = 4096;

}  // namespace

Buffer<float> initial_parameters(const Problem& problem, const Labels& labels, std::uint64_t seed,
                                 int threads) {
  constexpr double kBiasShare = 1.0 / 3;
  const Geometry& geometry = problem.geometry;
  const auto rank = static_cast<double>(std::max(geometry.pairwise_rank, geometry.cp_rank));
  // Least squares would put the whole difference from the mean into the axis that it solves first.
  const double level =
      problem.alternating ? problem.sum / static_cast<double>(problem.train_count()) : 1;
  const double term_share =
      level * (1 - kBiasShare) / (geometry.pairwise_rank > 0 && geometry.cp_rank > 0 ? 2 : 1);
  const double pair_factor = std::sqrt(term_share / (kAxes * rank));
  const double cp_factor = std::cbrt(term_share / rank);

  // Factors must differ for the columns to part ways, but a row with few entries never unlearns
  // its noise. So the spread grows with the count, and is half at ten entries for each factor.
  const auto spread_for = [&](double count) { return count / (count + 10 * rank); };

  Buffer<float> parameters(geometry.size());
  for (std::size_t axis = 0; axis < kAxes; ++axis) {
    const std::uint64_t axis_seed = hash(hash(seed, "start"), axis);
    parallel_ranges(
        geometry.shape[axis], kTaskRows, threads, [&](std::size_t begin, std::size_t end) {
          for (std::size_t n = begin; n < end; ++n) {
            const std::size_t row = geometry.first_row(axis) + n;
            const double spread = spread_for(problem.counts[row]);
            Random random(hash(axis_seed, labels[axis][n]));
            const auto values =
                std::span(parameters).subspan(row * geometry.stride(), geometry.stride());
            std::ranges::fill(values, 0.0F);
            const auto draw = [&](std::span<float> factors, double size) {
              for (float& value : factors)
                value = static_cast<float>(size * random.uniform(1 - spread, 1 + spread));
            };
            draw(values.first(geometry.pairwise_rank), pair_factor);
            draw(values.subspan(geometry.first_cp_column(), geometry.cp_rank), cp_factor);
            if (geometry.bias)
              values[geometry.pairwise_rank] = static_cast<float>(level * kBiasShare / kAxes);
          }
        });
  }
  return parameters;
}

std::vector<float> mean_row(const Problem& problem, std::size_t axis,
                            const std::vector<bool>& trained, std::span<const float> parameters,
                            int threads) {
  const std::size_t stride = problem.geometry.stride();
  const RowSpan rows = problem.geometry.rows_of(axis);
  return mean_of_rows(
      parameters.subspan(rows.first * stride, rows.count * stride), stride,
      [&](std::size_t row) { return trained[rows.first + row]; }, problem.shard.team_across(axis),
      threads);
}

void fill_untrained_rows(const Problem& problem, const std::vector<bool>& trained,
                         std::span<float> parameters, int threads) {
  const Geometry& geometry = problem.geometry;
  for (std::size_t axis = 0; axis < kAxes; ++axis) {
    const std::vector<float> mean = mean_row(problem, axis, trained, parameters, threads);
    for (auto row = geometry.first_row(axis); row < geometry.first_row(axis + 1); ++row) {
      if (!trained[row]) std::ranges::copy(mean, &parameters[row * geometry.stride()]);
    }
  }
}

double column_unit(const Geometry& geometry, std::size_t column, double unit) {
  if (column == geometry.pairwise_rank) return unit;
  return column < geometry.pairwise_rank ? std::sqrt(unit) : std::cbrt(unit);
}

Strengths scaled(Strengths strengths, double unit) {
  // A strength times a parameter's square has the unit of a squared value.
  for (auto& [pairwise, bias, three_way] : strengths) {
    pairwise *= unit;
    three_way *= unit * std::cbrt(unit);
  }
  return strengths;
}

Model to_model(const Problem& problem, const Labels& labels, std::span<float> parameters,
               int threads) {
  const Geometry& geometry = problem.geometry;
  fill_untrained_rows(problem, problem.trained_rows(), parameters, threads);

  // Data that are all zero have no unit, and their model is zero.
  const double unit = problem.sum_of_squares > 0 ? problem.unit : 0;
  std::vector<double> units(geometry.columns());
  for (std::size_t column = 0; column < units.size(); ++column)
    units[column] = column_unit(geometry, column, unit);
  const auto to_float = [](double value) {
    return static_cast<float>(std::min<double>(value, std::numeric_limits<float>::max()));
  };

  Model model{.labels = labels, .rank = geometry.pairwise_rank, .cp_rank = geometry.cp_rank};
  for (std::size_t axis = 0; axis < kAxes; ++axis) {
    const std::size_t rows = geometry.shape[axis];
    model.factors[axis].resize(rows * geometry.pairwise_rank);
    model.biases[axis].resize(geometry.bias ? rows : 0);
    model.cp_factors[axis].resize(rows * geometry.cp_rank);
    const auto counts = std::span(problem.counts).subspan(geometry.first_row(axis), rows);
    model.counts[axis].assign(counts.begin(), counts.end());
    parallel_ranges(rows, kTaskRows, threads, [&](std::size_t begin, std::size_t end) {
      for (std::size_t n = begin; n < end; ++n) {
        const float* row = &parameters[(geometry.first_row(axis) + n) * geometry.stride()];
        for (std::size_t column = 0; column < units.size(); ++column) {
          if (geometry.is_live(column))
            parameter_of(model, axis, n, column) = to_float(row[column] * units[column]);
        }
      }
    });
  }
  return model;
}

}  // namespace tenfill
