#include "model/baselines.hpp"

#include <algorithm>
#include <cstdint>
#include <limits>

#include "data/canonical.hpp"
#include "data/deal.hpp"
#include "data/random.hpp"
#include "model/sums.hpp"

namespace tenfill {
namespace {

/// Orders cells by (i, j).
std::uint64_t pair_of(const Index& index) { return std::uint64_t{index[0]} << 32 | index[1]; }

double mean_value(std::span<const Entry> entries, int threads, Team& team) {
  const double own = sum_ranges(entries.size(), threads, [&](std::size_t begin, std::size_t end) {
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (std::size_t n = begin; n < end; ++n) sum += entries[n].value;
    return sum;
  });
  return total(team, own) / static_cast<double>(total(team, entries.size()));
}

/// The training side of a merge join: gives the means of pairs that are asked for in rising order.
/// Labels are sorted, so held-out entries stay in that order when mapped to training rows.
class PairMeans {
 public:
  PairMeans(std::span<const Entry> train, double fallback)
      : next_(train.begin()), end_(train.end()), fallback_(fallback) {}

  double operator()(const Index& index) {
    if (index[0] == kUnknownRow || index[1] == kUnknownRow) return fallback_;
    if (pair_ != pair_of(index)) advance_to(pair_of(index));
    return mean_;
  }

 private:
  static constexpr std::uint64_t kNoPair = std::numeric_limits<std::uint64_t>::max();

  void advance_to(std::uint64_t pair) {
    const auto is_before = [&](const Entry& entry) { return pair_of(entry.index) < pair; };
    auto entry = pair_ != kNoPair ? std::find_if_not(next_, end_, is_before)
                                  : std::partition_point(next_, end_, is_before);
    const auto first = entry;
    double sum = 0;
    for (; entry != end_ && pair_of(entry->index) == pair; ++entry) sum += entry->value;
    mean_ = entry == first ? fallback_ : sum / static_cast<double>(entry - first);
    next_ = entry;
    pair_ = pair;
  }

  std::span<const Entry>::iterator next_;
  std::span<const Entry>::iterator end_;
  double fallback_;
  std::uint64_t pair_ = kNoPair;  ///< The last one asked for.
  double mean_ = 0;
};

struct BaselineSums {
  ErrorSums mean;
  ErrorSums pair_mean;

  BaselineSums& operator+=(const BaselineSums& other) {
    mean += other.mean;
    pair_mean += other.pair_mean;
    return *this;
  }
};

/// Each pair's entries must be on one rank.
Baselines score_whole_pairs(std::span<const Entry> train, std::span<const Entry> held_out,
                            const RowMap& to_train, int threads, Team& team) {
  const double mean = mean_value(train, threads, team);
  auto sums = sum_ranges(held_out.size(), threads, [&](std::size_t begin, std::size_t end) {
    BaselineSums part;
    PairMeans pair_means(train, mean);
    for (const Entry& entry : held_out.subspan(begin, end - begin)) {
      part.mean.add(mean - entry.value);
      part.pair_mean.add(pair_means(to_train(entry.index)) - entry.value);
    }
    return part;
  });
  sum_fields(team, std::span(&sums, 1));
  const std::size_t count = total(team, held_out.size());
  return {.mean = {sums.mean.rmse(count), sums.mean.mae(count)},
          .pair_mean = {sums.pair_mean.rmse(count), sums.pair_mean.mae(count)}};
}

/// Entries without their third index, dealt out and sorted by the pairs that `to_train` gives them.
template <class ToTrain>
Buffer<Entry> dealt_by_pairs(std::span<const Entry> entries, const ToTrain& to_train, int threads,
                             Team& team) {
  Buffer<Entry> dealt(entries.begin(), entries.end());
  for (Entry& entry : dealt) entry.index[2] = 0;
  move_entries(team, dealt, [&](const Entry& entry) {
    return mix(pair_of(to_train(entry.index))) % team.size();
  });
  Shape shape = {1, 1, 1};
  for (const Entry& entry : dealt) {
    for (std::size_t mode = 0; mode < kAxes; ++mode)
      shape[mode] = std::max(shape[mode], std::size_t{entry.index[mode]} + 1);
  }
  sort_entries(dealt, shape, threads);
  return dealt;
}

}  // namespace

Baselines score_baselines(std::span<const Entry> train, std::span<const Entry> held_out,
                          const RowMap& to_train, int threads, const Shard& shard) {
  Team& team = shard.team();
  if (shard.axis() != kAxes - 1) return score_whole_pairs(train, held_out, to_train, threads, team);
  const Buffer<Entry> dealt = dealt_by_pairs(train, std::identity(), threads, team);
  return score_whole_pairs(dealt, dealt_by_pairs(held_out, to_train, threads, team), to_train,
                           threads, team);
}

}  // namespace tenfill
