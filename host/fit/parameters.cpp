#include "fit/parameters.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "data/deal.hpp"
#include "data/random.hpp"
#include "model/sums.hpp"

namespace tenfill {
namespace {

constexpr std::size_t kTaskRows = 4096;

/// A signed factor, as a share of the usual size.
///
/// A product of three factors that are all near 0 has no slope in any of them, so they start around
/// 1. A matrix has no such trap, and starts around 0. Its spare axis gives the columns falling
/// weights, so that the first few take up the signal, and the others do not share it with them.
double signed_draw(const Shape& shape, std::size_t axis, std::size_t column, Random& random) {
  constexpr double kDeviation = 0.7;
  if (std::ranges::min(shape) > 1) return 1 + kDeviation * random.normal();
  return shape[axis] > 1 ? random.normal() : 1 / static_cast<double>(1 + column);
}

}  // namespace

std::vector<std::uint64_t> seeds_of_rows(std::span<const std::string> labels, std::size_t axis,
                                         std::uint64_t seed) {
  std::vector<std::uint64_t> seeds(labels.size());
  const std::uint64_t axis_seed = hash(hash(seed, "start"), axis);
  std::ranges::transform(labels, seeds.begin(),
                         [&](const std::string& label) { return hash(axis_seed, label); });
  return seeds;
}

Buffer<float> initial_parameters(const Problem& problem, const RowSeeds& seeds, int threads) {
  constexpr double kBiasShare = 1.0 / 3;
  const Geometry& geometry = problem.geometry;
  const auto rank = static_cast<double>(std::max(geometry.pairwise_rank, geometry.cp_rank));
  // Least squares would put the whole difference from the mean into the axis that it solves first.
  const double level = problem.alternating ? problem.mean() : 1;
  const double term_share = (geometry.is_signed ? 1 : level) * (1 - kBiasShare) /
                            (geometry.pairwise_rank > 0 && geometry.cp_rank > 0 ? 2 : 1);
  // Draws bring their own noise, so they start small.
  const double pair_factor = problem.draws ? 0.1 * std::pow(problem.variance(), 0.25)
                                           : std::sqrt(term_share / (kAxes * rank));
  const double cp_factor = std::cbrt(term_share / rank);

  // Factors must differ for the columns to part ways, but a row with few entries never unlearns
  // its noise. So the spread grows with the count, and is half at ten entries for each factor.
  const auto spread_for = [&](double count) {
    return problem.draws ? 2 : count / (count + 10 * rank);
  };

  const double middle = problem.draws ? 0 : 1;
  const Shape shape = problem.whole_geometry().shape;
  const auto draw = [&](std::size_t axis, double spread, Random& random, double size,
                        std::span<float> factors) {
    for (std::size_t column = 0; column < factors.size(); ++column) {
      const double share = geometry.is_signed && !problem.draws
                               ? signed_draw(shape, axis, column, random)
                               : random.uniform(middle - spread, middle + spread);
      factors[column] = static_cast<float>(size * share);
    }
  };
  const auto bias = static_cast<float>(level * (geometry.is_signed ? 1 : kBiasShare) / kAxes);

  Buffer<float> parameters(geometry.size());
  for (std::size_t axis = 0; axis < kAxes; ++axis) {
    parallel_ranges(
        geometry.shape[axis], kTaskRows, threads, [&](std::size_t begin, std::size_t end) {
          for (std::size_t n = begin; n < end; ++n) {
            const std::size_t row = geometry.first_row(axis) + n;
            const double spread = spread_for(problem.counts[row]);
            Random random(seeds[axis][n]);
            const auto values =
                std::span(parameters).subspan(row * geometry.stride(), geometry.stride());
            std::ranges::fill(values, 0.0F);
            draw(axis, spread, random, pair_factor, values.first(geometry.pairwise_rank));
            draw(axis, spread, random, cp_factor,
                 values.subspan(geometry.first_cp_column(), geometry.cp_rank));
            if (geometry.bias) values[geometry.pairwise_rank] = bias;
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

Factors to_factors(const Problem& problem, std::span<const float> parameters, int threads) {
  const Geometry& geometry = problem.geometry;
  // Data that are all zero have no unit, and their model is zero.
  const double unit = problem.sum_of_squares > 0 ? problem.unit : 0;
  std::vector<double> units(geometry.columns());
  for (std::size_t column = 0; column < units.size(); ++column)
    units[column] = column_unit(geometry, column, unit);
  const auto to_float = [](double value) {
    constexpr double kLargest = std::numeric_limits<float>::max();
    return static_cast<float>(std::clamp(value, -kLargest, kLargest));
  };

  Factors factors = {geometry.pairwise_rank, geometry.cp_rank};
  for (std::size_t axis = 0; axis < kAxes; ++axis) {
    const std::size_t rows = geometry.shape[axis];
    factors.pairwise[axis].resize(rows * geometry.pairwise_rank);
    factors.biases[axis].resize(geometry.bias ? rows : 0);
    factors.cp[axis].resize(rows * geometry.cp_rank);
    const auto counts = std::span(problem.counts).subspan(geometry.first_row(axis), rows);
    factors.counts[axis].assign(counts.begin(), counts.end());
    parallel_ranges(rows, kTaskRows, threads, [&](std::size_t begin, std::size_t end) {
      for (std::size_t n = begin; n < end; ++n) {
        const float* row = &parameters[(geometry.first_row(axis) + n) * geometry.stride()];
        for (std::size_t column = 0; column < units.size(); ++column) {
          if (geometry.is_live(column))
            parameter_of(factors, axis, n, column) = to_float(row[column] * units[column]);
        }
      }
    });
  }
  if (problem.shard.is_whole()) return factors;
  const std::size_t cut = problem.shard.axis();
  const auto gather = [&](auto& items) {
    items = gather_rows(problem.shard, items, items.size() / geometry.shape[cut]);
  };
  gather(factors.pairwise[cut]);
  gather(factors.biases[cut]);
  gather(factors.cp[cut]);
  gather(factors.counts[cut]);
  return factors;
}

}  // namespace tenfill
