#include "model/guesses.hpp"

#include <bit>
#include <cmath>

#include "model/sums.hpp"

namespace tenfill {
namespace {

/// The mean of `term(value)`.
double mean_of(std::span<const TimedValue> points, const auto& term) {
  double sum = 0;
  const TimedValue* const first = points.data();
#pragma omp simd reduction(+ : sum)
  for (const TimedValue* point = first; point < first + points.size(); ++point)
    sum += term(double{point->payload});
  return sum / static_cast<double>(points.size());
}

/// The latest of the last few values that lie whole seasons before the tick, which is after them
/// all.
float seasons_before(std::span<const TimedValue> points, std::uint32_t tick, std::uint32_t season) {
  constexpr std::size_t kMostTries = 8;
  if (season == 0) return points.back().payload;
  const std::size_t first = divide_up(tick - points.back().tick, season);
  for (std::size_t back = first; back < first + kMostTries && back * season <= tick; ++back) {
    const auto earlier = static_cast<std::uint32_t>(tick - back * season);
    if (const TimedValue& point = points[first_from(points, earlier)]; point.tick == earlier)
      return point.payload;
  }
  return points.back().payload;
}

Guess constant_guess(float value, std::uint8_t swing_class) {
  return {value, value, value, value, value, kWholeSeries, swing_class};
}

}  // namespace

Guesser::Guesser(const Context& context, const KeyedValues& observed, const Timeline& timeline,
                 bool tests_forecasts)
    : team_(context.team),
      keys_(observed.keys),
      values_(observed.values),
      gaps_(team_, values_, timeline),
      means_(values_.series.size()),
      swings_(means_.size()),
      period_(static_cast<std::uint32_t>(timeline.period)) {
  constexpr std::size_t kTasks = 64;
  constexpr std::size_t kKeysForOneSeries = 8;
  if (keys_.count() <= kKeysForOneSeries * means_.size()) {
    places_.resize(keys_.count());
    for (std::uint32_t n = 0; n < means_.size(); ++n) places_[values_.series[n].key] = n;
  }
  std::vector<double> deviations(means_.size());
  parallel_ranges(
      means_.size(), 1 + means_.size() / kTasks, context.threads,
      [&](std::size_t begin, std::size_t end) {
        for (std::size_t n = begin; n < end; ++n) {
          const std::span<const TimedValue> points = values_.points_of(values_.series[n]);
          const double mean = mean_of(points, std::identity());
          means_[n] = static_cast<float>(mean);
          deviations[n] = mean_of(points, [&](double value) { return std::abs(value - mean); });
        }
      });
  struct {
    double points, values, deviations;
  } sums{};
  for (std::size_t n = 0; n < means_.size(); ++n) {
    const auto [key, begin, end] = values_.series[n];
    const double points = begin < observed.own_points ? end - begin : 0;
    sums = {sums.points + points, sums.values + points * means_[n],
            sums.deviations + points * deviations[n]};
  }
  sum_fields(team_, std::span<decltype(sums)>(&sums, 1));
  mean_ = sums.values / std::max(sums.points, 1.0);
  const double typical = sums.deviations / std::max(sums.points, 1.0);
  if (tests_forecasts) {
    origin_ = 0;
    for (const SeriesRange& series : values_.series)
      origin_ = std::max(origin_, values_.points_of(series).back().tick);
    origin_ = greatest(team_, origin_);
  }
  constexpr int kMiddle = kSwingClasses / 2;
  std::ranges::transform(deviations, swings_.begin(), [&](double deviation) {
    const int power = deviation > 0 ? std::ilogb(deviation / typical) : -kMiddle;
    return static_cast<std::uint8_t>(kMiddle + std::clamp(power, 1 - kMiddle, kMiddle - 1));
  });
}

void Guesser::Cursor::move_to(std::uint32_t tick) {
  constexpr std::size_t kMostSteps = 64;
  const bool is_near =
      (next == 0 || points[next - 1].tick < tick) &&
      (next + kMostSteps >= points.size() || points[next + kMostSteps].tick >= tick);
  if (!is_near) next = first_from(points, tick);
  while (next < points.size() && points[next].tick < tick) ++next;
}

void Guesser::move_to(std::uint64_t key, Cursor& cursor) const {
  const std::vector<SeriesRange>& all = values_.series;
  const std::size_t place =
      places_.empty() ? std::ranges::lower_bound(all, key, {}, &SeriesRange::key) - all.begin()
                      : places_[key];
  cursor = {key, place};
  if (place < all.size() && all[place].key == key) cursor.points = values_.points_of(all[place]);
}

// A cell without neighbours, such as one beyond the timeline, counts as one of an empty series.
Guess Guesser::guess(const LocatedCells& located, std::size_t n, Cursor& cursor) const {
  const auto of_all = static_cast<float>(mean_);
  if (!located.has_known_series[n]) return constant_guess(of_all, 0);
  if (const std::uint64_t key = keys_.key_of(located.cells[n]); key != cursor.key)
    move_to(key, cursor);
  const std::span<const TimedValue> points = cursor.points;
  if (points.empty()) return constant_guess(of_all, 0);
  const float mean = means_[cursor.series];
  const std::uint32_t tick = located.ticks[n];
  if (tick == kNoTick) return constant_guess(mean, swings_[cursor.series]);
  if (tick > origin_) {
    const float last = points.back().payload;
    return {mean,
            last,
            last,
            seasons_before(points, tick, period_),
            seasons_before(points, tick, kWeek * period_),
            static_cast<std::uint8_t>(std::bit_width(tick - origin_) - 1),
            swings_[cursor.series]};
  }
  cursor.move_to(tick);
  const TimedValue& after = points[std::min(cursor.next, points.size() - 1)];
  const TimedValue& before = points[cursor.next > 0 ? cursor.next - 1 : 0];
  const double share = after.tick > before.tick
                           ? static_cast<double>(tick - before.tick) / (after.tick - before.tick)
                           : 0;
  return {mean,
          static_cast<float>(before.payload + share * (double{after.payload} - before.payload)),
          before.payload,
          before.payload,
          before.payload,
          static_cast<std::uint8_t>(gaps_.class_of(gaps_.length(points, cursor.next), tick)),
          swings_[cursor.series]};
}

Buffer<Guess> Guesser::operator()(const TensorPart& part, const Locator& locator,
                                  int threads) const {
  Buffer<Guess> guesses(part.entries.size());
  parallel_ranges(guesses.size(), kSumGrain, threads, [&](std::size_t begin, std::size_t end) {
    LocatedCells located{};
    Cursor cursor;
    for (std::size_t first = begin; first < end; first += located.count) {
      located.count = std::min(LocatedCells::kMost, end - first);
      for (std::size_t n = 0; n < located.count; ++n)
        part.read_cell(part.entries[first + n], located.cells[n]);
      locator(located);
      for (std::size_t n = 0; n < located.count; ++n)
        guesses[first + n] = guess(located, n, cursor);
    }
  });
  return guesses;
}

std::vector<double> Guesser::missing_by_swing(const GapProfile& profile) const {
  std::vector<double> shares(kSwingClasses);
  Cursor cursor;
  for (const auto& [key, begin, end] : profile.series) {
    move_to(keys_.key_of(profile.keys.ids_of(key)), cursor);
    if (cursor.points.empty()) continue;
    shares[swings_[cursor.series]] += profile.ticks - (end - begin);
  }
  team_.sum(std::span(shares));
  const double missing = std::reduce(shares.begin(), shares.end());
  for (double& share : shares)
    share *= (1 - profile.by_class[kWholeSeries]) / std::max(missing, 1.0);
  shares[0] = profile.by_class[kWholeSeries];
  return shares;
}

}  // namespace tenfill
