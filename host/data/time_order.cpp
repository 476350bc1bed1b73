#include "data/time_order.hpp"

#include <algorithm>
#include <charconv>
#include <iterator>
#include <utility>

#include "data/calendar_names.hpp"
#include "data/dates.hpp"
#include "data/decimal.hpp"
#include "data/words.hpp"

namespace tenfill {
namespace {

using Key = std::optional<double>;

template <class KeyOf>
TimeKeys keys_by(std::span<const std::string> labels, const KeyOf& key_of) {
  std::vector<double> keys;
  for (const std::string& label : labels) {
    const Key key = key_of(label);
    if (!key) return std::nullopt;
    keys.push_back(*key);
  }
  return keys;
}

double seconds_with_fraction(const Moment& moment, const Stamp& stamp) {
  return static_cast<double>(moment.in_utc()) + 1e-9 * stamp.nanoseconds;
}

/// A time of day, or a length of time as Python writes it: "-1 days +23:00:00", "2 days, 0:30:00".
Key as_duration(std::string_view text) {
  Key days = 0;
  if (const std::size_t word = text.find(" day"); word != std::string_view::npos) {
    days = as_number(text.substr(0, word));
    text.remove_prefix(std::min(text.find_first_not_of("days, +", word), text.size()));
  }
  const std::optional<Stamp> clock = parse_stamp(text.empty() ? "0:00" : text);
  if (!days || !clock || clock->is_date()) return std::nullopt;
  return *days * kDaySeconds + seconds_with_fraction({clock->seconds}, *clock);
}

/// A name such as "2024-W09" or "Dec-24", taken apart.
struct CountedName {
  std::string pattern;  ///< In lower case, with Y for a year, M for a month and # for a count.
  double year = 0, month = 0;
  std::vector<double> counts;
};

CountedName take_apart(std::string_view text) {
  CountedName name;
  while (!text.empty()) {
    const bool is_count = is_digit(text.front());
    const auto* const end = is_count ? std::ranges::find_if_not(text, is_digit)
                                     : std::ranges::find_if_not(text, is_letter);
    const std::string_view token = text.substr(0, std::max<std::size_t>(1, end - text.begin()));
    text.remove_prefix(token.size());
    const double number = is_count ? as_number(token).value_or(0) : 0;
    if (token.size() == 4 && number >= 1900 && number < 2100 && name.year == 0) {
      name.year = number;
      name.pattern += 'Y';
    } else if (is_count) {
      name.counts.push_back(number);
      name.pattern += '#';
    } else if (month_named(token) != 0 && name.month == 0) {
      name.month = month_named(token);
      name.pattern += 'M';
    } else {
      std::ranges::transform(token, std::back_inserter(name.pattern), to_lower);
    }
  }
  return name;
}

double spread(const std::vector<double>& keys) {
  const auto [least, most] = std::ranges::minmax(keys);
  return most - least;
}

/// The year counts most, then the month, then the one count that varies.
TimeKeys keys_of_counted_names(std::span<const std::string> labels) {
  std::vector<CountedName> names(labels.size());
  std::ranges::transform(labels, names.begin(), take_apart);
  // Beside t1899 and t2100, t2024 is a count like the others.
  if (std::ranges::any_of(names, [](const CountedName& name) { return name.year == 0; })) {
    for (CountedName& name : names) {
      if (name.year != 0) name.counts.push_back(std::exchange(name.year, 0));
      std::ranges::replace(name.pattern, 'Y', '#');
    }
  }
  const CountedName& first = names.front();
  // 1.25 may be less or more than 1.5.
  if (first.pattern.find("#.#") != std::string::npos ||
      std::ranges::count(names, first.pattern, &CountedName::pattern) != std::ssize(names)) {
    return std::nullopt;
  }
  std::vector<double> counts(names.size());
  for (std::size_t place = 0, varying = 0; place < first.counts.size(); ++place) {
    const auto count_of = [&](const CountedName& name) { return name.counts[place]; };
    if (std::ranges::count(names, count_of(first), count_of) == std::ssize(names)) continue;
    if (++varying > 1) return std::nullopt;
    std::ranges::transform(names, counts.begin(), count_of);
  }
  const double highest = std::ranges::max(counts);
  std::vector<double> keys(names.size());
  std::vector<double> with_short_years(names.size());
  for (std::size_t n = 0; n < names.size(); ++n) {
    keys[n] = (12 * names[n].year + names[n].month) * (highest + 1) + counts[n];
    with_short_years[n] = 12 * (counts[n] + (counts[n] < 69 ? 100 : 0)) + names[n].month;
  }
  // The 24 of Dec-24 is a day or a year: the one under which the labels lie closer together.
  const bool has_short_years = first.month != 0 && first.year == 0 && highest < 100 &&
                               (highest > 31 || spread(with_short_years) < spread(keys));
  if (has_short_years) keys = std::move(with_short_years);
  return spread(keys) > 0 ? TimeKeys(std::move(keys)) : std::nullopt;
}

}  // namespace

std::optional<double> as_number(std::string_view text) {
  if (!parse_decimal(text)) return std::nullopt;
  if (text.starts_with('+')) text.remove_prefix(1);
  double number = 0;
  const std::errc error = std::from_chars(text.data(), text.data() + text.size(), number).ec;
  return error == std::errc{} ? Key(number) : std::nullopt;
}

TimeKeys seconds_of_dates(std::span<const std::string> labels) {
  bool is_dotted = false;
  const auto under = [&](DateOrder order) {
    return keys_by(labels, [&](const std::string& label) -> Key {
      const std::optional<Stamp> stamp = parse_stamp(label);
      if (!stamp || !stamp->is_date()) return std::nullopt;
      is_dotted = stamp->form == Stamp::Form::kDotted;
      const std::optional<Moment> moment = to_moment(*stamp, order);
      return moment ? Key(seconds_with_fraction(*moment, *stamp)) : std::nullopt;
    });
  };
  TimeKeys day_first = under(DateOrder::kDayFirst);
  if (is_dotted) return day_first;
  const TimeKeys month_first = under(DateOrder::kMonthFirst);
  if (day_first && month_first && day_first != month_first) return std::nullopt;
  return day_first ? day_first : month_first;
}

TimeKeys seconds_of_times(std::span<const std::string> labels) {
  if (TimeKeys seconds = seconds_of_dates(labels)) return seconds;
  const auto start_of = [](const std::string& label) -> Key { return start_of_named(label); };
  if (TimeKeys seconds = keys_by(labels, start_of)) return seconds;
  const auto is_compact = [](const std::string& label) {
    return compact_moment(parse_numeric_time(label).value_or(0)).has_value();
  };
  const DateOrder order =
      std::ranges::all_of(labels, is_compact) ? DateOrder::kCompact : DateOrder::kUnix;
  std::vector<double> seconds;
  for (const std::string& label : labels) {
    const auto moment = numeric_moment(parse_numeric_time(label).value_or(0), order);
    if (!moment) return std::nullopt;
    seconds.push_back(static_cast<double>(moment->seconds));
  }
  return seconds;
}

TimeKeys time_keys(std::span<const std::string> labels) {
  if (labels.size() < 2) return std::vector<double>(labels.size());
  if (TimeKeys keys = keys_by(labels, as_number)) return keys;
  if (parse_stamp(labels.front()).value_or(Stamp{Stamp::Form::kTimeOfDay}).is_date())
    return seconds_of_dates(labels);
  if (TimeKeys keys = keys_by(labels, as_duration)) return keys;
  return keys_of_counted_names(labels);
}

}  // namespace tenfill
