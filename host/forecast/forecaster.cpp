#include "forecast/forecaster.hpp"

#include <cmath>
#include <numeric>

#include "correction/learn_gate.hpp"
#include "runtime/collectives.hpp"

namespace tenfill {
namespace {

/// The values of a series that the gate learns from, and those of all series together.
constexpr std::size_t kLearningWindow = 1 << 16;
constexpr std::size_t kLearningPoints = 1 << 20;

/// Values further back than this have faded away.
std::size_t forecasting_window(std::size_t cycle) {
  return std::max<std::size_t>(2048, 42 * cycle);
}

}  // namespace

Forecaster::Forecaster(const Grounds& grounds, const std::vector<std::uint64_t>& keys, Loss loss,
                       int threads)
    : grounds_(grounds),
      setting_{static_cast<std::uint32_t>(std::max<std::size_t>(grounds.timeline.period, 1))} {
  constexpr std::uint32_t kStretches = 60;
  constexpr std::size_t kMostSteps = 7000;
  measure(keys);
  const Exercises exercises = draw_exercises(keys);
  Examples examples = {Past::kShape};
  examples.resize(exercises.values.size());
  // The errors of one time are alike in all series, so a stretch spans them all.
  const std::uint32_t stretch = 1 + (grounds.origin - first_tick_) / kStretches;
  sweep(exercises.queries, exercises.origins, kLearningWindow, threads, [&](const Batch& batch) {
    for (std::size_t n = 0; n < batch.count; ++n) {
      const auto [tick, place] = batch.cells[n].query;
      examples.take(batch, n, exercises.values[place], tick / stretch);
    }
  });
  gate_ = learn_gate({threads}, std::move(examples), {.loss = loss, .most_steps = kMostSteps}).gate;
}

std::span<const TimedValue> Forecaster::recent(std::uint64_t key, std::size_t most) const {
  std::span<const TimedValue> points = grounds_.observed.values.points_of(key);
  points = points.first(first_from(points, grounds_.origin + 1));
  return points.last(std::min(points.size(), most));
}

LevelledSeries Forecaster::levelled(std::uint64_t key) const {
  const Cell ids = grounds_.observed.keys.ids_of(key);
  const Level level = grounds_.members.level_of(ids);
  return {ids, {level.offset, level.scale * unit_}};
}

std::vector<SeriesRange> series_to_learn_from(Team& team, const SeriesValues& values) {
  constexpr double kLeastSeries = 16;
  const double share = std::max(
      static_cast<double>(kLearningPoints) / static_cast<double>(total(team, values.points.size())),
      kLeastSeries / static_cast<double>(total(team, values.series.size())));
  std::vector<SeriesRange> sample;
  std::ranges::copy_if(values.series, std::back_inserter(sample),
                       [&](const SeriesRange& one) { return to_unit(mix(one.key)) < share; });
  return sample;
}

void Forecaster::measure(const std::vector<std::uint64_t>& keys) {
  constexpr double kTypicalShare = 0.3;
  constexpr double kRounding = 1e-6;
  constexpr std::uint32_t kLeastFarthest = 256;
  double sizes = 0;
  double jumps = 0;
  double count = 0;
  first_tick_ = grounds_.origin;
  for (const std::uint64_t key : keys) {
    const std::span<const TimedValue> points = recent(key, kLearningWindow);
    const Level level = levelled(key).level;
    for (std::size_t n = 0; n < points.size(); ++n, ++count) {
      sizes += std::abs(level.to_view(points[n].payload));
      if (n > 0) jumps += std::abs(double{points[n].payload} - points[n - 1].payload) / level.scale;
    }
    if (!points.empty()) first_tick_ = std::min(first_tick_, points.front().tick);
  }
  if (sizes > 0) unit_ = sizes / count;
  setting_.typical =
      static_cast<float>(kRounding + (sizes > 0 ? kTypicalShare * jumps / sizes : 0));
  setting_.farthest = std::clamp((grounds_.origin - first_tick_) / 3, 1U,
                                 std::max(kLeastFarthest, kWeek * setting_.cycle));
}

Forecaster::Exercises Forecaster::draw_exercises(const std::vector<std::uint64_t>& keys) const {
  constexpr double kWanted = 128'000;
  constexpr double kMostForOneValue = 4;
  // An origin has values, as the real one does. The factors of an empty slice would also have seen
  // the next one.
  std::vector<std::uint32_t> last_with_values(grounds_.origin + 1);
  // The first part of the past is only there to look back at.
  const std::uint32_t start = first_tick_ + (grounds_.origin - first_tick_) / 4;
  double count = 0;
  for (const std::uint64_t key : keys) {
    for (const TimedValue& point : recent(key, kLearningWindow)) {
      last_with_values[point.tick] = point.tick;
      count += point.tick > start ? 1 : 0;
    }
  }
  std::partial_sum(last_with_values.begin(), last_with_values.end(), last_with_values.begin(),
                   std::ranges::max);

  const double rate = std::min(kMostForOneValue, kWanted / std::max(count, 1.0));
  Exercises exercises;
  auto& [series, queries] = exercises.queries;
  Random random(0);
  for (const std::uint64_t key : keys) {
    const std::span<const TimedValue> points = recent(key, kLearningWindow);
    const auto begin = static_cast<std::uint32_t>(queries.size());
    for (const auto [tick, value] : points.subspan(first_from(points, start + 1))) {
      // The latest values are the most like those to come. These weights have a mean of 1.
      const double weight =
          3 * std::pow(static_cast<double>(tick - start) / (grounds_.origin - start), 2);
      for (auto left = static_cast<int>(weight * rate + random.uniform()); left > 0; --left) {
        // Short horizons are asked for most, and have the most to learn.
        const double draw = random.uniform();
        const auto horizon =
            static_cast<std::uint32_t>(std::pow(setting_.farthest + 1.0, std::pow(draw, 2.5)));
        if (tick < points.front().tick + horizon) continue;
        queries.push_back({tick, static_cast<std::uint32_t>(exercises.values.size())});
        exercises.origins.push_back(last_with_values[tick - horizon]);
        exercises.values.push_back(value);
      }
    }
    std::ranges::sort(std::span(queries).subspan(begin), {},
                      [&](const Point<std::uint32_t>& query) {
                        return std::pair(exercises.origins[query.payload], query.payload);
                      });
    if (queries.size() > begin)
      series.push_back({key, begin, static_cast<std::uint32_t>(queries.size())});
  }
  return exercises;
}

void Forecaster::for_batches(const SeriesQueries& queries, int threads,
                             const Batch::Use& use) const {
  sweep(queries, {}, forecasting_window(setting_.cycle), threads, use);
}

void Forecaster::sweep(const SeriesQueries& queries, std::span<const std::uint32_t> origins,
                       std::size_t window, int threads, const Batch::Use& use) const {
  constexpr std::size_t kTaskCells = 1 << 15;
  static constexpr std::uint32_t kLongSilence = 24;
  const std::size_t ticks = count_ticks(grounds_.timeline);
  const auto sweep_series = [&](std::size_t begin, std::size_t end) {
    std::vector<LevelledSeries> series(end - begin);
    for (std::size_t n = begin; n < end; ++n) series[n - begin] = levelled(queries.series[n].key);
    Buffer<float> members(series.size() * ticks);
    grounds_.members.write_rows(series, members);
    Past past(setting_);
    Batch batch(Past::kShape);
    for (std::size_t n = begin; n < end; ++n) {
      const std::uint64_t key = queries.series[n].key;
      const Level level = series[n - begin].level;
      std::span<const TimedValue> points = recent(key, window);
      if (points.empty()) continue;
      past.clear();
      for (const Point<std::uint32_t>& query : queries.points_of(queries.series[n])) {
        const std::uint32_t origin = origins.empty() ? grounds_.origin : origins[query.payload];
        for (; !points.empty() && points[0].tick <= origin; points = points.subspan(1)) {
          past.add(points[0].tick, level.to_safe_view(points[0].payload));
        }
        // A series that has long been silent is forecast from where it stopped.
        const std::uint32_t from =
            std::min(origin, past.last_tick() + std::max(kLongSilence, setting_.cycle));
        const float usual =
            past.propose(from, query.tick, {&members[(n - begin) * ticks], from + 1}, batch);
        // Beyond the horizons that the gate has learnt, errors grow as those of a random walk do.
        const float beyond =
            static_cast<float>(query.tick - from) / static_cast<float>(setting_.farthest);
        batch.cells[batch.count] = {key,
                                    query,
                                    level,
                                    usual,
                                    NAN,
                                    past.range_at(query.tick),
                                    std::sqrt(std::max(1.0F, beyond))};
        if (++batch.count < kBatchCells) continue;
        use(batch);
        batch.count = 0;
      }
    }
    if (batch.count > 0) use(batch);
  };
  parallel_ranges(queries.series.size(), divide_up(kTaskCells, ticks), threads, sweep_series);
}

}  // namespace tenfill
