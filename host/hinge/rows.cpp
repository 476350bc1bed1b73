#include "hinge/rows.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <set>

#include "data/random.hpp"
#include "runtime/parallel.hpp"
#include "tenfill/error.hpp"

namespace tenfill::hinge {
namespace {

constexpr std::size_t kRowsPerTask = 4096;

bool ascends(const auto& range) {
  return std::ranges::adjacent_find(range, std::greater_equal()) == range.end();
}

}  // namespace

void check_examples(const Examples& examples) {
  const auto& starts = examples.starts;
  if (starts.size() != examples.labels.size() + 1 || !std::ranges::is_sorted(starts) ||
      starts.back() != examples.columns.size() || starts.back() != examples.values.size() ||
      !ascends(examples.features)) {
    throw InputError("the examples' arrays do not fit together");
  }
  for (std::size_t row = 0; row < examples.labels.size(); ++row) {
    const auto columns =
        std::span(examples.columns).subspan(starts[row], starts[row + 1] - starts[row]);
    if (!ascends(columns) || (!columns.empty() && columns.back() >= examples.features.size())) {
      throw InputError(fmt::format("the columns of row {} are out of order or of range", row));
    }
  }
  if (!std::ranges::all_of(examples.values,
                           [](double value) { return std::abs(value) <= kLargestNumber; })) {
    throw InputError(fmt::format("a value is NaN or beyond {}", kLargestNumber));
  }
}

std::array<double, 2> check_for_training(const Examples& examples) {
  check_examples(examples);
  if (examples.features.empty()) throw InputError("no row has a feature");
  std::set<double> classes;
  for (const double label : examples.labels) {
    if (!std::isfinite(label)) throw InputError("a row has no label");
    classes.insert(label);
  }
  if (classes.size() != 2) {
    throw InputError(fmt::format("training needs two classes, and there are {}", classes.size()));
  }
  return {*classes.begin() + 0.0, *classes.rbegin() + 0.0};  // Adding 0 turns -0 into 0.
}

std::vector<std::uint32_t> shuffled_order(const Examples& examples, std::uint64_t seed,
                                          int threads) {
  const std::size_t size = examples.labels.size();
  if (size > std::numeric_limits<std::uint32_t>::max()) {
    throw InputError("training takes at most 4,294,967,295 rows");
  }
  const double positive = std::ranges::max(examples.labels);
  struct Keyed {
    std::uint64_t key;
    std::uint32_t row;
  };
  Buffer<Keyed> keyed(size);
  parallel_ranges(size, kRowsPerTask, threads, [&](std::size_t begin, std::size_t end) {
    for (std::size_t row = begin; row < end; ++row) {
      std::uint64_t key = examples.labels[row] == positive ? 1 : 0;
      for (std::size_t at = examples.starts[row]; at < examples.starts[row + 1]; ++at) {
        key += hash(examples.columns[at], std::bit_cast<std::uint64_t>(examples.values[at]));
      }
      keyed[row] = {key, static_cast<std::uint32_t>(row)};
    }
  });
  std::ranges::sort(keyed, {}, &Keyed::key);

  // Sorting alone would leave equal rows side by side.
  std::vector<std::uint32_t> order(size);
  std::ranges::transform(keyed, order.begin(), &Keyed::row);
  Random(hash(seed, "rows")).shuffle(std::span(order));
  return order;
}

Rows make_rows(const Examples& examples, std::vector<std::uint32_t> order, double positive,
               int threads) {
  const auto length = [&](std::uint32_t row) {
    return examples.starts[row + 1] - examples.starts[row];
  };
  // Neighbours of equal length let the processor predict where each row's loop ends.
  constexpr std::size_t kNeighbours = 256;
  parallel_ranges(order.size(), kNeighbours, threads, [&](std::size_t begin, std::size_t end) {
    std::ranges::sort(std::span(order).subspan(begin, end - begin), {}, length);
  });

  Rows rows{.width = examples.features.size(), .starts = {0}};
  for (const std::uint32_t row : order) {
    rows.starts.push_back(rows.starts.back() + length(row));
    rows.signs.push_back(examples.labels[row] == positive ? 1 : -1);
  }
  const bool all_ones = std::ranges::all_of(examples.values, [](double x) { return x == 1; });
  rows.columns.resize(rows.starts.back());
  rows.values.resize(all_ones ? 0 : rows.starts.back());
  parallel_ranges(order.size(), kRowsPerTask, threads, [&](std::size_t begin, std::size_t end) {
    for (std::size_t row = begin; row < end; ++row) {
      const auto copy = [&](const auto& from, auto& to) {
        std::copy_n(from.data() + examples.starts[order[row]], length(order[row]),
                    to.data() + rows.starts[row]);
      };
      copy(examples.columns, rows.columns);
      if (!all_ones) copy(examples.values, rows.values);
    }
  });
  return rows;
}

Rows keep_columns(const Rows& rows, std::span<const std::uint32_t> columns) {
  constexpr auto kDropped = std::numeric_limits<std::uint32_t>::max();
  std::vector<std::uint32_t> places(rows.width, kDropped);
  for (std::uint32_t place = 0; place < columns.size(); ++place) places[columns[place]] = place;

  Rows kept{.width = columns.size(), .starts = {0}, .signs = rows.signs};
  for (std::size_t row = 0; row < rows.size(); ++row) {
    rows.for_each(row, [&](std::size_t at, double value) {
      if (places[rows.columns[at]] == kDropped) return;
      kept.columns.push_back(places[rows.columns[at]]);
      if (!rows.values.empty()) kept.values.push_back(value);
    });
    kept.starts.push_back(kept.columns.size());
  }
  return kept;
}

}  // namespace tenfill::hinge
