#include "io/table_parser.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdint>

#include "data/words.hpp"
#include "io/digits.hpp"
#include "io/fault.hpp"
#include "io/row_kind.hpp"

namespace tenfill {
namespace {

constexpr std::size_t kBatchLines = 64;

/// 007 is not the integer 7, since it must come back as it was written.
[[gnu::always_inline]] inline bool read_plain_id(const char*& at, std::int64_t& id) {
  const bool has_leading_zero = at[0] == '0' && is_digit(at[1]);
  return read_id(at, id) && !has_leading_zero;
}

/// Reads any other number that is finite as a float, and is not 0.
bool read_long_value(const char*& at, const char* end, float& value) {
  const std::from_chars_result result = std::from_chars(at, end, value);
  at = result.ptr;
  return result.ec == std::errc{} && value != 0 && std::isfinite(value);
}

/// Reads a line of unsigned integers and a value, with a single separator between them. `doubter`
/// is asked about the value unless it is null.
[[gnu::always_inline]] inline bool read_plain_line(const char*& at, const char* end, char separator,
                                                   std::size_t modes, const ValueReader* doubter,
                                                   bool needs_value, PlainLine& record) {
  if (!read_plain_id(at, record.ids[0])) return false;
#pragma GCC unroll 2
  for (std::size_t mode = 1; mode < modes; ++mode) {
    if (*at != separator) return false;
    if (!read_plain_id(++at, record.ids[mode])) return false;
  }
  if (*at != separator) {
    record.value = 0;
    return !needs_value && is_line_end(*at);
  }
  const char* const start = ++at;
  if (!read_short_value(at, record.value) || !is_line_end(*at)) {
    at = start;
    if (!read_long_value(at, end, record.value) || !is_line_end(*at)) return false;
  }
  return doubter == nullptr || doubter->is_settled({start, at}, record.value);
}

}  // namespace

TableParser::TableParser(const std::vector<IdRules>& rules, const MissingMarks& marks)
    : rules_(rules), modes_(rules.size()), values_(marks), ids_(rules.begin(), rules.end()) {}

void TableParser::begin_file(const TableFormat& format, std::size_t file) {
  format_ = &format;
  place_.file = static_cast<std::uint32_t>(file);
  may_be_plain_ =
      format.is_plain() && format.decimal_mark != ',' && format.separator != kDoubleColon;
  record_ = Record(format.separator);
  values_.begin_file(format.needs_value ? format.decimal_mark : '.', format.separator);
  for (std::size_t mode = 0; mode < modes_; ++mode) {
    const std::size_t size = format.declaration ? format.declaration->shape[mode] : SIZE_MAX;
    largest_ids_[mode] = static_cast<std::int64_t>(std::min<std::size_t>(size, INT64_MAX));
  }
  if (format.is_wide && !rules_[kWideTimeMode].is_binned())
    ids_[kWideTimeMode].table().expect_distinct();
  series_.resize(format.is_wide ? format.value_columns.size() : 0);
  for (std::size_t n = 0; n < series_.size(); ++n) {
    const std::string name = format.name_of(format.value_columns[n]);
    ids_[kSeriesMode].add(name, {place_.file}, series_[n]);
    flush();
  }
}

Parsed TableParser::parse(const Chunk& chunk) {
  // Each id takes at least its separator. Ids are numbered later, so nothing may move until then.
  const std::size_t modes = modes_;
  const bool may_be_empty = rules_.front().ids == Ids::kText;
  const std::size_t most_entries =
      chunk.text.size() / (format_->is_wide ? 2 : (may_be_empty ? 1 : 2) * modes) + 1;
  entries_.resize(most_entries);
  if (modes > kAxes && prefixes_.capacity() < prefixes_.size() + most_entries)
    prefixes_.reserve(2 * prefixes_.size() + most_entries);
  place_.chunk = static_cast<std::uint32_t>(chunk.number);
  place_.line = 0;
  used_ = 0;
  const char* const end = chunk.text.data() + chunk.text.size();
  const char* at = chunk.text.data();
  try {
    while (at < end) {
      if (may_be_plain_ && is_digit(*at))
        at = modes == kAxes ? parse_plain_lines<kAxes>(at, end) : parse_plain_lines<0>(at, end);
      if (at >= end) break;
      const char* const next = record_.read(at, end);
      parse_line();
      place_.line += static_cast<std::uint32_t>(record_.lines());
      at = next;
    }
  } catch (const Fault& fault) {
    flush();
    const std::string_view line(at, std::find_if(at, end, is_line_end));
    return {place_.line, why_not_text(line, chunk.text).value_or(fault.what())};
  }
  flush();
  return {place_.line};
}

[[gnu::always_inline]] inline Entry& TableParser::add_entry(float value, std::size_t modes) {
  if (value < 0) lowest_.note(value, packed(place_));
  Entry& entry = entries_[used_++] = {{}, value};
  if (modes > kAxes) {
    entry.index[0] = static_cast<std::uint32_t>(prefixes_.size());
    prefixes_.emplace_back();
  }
  return entry;
}

void TableParser::flush() {
  for (IdCollector& column : ids_) column.table().flush();
}

template <class AddId>
[[gnu::always_inline]] inline void TableParser::add_plain_lines(std::span<const PlainLine> lines,
                                                                std::size_t modes,
                                                                const AddId& add_id) {
  IdCollector* const ids = ids_.data();
  for (const PlainLine& line : lines) {
    Entry& entry = add_entry(line.value, modes);
#pragma GCC unroll 3
    for (std::size_t mode = 0; mode < modes; ++mode)
      id_in(entry, prefixes_, modes, mode) = add_id(ids[mode], line.ids[mode]);
    ++place_.line;
  }
}

/// The fast path: it returns the start of the first line that needs more thought. Ids are looked up
/// a batch at a time, so that the cache misses of large tables overlap.
template <std::size_t Modes>
const char* TableParser::parse_plain_lines(const char* line, const char* end) {
  const std::size_t modes = Modes != 0 ? Modes : modes_;
  const char separator = format_->separator;
  const bool needs_value = format_->fewest_fields > modes;
  const bool is_declared = format_->declaration.has_value();
  const bool has_bins = std::ranges::any_of(rules_, &IdRules::is_binned);
  const ValueReader* const doubter = values_.are_all_settled() ? nullptr : &values_;
  IdCollector* const ids = ids_.data();
  std::array<PlainLine, kBatchLines> batch;
  std::size_t count = 0;
  do {
    for (count = 0; count < kBatchLines && line < end; ++count) {
      const char* at = line;
      PlainLine& plain = batch[count];
      if (!read_plain_line(at, end, separator, modes, doubter, needs_value, plain) ||
          (is_declared && !std::equal(plain.ids.data(), plain.ids.data() + modes,
                                      largest_ids_.begin(), std::less_equal()))) {
        break;
      }
#pragma GCC unroll 3
      for (std::size_t mode = 0; mode < modes; ++mode) ids[mode].table().prefetch(plain.ids[mode]);
      line = skip_line_end(at);
    }
    const std::span<const PlainLine> lines(batch.data(), count);
    if (has_bins) {
      add_plain_lines(lines, modes, [](IdCollector& own, std::int64_t id) { return own.add(id); });
    } else {
      add_plain_lines(lines, modes,
                      [](IdCollector& own, std::int64_t id) { return own.table().number(id); });
    }
  } while (count == kBatchLines);
  return line;
}

void TableParser::parse_line() {
  switch (kind_of(record_, *format_)) {
    case RowKind::kRecord:
      format_->is_wide ? parse_wide_record() : parse_long_record();
      like_comments_ += record_.may_be_comment() ? 1 : 0;
      // The ids that are still to be looked up must not lie in what the next record overwrites.
      if (record_.has_copies() || format_->clock_column) flush();
      break;
    case RowKind::kComment:
      ++skipped_.comments;
      break;
    case RowKind::kHeader:
      ++skipped_.repeated_headers;
      break;
    case RowKind::kTotal:
      ++skipped_.totals;
      break;
    case RowKind::kBlank:
      break;
  }
}

[[gnu::always_inline]] inline void TableParser::add_id(std::size_t id, std::size_t mode,
                                                       std::uint32_t& number) {
  const std::string_view field = id_field(record_, *format_, id, joined_time_);
  if (field.empty() || format_->declaration) [[unlikely]]
    check_id(field, id, mode);
  ids_[mode].add(field, place_, number);
}

void TableParser::check_id(std::string_view field, std::size_t id, std::size_t mode) const {
  const IdRules& rules = rules_[mode];
  if (field.empty() && (rules.ids != Ids::kText || rules.is_time)) {
    const std::size_t column = format_->id_columns[id];
    std::string cause = fmt::format("an id is empty, in column {}", column + 1);
    if (!rules.is_time && rules.is_new && std::ranges::count(format_->data_columns, column) > 0)
      cause += "; if the column is a series with a gap, pass ⟦wide⟧";
    throw Fault(rules.is_time ? cause : cause + "; if that is an id too, pass ⟦ids text⟧");
  }
  if (std::int64_t number = 0;
      format_->declaration &&
      (read_number(field, number) != std::errc{} || number < 0 || number > largest_ids_[mode])) {
    throw Fault(fmt::format("the id {} is outside the declared size of {}", excerpt(field),
                            largest_ids_[mode]));
  }
}

void TableParser::parse_long_record() {
  const std::optional<float> value =
      format_->needs_value ? values_(record_.fields()[format_->value_columns.front()]) : 0;
  if (!value) {
    add_ids_without_value();
    return;
  }
  Entry& entry = add_entry(*value, modes_);
  for (std::size_t mode = 0; mode < modes_; ++mode)
    add_id(mode, mode, id_in(entry, prefixes_, modes_, mode));
}

/// A sensor that was dead throughout is still one to fill. But a line such as a footnote, which
/// lacks an id too, names no cell.
void TableParser::add_ids_without_value() {
  ++missing_;
  for (std::size_t mode = 0; mode < modes_; ++mode) {
    const std::string_view field = record_.fields()[format_->id_columns[mode]];
    if (field.empty() || (rules_[mode].is_time && means_missing(field))) return;
  }
  for (std::size_t mode = 0; mode < modes_; ++mode) add_id(mode, mode, spare_number_);
}

void TableParser::parse_wide_record() {
  add_id(0, kWideTimeMode, spare_number_);
  ids_[kWideTimeMode].table().flush();
  const std::string_view* const fields = record_.fields().data();
  const std::uint32_t time = spare_number_;
  const std::uint32_t* series = series_.data();
  for (const std::size_t column : format_->value_columns) {
    const std::uint32_t own = *series++;
    if (const std::optional<float> value = values_(fields[column])) {
      add_entry(*value, 2).index = {own, time, 0};
    } else {
      ++missing_;
    }
  }
}

}  // namespace tenfill
