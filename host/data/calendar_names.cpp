#include "data/calendar_names.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <chrono>

#include "data/dates.hpp"
#include "data/words.hpp"

namespace tenfill {
namespace {

namespace chrono = std::chrono;

struct CalendarName {
  int year;
  std::string_view middle;
  unsigned number;
  std::size_t digits;  ///< Of the number.

  char unit() const {
    return middle.empty() || !is_letter(middle.back()) ? 'm' : to_lower(middle.back());
  }
};

std::optional<CalendarName> parse_calendar_name(std::string_view text) {
  constexpr std::size_t kYearDigits = 4;
  constexpr auto kMiddles =
      std::to_array<std::string_view>({"-Q", " Q", "-W", "-M", "Q", "W", "M", "-", "/", ""});
  const auto digits_of = [](std::string_view some) {
    return std::ranges::all_of(some, is_digit) ? parse_numeric_time(some).value_or(0) : 0;
  };
  if (text.size() < kYearDigits + 2 || text.size() > kYearDigits + 4) return std::nullopt;
  const std::int64_t year = digits_of(text.substr(0, kYearDigits));
  text.remove_prefix(kYearDigits);
  const std::string_view middle =
      *std::ranges::find_if(kMiddles, [&](std::string_view one) { return text.starts_with(one); });
  text.remove_prefix(middle.size());
  if (year < 1900 || year > 2199 || text.size() > 2 || digits_of(text) == 0) return std::nullopt;
  return CalendarName{static_cast<int>(year), middle, static_cast<unsigned>(digits_of(text)),
                      text.size()};
}

/// The first week of a year is the one that has the 4th of January.
chrono::sys_days first_monday(chrono::year year) {
  const chrono::sys_days fourth = year / chrono::January / 4;
  return fourth - (chrono::weekday(fourth) - chrono::Monday);
}

}  // namespace

std::optional<std::int64_t> start_of_named(std::string_view name) {
  const std::optional<CalendarName> parts = parse_calendar_name(name);
  if (!parts) return std::nullopt;
  const chrono::year year(parts->year);
  const unsigned month = parts->unit() == 'q' ? 3 * parts->number - 2 : parts->number;
  if (month > (parts->unit() == 'w' ? 53U : 12U)) return std::nullopt;
  const chrono::sys_days day = parts->unit() == 'w'
                                   ? first_monday(year) + chrono::weeks(parts->number - 1)
                                   : chrono::sys_days(year / chrono::month(month) / 1);
  return day.time_since_epoch().count() * kDaySeconds;
}

std::string named_like(std::string_view other, std::int64_t seconds) {
  const CalendarName like = parse_calendar_name(other).value_or(CalendarName());
  chrono::sys_days day(chrono::days(floor_to(seconds, kDaySeconds) / kDaySeconds));
  // A week belongs to the year of its Thursday.
  if (like.unit() == 'w') day += chrono::days(3) - (chrono::weekday(day) - chrono::Monday);
  const chrono::year_month_day date(day);
  std::int64_t number = static_cast<unsigned>(date.month());
  if (like.unit() == 'q') number = (number + 2) / 3;
  if (like.unit() == 'w') number = (day - first_monday(date.year())).count() / 7 + 1;
  return fmt::format("{}{}{:0{}}", static_cast<int>(date.year()), like.middle, number, like.digits);
}

}  // namespace tenfill
