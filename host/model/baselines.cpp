#include "model/baselines.hpp"

#include <algorithm>
#include <cstdint>
#include <limits>

#include "data/canonical.hpp"
#include "data/deal.hpp"
#include "data/labels.hpp"
#include "data/random.hpp"
#include "model/rescaling.hpp"
#include "model/sums.hpp"
#include "model/view.hpp"

namespace tenfill {
namespace {

double mean_value(std::span<const Entry> entries, int threads, Team& team) {
  const double own = sum_ranges(entries.size(), threads, [&](std::size_t begin, std::size_t end) {
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (std::size_t n = begin; n < end; ++n) sum += entries[n].value;
    return sum;
  });
  return total(team, own) / static_cast<double>(total(team, entries.size()));
}

/// The training side of a merge join: gives the means of series that are asked for in rising order.
/// Labels are sorted, so held-out entries stay in that order when mapped to training rows.
class SeriesMeans {
 public:
  SeriesMeans(std::span<const Entry> train, std::size_t modes, double fallback)
      : modes_(modes), next_(train.begin()), end_(train.end()), fallback_(fallback) {}

  double operator()(const Index& index) {
    if (!is_known(std::span(index).first(last_axis(modes_)))) return fallback_;
    if (series_ != series_of(index, modes_)) advance_to(series_of(index, modes_));
    return mean_;
  }

 private:
  static constexpr std::uint64_t kNone = std::numeric_limits<std::uint64_t>::max();

  void advance_to(std::uint64_t series) {
    const auto is_before = [&](const Entry& entry) {
      return series_of(entry.index, modes_) < series;
    };
    auto entry = series_ != kNone ? std::find_if_not(next_, end_, is_before)
                                  : std::partition_point(next_, end_, is_before);
    const auto first = entry;
    double sum = 0;
    for (; entry != end_ && series_of(entry->index, modes_) == series; ++entry) sum += entry->value;
    mean_ = entry == first ? fallback_ : sum / static_cast<double>(entry - first);
    next_ = entry;
    series_ = series;
  }

  std::size_t modes_;
  std::span<const Entry>::iterator next_;
  std::span<const Entry>::iterator end_;
  double fallback_;
  std::uint64_t series_ = kNone;  ///< The last one asked for.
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

/// Each series must be on one rank.
Baselines score_whole_series(const Context& context, std::size_t modes,
                             std::span<const Entry> train, std::span<const Entry> held_out,
                             const RowMap& to_train) {
  const double mean = mean_value(train, context.threads, context.team);
  auto sums = sum_ranges(held_out.size(), context.threads, [&](std::size_t begin, std::size_t end) {
    BaselineSums part;
    SeriesMeans series_means(train, modes, mean);
    for (const Entry& entry : held_out.subspan(begin, end - begin)) {
      part.mean.add(mean - entry.value);
      part.pair_mean.add(series_means(to_train(entry.index)) - entry.value);
    }
    return part;
  });
  sum_fields(context.team, std::span(&sums, 1));
  return {.mean = {sums.mean.rmse(), sums.mean.mae()},
          .pair_mean = {sums.pair_mean.rmse(), sums.pair_mean.mae()}};
}

/// A copy of the entries, dealt out by the series that `to_train` gives them, and sorted.
template <class ToTrain>
Buffer<Entry> dealt_by_series(const Context& context, const TensorPart& part,
                              const ToTrain& to_train) {
  Buffer<Entry> dealt(part.entries.begin(), part.entries.end());
  move_entries(context.team, dealt, [&](const Entry& entry) {
    return mix(series_of(to_train(entry.index), part.modes())) % context.team.size();
  });
  sort_entries(dealt, part.shape(), context.threads);
  return dealt;
}

}  // namespace

std::vector<BaselineScores> score_id_means(const Context& context, const TensorPart& train,
                                           const TensorPart& held_out) {
  const IdMap to_train = match_labels(held_out.labels, train.labels);
  std::vector<BaselineScores> scores(train.modes());
  for (std::size_t mode = 0; mode < scores.size(); ++mode) {
    const std::vector<Rescaling> means = {mean_offsets(context, train, {mode})};
    const LevelFinder level_of(means);
    ErrorSums sums;
    for (const Entry& entry : held_out.entries)
      sums.add(level_of(to_train(held_out.cell(entry))).offset - entry.value);
    sum_fields(context.team, std::span(&sums, 1));
    scores[mode] = {sums.rmse(), sums.mae()};
  }
  return scores;
}

Baselines score_baselines(const Context& context, const Shard& shard, const TensorPart& train,
                          const TensorPart& held_out) {
  const std::size_t modes = train.modes();
  const RowMap to_train = match_rows(held_out, train);
  if (shard.axis() != last_axis(modes))
    return score_whole_series(context, modes, train.entries, held_out.entries, to_train);
  const Buffer<Entry> dealt = dealt_by_series(context, train, std::identity());
  return score_whole_series(context, modes, dealt, dealt_by_series(context, held_out, to_train),
                            to_train);
}

}  // namespace tenfill
