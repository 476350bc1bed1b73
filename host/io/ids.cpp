#include "io/ids.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>

#include "data/dates.hpp"
#include "data/words.hpp"
#include "io/digits.hpp"
#include "io/fault.hpp"
#include "io/unicode.hpp"
#include "io/values.hpp"
#include "tenfill/answers.hpp"
#include "tenfill/error.hpp"
#include "tenfill/limits.hpp"
#include "tenfill/text.hpp"

namespace tenfill {
namespace {

/// A binned time is kept as the bytes of its Stamp, cut to the bin as far as its date is not
/// needed. So the spellings follow the number of bins, and not of rows.
std::uint32_t add_binned(IdTable& spellings, std::string_view field, std::int64_t bin_seconds,
                         Place place) {
  static_assert(std::has_unique_object_representations_v<Stamp>);
  std::optional<Stamp> stamp = parse_stamp(field);
  if (!stamp) stamp = parse_numeric_stamp(field);
  if (!stamp || stamp->form == Stamp::Form::kTimeOfDay) {
    throw Fault(fmt::format("the last id {} cannot be binned: it is neither a date nor a Unix time",
                            excerpt(field)));
  }
  stamp->seconds =
      static_cast<std::int32_t>(start_of_bin(stamp->seconds, std::gcd(bin_seconds, kDaySeconds)));
  stamp->nanoseconds = 0;
  return spellings.number({reinterpret_cast<const char*>(&*stamp), sizeof(Stamp)}, place);
}

class Interpreter {
 public:
  Interpreter(const IdTable& spellings, const IdRules& rules,
              const std::function<std::size_t(Place)>& line_of)
      : spellings_(spellings), texts_(spellings.texts()), rules_(rules), line_of_(line_of) {
    for (const IdTable::Text& text : texts_) stamps_.push_back(stamp_of(text));
    const auto times =
        static_cast<std::size_t>(std::ranges::count_if(stamps_, [](const auto& stamp) {
          return stamp && stamp->form == Stamp::Form::kTimeOfDay;
        }));
    const auto others = static_cast<std::size_t>(
        std::ranges::count(stamps_, false, &std::optional<Stamp>::has_value));
    all_times_ = times == spellings.size();
    mostly_dates_ = 2 * (stamps_.size() - times - others) > spellings.size();
  }

  ColumnLabels run() {
    if (mostly_dates_) order_ = find_order();
    IdTable ids;
    std::vector<std::uint32_t> numbers = ids.absorb_integers(spellings_);
    for (std::size_t n = 0; n < texts_.size(); ++n) numbers[texts_[n].number] = add_id(ids, n);
    IdTable::Sorted sorted = std::move(ids).sorted();
    for (std::uint32_t& number : numbers) number = sorted.rows[number];
    return {{std::move(sorted.labels), std::move(numbers)}, order_};
  }

 private:
  std::optional<Stamp> stamp_of(const IdTable::Text& text) const {
    if (rules_.bin_seconds == 0) {
      return rules_.dates == DateOrder::kNone ? std::nullopt : parse_stamp(text.spelling);
    }
    Stamp stamp;
    std::memcpy(static_cast<void*>(&stamp), text.spelling.data(), sizeof(Stamp));
    return stamp;
  }

  std::string shown(std::size_t n) const {
    const std::optional<Stamp>& stamp = stamps_[n];
    if (rules_.bin_seconds == 0 || !stamp) return excerpt(texts_[n].spelling);
    return stamp->needs_order()
               ? fmt::format("{}/{}/{}", stamp->month, stamp->day, stamp->year)
               : fmt::format("{:04}-{:02}-{:02}", stamp->year, stamp->month, stamp->day);
  }

  [[noreturn]] void refuse(std::size_t n, const std::string& cause) const {
    throw LineFault(line_of_(texts_[n].first), cause);
  }

  /// The spelling that comes first in the file among those whose stamp needs an order and fits.
  std::optional<std::size_t> earliest(const std::function<bool(const Stamp&)>& fits) const {
    std::optional<std::size_t> found;
    for (std::size_t n = 0; n < stamps_.size(); ++n) {
      const std::optional<Stamp>& stamp = stamps_[n];
      if (!stamp || !stamp->needs_order() || !fits(*stamp)) continue;
      if (!found || texts_[n].first < texts_[*found].first) found = n;
    }
    return found;
  }

  DateOrder find_order() const {
    if (rules_.dates != DateOrder::kAuto) return rules_.dates;
    const auto day_first = earliest([](const Stamp& stamp) { return stamp.month > 12; });
    const auto month_first = earliest([](const Stamp& stamp) { return stamp.day > 12; });
    if (day_first && month_first) {
      refuse(
          *month_first,
          fmt::format("the date {} has the month first, but {} on line {} has the day first",
                      shown(*month_first), shown(*day_first), line_of_(texts_[*day_first].first)));
    }
    if (day_first || month_first) return day_first ? DateOrder::kDayFirst : DateOrder::kMonthFirst;
    if (rules_.fallback_dates != DateOrder::kAuto) return rules_.fallback_dates;
    if (const auto unclear = earliest([](const Stamp& stamp) {
          return stamp.form == Stamp::Form::kEitherOrder && stamp.day != stamp.month;
        })) {
      refuse(*unclear,
             fmt::format(
                 "the date {} may have the day or the month first; pass ⟦dates dmy⟧ or ⟦dates mdy⟧",
                 shown(*unclear)));
    }
    const auto dotted =
        earliest([](const Stamp& stamp) { return stamp.form == Stamp::Form::kDotted; });
    return dotted ? DateOrder::kDayFirst : DateOrder::kAuto;
  }

  std::optional<std::string> label_of(const Stamp& stamp) const {
    if (stamp.form == Stamp::Form::kTimeOfDay) {
      return all_times_ ? std::optional(time_of_day_label(stamp.seconds, stamp.nanoseconds))
                        : std::nullopt;
    }
    const std::optional<std::int64_t> seconds = to_seconds(stamp, order_);
    if (!seconds || (stamp.needs_order() && !mostly_dates_)) return std::nullopt;
    return date_label(
        rules_.bin_seconds != 0 ? start_of_bin(*seconds, rules_.bin_seconds) : *seconds,
        stamp.nanoseconds);
  }

  std::uint32_t add_id(IdTable& ids, std::size_t n) const {
    const std::optional<Stamp>& stamp = stamps_[n];
    if (std::optional<std::string> label = stamp ? label_of(*stamp) : std::nullopt)
      return ids.append(*std::move(label));
    if (mostly_dates_) {
      refuse(n, fmt::format(
                    "the id {} is no valid date, though its column has dates; pass ⟦dates none⟧ "
                    "to take them all as names",
                    shown(n)));
    }
    std::string id = unescaped_id(texts_[n].spelling);
    if (rules_.decimal_mark == ',' && !contains(id, '.') && proven_decimal_mark(id) != '.' &&
        is_number(id)) {
      std::ranges::replace(id, ',', '.');
    }
    if (const std::optional<Decimal> number = parse_numeric_id(id)) return ids.number(*number);
    if (contains(id, '\0') || !is_utf8(id)) {
      refuse(n, fmt::format("the id {} is not UTF-8 text; save the file as UTF-8", shown(n)));
    }
    return ids.append(std::move(id));
  }

  const IdTable& spellings_;
  const std::vector<IdTable::Text>& texts_;
  const IdRules& rules_;
  const std::function<std::size_t(Place)>& line_of_;
  std::vector<std::optional<Stamp>> stamps_;  ///< Of each text.
  bool all_times_ = false;
  bool mostly_dates_ = false;
  DateOrder order_ = DateOrder::kAuto;
};

}  // namespace

IdRules::IdRules(const ReadOptions& options, bool is_last, char file_decimal_mark)
    : dates(options.dates),
      fallback_dates(options.like.value_or(Schema()).dates),
      decimal_mark(file_decimal_mark) {
  if (dates == DateOrder::kAuto && fallback_dates == DateOrder::kNone) dates = DateOrder::kNone;
  if (!is_last) return;
  bin_seconds =
      options.bin_seconds != 0 ? options.bin_seconds : options.like.value_or(Schema()).bin_seconds;
  if (bin_seconds < 0 || bin_seconds > kMaxBinSeconds) throw InputError("⟦bin⟧ is out of range");
  if (bin_seconds == 0) return;
  if (dates == DateOrder::kNone) dates = DateOrder::kAuto;
  if (fallback_dates == DateOrder::kNone) fallback_dates = DateOrder::kAuto;
}

void add_spelling(IdTable& spellings, std::string_view field, const IdRules& rules, Place place,
                  std::uint32_t& number) {
  if (rules.bin_seconds != 0) {
    number = add_binned(spellings, field, rules.bin_seconds, place);
  } else if (std::ssize(field) <= kMaxDigits && std::ranges::all_of(field, is_digit)) {
    std::int64_t id = 0;
    for (const char digit : field) id = 10 * id + (digit - '0');
    number = spellings.number(id);
  } else if (field.size() <= kMaxIdBytes) {
    spellings.number_later(field, place, number);
  } else {
    throw Fault(fmt::format("the id {} is longer than {} bytes", excerpt(field), kMaxIdBytes));
  }
}

ColumnLabels to_labels(IdTable spellings, const IdRules& rules,
                       const std::function<std::size_t(Place)>& line_of) {
  if (spellings.texts().empty()) return {std::move(spellings).sorted()};
  return Interpreter(spellings, rules, line_of).run();
}

std::string parse_id(std::string_view text, std::size_t mode, const Schema& like) try {
  if (trim(text).empty()) throw Fault("an id is empty");
  const IdRules rules({.like = like}, mode + 1 == like.id_names.size(), '.');
  IdTable spellings;
  std::uint32_t number = 0;
  add_spelling(spellings, trim(text), rules, {}, number);
  spellings.flush();
  return to_labels(std::move(spellings), rules, [](Place /*place*/) { return 0; }).labels.front();
} catch (const Fault& fault) {
  throw InputError(fault.what());
}

std::string label_for(const Model& model, std::size_t mode, std::string_view text) {
  const Mode& own = model.modes.at(mode);
  if (std::ranges::find(own.labels, text) != own.labels.end()) return std::string(text);
  if (text != "latest") return parse_id(text, mode, model.schema());
  std::size_t id = own.labels.size() - 1;
  while (id > 0 && !own.is_trained(id)) --id;
  return own.labels[id];
}

std::int64_t parse_duration(std::string_view text) {
  constexpr auto kUnits = std::to_array<std::pair<std::string_view, std::int64_t>>(
      {{"s", 1}, {"m", 60}, {"min", 60}, {"h", 3600}, {"d", kDaySeconds}, {"w", 7 * kDaySeconds}});
  const std::size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
  std::int64_t count = 0;
  if (read_number(text.substr(0, digits), count) != std::errc{}) count = 0;
  for (const auto& [unit, seconds] : kUnits) {
    if (text.substr(digits) == unit && count > 0 && count <= kMaxBinSeconds / seconds)
      return count * seconds;
  }
  throw InputError("expected a whole number and s, m, h, d or w, as in 15m");
}

}  // namespace tenfill
