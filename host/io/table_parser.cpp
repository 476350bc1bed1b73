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

constexpr std::size_t kBatchLines = 64;

struct PlainLine {
  std::array<std::int64_t, kMaxModes> ids;
  float value;
};

/// Reads any other number that is finite as a float, and is not 0.
bool read_long_value(const char*& at, const char* end, float& value) {
  const std::from_chars_result result = std::from_chars(at, end, value);
  at = result.ptr;
  return result.ec == std::errc{} && value != 0 && std::isfinite(value);
}

/// Reads a line of unsigned integers and a value, with a single separator between them.
[[gnu::always_inline]] inline bool read_plain_line(const char*& at, const char* end, char separator,
                                                   std::size_t modes, bool needs_value,
                                                   PlainLine& record) {
  if (!read_id(at, record.ids[0])) return false;
  for (std::size_t mode = 1; mode < modes; ++mode) {
    if (*at != separator) return false;
    if (!read_id(++at, record.ids[mode])) return false;
  }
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

TableParser::TableParser(const TableFormat& format, const std::vector<IdRules>& rules)
    : format_(format),
      rules_(rules),
      may_be_plain_(format.is_plain() && format.values.decimal_mark != ',' &&
                    rules.back().bin_seconds == 0),
      record_(format.separator),
      spellings_(format.modes) {
  for (std::size_t mode = 0; mode < format.modes; ++mode) {
    const std::size_t size = format.declaration ? format.declaration->shape[mode] : SIZE_MAX;
    largest_ids_[mode] = static_cast<std::int64_t>(std::min<std::size_t>(size, INT64_MAX));
  }
}

Parsed TableParser::parse(const Chunk& chunk) {
  // Each id takes a byte and a separator. Ids are numbered later, so nothing may move until then.
  const std::size_t most_lines = chunk.text.size() / (2 * format_.modes) + 1;
  entries_.resize(most_lines);
  if (format_.modes > kAxes && prefixes_.capacity() < prefixes_.size() + most_lines)
    prefixes_.reserve(2 * prefixes_.size() + most_lines);
  chunk_ = static_cast<std::uint32_t>(chunk.number);
  used_ = lines_ = 0;
  const char* const end = chunk.text.data() + chunk.text.size();
  for (const char* at = chunk.text.data(); at < end;) {
    if (may_be_plain_ && is_digit(*at))
      at = format_.modes == kAxes ? parse_plain_lines<kAxes>(at, end)
                                  : parse_plain_lines<0>(at, end);
    if (at >= end) break;
    try {
      const char* const next = record_.read(at, end);
      parse_record({chunk_, static_cast<std::uint32_t>(lines_)});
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

inline Entry& TableParser::add_entry(float value, std::size_t line) {
  lowest_.note(value, std::uint64_t{chunk_} << 32 | line);
  Entry& entry = entries_[used_++] = {{}, value};
  if (format_.modes > kAxes) {
    entry.index[0] = static_cast<std::uint32_t>(prefixes_.size());
    prefixes_.emplace_back();
  }
  return entry;
}

void TableParser::flush() {
  for (IdTable& table : spellings_) table.flush();
}

/// The fast path: it returns the start of the first line that needs more thought. Ids are looked up
/// a batch at a time, so that the cache misses of large tables overlap.
template <std::size_t Modes>
const char* TableParser::parse_plain_lines(const char* line, const char* end) {
  const std::size_t modes = Modes != 0 ? Modes : format_.modes;
  const float maybe_missing = static_cast<float>(format_.values.missing.value_or(NAN));
  const char separator = format_.separator;
  const bool needs_value = format_.fewest_fields > modes;
  const std::array largest_ids = largest_ids_;
  IdTable* const spellings = spellings_.data();
  std::array<PlainLine, kBatchLines> batch;
  std::size_t count = 0;
  do {
    for (count = 0; count < kBatchLines && line < end; ++count) {
      const char* at = line;
      PlainLine& plain = batch[count];
      if (!read_plain_line(at, end, separator, modes, needs_value, plain) ||
          plain.value == maybe_missing ||
          !std::equal(plain.ids.data(), plain.ids.data() + modes, largest_ids.begin(),
                      std::less_equal())) {
        break;
      }
      for (std::size_t mode = 0; mode < modes; ++mode) spellings[mode].prefetch(plain.ids[mode]);
      line = skip_line_end(at);
    }
    for (std::size_t n = 0; n < count; ++n) {
      Entry& entry = add_entry(batch[n].value, lines_ + n);
      for (std::size_t mode = 0; mode < modes; ++mode)
        id_in(entry, prefixes_, modes, mode) = spellings[mode].number(batch[n].ids[mode]);
    }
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
      (!fits || (format_.needs_value && !is_number(fields[format_.columns.back()])))) {
    return;
  }
  if (!fits) {
    const std::string meaning =
        fmt::format(" ({} id{}{})", format_.modes, format_.modes == 1 ? "" : "s",
                    format_.needs_value ? " and a value" : "");
    throw Fault(fmt::format("expected {} fields{}, found {}", format_.fewest_fields,
                            format_.is_plain() ? meaning : "", count));
  }

  const std::optional<float> value =
      format_.needs_value ? value_of(fields[format_.columns.back()]) : 0;
  if (!value) {
    ++missing_;
    return;
  }
  Entry& entry = add_entry(*value, place.line);
  for (std::size_t mode = 0; mode < format_.modes; ++mode) {
    const std::string_view field = fields[format_.columns[mode]];
    if (field.empty())
      throw Fault(fmt::format("an id is empty, in column {}", format_.columns[mode] + 1));
    if (format_.declaration) check_declared(field, mode);
    add_spelling(spellings_[mode], field, rules_[mode], place,
                 id_in(entry, prefixes_, format_.modes, mode));
  }
  if (record_.has_copies()) flush();
}

std::optional<float> TableParser::value_of(std::string_view field) const {
  // Something that is no digit follows every field in memory.
  const char* at = field.data();
  float value = 0;
  const bool is_short = read_short_value(at, value) && at == field.data() + field.size();
  const ValueRules& rules = format_.values;
  if (is_short && value != static_cast<float>(rules.missing.value_or(NAN)) &&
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
