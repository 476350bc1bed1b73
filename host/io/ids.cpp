#include "io/ids.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <utility>

#include "data/spellings.hpp"
#include "data/words.hpp"
#include "io/digits.hpp"
#include "io/unicode.hpp"
#include "io/values.hpp"
#include "tenfill/limits.hpp"
#include "tenfill/text.hpp"

namespace tenfill {
namespace {

DateOrder day_or_month_first(DateOrder order) {
  const bool is_one = order == DateOrder::kDayFirst || order == DateOrder::kMonthFirst;
  return is_one ? order : DateOrder::kAuto;
}

[[noreturn]] void refuse_to_bin(std::string_view time) {
  throw Fault(fmt::format(
      "the id {} cannot be binned: it is neither a date nor a Unix time; if another column has the "
      "time, name it with ⟦time⟧",
      excerpt(time)));
}

bool is_time_key(std::int64_t key) { return key < 0; }

std::string label_of_key(std::int64_t key) { return date_label(key - IdCollector::kTimeKeys); }

class Interpreter {
 public:
  Interpreter(const IdTable& spellings, const IdRules& rules,
              const std::function<std::string(Place)>& where)
      : spellings_(spellings),
        texts_(spellings.texts()),
        rules_(rules),
        where_(where),
        clock_(rules.clock) {
    std::size_t dates = std::ranges::count_if(spellings.integers(), is_time_key);
    std::size_t times_of_day = 0;
    for (const IdTable::Text& text : texts_) {
      if (const std::optional<Stamp>& stamp = stamps_.emplace_back(stamp_of(text)))
        ++(stamp->is_date() ? dates : times_of_day);
    }
    all_times_of_day_ = times_of_day == spellings.size();
    mostly_dates_ = rules.is_binned() || 2 * dates > spellings.size();
  }

  ColumnLabels run() {
    if (mostly_dates_) order_ = find_order();
    IdTable ids;
    std::vector<std::uint32_t> numbers(spellings_.size());
    for (std::uint32_t n = 0; n < numbers.size(); ++n) {
      if (const std::optional<std::int64_t> id = spellings_.integer(n))
        numbers[n] = is_time_key(*id) ? ids.append(label_of_key(*id)) : ids.number(*id);
    }
    for (std::size_t n = 0; n < texts_.size(); ++n) numbers[texts_[n].number] = add_id(ids, n);
    IdTable::Sorted sorted = std::move(ids).sorted();
    for (std::uint32_t& number : numbers) number = sorted.rows[number];
    ColumnLabels column = {{std::move(sorted.labels), std::move(numbers)},
                           order_,
                           has_names_ && rules_.kind == Ids::kAuto ? Ids::kText : rules_.kind,
                           clock_.has_cut_local_days()};
    if (rules_.is_new && rules_.ids == Ids::kAuto && rules_.kind == Ids::kAuto) judge_twins(column);
    return column;
  }

 private:
  std::optional<Stamp> stamp_of(const IdTable::Text& text) const {
    if (!rules_.is_binned()) return rules_.is_time ? parse_stamp(text.spelling) : std::nullopt;
    Stamp stamp;
    std::memcpy(static_cast<void*>(&stamp), text.spelling.data(), sizeof(Stamp));
    return stamp;
  }

  std::string shown(std::size_t n) const {
    const std::optional<Stamp>& stamp = stamps_[n];
    if (!rules_.is_binned() || !stamp) return excerpt(texts_[n].spelling);
    return stamp->needs_order()
               ? fmt::format("{}/{}/{}", stamp->month, stamp->day, stamp->year)
               : fmt::format("{:04}-{:02}-{:02}", stamp->year, stamp->month, stamp->day);
  }

  [[noreturn]] void refuse(std::size_t n, const std::string& cause) const {
    throw PlacedFault(texts_[n].first, cause);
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
      refuse(*month_first,
             fmt::format("the date {} has the month first, but {} on {} has the day first",
                         shown(*month_first), shown(*day_first), where_(texts_[*day_first].first)));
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

  std::optional<std::string> label_of(const Stamp& stamp) {
    if (!stamp.is_date()) {
      return all_times_of_day_ ? std::optional(time_of_day_label(stamp.seconds, stamp.nanoseconds))
                               : std::nullopt;
    }
    const std::optional<Moment> moment = to_moment(stamp, order_);
    if (!moment || (stamp.needs_order() && !mostly_dates_)) return std::nullopt;
    return date_label(clock_(*moment), stamp.nanoseconds);
  }

  std::uint32_t add_id(IdTable& ids, std::size_t n) {
    const std::optional<Stamp>& stamp = stamps_[n];
    if (std::optional<std::string> label = stamp ? label_of(*stamp) : std::nullopt)
      return ids.append(*std::move(label));
    if (mostly_dates_) {
      refuse(n, fmt::format(
                    "the id {} is no valid date, though its column has dates{}", shown(n),
                    rules_.is_binned() ? "" : "; pass ⟦dates none⟧ to take them all as names"));
    }
    std::string id = unescaped_id(texts_[n].spelling);
    if (rules_.decimal_mark == ',' && !contains(id, '.') && proven_decimal_mark(id) != '.' &&
        is_number(id)) {
      std::ranges::replace(id, ',', '.');
    }
    if (const std::optional<Decimal> number = parse_numeric_id(id)) {
      const bool by_value = rules_.ids == Ids::kValue || rules_.kind == Ids::kValue;
      return by_value ? ids.number(*number) : ids.append(std::move(id));
    }
    has_names_ = true;
    if (contains(id, '\0') || !is_utf8(id)) refuse(n, "the id " + not_utf8(texts_[n].spelling));
    return ids.append(std::move(id));
  }

  /// Among names, 3.1 and 3.10 are surely two ids. Among numbers, they may well be one.
  void judge_twins(ColumnLabels& column) const {
    const auto twins = find_twins(column.labels);
    if (!twins) return;
    if (has_names_) {
      column.caution = fmt::format("{:.40} and {:.40} are two ids, since their column has text",
                                   twins->first, twins->second);
      return;
    }
    Place later;
    for (const IdTable::Text& text : texts_) {
      const std::string& label = column.labels[column.rows[text.number]];
      if (label == twins->first || label == twins->second) later = std::max(later, text.first);
    }
    throw PlacedFault(later, twins_refusal(*twins));
  }

  const IdTable& spellings_;
  const std::vector<IdTable::Text>& texts_;
  const IdRules& rules_;
  const std::function<std::string(Place)>& where_;
  Clock clock_;
  std::vector<std::optional<Stamp>> stamps_;  ///< Of each text.
  bool all_times_of_day_ = false;
  bool mostly_dates_ = false;
  bool has_names_ = false;
  DateOrder order_ = DateOrder::kAuto;
};

}  // namespace

IdRules::IdRules(const ReadOptions& options, const Schema& schema, std::size_t mode)
    : is_time(schema.dates != DateOrder::kNone &&
              (schema.time_mode == mode || schema.ids == Ids::kValue)),
      clock(schema.zone, schema.time_mode == mode ? schema.bin_seconds : 0),
      dates(day_or_month_first(options.dates)),
      fallback_dates(options.like ? day_or_month_first(options.like->dates) : DateOrder::kAuto),
      numbers(schema.dates),
      ids(schema.ids),
      is_new(!options.like),
      threads(options.threads) {}

void IdCollector::add_any(std::string_view field, Place place, std::uint32_t& number) {
  if (is_binned_) {
    number = add_time(field, place);
  } else if (!last_text_.empty() && field == last_text_) {
    number = last_number_;
  } else if (is_plain_integer(field)) {
    std::int64_t id = 0;
    for (const char digit : field) id = 10 * id + (digit - '0');
    number = table_.number(id);
  } else if (const auto moment = rules_.is_time ? parse_iso_moment(field, false) : std::nullopt) {
    number = add(*moment);
    last_text_ = field;
  } else if (field.size() <= kMaxIdBytes) {
    table_.number_later(field, place, number);
  } else {
    throw Fault(fmt::format("the id {} is longer than {} bytes", excerpt(field), kMaxIdBytes));
  }
}

std::uint32_t IdCollector::add_time(std::int64_t number) {
  if (const std::optional<Moment> moment = numeric_moment(number, rules_.numbers))
    return add(*moment);
  if (may_be_compact_or_unix(number)) {
    throw Fault(fmt::format(
        "the time {} is no date like 2020081306, as the others are; if all are Unix times, pass "
        "⟦dates unix⟧",
        number));
  }
  refuse_to_bin(std::to_string(number));
}

std::uint32_t IdCollector::add_time(std::string_view field, Place place) {
  if (const std::optional<Moment> moment = parse_iso_moment(field, true)) return add(*moment);
  if (const std::optional<std::int64_t> number = parse_numeric_time(field))
    return add_time(*number);
  std::optional<Stamp> stamp = parse_stamp(field);
  if (!stamp || !stamp->is_date()) refuse_to_bin(field);
  if (const auto moment = to_moment(*stamp, DateOrder::kAuto); moment && !stamp->needs_order())
    return add(*moment);

  // Its date is settled later. Until then it is kept as its bytes, with the time cut as far as no
  // bin can tell. Zones are whole quarters of an hour apart.
  static_assert(std::has_unique_object_representations_v<Stamp>);
  const std::int64_t span = stamp->offset == kNoOffset ? kDaySeconds : std::gcd(900, stamp->offset);
  stamp->seconds =
      static_cast<std::int32_t>(floor_to(stamp->seconds, std::gcd(clock_.bin_seconds(), span)));
  stamp->nanoseconds = 0;
  return table_.number({reinterpret_cast<const char*>(&*stamp), sizeof(Stamp)}, place);
}

ColumnLabels to_labels(const IdTable& spellings, const IdRules& rules,
                       const std::function<std::string(Place)>& where) {
  const auto times = std::ranges::count_if(spellings.integers(), is_time_key);
  if (!spellings.texts().empty() || (times > 0 && std::cmp_less(times, spellings.size())))
    return Interpreter(spellings, rules, where).run();
  const auto spell = [](std::int64_t key) {
    return is_time_key(key) ? label_of_key(key) : std::to_string(key);
  };
  return {spellings.sorted_integers(spell, rules.threads), DateOrder::kAuto, rules.kind};
}

void set_labels(ColumnLabels column, std::size_t mode, Tensor& tensor) {
  Schema& schema = tensor.schema;
  tensor.labels.resize(schema.id_names.size());
  tensor.labels[mode] = std::move(column.labels);
  if (column.dates != DateOrder::kAuto) schema.dates = column.dates;
  schema.has_local_days = schema.has_local_days || column.has_local_days;
  tensor.notes.id_kinds.resize(schema.id_names.size());
  tensor.notes.id_kinds[mode] = column.kind;
  if (!column.caution.empty()) tensor.notes.cautions.push_back(std::move(column.caution));
}

}  // namespace tenfill
