#include "correction/reference.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace tenfill {
namespace {

using Matrix = std::vector<std::vector<double>>;

/// Gauss-Jordan elimination of a positive definite matrix.
Matrix inverse_of(Matrix matrix) {
  for (std::size_t pivot = 0; pivot < matrix.size(); ++pivot) {
    const double divisor = std::exchange(matrix[pivot][pivot], 1);
    for (double& number : matrix[pivot]) number /= divisor;
    for (std::size_t row = 0; row < matrix.size(); ++row) {
      if (row == pivot) continue;
      const double factor = std::exchange(matrix[row][pivot], 0);
      for (std::size_t column = 0; column < matrix.size(); ++column)
        matrix[row][column] -= factor * matrix[pivot][column];
    }
  }
  return matrix;
}

/// Each row's mean given the observed rows; for one of those, with the weight of the whole
/// precision.
std::vector<double> conditional_means(const Matrix& covariance, const Matrix& precision,
                                      const std::vector<double>& column,
                                      const std::vector<std::size_t>& seen) {
  Matrix among_seen;
  for (const std::size_t row : seen) {
    among_seen.emplace_back();
    for (const std::size_t other : seen) among_seen.back().push_back(covariance[row][other]);
  }
  among_seen = inverse_of(among_seen);
  std::vector<double> means(column.size());
  for (std::size_t n = 0; n < seen.size(); ++n) {
    double weight = 0;
    for (std::size_t m = 0; m < seen.size(); ++m) weight += among_seen[n][m] * column[seen[m]];
    for (std::size_t row = 0; row < means.size(); ++row)
      means[row] += covariance[row][seen[n]] * weight;
    means[seen[n]] -= weight / precision[seen[n]][seen[n]];
  }
  return means;
}

void append(std::vector<double>& to, const std::vector<double>& more) {
  to.insert(to.end(), more.begin(), more.end());
}

}  // namespace

ReferenceCorrection::ReferenceCorrection(const Sizes& sizes, Array values, Array base)
    : sizes_(sizes), values_(std::move(values)), base_(std::move(base)) {
  Array filled;
  double count = 1;
  for (int cell = 0; cell < sizes.cells(); ++cell) {
    const double guess =
        bridge(cell, 0.7, [&](int other) { return values_[other] - base_[other]; });
    residuals_.push_back(is_seen(cell) ? values_[cell] - base_[cell] : guess);
    surprises_.push_back(residuals_.back() - guess);
    filled.push_back(base_[cell] + residuals_.back());
    count += is_seen(cell) ? 1 : 0;
    typical_ += is_seen(cell) ? std::abs(residuals_.back()) : 0;
  }
  typical_ /= count;
  const std::array<Line, 3> lines = {
      {{sizes.rows, sizes.ticks()}, {sizes.days, sizes.slots}, {sizes.slots, 1}}};
  std::ranges::transform(lines, directions_.begin(), [&](const Line& line) {
    return Direction{line, from_others(line, residuals_, false, 0.25),
                     from_others(line, filled, true, 0.01),
                     from_others(line, surprises_, false, 0.25)};
  });
}

bool ReferenceCorrection::is_seen(int cell) const { return !std::isnan(values_[cell]); }

int ReferenceCorrection::neighbour(int cell, int way) const {
  for (int other = cell + way; other >= 0 && other / sizes_.ticks() == cell / sizes_.ticks();
       other += way) {
    if (is_seen(other)) return other;
  }
  return -1;
}

double ReferenceCorrection::bridge(int cell, double rho,
                                   const std::function<double(int)>& number) const {
  const int before = neighbour(cell, -1);
  const int after = neighbour(cell, 1);
  const double a = before >= 0 ? std::pow(rho, cell - before) : 0;
  const double b = after >= 0 ? std::pow(rho, after - cell) : 0;
  return ((before >= 0 ? a * (1 - b * b) * number(before) : 0) +
          (after >= 0 ? b * (1 - a * a) * number(after) : 0)) /
         (1 - a * a * b * b);
}

ReferenceCorrection::Array ReferenceCorrection::from_others(const Line& line, const Array& field,
                                                            bool is_centred, double ridge) const {
  const int rows = line.length;
  std::vector<int> firsts;
  for (int cell = 0; cell < sizes_.cells(); ++cell) {
    if (line.first(cell) == cell) firsts.push_back(cell);
  }
  const auto columns = static_cast<double>(firsts.size());
  const auto mean_over_columns = [&](const std::function<double(int)>& term) {
    return std::transform_reduce(firsts.begin(), firsts.end(), 0.0, std::plus(), term) / columns;
  };
  Array means(rows);
  for (int row = 0; row < rows && is_centred; ++row)
    means[row] = mean_over_columns([&](int first) { return field[first + row * line.step]; });
  const auto centred = [&](int first, int row) {
    return field[first + row * line.step] - means[row];
  };
  Matrix covariance(rows, Array(rows));
  for (int at = 0; at < rows * rows; ++at)
    covariance[at / rows][at % rows] = mean_over_columns(
        [&](int first) { return centred(first, at / rows) * centred(first, at % rows); });
  for (int row = 0; row < rows; ++row) covariance[row][row] *= 1 + ridge + 2 * rows / columns;

  const Matrix precision = inverse_of(covariance);
  Array estimates(field.size());
  for (const int first : firsts) {
    Array column;
    std::vector<std::size_t> seen;
    for (int row = 0; row < rows; ++row) {
      column.push_back(centred(first, row));
      if (is_seen(first + row * line.step)) seen.push_back(row);
    }
    column = conditional_means(covariance, precision, column, seen);
    for (int row = 0; row < rows; ++row)
      estimates[first + row * line.step] = means[row] + column[row];
  }
  return estimates;
}

void ReferenceCorrection::add_fibre(const Line& line, int cell, Result& result,
                                    Array& log_spreads) const {
  double count = 0;
  double sum = 0;
  double sizes = 0;
  for (int n = 0, other = line.first(cell); n < line.length; ++n, other += line.step) {
    if (other == cell || !is_seen(other)) continue;
    ++count;
    sum += residuals_[other];
    sizes += std::abs(residuals_[other]);
  }
  result.proposals.push_back(sum / (count + 1));
  log_spreads.push_back(std::log2((sizes / typical_ + 2) / (count + 2)));
  append(result.inputs, {log_spreads.back(), std::log2(1 / (count + 1) + 1.0 / 32)});
}

void ReferenceCorrection::add_other_days(int cell, Result& result) const {
  const auto both_ways = [&](int days, const std::function<double(int)>& number) {
    double sum = 0;
    for (const int other : {cell - days * sizes_.slots, cell + days * sizes_.slots})
      sum += other >= 0 && other / sizes_.ticks() == cell / sizes_.ticks() ? number(other) : 0;
    return sum;
  };
  const auto surprise = [&](int other) { return surprises_[other]; };
  append(
      result.proposals,
      {both_ways(1, surprise) / 2, (both_ways(2, surprise) + both_ways(3, surprise)) / 4,
       both_ways(7, surprise) / 2, both_ways(1, [&](int other) { return residuals_[other]; }) / 2});
  result.inputs.push_back(2 - both_ways(1, [&](int other) { return is_seen(other) ? 1 : 0; }));
}

void ReferenceCorrection::add_beside(int cell, double scale, Result& result) const {
  const int size = sizes_.rows * sizes_.ticks();
  const auto product = [&](int one, int other) {
    const auto panel_of = [&](int any) { return surprises_.begin() + (any - any % size); };
    return std::inner_product(panel_of(one), panel_of(one) + size, panel_of(other), 0.0);
  };
  Array sums(6);
  double weights = 0.05;
  double nearnesses = 0.15;
  double sizes = 0;
  for (const int way : {-1, 1, -2, 2, -3, 3}) {
    const int other = cell + way * size;
    if (other < 0 || other >= sizes_.cells() || !is_seen(other)) continue;
    const double likeness = std::max(
        0.0, product(cell, other) / std::sqrt(product(cell, cell) * product(other, other)));
    const double near = std::pow(0.5, std::abs(way));
    weights += likeness * likeness;
    nearnesses += near;
    sizes += near * std::abs(residuals_[other]);
    sums[0] += likeness * likeness * residuals_[other];
    sums[1] += likeness * likeness * surprises_[other];
    sums[2] += likeness * likeness * (values_[other] - base_[cell]);
    sums[3] += near * residuals_[other];
    if (std::abs(way) == 1) sums[way < 0 ? 4 : 5] = likeness * surprises_[other];
  }
  append(result.proposals, {sums[0] / weights, sums[1] / weights, sums[2] / weights,
                            sums[3] / nearnesses, sums[4], sums[5]});
  append(result.inputs,
         {std::log2(weights), nearnesses, std::log2(sizes / nearnesses / scale + 0.1)});
}

ReferenceCorrection::Result ReferenceCorrection::in_time(int cell, double scale) const {
  struct Near {
    double distance = 1e10, offset = 0, slope = 0;
  };
  const auto near = [&](int way) {
    const int next = neighbour(cell, way);
    if (next < 0) return Near();
    const int beyond = neighbour(next, way);
    return Near{std::fabs(next - cell), values_[next] - base_[cell],
                beyond >= 0 ? (values_[next] - values_[beyond]) / std::abs(next - beyond) : 0};
  };
  const Near before = near(-1);
  const Near after = near(1);
  const double length = before.distance + after.distance;
  const auto residual = [&](int other) { return residuals_[other]; };
  Result result = {{(before.offset * after.distance + after.offset * before.distance) / length,
                    before.offset, after.offset, before.slope, after.slope,
                    bridge(cell, 0.4, residual), bridge(cell, 0.9, residual)},
                   {std::log2(std::min({before.distance, after.distance, 256.0})),
                    std::log2(std::min(length, 256.0)), 1 / before.distance, 1 / after.distance}};

  Array values;
  Array ratios;
  Array unrests;
  for (const double rho : {0.4, 0.7, 0.9, 0.97}) {
    const auto faded = [&](const std::function<double(int)>& number) {
      double sum = 0;
      for (int tick = 0, other = cell - cell % sizes_.ticks(); tick < sizes_.ticks();
           ++tick, ++other)
        sum += other != cell && is_seen(other)
                   ? std::pow(rho, std::abs(other - cell)) * number(other)
                   : 0;
      return sum;
    };
    const double count = faded([](int /*other*/) { return 1; });
    const double of_values = faded([&](int other) { return values_[other]; });
    const double of_bases = faded([&](int other) { return base_[other]; });
    result.proposals.push_back((of_values - of_bases) / (count + 0.3));
    result.inputs.push_back(std::log2(count + 0.5));
    values.push_back((of_values - count * base_[cell]) / (count + 0.3));
    ratios.push_back(2 * base_[cell] * (of_values - of_bases) /
                     (std::abs(of_values) + std::abs(of_bases) + scale));
    unrests.push_back(
        std::log2((faded([&](int other) { return std::abs(residuals_[other]); }) / scale + 0.3) /
                      (count + 0.3) +
                  0.01));
  }
  append(result.proposals, {values[0], values[1], values[2], ratios[1], ratios[3]});
  append(result.inputs, {unrests[0], unrests[1], unrests[2]});
  return result;
}

ReferenceCorrection::Result ReferenceCorrection::at(int cell) const {
  Result rest;
  Array log_spreads;
  add_fibre({sizes_.ticks(), 1}, cell, rest, log_spreads);
  for (const Direction& direction : directions_) {
    add_fibre(direction.line, cell, rest, log_spreads);
    append(rest.proposals, {direction.residuals[cell], direction.values[cell] - base_[cell]});
    if (&direction != directions_.data()) continue;
    const auto leftover = [&](int other) { return values_[other] - direction.values[other]; };
    append(rest.proposals,
           {direction.surprises[cell], bridge(cell, 0.7, leftover), bridge(cell, 0.97, leftover)});
  }
  const double scale = typical_ * std::exp2(std::reduce(log_spreads.begin(), log_spreads.end()) /
                                            static_cast<double>(log_spreads.size()));
  add_other_days(cell, rest);
  add_beside(cell, scale, rest);
  rest.proposals.push_back(scale);
  rest.inputs.push_back(std::log2(std::abs(base_[cell]) / scale + 0.1));

  const Result of_time = in_time(cell, scale);
  Result all = {of_time.proposals};
  append(all.proposals, rest.proposals);
  for (const double proposal : all.proposals)
    all.inputs.push_back(proposal / (2 * scale + std::abs(proposal)));
  append(all.inputs, rest.inputs);
  append(all.inputs, of_time.inputs);
  all.inputs.push_back(1);
  return all;
}

}  // namespace tenfill
