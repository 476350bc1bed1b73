#include "data/gaps.hpp"

#include <bit>
#include <cmath>
#include <map>
#include <numeric>

#include "runtime/collectives.hpp"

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

/// The keys to draw from, in order: those of all ranks' series or, if they are very many, a sample.
std::vector<std::uint64_t> keys_to_draw(Team& team, const SeriesValues& values, std::size_t count) {
  constexpr double kMost = 1e6;
  std::vector<std::uint64_t> keys;
  for (const SeriesRange& one : values.series) {
    if (to_unit(mix(one.key)) * static_cast<double>(count) < kMost) keys.push_back(one.key);
  }
  join_lists(team, keys);
  if (team.size() > 1) std::ranges::sort(keys);
  return keys;
}

/// Draws missing cells at random, and describes their gaps. All ranks draw the same cells. One that
/// has a series says what it knows in a number, and the others say 0, so the sum is the answer.
class GapSampler {
 public:
  GapSampler(Team& team, const SeriesValues& values, const Timeline& timeline,
             const SeriesKeys& keys, std::size_t series_count)
      : team_(team),
        values_(values),
        keys_(keys),
        finder_(team, values, timeline),
        span_(span_of(timeline)) {
    // Where most combinations of ids have no series, as with airlines and routes, those do not
    // exist, and are not missing.
    constexpr std::size_t kSeriesForOneSeen = 5;
    if (keys.digits().size() <= 1 || keys.count() > kSeriesForOneSeen * series_count)
      seen_keys_ = keys_to_draw(team, values, series_count);
  }

  const OpenTicks& open() const { return finder_.open(); }

  std::uint32_t ticks() const { return finder_.length({}, 0); }

  struct Gap {
    std::uint64_t key;
    std::uint32_t tick;
    std::size_t gap_class = kWholeSeries;
    GapShape shape = {.length = 0};
  };

  /// Draws so many cells, and gives the gaps of those that are missing.
  std::vector<Gap> draw(std::size_t count) {
    constexpr std::uint64_t kNotMissing = UINT64_MAX;
    std::vector<Gap> cells(count);
    std::vector<std::uint64_t> lengths(count);
    for (std::size_t n = 0; n < count; ++n) {
      const Gap& cell = cells[n] = draw_cell();
      const std::span<const TimedValue> points = values_.points_of(cell.key);
      if (points.empty()) continue;
      lengths[n] = has_value(points, cell.tick)
                       ? kNotMissing
                       : finder_.length(points, first_from(points, cell.tick));
    }
    team_.sum(std::span(lengths));
    std::vector<Gap> gaps;
    for (std::size_t n = 0; n < count; ++n) {
      if (lengths[n] == kNotMissing || !open().is_open(cells[n].tick)) continue;
      Gap& gap = gaps.emplace_back(cells[n]);
      if (lengths[n] == 0) continue;
      gap.shape.length = static_cast<std::uint32_t>(lengths[n]);
      gap.gap_class = finder_.class_of(gap.shape.length, gap.tick);
      if (finder_.is_blackout(gap.tick))
        gap.shape = {.length = finder_.blackout_length(gap.tick), .shared_modes = kAllModes};
    }
    return gaps;
  }

  /// Gives each gap of a single series the first short mode in which no sibling of the series has
  /// a value either.
  void find_shared_modes(std::span<Gap> gaps) const {
    constexpr std::size_t kMostSiblings = 200;
    const auto is_of_one = [](const Gap& gap) {
      return gap.shape.length > 0 && gap.shape.shared_modes == 0;
    };
    for (const SeriesKeys::Digit& digit : keys_.digits()) {
      if (keys_.digits().size() < 2 || digit.size < 2 || digit.size > kMostSiblings) continue;
      std::vector<std::uint64_t> seen(gaps.size());
      for (std::size_t n = 0; n < gaps.size(); ++n)
        seen[n] = !is_of_one(gaps[n]) || has_sibling_with_value(gaps[n], digit) ? 1 : 0;
      team_.sum(std::span(seen));
      for (std::size_t n = 0; n < gaps.size(); ++n) {
        if (seen[n] == 0) gaps[n].shape.shared_modes = 1U << digit.mode;
      }
    }
  }

 private:
  Gap draw_cell() {
    const std::uint64_t key = seen_keys_.empty() ? random_.bits() % keys_.count()
                                                 : seen_keys_[random_.bits() % seen_keys_.size()];
    return {key, static_cast<std::uint32_t>(span_.first +
                                            random_.bits() % (span_.second - span_.first + 1))};
  }

  bool has_sibling_with_value(const Gap& gap, const SeriesKeys::Digit& digit) const {
    const std::uint64_t first = gap.key - gap.key / digit.weight % digit.size * digit.weight;
    for (std::size_t id = 0; id < digit.size; ++id) {
      if (has_value(values_.points_of(first + id * digit.weight), gap.tick)) return true;
    }
    return false;
  }

  Team& team_;
  const SeriesValues& values_;
  const SeriesKeys& keys_;
  GapFinder finder_;
  std::pair<std::uint32_t, std::uint32_t> span_;
  std::vector<std::uint64_t> seen_keys_;  ///< Empty if series without a value count too.
  Random random_{0};
};

/// Whether the ranks have only one series, of which some may have a copy.
bool has_one_series(Team& team, const SeriesValues& values) {
  const std::vector<SeriesRange> some = joined<SeriesRange>(
      team, std::span(values.series).first(std::min<std::size_t>(2, values.series.size())));
  return !some.empty() &&
         std::ranges::count(some, some[0].key, &SeriesRange::key) == std::ssize(some);
}

}  // namespace

OpenTicks::OpenTicks(const std::vector<std::uint64_t>& has_value, std::size_t period)
    : before_(has_value.size() + 1) {
  std::vector<std::uint8_t> is_open(std::max<std::size_t>(period, 1));
  for (std::size_t tick = 0; tick < has_value.size(); ++tick) {
    if (has_value[tick] != 0) is_open[tick % is_open.size()] = 1;
  }
  for (std::size_t tick = 0; tick < has_value.size(); ++tick)
    before_[tick + 1] = before_[tick] + is_open[tick % is_open.size()];
  period_ = before_[period];
}

GapFinder::GapFinder(Team& team, const SeriesValues& values, const Timeline& timeline)
    : blackouts_(count_ticks(timeline)) {
  std::vector<std::uint64_t> has_value(blackouts_.size());
  for (std::size_t n = 0, unseen = has_value.size(); n < values.series.size() && unseen > 0; ++n) {
    for (const TimedValue& point : values.points_of(values.series[n]))
      unseen -= 1 - std::exchange(has_value[point.tick], 1);
  }
  team.sum(std::span(has_value));
  open_ = OpenTicks(has_value, timeline.period);
  const auto [first, last] = span_of(timeline);
  first_ = open_.number_of(first);
  end_ = open_.number_of(last + 1);
  // The gaps of a single series are all alike, so none of them counts as a blackout.
  if (has_one_series(team, values)) return;
  for (std::uint32_t begin = first; begin <= last;) {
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

std::size_t GapFinder::class_of(std::uint32_t length, std::uint32_t tick) const {
  return length_class(length) + (is_blackout(tick) ? kGapLengths : 0);
}

bool has_neighbours(const SeriesValues& values, Team& team) {
  constexpr std::size_t kLeastPoints = 3;
  std::size_t points = 0;
  for (const SeriesRange& series : values.series) points += series.end - series.begin;
  points = total(team, points);
  return points > 0 && points >= kLeastPoints * total(team, values.series.size());
}

std::optional<GapProfile> profile_gaps(const Context& context, const TensorPart& part,
                                       const Timeline& timeline) {
  constexpr std::size_t kWanted = 5000;
  constexpr std::size_t kMostDraws = 200'000;
  const SeriesKeys keys(sizes_of(part.labels), timeline);
  const SeriesValues values = values_by_series(part, timeline, keys, context.threads);
  if (!has_neighbours(values, context.team)) return std::nullopt;
  const std::size_t series_count = total(context.team, values.series.size());
  GapSampler sampler(context.team, values, timeline, keys, series_count);
  GapProfile profile = {timeline,      keys,         sampler.open(),
                        values.series, series_count, sampler.ticks()};
  std::vector<GapSampler::Gap> gaps;
  for (std::size_t draws = 0; draws < kMostDraws && gaps.size() < kWanted; draws += kWanted)
    std::ranges::copy(sampler.draw(kWanted), std::back_inserter(gaps));
  gaps.resize(std::min(gaps.size(), kWanted));
  sampler.find_shared_modes(gaps);

  // By the modes that share a gap and by its class of length: the cells, and their gaps' lengths.
  std::map<std::pair<std::uint32_t, std::size_t>, std::pair<double, double>> sums;
  const auto found = static_cast<double>(gaps.size());
  for (const GapSampler::Gap& gap : gaps) {
    ++profile.by_class[gap.gap_class];
    auto& [cells, lengths] = sums[{gap.shape.shared_modes, std::bit_width(gap.shape.length)}];
    ++cells;
    lengths += gap.shape.length;
  }
  for (double& share : profile.by_class) share /= std::max(found, 1.0);
  for (const auto& [kind, sum] : sums) {
    const auto length = static_cast<std::uint32_t>(std::lround(sum.second / sum.first));
    profile.shapes.push_back({sum.first / found, length, kind.first});
  }
  return profile;
}

}  // namespace tenfill
