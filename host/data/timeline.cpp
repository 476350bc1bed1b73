#include "data/timeline.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "data/bins.hpp"
#include "data/dates.hpp"
#include "data/labels.hpp"
#include "data/time_order.hpp"
#include "runtime/parallel.hpp"

namespace tenfill {
namespace {

std::vector<std::uint32_t> ids_in_order(const std::vector<double>& keys) {
  std::vector<std::uint32_t> ids(keys.size());
  std::iota(ids.begin(), ids.end(), 0);
  if (!std::ranges::is_sorted(keys))
    std::ranges::sort(ids, {}, [&](std::uint32_t id) { return std::pair(keys[id], id); });
  return ids;
}

/// The length of a tick: the median of the distances between slices that have none missing between
/// them. Those are taken to be the ones near the lowest tenth, which allows for a clock that
/// jitters and for months.
double tick_length(std::vector<double> distances) {
  constexpr double kBelowDouble = 1.75;
  std::erase(distances, 0.0);
  if (distances.empty()) return 1;
  std::ranges::sort(distances);
  const double short_one = distances[distances.size() / 10];
  const auto single = std::ranges::lower_bound(distances, kBelowDouble * short_one);
  return distances[std::min<std::size_t>(single - distances.begin(), distances.size() - 1) / 2];
}

/// The ticks in a day, a week or a year: the first of those to have a few, but not thousands.
std::size_t calendar_period(double tick_seconds) {
  constexpr double kFewest = 4;
  constexpr double kMost = 1440;
  for (const double days : {1.0, 7.0, 365.25}) {
    const double ticks = std::round(days * kDaySeconds / tick_seconds);
    if (ticks >= kFewest) return ticks <= kMost ? static_cast<std::size_t>(ticks) : 0;
  }
  return 0;
}

/// A few slices that lie long before all others, as one of 1970 does, are drawn close, by whole
/// periods. Otherwise nearly every cell would be a missing one, in the gap after them.
void draw_strays_close(std::vector<double>& distances, std::size_t period) {
  constexpr std::size_t kSlicesForOneStray = 20;
  constexpr double kSpans = 10;
  const std::size_t most = distances.size() / kSlicesForOneStray;
  const auto unit = static_cast<double>(std::max<std::size_t>(period, 1));
  double after = 0;
  for (std::size_t n = distances.size(); n-- > 0; after += distances[n]) {
    if (n < most && distances[n] > kSpans * after)
      distances[n] = 1 + std::fmod(distances[n] - 1, unit);
  }
}

/// The ticks from each slice to the next. Empty ticks take time and memory, so the longest gaps are
/// cut down, by whole periods, until their number is in proportion to that of the slices.
std::vector<double> ticks_apart(std::vector<double> distances, double length, std::size_t period) {
  constexpr double kMostExact = 0x1p50;
  for (double& distance : distances)
    distance = std::clamp(std::round(distance / length), 1.0, kMostExact);
  draw_strays_close(distances, period);
  const auto most = static_cast<double>(distances.size() + most_empty_slices(distances.size() + 1));
  const auto unit = static_cast<double>(std::max<std::size_t>(period, 1));
  for (double longest = most; std::reduce(distances.begin(), distances.end()) > most;
       longest = std::floor(longest / 2)) {
    for (double& distance : distances) {
      if (distance <= longest) continue;
      distance = longest > unit ? longest - unit + 1 + std::fmod(distance - longest - 1, unit)
                                : std::max(1.0, longest);
    }
  }
  return distances;
}

TimeKeys keys_of_times(const std::vector<std::string>& labels) {
  const TimeKeys seconds = seconds_of_times(labels);
  return seconds ? seconds : time_keys(labels);
}

std::vector<double> distances_of(const std::vector<double>& keys,
                                 const std::vector<std::uint32_t>& ids) {
  std::vector<double> distances(ids.size() - 1);
  for (std::size_t n = 0; n < distances.size(); ++n) distances[n] = keys[ids[n + 1]] - keys[ids[n]];
  return distances;
}

}  // namespace

std::optional<Timeline> timeline_of(const Labels& labels, std::size_t mode) {
  constexpr std::size_t kLeastDays = 3;
  const TimeKeys seconds = seconds_of_times(labels[mode]);
  const TimeKeys keys = seconds ? seconds : time_keys(labels[mode]);
  if (!keys || keys->size() < 2) return std::nullopt;
  const std::vector<std::uint32_t> ids = ids_in_order(*keys);
  std::vector<double> distances = distances_of(*keys, ids);
  if (!std::isfinite(std::reduce(distances.begin(), distances.end()))) return std::nullopt;
  const double length = tick_length(distances);

  Timeline timeline = {mode, std::vector<std::uint32_t>(ids.size()),
                       seconds ? calendar_period(length) : 0};
  distances = ticks_apart(std::move(distances), length, timeline.period);
  if (std::reduce(distances.begin(), distances.end()) + 1 <
      static_cast<double>(kLeastDays * timeline.period))
    timeline.period = 0;
  std::uint32_t tick = 0;
  if (const auto period = static_cast<std::int64_t>(timeline.period); period != 0) {
    // So that a day of the timeline begins at midnight.
    const auto since_1970 = static_cast<std::int64_t>(std::floor((*keys)[ids[0]] / length));
    tick = static_cast<std::uint32_t>(since_1970 - floor_to(since_1970, period));
  }
  for (std::size_t n = 0; n < ids.size(); ++n) {
    timeline.ticks[ids[n]] = tick;
    if (n < distances.size()) tick += static_cast<std::uint32_t>(distances[n]);
  }
  return timeline;
}

std::optional<Timeline> carry_over(const Timeline& timeline, const Labels& from, const Labels& to) {
  std::optional<Timeline> carried = timeline_of(to, timeline.mode);
  if (!carried) return std::nullopt;
  carried->slot_mode = timeline.slot_mode;
  carried->period = timeline.slot_mode ? to[*timeline.slot_mode].size() : timeline.period;
  std::vector<std::uint32_t>& ticks = carried->ticks;
  const std::uint32_t first = std::ranges::min(ticks);
  for (std::uint32_t& tick : ticks) tick -= first;
  if (!can_fold(timeline)) return carried;

  const std::vector<std::uint32_t> ids = match_ids(from[timeline.mode], to[timeline.mode]);
  const auto common = std::ranges::find_if(ids, [](auto id) { return id != kUnknownRow; });
  if (common == ids.end()) return carried;
  const auto period = static_cast<std::uint32_t>(timeline.period);
  const std::uint32_t slot = timeline.ticks[common - ids.begin()] % period;
  const std::uint32_t shift = (period + slot - ticks[*common] % period) % period;
  for (std::uint32_t& tick : ticks) tick += shift;
  return carried;
}

std::size_t count_ticks(const Timeline& timeline) {
  const std::size_t count = std::size_t{std::ranges::max(timeline.ticks)} + 1;
  if (timeline.slot_mode) return count * timeline.period;
  return round_up(count, std::max<std::size_t>(timeline.period, 1));
}

Groups folded_groups(const Timeline& timeline, Fold fold) {
  Groups groups = {.modes = {timeline.mode}, .fold = fold, .of_times = timeline.ticks};
  for (std::uint32_t& tick : groups.of_times) tick = folded(tick, fold, timeline.period);
  return groups;
}

TickLength::TickLength(const std::vector<std::string>& labels) {
  constexpr double kMonthSeconds = 365.2425 / 12 * kDaySeconds;
  constexpr double kMostOff = 1.7 * kDaySeconds;
  const TimeKeys seconds = seconds_of_times(labels);
  const std::vector<double> keys =
      (seconds ? seconds : time_keys(labels)).value_or(std::vector(1, 0.0));
  const std::vector<double> distances = distances_of(keys, ids_in_order(keys));
  length = tick_length(distances);
  const double count = std::round(length / kMonthSeconds);
  // Slices of 30 days are all alike, as months are not.
  const bool is_even =
      distances.size() > 2 && std::ranges::count(distances, length) == std::ssize(distances);
  if (!seconds || count < 1 || std::abs(length - count * kMonthSeconds) > kMostOff ||
      (is_even && count != 12))
    return;
  months = static_cast<int>(count);
  length = count * kMonthSeconds;
}

std::uint32_t latest_id(const Timeline& timeline, const Mode& times) {
  std::uint32_t latest = 0;
  const auto rank = [&](std::uint32_t id) {
    return std::pair(times.is_trained(id), timeline.ticks[id]);
  };
  for (std::uint32_t id = 1; id < timeline.ticks.size(); ++id) {
    if (rank(id) > rank(latest)) latest = id;
  }
  return latest;
}

std::uint32_t origin_of(const Timeline& timeline, const Mode& times) {
  const std::uint32_t tick = timeline.ticks[latest_id(timeline, times)];
  return timeline.slot_mode ? (tick + 1) * static_cast<std::uint32_t>(timeline.period) - 1 : tick;
}

TimeFinder::TimeFinder(const Timeline& timeline, const std::vector<std::string>& labels)
    : timeline_(timeline),
      labels_(labels),
      keys_(keys_of_times(labels).value_or(std::vector<double>())),
      ids_(ids_in_order(keys_)),
      step_(TickLength(labels).length) {}

double TimeFinder::tick_of(double key) const {
  const auto after =
      std::ranges::upper_bound(ids_, key, {}, [&](std::uint32_t id) { return keys_[id]; });
  if (after == ids_.begin()) return NAN;
  const std::uint32_t before = after[-1];
  const double tick = timeline_.ticks[before];
  if (key == keys_[before]) return tick;
  if (after == ids_.end()) return tick + std::max(1.0, std::round((key - keys_[before]) / step_));
  return std::lerp(tick, timeline_.ticks[*after],
                   (key - keys_[before]) / (keys_[*after] - keys_[before]));
}

// How a label is read depends on those beside it, so the others are read together with a few of the
// timeline's own. If those then mean what they did not, the others are of another kind.
std::vector<double> TimeFinder::operator()(const std::vector<std::string>& others) const {
  constexpr std::size_t kMostKnown = 32;
  std::vector<double> ticks(others.size(), NAN);
  const std::size_t count = std::min(kMostKnown, ids_.size());
  const auto id_at = [&](std::size_t n) {
    return ids_[n * (ids_.size() - 1) / std::max<std::size_t>(count - 1, 1)];
  };
  std::vector<std::string> all = others;
  for (std::size_t n = 0; n < count; ++n) all.push_back(labels_[id_at(n)]);
  const TimeKeys keys = keys_of_times(all);
  if (!keys || count == 0) return ticks;
  for (std::size_t n = 0; n < count; ++n) {
    if ((*keys)[others.size() + n] != keys_[id_at(n)]) return ticks;
  }
  for (std::size_t n = 0; n < others.size(); ++n) ticks[n] = tick_of((*keys)[n]);
  return ticks;
}

}  // namespace tenfill
