#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include "runtime/collectives.hpp"
#include "runtime/parallel.hpp"

namespace tenfill {

inline constexpr std::size_t kSumGrain = 1 << 14;

/// Adds up `work(begin, end)` over ranges that cover [0, count). The ranges and their order are
/// fixed, so the rounding is the same for any number of threads.
template <class Work>
auto sum_ranges(std::size_t count, int threads, const Work& work) {
  using Sum = decltype(work(count, count));
  std::vector<Sum> parts(divide_up(count, kSumGrain));
  parallel_ranges(count, kSumGrain, threads, [&](std::size_t begin, std::size_t end) {
    parts[begin / kSumGrain] = work(begin, end);
  });
  Sum total{};
  for (const Sum& part : parts) total += part;
  return total;
}

/// The mean of the rows of a row-major matrix that are `wanted`, over the team; zeros if there are
/// none.
template <class Wanted>
std::vector<float> mean_of_rows(std::span<const float> matrix, std::size_t columns,
                                const Wanted& wanted, Team& team, int threads) {
  // A sum for each column, followed by the number of rows.
  using Sums = std::vector<double>;
  const std::size_t all_rows = columns > 0 ? matrix.size() / columns : 0;
  std::vector<Sums> parts(divide_up(all_rows, kSumGrain));
  parallel_ranges(all_rows, kSumGrain, threads, [&](std::size_t begin, std::size_t end) {
    Sums part(columns + 1);
    for (std::size_t row = begin; row < end; ++row) {
      if (!wanted(row)) continue;
      for (std::size_t column = 0; column < columns; ++column)
        part[column] += matrix[row * columns + column];
      ++part.back();
    }
    parts[begin / kSumGrain] = std::move(part);
  });
  Sums sums(columns + 1);
  for (const Sums& part : parts) std::ranges::transform(sums, part, sums.begin(), std::plus());
  team.sum(std::span(sums));
  const double rows = sums.back();
  sums.pop_back();
  std::vector<float> mean(columns);
  std::ranges::transform(sums, mean.begin(),
                         [&](double sum) { return static_cast<float>(sum / std::max(rows, 1.0)); });
  return mean;
}

struct ErrorSums {
  double weight = 0;
  double squared = 0;
  double absolute = 0;

  void add(double error, double own_weight = 1) {
    weight += own_weight;
    squared += own_weight * error * error;
    absolute += own_weight * std::abs(error);
  }

  ErrorSums& operator+=(const ErrorSums& other) {
    weight += other.weight;
    squared += other.squared;
    absolute += other.absolute;
    return *this;
  }

  double rmse() const { return std::sqrt(squared / weight); }
  double mae() const { return absolute / weight; }
};

}  // namespace tenfill
