#include "io/row_kind.hpp"

#include <algorithm>
#include <array>
#include <span>

#include "data/words.hpp"
#include "io/fault.hpp"
#include "io/values.hpp"

namespace tenfill {
namespace {

using Fields = std::span<const std::string_view>;

/// What spreadsheets and `describe` put below a column.
bool means_statistic(std::string_view field) {
  constexpr auto kWords =
      std::to_array<std::string_view>({"average", "mean", "min", "max", "minimum", "maximum",
                                       "median", "count", "std", "stdev", "avg"});
  return std::ranges::any_of(kWords,
                             [&](std::string_view word) { return same_letters(field, word); });
}

/// Every id says "Total" or is empty; or one says so in a column of numbers or dates, where it
/// cannot be an id.
bool is_total(Fields fields, const TableFormat& format) {
  // The quick way out for most records, whose last id is a time or a number.
  if (const std::string_view last = fields[format.id_columns.back()];
      !last.empty() && is_digit(last[0])) {
    return false;
  }
  const auto says = [&](bool (*means)(std::string_view)) {
    return std::ranges::any_of(format.data_columns, [&](std::size_t column) {
      return !fields[column].empty() && !is_digit(fields[column][0]) && means(fields[column]);
    });
  };
  const auto is_filled = [&](std::size_t column) { return !fields[column].empty(); };
  if (says(means_total) ||
      (says(means_statistic) && std::ranges::count_if(format.id_columns, is_filled) == 1))
    return true;
  bool has_word = false;
  bool has_gap = false;
  bool has_subtotal = false;  // As in "ann Total".
  for (const std::size_t column : format.id_columns) {
    const std::string_view field = fields[column];
    if (field.empty() || field == "-") {
      has_gap = true;
    } else if (means_total(field)) {
      has_word = true;
    } else if (field.ends_with(" Total")) {
      has_subtotal = true;
    } else {
      return false;
    }
  }
  return has_word || (has_subtotal && has_gap);
}

/// R's header lacks the field above its row names.
bool repeats_header(Fields fields, const TableFormat& format) {
  const std::span<const std::string> header = format.header;
  if (header.empty()) return false;
  return std::ranges::equal(fields,
                            header.subspan(header[0].empty() && !fields[0].empty() ? 1 : 0));
}

/// Of a line of full width that starts with `#`: whether it has data wherever the records have.
bool is_like_a_record(Fields fields, const TableFormat& format) {
  const auto has_value = [&](std::size_t column) {
    return is_number(fields[column]) || (!fields[column].empty() && means_missing(fields[column]));
  };
  const auto has_data = [&](std::size_t column) {
    return is_data(fields[column]) || (column == 0 && format.separator != kBlanks);
  };
  if (format.is_wide) return false;
  return std::ranges::all_of(format.value_columns, has_value) &&
         std::ranges::all_of(format.data_columns, has_data) &&
         !same_letters(fields[format.id_columns.back()], format.last_name);
}

}  // namespace

bool means_total(std::string_view field) {
  constexpr auto kWords = std::to_array<std::string_view>(
      {"total", "totals", "subtotal", "grand total", "sum", "all", "(all)", "overall", "summe",
       "gesamt", "gesamtergebnis", "totale", "total général"});
  if (field.ends_with(':')) field.remove_suffix(1);
  return std::ranges::any_of(kWords,
                             [&](std::string_view word) { return same_letters(field, word); });
}

RowKind kind_of(const Record& record, const TableFormat& format) {
  const Fields fields = record.fields();
  std::size_t count = fields.size();
  if (count == 0) return record.may_be_comment() ? RowKind::kComment : RowKind::kBlank;
  while (count > format.most_fields && fields[count - 1].empty()) --count;
  const bool fits = count >= format.fewest_fields && count <= format.most_fields;
  // A header of numbers could also be a record.
  if (repeats_header(fields, format) && !std::ranges::all_of(fields, is_number))
    return RowKind::kHeader;
  if (record.may_be_comment() && !(fits && is_like_a_record(fields, format)))
    return RowKind::kComment;
  if (fits)
    return format.needs_value && is_total(fields, format) ? RowKind::kTotal : RowKind::kRecord;

  const std::size_t modes = format.id_columns.size();
  const std::string meaning = fmt::format(" ({} id{}{})", modes, modes == 1 ? "" : "s",
                                          format.needs_value ? " and a value" : "");
  throw Fault(fmt::format("expected {} fields{}, found {}", format.fewest_fields,
                          format.is_plain() ? meaning : "", count));
}

}  // namespace tenfill
