#include "io/settle_schema.hpp"

#include <algorithm>
#include <array>

#include "data/clock.hpp"
#include "data/words.hpp"
#include "io/unicode.hpp"
#include "tenfill/error.hpp"
#include "tenfill/limits.hpp"

namespace tenfill {
namespace {

/// A date in any spelling, but for dots with the month first and a short year, as in 10.15.17.
bool may_be_date(std::string_view text) {
  const std::optional<Stamp> stamp = parse_stamp(text);
  return stamp && stamp->is_date() &&
         (stamp->form != Stamp::Form::kDotted || stamp->day <= 12 || is_sure_date(text));
}

bool is_time_of_day(std::string_view text) {
  const std::optional<Stamp> stamp = parse_stamp(text);
  return stamp && !stamp->is_date();
}

bool has_name_of_time(const ColumnSample& column) {
  std::string name = column.name;
  std::ranges::transform(name, name.begin(), to_lower);
  return name == "ts" || name.find("time") != std::string::npos ||
         name.find("date") != std::string::npos;
}

/// The last mode with sure dates. Failing that, the last id, or a column with such a name, may be
/// the time on weaker evidence. With bins there must be one, and the last id comes first.
std::optional<std::size_t> find_time_mode(std::span<const ColumnSample> ids, bool is_binned) {
  const std::size_t last = ids.size() - 1;
  const auto may_be_time = [&](std::size_t mode) {
    return mostly(ids[mode].texts, may_be_date) || mostly(ids[mode].texts, is_recent_time);
  };
  if (is_binned && may_be_time(last) && has_name_of_time(ids[last])) return last;
  if (is_binned && mostly(ids[last].texts, may_be_date)) return last;
  for (std::size_t mode = ids.size(); mode-- > 0;) {
    if (mostly(ids[mode].texts, is_sure_date)) return mode;
  }
  for (std::size_t mode = ids.size(); mode-- > 0;) {
    if (has_name_of_time(ids[mode]) && may_be_time(mode)) return mode;
  }
  if (may_be_time(last) || mostly(ids[last].texts, is_time_of_day)) return last;
  for (std::size_t mode = ids.size(); is_binned && mode-- > 0;) {
    if (mostly(ids[mode].texts, may_be_date)) return mode;
  }
  return is_binned ? std::optional(last) : std::nullopt;
}

/// Numbers such as 2020081306 are compact dates if most of them can be: of the Unix times in that
/// range, under one in a hundred can.
DateOrder order_of_numbers(const ColumnSample& time) {
  std::size_t unclear = 0;
  std::size_t compact = 0;
  for (const std::string& text : time.texts) {
    const std::int64_t number = parse_numeric_time(text).value_or(0);
    if (!may_be_compact_or_unix(number)) continue;
    ++unclear;
    compact += compact_moment(number) ? 1 : 0;
  }
  if (unclear == 0) return DateOrder::kAuto;
  return 2 * compact > unclear ? DateOrder::kCompact : DateOrder::kUnix;
}

DateOrder first_date_order(const ReadOptions& options, const Schema& like, bool is_binned) {
  const DateOrder order = options.dates != DateOrder::kAuto ? options.dates : like.dates;
  const bool holds = order == DateOrder::kNone
                         ? !is_binned
                         : order == DateOrder::kCompact || order == DateOrder::kUnix;
  // The day or the month comes first only where the whole column turns out to need that.
  return holds ? order : DateOrder::kAuto;
}

}  // namespace

bool mostly(std::span<const std::string> texts, bool (*test)(std::string_view)) {
  return 2 * std::ranges::count_if(texts, test) > std::ssize(texts);
}

bool is_sure_date(std::string_view text) {
  const std::optional<Stamp> stamp = parse_stamp(text);
  if (!stamp || !stamp->is_date()) return false;
  const std::size_t divider = text.find_first_not_of("0123456789");
  const bool is_only_numbers = text.find_first_not_of("0123456789.-") == std::string_view::npos;
  if (!is_only_numbers) return true;
  const bool ends_with_year = text.size() - text.find_last_of(".-") == 5;
  return ends_with_year || (divider == 4 && text[divider] == '-');
}

bool is_recent_time(std::string_view text) {
  constexpr std::int64_t kFirst = 631'152'000;
  constexpr std::int64_t kLast = 2'240'611'200;
  const std::int64_t number = parse_numeric_time(text).value_or(0);
  return std::ranges::any_of(std::array{DateOrder::kCompact, DateOrder::kUnix}, [&](auto order) {
    const std::optional<Moment> moment = numeric_moment(number, order);
    return moment && moment->seconds >= kFirst && moment->seconds < kLast;
  });
}

void validate(const ReadOptions& options) {
  if (options.bin_seconds < 0 || options.bin_seconds > kMaxBinSeconds)
    throw InputError("⟦bin⟧ is out of range");
  if (options.time == "none" && (options.bin_seconds != 0 || options.is_wide))
    throw InputError(options.is_wide ? "⟦wide⟧ needs a time" : "⟦bin⟧ needs a time");
  const Clock clock(options.zone, 0);
  if (!options.encoding.empty()) const Recoder recoder(options.encoding.c_str(), "UTF-8");
}

Schema settle_schema(std::span<const ColumnSample> ids, const ReadOptions& options,
                     std::optional<std::size_t> named_time) {
  const Schema none;
  const Schema& like = options.like ? *options.like : none;
  Schema schema = {.bin_seconds = options.bin_seconds != 0 ? options.bin_seconds : like.bin_seconds,
                   .is_timeless = options.time == "none" || (like.is_timeless && !named_time),
                   .zone = !options.zone.empty() ? options.zone : like.zone,
                   .ids = options.ids != Ids::kAuto ? options.ids : like.ids,
                   .merge = options.merge.value_or(like.merge)};
  for (const ColumnSample& column : ids) schema.id_names.push_back(column.name);
  const bool is_binned = schema.bin_seconds != 0;
  schema.dates = first_date_order(options, like, is_binned);

  if (named_time) {
    schema.time_mode = named_time;
  } else if (!like.id_names.empty() && options.time.empty()) {
    schema.time_mode = like.time_mode;
    if (is_binned && !like.time_mode) schema.time_mode = ids.size() - 1;
  } else if (!schema.is_timeless && schema.dates != DateOrder::kNone) {
    schema.time_mode = find_time_mode(ids, is_binned);
  }
  if (is_binned && !schema.time_mode) throw InputError("⟦bin⟧ needs a time");
  if (is_binned && schema.dates == DateOrder::kAuto)
    schema.dates = order_of_numbers(ids[*schema.time_mode]);
  return schema;
}

}  // namespace tenfill
