// Numbered ids do not say whether they count time. The values do: along time, a cell is closer to
// its neighbour than to a cell taken at random. Each such question is put to a sample of entries as
// a duel between two cells.

#include "data/find_timeline.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "data/duels.hpp"
#include "data/line_sample.hpp"
#include "data/period.hpp"
#include "data/series.hpp"
#include "runtime/collectives.hpp"

namespace tenfill {
namespace {

constexpr double kClearLead = 0.015;
constexpr double kStrongLead = 0.12;

/// What the sample shows of one mode.
struct ModeOrder {
  Timeline timeline;
  Duels next_against_any;
  double distance = INFINITY;  ///< The mean root of the distance to the next value.
};

class OrderFinder {
 public:
  explicit OrderFinder(const TensorPart& part) : part_(part) {}

  ModeOrder order_of(Timeline timeline) const {
    constexpr double kLonelyForOne = 100;
    const std::size_t mode = timeline.mode;
    const std::vector<std::uint32_t> ids = ids_of_ticks(timeline);
    ModeOrder order;
    Random random(mode);
    double roots = 0;
    double neighbours = 0;
    double lonely = 0;
    for_sample([&](const Entry& entry) {
      const double next = distance_at(entry, timeline, ids, 1);
      // Where hardly any entry has a neighbour, the order is of no use.
      if (std::isnan(next)) return ++lonely < kLonelyForOne * (neighbours + kLonelyForOne);
      roots += std::sqrt(next);
      order.next_against_any.add(part_.cell(entry)[mode], next,
                                 std::abs(any_other_value(entry, mode, random) - entry.value));
      ++neighbours;
      return !order.next_against_any.are_enough();
    });
    if (neighbours > 0) order.distance = roots / neighbours;
    order.timeline = std::move(timeline);
    return order;
  }

  /// Whether a cell is more like that of a week later than that of some days later.
  bool has_weekly_rhythm(const Timeline& days) const {
    const std::vector<std::uint32_t> ids = ids_of_ticks(days);
    Duels duels;
    Random random(0);
    for_sample([&](const Entry& entry) {
      if (const double week = distance_at(entry, days, ids, 7); !std::isnan(week))
        duels.add(part_.cell(entry)[days.mode], week,
                  distance_at(entry, days, ids, 2 + random.bits() % 4));
      return !duels.are_enough();
    });
    return duels.reach(kClearLead);
  }

  /// Whether the last slot of a day is more like the first of the next day than of its own.
  bool days_run_on(const Timeline& days, std::size_t slot_mode) const {
    const std::vector<std::uint32_t> ids = ids_of_ticks(days);
    const auto last_slot = static_cast<std::uint32_t>(part_.labels[slot_mode].size() - 1);
    CellSet mornings;
    Duels duels;
    for_sample([&](const Entry& entry) {
      Cell morning = part_.cell(entry);
      morning[slot_mode] = 0;
      const std::size_t tomorrow = days.ticks[morning[days.mode]] + 1;
      if (tomorrow == ids.size() || !mornings.insert(morning).second) return true;
      const double night = value_at(entry, morning, slot_mode, last_slot);
      duels.add(morning[days.mode],
                std::abs(value_at(entry, morning, days.mode, ids[tomorrow]) - night),
                std::abs(value_at(entry, morning, slot_mode, 0) - night));
      return !duels.are_enough();
    });
    return duels.reach(kClearLead);
  }

 private:
  /// Visits entries, none of them twice, until `visit` gives false. The strides are long, so that
  /// the sample is spread over all the data however soon it ends.
  void for_sample(const std::function<bool(const Entry&)>& visit) const {
    constexpr std::size_t kMost = 150'000;
    constexpr double kGoldenShare = 0.6180339887498949;
    const std::size_t count = part_.entries.size();
    auto stride = static_cast<std::size_t>(kGoldenShare * static_cast<double>(count));
    while (std::gcd(stride, count) != 1) ++stride;
    for (std::size_t n = 0; n < std::min(count, kMost) && visit(part_.entries[n * stride % count]);)
      ++n;
  }

  /// To the value so many ticks later; NaN if there is none.
  double distance_at(const Entry& entry, const Timeline& timeline,
                     const std::vector<std::uint32_t>& ids, std::size_t lag) const {
    const Cell cell = part_.cell(entry);
    const std::size_t tick = timeline.ticks[cell[timeline.mode]] + lag;
    return std::abs(
        value_at(entry, cell, timeline.mode, tick < ids.size() ? ids[tick] : kUnknownRow) -
        entry.value);
  }

  static std::vector<std::uint32_t> ids_of_ticks(const Timeline& timeline) {
    std::vector<std::uint32_t> ids(std::ranges::max(timeline.ticks) + 1, kUnknownRow);
    for (std::uint32_t id = 0; id < timeline.ticks.size(); ++id) ids[timeline.ticks[id]] = id;
    return ids;
  }

  /// Of the cell with another id in one mode; NaN if it has none. It is often close to `near`.
  double value_at(const Entry& near, Cell cell, std::size_t mode, std::uint32_t id) const {
    if (id == kUnknownRow) return NAN;
    cell[mode] = id;
    Index index = {cell[0], cell[1], cell[2]};
    if (const std::size_t modes = part_.modes(); modes > kAxes) {
      index = {0, std::exchange(cell[modes - 2], 0), std::exchange(cell[modes - 1], 0)};
      const auto prefix = std::ranges::lower_bound(part_.prefixes, cell);
      if (prefix == part_.prefixes.end() || *prefix != cell) return NAN;
      index[0] = static_cast<std::uint32_t>(prefix - part_.prefixes.begin());
    }
    constexpr std::size_t kClose = 256;
    const std::size_t place = &near - part_.entries.data();
    std::span range = part_.entries.subspan(place - std::min(place, kClose));
    range = range.first(std::min(range.size(), 2 * kClose));
    if (index < range.front().index || index > range.back().index) range = part_.entries;
    const auto found = std::ranges::lower_bound(range, index, {}, &Entry::index);
    return found != range.end() && found->index == index ? found->value : NAN;
  }

  double any_other_value(const Entry& entry, std::size_t mode, Random& random) const {
    const Cell cell = part_.cell(entry);
    constexpr int kTries = 40;
    const std::size_t ids = part_.labels[mode].size();
    double value = NAN;
    for (int tries = 0; tries < kTries && std::isnan(value); ++tries) {
      const std::size_t other = (cell[mode] + 1 + random.bits() % (ids - 1)) % ids;
      value = value_at(entry, cell, mode, static_cast<std::uint32_t>(other));
    }
    return value;
  }

  const TensorPart& part_;
};

/// Whether two modes are the day and the slot of one time. Slots follow each other closely, and
/// days run on into each other, have a weekly rhythm, or are known to be time.
bool are_day_and_slot(const OrderFinder& finder, const ModeOrder& day, const ModeOrder& slot,
                      bool day_is_named) {
  constexpr double kMostDistance = 1.3;
  constexpr double kMostDayDistance = 2;
  constexpr std::size_t kMostSlots = 1440;
  constexpr std::size_t kTwoWeeks = 14;
  constexpr std::size_t kMostCells = 1U << 30;
  const std::vector<std::uint32_t>& slots = slot.timeline.ticks;
  if (!slot.next_against_any.reach(kStrongLead) || slot.distance > kMostDistance * day.distance ||
      !std::ranges::is_sorted(slots) || count_ticks(day.timeline) * slots.size() > kMostCells)
    return false;
  if (day_is_named) return true;
  // Variables in different units can pass the other tests by chance, but are not alike as days are.
  if (slots.size() > kMostSlots || day.distance > kMostDayDistance * slot.distance) return false;
  return (day.timeline.ticks.size() >= kTwoWeeks && finder.has_weekly_rhythm(day.timeline)) ||
         finder.days_run_on(day.timeline, slot.timeline.mode);
}

Timeline folded_timeline(const ModeOrder& day, const ModeOrder& slot) {
  Timeline timeline = {day.timeline.mode, day.timeline.ticks, slot.timeline.ticks.size(),
                       slot.timeline.mode};
  const std::uint32_t first = std::ranges::min(timeline.ticks);
  for (std::uint32_t& tick : timeline.ticks) tick -= first;
  return timeline;
}

}  // namespace

std::optional<Timeline> find_timeline(const Context& context, const TensorPart& part,
                                      const Schema& schema) {
  const std::vector<std::size_t> sizes = sizes_of(part.labels);
  const std::size_t entries = total(context.team, part.entries.size());
  if (schema.is_timeless || entries == 0 || !SeriesKeys::can_number(sizes)) return std::nullopt;
  const LineSample sample(context, part);
  const TensorPart lines = part.with(sample.entries());
  const OrderFinder finder(lines);
  std::vector<ModeOrder> orders(part.modes());
  parallel_for(orders.size(), context.threads, [&](std::size_t mode) {
    if (std::optional<Timeline> timeline = timeline_of(part.labels, mode))
      orders[mode] = finder.order_of(std::move(*timeline));
  });

  // A single series has nothing but its order to go by.
  const std::optional<std::size_t> named = part.modes() == 1 ? 0 : schema.time_mode;
  // Films that are numbered one after the other are a little alike too. In sparse data, so weak an
  // order is of no use, and taking it for time would spoil the hold-out.
  const double lead = is_sparse(entries, count_cells(sizes)) ? kStrongLead : kClearLead;
  const auto distance = [&](const ModeOrder& order) {
    return order.next_against_any.reach(lead) ? order.distance : INFINITY;
  };
  const ModeOrder& time = named ? orders[*named] : *std::ranges::min_element(orders, {}, distance);
  if (named ? time.timeline.ticks.empty() : !time.next_against_any.reach(lead)) return std::nullopt;
  // A time whose period is a day has its slots within it.
  const bool may_be_days = time.timeline.period == 0 || time.timeline.period == kWeek;
  for (const ModeOrder& other : orders) {
    if (&other == &time || other.timeline.ticks.empty()) continue;
    if (!schema.time_mode && are_day_and_slot(finder, other, time, false))
      return folded_timeline(other, time);
    if (may_be_days && are_day_and_slot(finder, time, other, schema.time_mode.has_value()))
      return folded_timeline(time, other);
  }
  Timeline timeline = time.timeline;
  if (timeline.period != 0) return timeline;
  Buffer<Entry> room;
  timeline.period = find_period(part.with(sample.along(axis_of(timeline.mode, part.modes()), room)),
                                timeline, context.threads);
  return timeline;
}

}  // namespace tenfill
