#include "problem.hpp"

#include <cmath>
#include <numeric>

namespace tenfill {

Problem make_problem(const Geometry& geometry, std::span<const Entry> train, int threads) {
  constexpr std::size_t kGrain = 1 << 16;
  const std::size_t rows = geometry.rows();
  const Shape first = {0, geometry.first_row(1), geometry.first_row(2)};

  // Counts are exact, so each thread keeps its own; the values are summed in fixed ranges.
  std::vector<double> squares(divide_up(train.size(), kGrain));
  std::vector<double> sums(squares.size());
  const std::size_t parts = std::clamp<std::size_t>(train.size() / rows, 1, thread_count(threads));
  std::vector<std::vector<std::uint32_t>> counts(parts, std::vector<std::uint32_t>(rows));
  parallel_for(parts, threads, [&](std::size_t part) {
    std::uint32_t* count = counts[part].data();
    for (std::size_t range = part; range < squares.size(); range += parts) {
      const auto rest = train.subspan(range * kGrain);
      double sum = 0;
      double square = 0;
      for (const Entry& entry : rest.first(std::min(kGrain, rest.size()))) {
        for (std::size_t mode = 0; mode < kModes; ++mode) ++count[first[mode] + entry.index[mode]];
        sum += entry.value;
        square += static_cast<double>(entry.value) * entry.value;
      }
      sums[range] = sum;
      squares[range] = square;
    }
  });
  for (std::size_t part = 1; part < parts; ++part) {
    for (std::size_t row = 0; row < rows; ++row) counts[0][row] += counts[part][row];
  }

  Problem problem{.geometry = geometry,
                  .train = train,
                  .counts = std::move(counts[0]),
                  .sum_of_squares = std::accumulate(squares.begin(), squares.end(), 0.0),
                  .sum = std::accumulate(sums.begin(), sums.end(), 0.0)};
  if (problem.sum_of_squares > 0) {
    problem.set_unit(std::sqrt(problem.sum_of_squares / static_cast<double>(train.size())));
  }
  return problem;
}

}  // namespace tenfill
