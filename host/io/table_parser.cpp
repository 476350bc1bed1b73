#include "io/table_parser.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdint>

#include "data/words.hpp"
#include "io/digits.hpp"
#include "io/fault.hpp"

namespace tenfill {
namespace {

constexpr std::size_t kShortestLine = sizeof("1 1 1");  // With its line end.
constexpr std::size_t kBatchLines = 64;

struct PlainLine {
  std::array<std::int64_t, kAxes> ids;
  float value;
};

/// Reads any other number that is positive and finite as a float.
bool read_long_value(const char*& at, const char* end, float& value) {
  const std::from_chars_result result = std::from_chars(at, end, value);
  at = result.ptr;
  return result.ec == std::errc{} && value > 0 && std::isfinite(value);
}

/// Reads a line of three unsigned integers and a value, with a single separator between them.
bool read_plain_line(const char*& at, const char* end, char separator, bool needs_value,
                     PlainLine& record) {
  if (!read_id(at, record.ids[0])) return false;
  if (*at != separator) return false;
  if (!read_id(++at, record.ids[1])) return false;
  if (*at != separator) return false;
  if (!read_id(++at, record.ids[2])) return false;
  if (*at != separator) {
    record.value = 0;
    return !needs_value && is_line_end(*at);
  }
  const char* const start = ++at;
  if (read_short_value(at, record.value) && is_line_end(*at)) return true;
  at = start;
  return read_long_value(at, end, record.value) && is_line_end(*at);
}

}  // namespace

TableParser::TableParser(const TableFormat& format, const std::array<IdRules, kAxes>& rules)
    : format_(format),
      rules_(rules),
      may_be_plain_(format.is_plain() && format.values.decimal_mark != ',' &&
                    rules.back().bin_seconds == 0),
      record_(format.separator) {
  for (std::size_t mode = 0; mode < kAxes; ++mode) {
    const std::size_t size = format.declaration ? format.declaration->shape[mode] : SIZE_MAX;
    largest_ids_[mode] = static_cast<std::int64_t>(std::min<std::size_t>(size, INT64_MAX));
  }
}

Parsed TableParser::parse(const Chunk& chunk) {
  entries_.resize(chunk.text.size() / kShortestLine + 1);
  used_ = lines_ = 0;
  const char* const end = chunk.text.data() + chunk.text.size();
  for (const char* at = chunk.text.data(); at < end;) {
    if (may_be_plain_ && is_digit(*at)) at = parse_plain_lines(at, end);
    if (at >= end) break;
    try {
      const char* const next = record_.read(at, end);
      parse_record({static_cast<std::uint32_t>(chunk.number), static_cast<std::uint32_t>(lines_)});
      lines_ += record_.lines();
      at = next;
    } catch (const Fault& fault) {
      flush();
      const std::string_view line(at, std::find_if(at, end, is_line_end));
      return {lines_, why_not_text(line, chunk.text).value_or(fault.what())};
    }
  }
  flush();
  return {lines_};
}

void TableParser::flush() {
  for (IdTable& table : spellings_) table.flush();
}

/// The fast path: it returns the start of the first line that needs more thought. Ids are looked up
/// a batch at a time, so that the cache misses of large tables overlap.
const char* TableParser::parse_plain_lines(const char* line, const char* end) {
  const float maybe_missing = static_cast<float>(format_.values.missing.value_or(-1));
  const char separator = format_.separator;
  const bool needs_value = format_.fewest_fields > kAxes;
  const auto [largest_i, largest_j, largest_k] = largest_ids_;
  std::array<PlainLine, kBatchLines> batch;
  std::size_t count = 0;
  do {
    for (count = 0; count < kBatchLines && line < end; ++count) {
      const char* at = line;
      PlainLine& plain = batch[count];
      if (!read_plain_line(at, end, separator, needs_value, plain) || plain.value == maybe_missing)
        break;
      if (plain.ids[0] > largest_i || plain.ids[1] > largest_j || plain.ids[2] > largest_k) break;
      for (std::size_t mode = 0; mode < kAxes; ++mode) spellings_[mode].prefetch(plain.ids[mode]);
      line = skip_line_end(at);
    }
    Entry* entry = entries_.data() + used_;
    for (const auto& [ids, value] : std::span(batch).first(count)) {
      *entry++ = {{spellings_[0].number(ids[0]), spellings_[1].number(ids[1]),
                   spellings_[2].number(ids[2])},
                  value};
    }
    used_ += count;
    lines_ += count;
  } while (count == kBatchLines);
  return line;
}

void TableParser::parse_record(Place place) {
  const std::vector<std::string_view>& fields = record_.fields();
  std::size_t count = fields.size();
  if (count == 0 || std::ranges::equal(fields, format_.header)) return;  // Joined files repeat it.
  while (count > format_.most_fields && fields[count - 1].empty()) --count;
  const bool fits = count >= format_.fewest_fields && count <= format_.most_fields;
  if (record_.may_be_comment() &&
      (!fits || (format_.needs_value && !is_number(fields[format_.columns[kAxes]])))) {
    return;
  }
  if (!fits) {
    const std::string_view meaning =
        format_.needs_value ? " (three ids and a value)" : " (three ids)";
    throw Fault(fmt::format("expected {} fields{}, found {}", format_.fewest_fields,
                            format_.is_plain() ? meaning : "", count));
  }

  const std::optional<float> value =
      format_.needs_value ? value_of(fields[format_.columns[kAxes]]) : 0;
  if (!value) {
    ++missing_;
    return;
  }
  Entry& entry = entries_[used_++];
  entry.value = *value;
  for (std::size_t mode = 0; mode < kAxes; ++mode) {
    const std::string_view field = fields[format_.columns[mode]];
    if (field.empty())
      throw Fault(fmt::format("an id is empty, in column {}", format_.columns[mode] + 1));
    if (format_.declaration) check_declared(field, mode);
    add_spelling(spellings_[mode], field, rules_[mode], place, entry.index[mode]);
  }
  if (record_.has_copies()) flush();
}

std::optional<float> TableParser::value_of(std::string_view field) const {
  // Something that is no digit follows every field in memory.
  const char* at = field.data();
  float value = 0;
  const bool is_short = read_short_value(at, value) && at == field.data() + field.size();
  const ValueRules& rules = format_.values;
  if (is_short && value != static_cast<float>(rules.missing.value_or(-1)) &&
      (rules.decimal_mark != ',' || !contains(field, '.'))) {
    return value;
  }
  return parse_value(trim(field.substr(0, field.find(" #"))), rules);
}

void TableParser::check_declared(std::string_view field, std::size_t mode) const {
  std::int64_t id = 0;
  if (read_number(field, id) != std::errc{} || id < 0 || id > largest_ids_[mode]) {
    throw Fault(fmt::format("the id {} is outside the declared size of {}", excerpt(field),
                            largest_ids_[mode]));
  }
}

}  // namespace tenfill
