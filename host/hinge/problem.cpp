#include "hinge/problem.hpp"

#include <atomic>
#include <cmath>
#include <utility>

#include "runtime/parallel.hpp"

namespace tenfill::hinge {

Scores score(const Rows& rows, std::span<const double> weights, int threads) {
  const std::size_t tasks = 1 + rows.columns.size() / kTaskValues;
  std::atomic<std::size_t> all_correct = 0;
  const double loss = parallel_sum(tasks, threads, [&](std::size_t task) {
    double twice_sum = 0;
    std::size_t correct = 0;
    const std::size_t end = rows.size() * (task + 1) / tasks;
    for (std::size_t row = rows.size() * task / tasks; row < end; ++row) {
      const double margin = rows.margin(row, weights.data());
      twice_sum += (1 - margin) + std::abs(1 - margin);  // Unlike max, this compiles to no branch.
      correct += static_cast<std::size_t>((rows.signs[row] * margin > 0) == (rows.signs[row] > 0));
    }
    all_correct += correct;
    return twice_sum / 2;
  });
  const auto size = static_cast<double>(rows.size());
  return {rows.size(), static_cast<double>(all_correct) / size, loss / size};
}

Problem::Problem(Rows all_rows, int thread_setting)
    : rows(std::move(all_rows)), threads(thread_setting), typical(rows.width), mean(rows.width) {
  Vector counts(rows.width);
  for (std::size_t row = 0; row < rows.size(); ++row) {
    rows.for_each(row, [&](std::size_t at, double value) {
      const std::uint32_t j = rows.columns[at];
      counts[j] += value != 0 ? 1 : 0;
      mean[j] += std::abs(value);
      typical[j] += value * value;
    });
  }
  for (std::size_t j = 0; j < rows.width; ++j) {
    typical[j] = std::isnormal(typical[j]) ? std::sqrt(typical[j] / counts[j]) : 1;
    mean[j] /= static_cast<double>(rows.size());
  }
}

}  // namespace tenfill::hinge
