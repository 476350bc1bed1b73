#include "data/next_times.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <functional>

#include "data/calendar_names.hpp"
#include "data/dates.hpp"
#include "data/time_order.hpp"
#include "data/timeline.hpp"
#include "data/words.hpp"
#include "tenfill/error.hpp"

namespace tenfill {
namespace {

/// The label so many ticks after the latest.
using LabelAfter = std::function<std::string(std::uint32_t)>;

/// The last day of a month stays the last.
std::int64_t months_later(std::int64_t seconds, int count) {
  namespace chrono = std::chrono;
  const std::int64_t midnight = floor_to(seconds, kDaySeconds);
  const chrono::year_month_day date{chrono::sys_days(chrono::days(midnight / kDaySeconds))};
  const chrono::year_month month = date.year() / date.month();
  const chrono::year_month later = month + chrono::months(count);
  const chrono::day last = (later / chrono::last).day();
  const chrono::day day =
      date.day() == (month / chrono::last).day() ? last : std::min(date.day(), last);
  return chrono::sys_days(later / day).time_since_epoch().count() * kDaySeconds + seconds -
         midnight;
}

/// `spell(seconds)` gives the label of a time.
LabelAfter by_the_clock(double start, const TickLength& step,
                        const std::function<std::string(double)>& spell) {
  return [=](std::uint32_t ticks) {
    if (step.months == 0) return spell(start + ticks * step.length);
    return spell(static_cast<double>(
        months_later(std::llround(start), step.months * static_cast<int>(ticks))));
  };
}

/// A double has the seconds of today to about a microsecond.
std::string spell_date(double seconds) {
  const std::int64_t milliseconds = std::llround(1000 * seconds);
  const std::int64_t whole = floor_to(milliseconds, 1000);
  return date_label(whole / 1000, static_cast<std::int32_t>(milliseconds - whole) * 1'000'000);
}

/// For times that are written as numbers, such as 20110131 or Unix milliseconds.
std::string spell_like(const std::string& latest, double start, double seconds) {
  const std::int64_t number = parse_numeric_time(latest).value_or(0);
  if (const auto moment = compact_moment(number);
      moment && moment->seconds == std::llround(start)) {
    std::string digits = spell_date(seconds);
    std::erase_if(digits, [](char c) { return !is_digit(c); });
    digits.resize(latest.size(), '0');
    return digits;
  }
  const double per_second = std::round(static_cast<double>(number) / start);
  return std::to_string(number + std::llround((seconds - start) * per_second));
}

/// Counts on in the last digits of a name, such as t17 or 007.
LabelAfter by_counting(const std::string& latest, double step) {
  const std::size_t end = latest.find_last_of("0123456789") + 1;
  const std::size_t begin = end == 0 ? 0 : latest.find_last_not_of("0123456789", end - 1) + 1;
  const std::int64_t count = parse_numeric_time(latest.substr(begin, end - begin)).value_or(0);
  return [=](std::uint32_t ticks) {
    return fmt::format("{}{:0{}}{}", latest.substr(0, begin), count + std::llround(ticks * step),
                       end - begin, latest.substr(end));
  };
}

LabelAfter label_maker(const std::vector<std::string>& labels, std::uint32_t latest) {
  const TickLength step(labels);
  const std::string& label = labels[latest];
  if (const TimeKeys seconds = seconds_of_times(labels)) {
    const double start = (*seconds)[latest];
    if (start_of_named(label))
      return by_the_clock(start, step,
                          [=](double time) { return named_like(label, std::llround(time)); });
    if (!parse_numeric_time(label)) return by_the_clock(start, step, spell_date);
    return by_the_clock(start, step, [=](double time) { return spell_like(label, start, time); });
  }
  const bool is_padded = label.size() > 1 && label[0] == '0' && is_digit(label[1]);
  const std::optional<double> number = as_number(label);
  if (!number || is_padded) return by_counting(label, step.length);
  return [=](std::uint32_t ticks) { return fmt::format("{:.12g}", *number + ticks * step.length); };
}

/// The times of day, and the days of the week, that have ever had a value.
class OpeningTimes {
 public:
  OpeningTimes(const Timeline& timeline, const Mode& times)
      : slots_(can_fold(timeline) ? timeline.period : 1) {
    const std::uint32_t latest = latest_id(timeline, times);
    std::size_t first_day = SIZE_MAX;
    for (std::size_t id = 0; id < times.labels.size(); ++id) {
      if (!times.is_trained(id) && id != latest) continue;
      const std::size_t day = timeline.ticks[id] / slots_.size();
      slots_[timeline.ticks[id] % slots_.size()] = weekdays_[day % kWeek] = true;
      first_day = std::min(first_day, day);
    }
    // One empty Sunday may be chance.
    if (timeline.period == 0 ||
        timeline.ticks[latest] / slots_.size() < first_day + 2 * std::size_t{kWeek})
      weekdays_.fill(true);
  }

  bool operator()(std::size_t tick) const {
    return slots_[tick % slots_.size()] && weekdays_[tick / slots_.size() % kWeek];
  }

 private:
  std::vector<bool> slots_;
  std::array<bool, kWeek> weekdays_{};
};

}  // namespace

std::vector<std::string> next_times(const Timeline& timeline, const Mode& times,
                                    std::size_t count) {
  const std::uint32_t latest = latest_id(timeline, times);
  const OpeningTimes is_open(timeline, times);
  const LabelAfter label_after = label_maker(times.labels, latest);
  std::vector<std::string> labels;
  std::vector<double> ticks;
  for (std::uint32_t ahead = 1; labels.size() < count; ++ahead) {
    if (!is_open(timeline.ticks[latest] + ahead)) continue;
    labels.push_back(label_after(ahead));
    ticks.push_back(timeline.ticks[latest] + ahead);
  }
  const auto is_near = [](double a, double b) { return std::abs(a - b) < 0.5; };
  if (!std::ranges::equal(ticks, TimeFinder(timeline, times.labels)(labels), is_near)) {
    throw InputError(fmt::format(
        "the times do not show how they go on after {:.40}; ask for the later ones by name",
        times.labels[latest]));
  }
  return labels;
}

}  // namespace tenfill
