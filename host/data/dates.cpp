// Not a format-driven library: the spelling is not known beforehand, and may differ from row to
// row.

#include "data/dates.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <chrono>
#include <cstdlib>
#include <span>

#include "data/decimal.hpp"
#include "data/words.hpp"

namespace tenfill {
namespace {

namespace chrono = std::chrono;

constexpr auto kMonths =
    std::to_array<std::string_view>({"january", "february", "march", "april", "may", "june", "july",
                                     "august", "september", "october", "november", "december"});
constexpr auto kWeekdays = std::to_array<std::string_view>(
    {"monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"});

struct Number {
  std::int32_t value = 0;
  int digits = 0;  ///< 0 for a month's name, or for nothing.
};

/// Each method moves on only if it finds what it looks for.
class Cursor {
 public:
  explicit Cursor(std::string_view text) : rest_(text) {}

  bool at_end() const { return rest_.empty(); }

  /// The next character if it is one of `choices`, and else 0.
  char take(std::string_view choices) {
    if (rest_.empty() || std::ranges::find(choices, rest_.front()) == choices.end()) return 0;
    const char found = rest_.front();
    rest_.remove_prefix(1);
    return found;
  }

  bool skip(char c) { return take({&c, 1}) != 0; }

  bool skip_word(std::string_view word) {
    const bool found = same_letters(rest_.substr(0, word.size()), word);
    if (found) rest_.remove_prefix(word.size());
    return found;
  }

  Number number(int most_digits) {
    Number number;
    for (; number.digits < most_digits && !rest_.empty() && is_digit(rest_.front());
         ++number.digits) {
      number.value = 10 * number.value + (rest_.front() - '0');
      rest_.remove_prefix(1);
    }
    return number;
  }

  /// The place from 1 of the name, whole or cut to three letters or more; 0 if there is none.
  std::int32_t name(std::span<const std::string_view> names) {
    const std::string_view word(rest_.begin(), std::ranges::find_if_not(rest_, is_letter));
    for (std::size_t n = 0; n < names.size() && word.size() >= 3; ++n) {
      if (!same_letters(word, names[n].substr(0, word.size()))) continue;
      rest_.remove_prefix(word.size());
      return static_cast<std::int32_t>(n + 1);
    }
    return 0;
  }

  /// A number or a month's name.
  Number part() {
    const Number found = number(4);
    return found.digits > 0 ? found : Number{name(kMonths), 0};
  }

  /// What stands between the parts of a date.
  char divider() {
    const char found = take("-/.,");
    return skip(' ') && found == 0 ? ' ' : found;
  }

 private:
  std::string_view rest_;
};

bool read_date(Cursor& cursor, Stamp& stamp) {
  if (cursor.name(kWeekdays) != 0) cursor.divider();
  const Number first = cursor.part();
  const char divider = cursor.divider();
  const Number second = cursor.part();
  if (first.digits == 0 && first.value != 0 && second.digits == 4 && cursor.at_end()) {
    stamp = {.year = second.value, .month = first.value, .day = 1};  // Such as Jan 2011
    return true;
  }
  const char next_divider = cursor.divider();
  const Number third = cursor.number(4);
  if (first.value == 0 || second.value == 0 || divider == 0 || next_divider == 0) return false;
  if (first.digits == 3 || second.digits > 2 || first.digits + second.digits == 0) return false;
  const bool numeric = first.digits > 0 && second.digits > 0;
  if (numeric && (divider != next_divider || divider == ' ' || divider == ',')) return false;

  if (first.digits == 4) {
    stamp = {.year = first.value, .month = second.value, .day = third.value};
    return third.digits == 1 || third.digits == 2;
  }
  // As in POSIX, 69 is 1969 and 68 is 2068.
  const std::int32_t century = third.value < 69 ? 2000 : 1900;
  stamp = {.year = third.value + (third.digits == 2 ? century : 0),
           .month = first.value,
           .day = second.value};
  if (second.digits == 0) std::swap(stamp.month, stamp.day);
  if (numeric) stamp.form = divider == '.' ? Stamp::Form::kDotted : Stamp::Form::kEitherOrder;
  const bool is_version = divider == '.' && first.digits + second.digits < 4;  // Such as 1.2.10
  return third.digits == 4 || (third.digits == 2 && !is_version);
}

/// ISO 8601's basic form, which is a date only because a time follows: 20110131T1415.
bool read_basic_date(Cursor& cursor, Stamp& stamp) {
  const Number date = cursor.number(8);
  stamp = {.year = date.value / 10000, .month = date.value / 100 % 100, .day = date.value % 100};
  return date.digits == 8 && !cursor.at_end() && date.value / 1'000'000 >= 19 &&
         date.value / 1'000'000 <= 20;
}

/// A time needs its colon unless it `is_expected`. Then it may be 14.15.30, 14h15, 1415 or only 14.
bool read_time(Cursor& cursor, Stamp& stamp, bool is_expected) {
  Number hour = cursor.number(2);
  const char divider = cursor.take(is_expected ? ":.h" : ":");
  if (hour.digits == 0 || (divider == 0 && !is_expected)) return false;
  const auto two_digits_or_zero = [&] {
    const Number found = cursor.number(2);
    return found.digits == 0 ? Number{0, 2} : found;
  };
  const bool has_minute = divider == ':' || divider == '.';
  const Number minute = has_minute ? cursor.number(2) : two_digits_or_zero();
  Number second = {0, 2};
  if (divider == 0) second = two_digits_or_zero();
  if (has_minute && cursor.skip(divider)) second = cursor.number(2);
  if (cursor.take(".,") != 0) {
    Number fraction = cursor.number(9);
    for (; fraction.digits < 9; ++fraction.digits) fraction.value *= 10;
    stamp.nanoseconds = fraction.value;
  }
  cursor.skip(' ');
  if (const bool morning = cursor.skip_word("am"); morning || cursor.skip_word("pm")) {
    if (hour.value > 12) return false;
    hour.value = hour.value % 12 + (morning ? 0 : 12);
    cursor.skip(' ');
  }
  stamp.seconds = (hour.value * 60 + minute.value) * 60 + second.value;
  return minute.digits == 2 && second.digits == 2 && minute.value < 60 && second.value <= 60 &&
         stamp.seconds <= kDaySeconds;
}

bool read_zone(Cursor& cursor, Stamp& stamp) {
  if (cursor.skip('Z') || cursor.skip_word("utc") || cursor.skip_word("gmt")) stamp.offset = 0;
  const char sign = cursor.take("+-");
  if (sign == 0) return true;
  const Number hours = cursor.number(2);
  cursor.skip(':');
  stamp.offset = (sign == '-' ? -60 : 60) * (hours.value * 60 + cursor.number(2).value);
  return hours.digits > 0;
}

std::optional<Moment> moment_at(int year, unsigned month, unsigned day, std::int64_t seconds) {
  const chrono::year_month_day date(chrono::year{year}, chrono::month{month}, chrono::day{day});
  if (month > 12 || day > 31 || !date.ok()) return std::nullopt;
  return Moment{chrono::sys_days(date).time_since_epoch().count() * kDaySeconds + seconds};
}

constexpr std::int64_t power_of_ten(int exponent) {
  std::int64_t power = 1;
  for (; exponent > 0; --exponent) power *= 10;
  return power;
}

/// Whether it has so many digits, of which the first four are a year from 1900 to 2099.
template <int Digits>
bool begins_with_year(std::int64_t number) {
  constexpr std::int64_t kCentury = power_of_ten(Digits - 2);
  return number >= 19 * kCentury && number < 21 * kCentury;
}

/// Not fmt, which takes three times as long: a table may have millions of times.
class LabelText {
 public:
  /// The divider, unless it is 0, and so many last digits of the number.
  void add(char divider, std::int64_t number, std::size_t digits) {
    if (divider != 0) bytes_[size_++] = divider;
    for (std::size_t n = digits; n-- > 0; number /= 10)
      bytes_[size_ + n] = static_cast<char>('0' + number % 10);
    size_ += digits;
  }

  void add_time_of_day(std::int64_t seconds, std::int32_t nanoseconds) {
    add(0, seconds / 3600, 2);
    add(':', seconds / 60 % 60, 2);
    if (seconds % 60 != 0 || nanoseconds != 0) add(':', seconds % 60, 2);
    if (nanoseconds == 0) return;
    add('.', nanoseconds, 9);
    while (bytes_[size_ - 1] == '0') --size_;
  }

  std::string string() const { return {bytes_.data(), size_}; }

 private:
  std::array<char, 32> bytes_{};
  std::size_t size_ = 0;
};

Stamp stamp_at(std::int64_t seconds) {
  const std::int64_t midnight = floor_to(seconds, kDaySeconds);
  const chrono::year_month_day date(chrono::sys_days(chrono::days(midnight / kDaySeconds)));
  return {.year = static_cast<int>(date.year()),
          .month = static_cast<std::int32_t>(static_cast<unsigned>(date.month())),
          .day = static_cast<std::int32_t>(static_cast<unsigned>(date.day())),
          .seconds = static_cast<std::int32_t>(seconds - midnight)};
}

}  // namespace

std::optional<Stamp> parse_stamp(std::string_view text) {
  Stamp stamp;
  Cursor cursor(text);
  const auto from_the_start = [&](const auto& read) {
    cursor = Cursor(text);
    return read(cursor, stamp);
  };
  if (from_the_start(read_date) || from_the_start(read_basic_date)) {
    if (cursor.at_end()) return stamp;
    const char divider = cursor.take("T:,_");
    const bool has_blank = cursor.skip(' ');
    // 20110131_01 is more likely the name of a batch.
    if ((divider == 0 && !has_blank) || !read_time(cursor, stamp, has_blank || divider == 'T') ||
        !read_zone(cursor, stamp)) {
      return std::nullopt;
    }
  } else {
    stamp = {.form = Stamp::Form::kTimeOfDay};
    cursor = Cursor(text);
    if (!read_time(cursor, stamp, /*is_expected=*/false)) return std::nullopt;
  }
  return cursor.at_end() ? std::optional(stamp) : std::nullopt;
}

std::optional<Moment> parse_iso_moment(std::string_view text, bool may_drop_fraction) {
  bool all_digits = true;
  const auto two_digits = [&](std::size_t at) {
    const auto tens = static_cast<unsigned>(text[at] - '0');
    const auto ones = static_cast<unsigned>(text[at + 1] - '0');
    all_digits = all_digits && tens < 10 && ones < 10;
    return 10 * tens + ones;
  };
  const bool has_clock =
      text.size() >= 16 && text[13] == ':' && (text[10] == 'T' || text[10] == ' ');
  if ((!has_clock && text.size() != 10) || text[4] != '-' || text[7] != '-') return std::nullopt;
  const bool has_second = text.size() >= 19 && text[16] == ':';
  const unsigned hour = has_clock ? two_digits(11) : 0;
  const unsigned minute = has_clock ? two_digits(14) : 0;
  const unsigned second = has_second ? two_digits(17) : 0;
  std::optional<Moment> moment =
      moment_at(static_cast<int>(100 * two_digits(0) + two_digits(2)), two_digits(5), two_digits(8),
                (hour * 60 + minute) * 60 + second);
  if (!all_digits || !moment || hour > 23 || minute > 59 || second > 59) return std::nullopt;
  if (text.size() <= (has_second ? 19 : 16)) return moment;

  Cursor rest(text.substr(has_second ? 19 : 16));
  if (rest.skip('.') && rest.number(9).value != 0 && !may_drop_fraction) return std::nullopt;
  Stamp zone;
  if (!rest.at_end() && (!read_zone(rest, zone) || !rest.at_end())) return std::nullopt;
  moment->offset = zone.offset;
  return moment;
}

int month_named(std::string_view word) {
  Cursor cursor(word);
  const int month = cursor.name(kMonths);
  return cursor.at_end() ? month : 0;
}

std::optional<Moment> compact_moment(std::int64_t number) {
  constexpr std::int64_t kLeastWithSeconds = power_of_ten(13);
  if (begins_with_year<17>(number)) number /= 1000;
  if (begins_with_year<10>(number)) number *= 10'000;
  if (begins_with_year<12>(number)) number *= 100;
  if (number < power_of_ten(8)) number *= 1'000'000;
  if (number < kLeastWithSeconds || number >= 10 * kLeastWithSeconds) return std::nullopt;
  const auto pair_before = [&](int digits) {
    return static_cast<unsigned>(number / power_of_ten(digits) % 100);
  };
  const unsigned hour = pair_before(4);
  const unsigned minute = pair_before(2);
  const unsigned second = pair_before(0);
  const std::int64_t seconds = (hour * 60 + minute) * 60 + second;
  if (minute > 59 || second > 60 || seconds > kDaySeconds) return std::nullopt;
  return moment_at(static_cast<int>(number / power_of_ten(10)), pair_before(8), pair_before(6),
                   seconds);
}

bool may_be_compact_or_unix(std::int64_t number) {
  return begins_with_year<10>(number) || begins_with_year<12>(number);
}

std::optional<Moment> numeric_moment(std::int64_t number, DateOrder order) {
  if (number < power_of_ten(8) || begins_with_year<14>(number) || begins_with_year<17>(number) ||
      (order == DateOrder::kCompact && may_be_compact_or_unix(number))) {
    return compact_moment(number);
  }
  if (number < power_of_ten(11)) return Moment{number, 0};
  if (number < power_of_ten(13)) return Moment{number / power_of_ten(3), 0};
  if (number < power_of_ten(14)) return std::nullopt;
  if (number < power_of_ten(16)) return Moment{number / power_of_ten(6), 0};
  if (number < power_of_ten(17)) return std::nullopt;
  return Moment{number / power_of_ten(9), 0};
}

std::optional<std::int64_t> parse_numeric_time(std::string_view text) {
  std::int64_t whole = 0;
  const char* const end = text.data() + text.size();
  const std::from_chars_result plain = std::from_chars(text.data(), end, whole);
  if (plain.ec == std::errc{} && plain.ptr == end && whole >= 0) return whole;
  const std::optional<Decimal> number = parse_decimal(text);
  if (!number || number->negative || number->point > 19 ||
      (number->point == 19 && compare(*number, {.head = "9", .point = 19}) >= 0)) {
    return std::nullopt;
  }
  return whole_part(*number);
}

std::optional<Moment> to_moment(const Stamp& stamp, DateOrder order) {
  if (!stamp.is_date()) return Moment{stamp.seconds};
  const bool swapped = stamp.needs_order() && order == DateOrder::kDayFirst;
  std::optional<Moment> moment = moment_at(stamp.year, swapped ? stamp.day : stamp.month,
                                           swapped ? stamp.month : stamp.day, stamp.seconds);
  if (moment) moment->offset = stamp.offset;
  return moment;
}

std::string time_of_day_label(std::int64_t seconds, std::int32_t nanoseconds) {
  LabelText text;
  text.add_time_of_day(seconds, nanoseconds);
  return text.string();
}

std::string date_label(std::int64_t seconds, std::int32_t nanoseconds) {
  const Stamp stamp = stamp_at(seconds);
  LabelText text;
  // An offset may take a time out of the years that have four digits.
  if (stamp.year < 0 || stamp.year > 9999) text.add(stamp.year < 0 ? '-' : '1', 0, 0);
  text.add(0, std::abs(stamp.year), 4);
  text.add('-', stamp.month, 2);
  text.add('-', stamp.day, 2);
  if (stamp.seconds == 0 && nanoseconds == 0) return text.string();
  text.add('T', 0, 0);
  text.add_time_of_day(stamp.seconds, nanoseconds);
  return text.string();
}

}  // namespace tenfill
