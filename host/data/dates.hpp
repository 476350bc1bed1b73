#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "tenfill/tensor.hpp"

namespace tenfill {

inline constexpr std::int64_t kDaySeconds = 86400;
inline constexpr std::int32_t kNoOffset = INT32_MIN;

/// A date or a time as it was written. It has no padding, so its bytes can serve as a key.
struct Stamp {
  enum class Form : std::uint32_t {  // NOLINT(performance-enum-size): no padding.
    kDate,
    kEitherOrder,  ///< As in 01/02/2011: `month` and `day` are the first and the second number.
    kDotted,       ///< The same, but with dots, where the day usually comes first.
    kTimeOfDay,
  };

  Form form = Form::kDate;
  std::int32_t year = 0, month = 0, day = 0;
  std::int32_t seconds = 0;  ///< From midnight, on the clock as written.
  std::int32_t nanoseconds = 0;
  std::int32_t offset = kNoOffset;  ///< The seconds by which that clock is ahead of UTC.

  bool needs_order() const { return form == Form::kEitherOrder || form == Form::kDotted; }
  bool is_date() const { return form != Form::kTimeOfDay; }
};

/// A time whose date is settled: seconds since 1970 on the clock as written, and its offset.
struct Moment {
  std::int64_t seconds;
  std::int32_t offset = kNoOffset;

  /// A time without an offset is taken as UTC.
  std::int64_t in_utc() const { return offset == kNoOffset ? seconds : seconds - offset; }
};

/// Reads all of `text` as a date with or without a time, or as a time of day.
std::optional<Stamp> parse_stamp(std::string_view text);

/// The quick way for the commonest spelling, 2011-01-31T14:15:30.25Z and its shorter forms.
/// Nothing for any other text, which may still be a stamp.
std::optional<Moment> parse_iso_moment(std::string_view text, bool may_drop_fraction);

/// The place from 1 of a month's English name, whole or cut to three letters or more; else 0.
int month_named(std::string_view word);

/// Reads YYYYMMDD, which may go on with the hour, the minute, the second and the millisecond.
std::optional<Moment> compact_moment(std::int64_t number);

/// Reads a number as a time. By its length it is compact, or else Unix seconds, milliseconds,
/// microseconds or nanoseconds since 1973. Where it could be either, it is compact under kCompact.
std::optional<Moment> numeric_moment(std::int64_t number, DateOrder order);

/// Whether a number has 10 or 12 digits and begins like a year, and so needs that order.
bool may_be_compact_or_unix(std::int64_t number);

/// The whole part of a number that is not negative and fits 64 bits; else nothing.
std::optional<std::int64_t> parse_numeric_time(std::string_view text);

/// Nothing for a day that the calendar lacks.
std::optional<Moment> to_moment(const Stamp& stamp, DateOrder order);

/// ISO 8601, without the parts that are zero: 2011-01-31, 2011-01-31T14:15, 2011-01-31T14:15:30.25.
std::string date_label(std::int64_t seconds, std::int32_t nanoseconds = 0);
std::string time_of_day_label(std::int64_t seconds, std::int32_t nanoseconds);

/// The greatest multiple that is not above `value`.
inline std::int64_t floor_to(std::int64_t value, std::int64_t multiple) {
  const std::int64_t rest = value % multiple;
  return value - (rest < 0 ? rest + multiple : rest);
}

}  // namespace tenfill
