#include "problem.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "runtime/collectives.hpp"
#include "tenfill/error.hpp"

namespace tenfill {
namespace {

/// Adds in what the other ranks hold.
void count_elsewhere(Problem& problem) {
  Team& team = problem.team();
  problem.train_elsewhere = total(team, problem.train.size()) - problem.train.size();
  problem.sum_of_squares = total(team, problem.sum_of_squares);
  problem.sum = total(team, problem.sum);
  problem.has_negative_values = on_any_rank(team, problem.has_negative_values);
  problem.held_counts = problem.counts;
  for (const RowSpan rows : problem.shard.shared_rows(problem.geometry)) {
    const auto counts = std::span(problem.counts).subspan(rows.first, rows.count);
    std::vector<std::uint64_t> sums(counts.begin(), counts.end());
    team.sum(std::span(sums));
    if (std::ranges::max(sums) > std::numeric_limits<std::uint32_t>::max())
      throw InputError("an id may have at most 4,294,967,295 entries");
    std::ranges::copy(sums, counts.begin());
  }
}

}  // namespace

OwnErrorTerms::OwnErrorTerms(const Problem& problem)
    : sum_of_squares(problem.team().leads() ? problem.sum_of_squares : 0),
      rows(problem.team().leads() ? RowSpan{0, problem.geometry.rows()}
                                  : problem.geometry.rows_of(problem.shard.axis())) {}

Problem make_problem(const Geometry& geometry, std::span<const Entry> train, int threads,
                     const Shard& shard) {
  constexpr std::size_t kGrain = 1 << 16;
  const std::size_t rows = geometry.rows();
  const Shape first = {0, geometry.first_row(1), geometry.first_row(2)};

  // Counts are exact, so each thread keeps its own; the values are summed in fixed ranges.
  std::vector<double> squares(divide_up(train.size(), kGrain));
  std::vector<double> sums(squares.size());
  std::vector<float> least(squares.size());
  const std::size_t parts = std::clamp<std::size_t>(train.size() / rows, 1, thread_count(threads));
  std::vector<std::vector<std::uint32_t>> counts(parts, std::vector<std::uint32_t>(rows));
  parallel_for(parts, threads, [&](std::size_t part) {
    std::uint32_t* count = counts[part].data();
    for (std::size_t range = part; range < squares.size(); range += parts) {
      const auto rest = train.subspan(range * kGrain);
      double sum = 0;
      double square = 0;
      float lowest = 0;
      for (const Entry& entry : rest.first(std::min(kGrain, rest.size()))) {
        for (std::size_t axis = 0; axis < kAxes; ++axis) ++count[first[axis] + entry.index[axis]];
        sum += entry.value;
        lowest = std::min(lowest, entry.value);
        square += static_cast<double>(entry.value) * entry.value;
      }
      sums[range] = sum;
      least[range] = lowest;
      squares[range] = square;
    }
  });
  for (std::size_t part = 1; part < parts; ++part) {
    for (std::size_t row = 0; row < rows; ++row) counts[0][row] += counts[part][row];
  }

  Problem problem{
      .geometry = geometry,
      .train = train,
      .counts = std::move(counts[0]),
      .sum_of_squares = std::accumulate(squares.begin(), squares.end(), 0.0),
      .sum = std::accumulate(sums.begin(), sums.end(), 0.0),
      .has_negative_values = std::ranges::any_of(least, [](float value) { return value < 0; }),
      .shard = shard};
  if (!shard.is_whole()) count_elsewhere(problem);
  if (problem.sum_of_squares > 0) {
    problem.set_unit(
        std::sqrt(problem.sum_of_squares / static_cast<double>(problem.train_count())));
  }
  return problem;
}

}  // namespace tenfill
