#include "data/gaps.hpp"

#include <bit>
#include <cmath>
#include <map>
#include <numeric>

namespace tenfill {
namespace {

constexpr std::uint32_t kAllModes = (1U << kMaxModes) - 1;

std::size_t length_class(std::uint32_t length) { return std::bit_width(length | 1U) - 1; }

bool has_value(std::span<const TimedValue> points, std::uint32_t tick) {
  const std::size_t next = first_from(points, tick);
  return next < points.size() && points[next].tick == tick;
}

/// The first and the last tick that a cell can have.
std::pair<std::uint32_t, std::uint32_t> span_of(const Timeline& timeline) {
  const auto [first, last] = std::ranges::minmax(timeline.ticks);
  if (!timeline.slot_mode) return {first, last};
  const auto slots = static_cast<std::uint32_t>(timeline.period);
  return {first * slots, (last + 1) * slots - 1};
}

/// Draws missing cells at random, and describes their gaps.
class GapSampler {
 public:
  GapSampler(const SeriesValues& values, const Timeline& timeline, const SeriesKeys& keys)
      : values_(values), keys_(keys), finder_(values, timeline), span_(span_of(timeline)) {
    // Where most combinations of ids have no series, as with airlines and routes, those do not
    // exist, and are not missing.
    constexpr std::size_t kSeriesForOneSeen = 5;
    counts_empty_series_ =
        keys.digits().size() > 1 && keys.count() <= kSeriesForOneSeen * values.series.size();
  }

  const OpenTicks& open() const { return finder_.open(); }

  std::uint32_t ticks() const { return finder_.length({}, 0); }

  struct Gap {
    std::size_t gap_class;
    GapShape shape;
  };

  /// Nothing if the cell that it drew is not missing.
  std::optional<Gap> draw() {
    const std::uint64_t key = counts_empty_series_
                                  ? random_.bits() % keys_.count()
                                  : values_.series[random_.bits() % values_.series.size()].key;
    const auto tick =
        static_cast<std::uint32_t>(span_.first + random_.bits() % (span_.second - span_.first + 1));
    const std::span<const TimedValue> points = values_.points_of(key);
    if (!open().is_open(tick) || has_value(points, tick)) return std::nullopt;
    const std::size_t next = first_from(points, tick);
    Gap gap = {finder_.class_of(points, next, tick)};
    if (points.empty()) {
      gap.shape = {.length = 0};
    } else if (finder_.is_blackout(tick)) {
      gap.shape = {.length = finder_.blackout_length(tick), .shared_modes = kAllModes};
    } else {
      gap.shape = {.length = finder_.length(points, next), .shared_modes = shared_mode(key, tick)};
    }
    return gap;
  }

 private:
  /// The bit of a short mode in which no sibling of the series has a value either, or 0.
  std::uint32_t shared_mode(std::uint64_t key, std::uint32_t tick) const {
    constexpr std::size_t kMostSiblings = 200;
    if (keys_.digits().size() < 2) return 0;
    for (const auto& [mode, size, weight] : keys_.digits()) {
      if (size < 2 || size > kMostSiblings) continue;
      const std::uint64_t first = key - key / weight % size * weight;
      std::size_t id = 0;
      while (id < size && !has_value(values_.points_of(first + id * weight), tick)) ++id;
      if (id == size) return 1U << mode;
    }
    return 0;
  }

  const SeriesValues& values_;
  const SeriesKeys& keys_;
  GapFinder finder_;
  std::pair<std::uint32_t, std::uint32_t> span_;
  bool counts_empty_series_;
  Random random_{0};
};

}  // namespace

OpenTicks::OpenTicks(const std::vector<std::uint8_t>& has_value, std::size_t period)
    : before_(has_value.size() + 1) {
  std::vector<std::uint8_t> is_open(std::max<std::size_t>(period, 1));
  for (std::size_t tick = 0; tick < has_value.size(); ++tick)
    is_open[tick % is_open.size()] |= has_value[tick];
  for (std::size_t tick = 0; tick < has_value.size(); ++tick)
    before_[tick + 1] = before_[tick] + is_open[tick % is_open.size()];
  period_ = before_[period];
}

GapFinder::GapFinder(const SeriesValues& values, const Timeline& timeline)
    : blackouts_(count_ticks(timeline)), has_one_series_(values.series.size() == 1) {
  std::vector<std::uint8_t> has_value(blackouts_.size());
  for (std::size_t n = 0, unseen = has_value.size(); n < values.series.size() && unseen > 0; ++n) {
    for (const TimedValue& point : values.points_of(values.series[n]))
      unseen -= 1 - std::exchange(has_value[point.tick], 1);
  }
  open_ = OpenTicks(has_value, timeline.period);
  const auto [first, last] = span_of(timeline);
  first_ = open_.number_of(first);
  end_ = open_.number_of(last + 1);
  // The gaps of a single series are all alike, so none of them counts as a blackout.
  for (std::uint32_t begin = first; begin <= last && !has_one_series_;) {
    std::uint32_t end = begin;
    while (end <= last && has_value[end] == 0) ++end;
    std::fill(blackouts_.begin() + begin, blackouts_.begin() + end,
              open_.number_of(end) - open_.number_of(begin));
    begin = end + 1;
  }
}

std::uint32_t GapFinder::length(std::span<const TimedValue> points, std::size_t next) const {
  const std::uint32_t begin = next > 0 ? open_.number_of(points[next - 1].tick) + 1 : first_;
  const std::uint32_t end = next < points.size() ? open_.number_of(points[next].tick) : end_;
  return std::max(end, begin + 1) - begin;
}

std::size_t GapFinder::class_of(std::span<const TimedValue> points, std::size_t next,
                                std::uint32_t tick) const {
  if (points.empty()) return kWholeSeries;
  return length_class(length(points, next)) + (is_blackout(tick) ? kGapLengths : 0);
}

bool has_neighbours(const SeriesValues& values) {
  constexpr std::size_t kLeastPoints = 3;
  std::size_t points = 0;
  for (const SeriesRange& series : values.series) points += series.end - series.begin;
  return points > 0 && points >= kLeastPoints * values.series.size();
}

std::optional<GapProfile> profile_gaps(const TensorPart& part, const Timeline& timeline,
                                       int threads) {
  constexpr double kWanted = 5000;
  constexpr std::size_t kMostDraws = 200'000;
  const SeriesKeys keys(sizes_of(part.labels), timeline);
  const SeriesValues values = values_by_series(part, timeline, keys, threads);
  if (!has_neighbours(values)) return std::nullopt;
  GapSampler sampler(values, timeline, keys);
  GapProfile profile = {timeline, keys, sampler.open(), values.series, sampler.ticks()};

  // By the modes that share a gap and by its class of length: the cells, and their gaps' lengths.
  std::map<std::pair<std::uint32_t, std::size_t>, std::pair<double, double>> sums;
  double found = 0;
  for (std::size_t draws = 0; draws < kMostDraws && found < kWanted; ++draws) {
    const std::optional<GapSampler::Gap> gap = sampler.draw();
    if (!gap) continue;
    ++found;
    ++profile.by_class[gap->gap_class];
    auto& [cells, lengths] = sums[{gap->shape.shared_modes, std::bit_width(gap->shape.length)}];
    ++cells;
    lengths += gap->shape.length;
  }
  for (double& share : profile.by_class) share /= std::max(found, 1.0);
  for (const auto& [kind, sum] : sums) {
    const auto length = static_cast<std::uint32_t>(std::lround(sum.second / sum.first));
    profile.shapes.push_back({sum.first / found, length, kind.first});
  }
  return profile;
}

}  // namespace tenfill
