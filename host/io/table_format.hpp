#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <ranges>
#include <string>
#include <string_view>
#include <vector>

#include "io/declaration.hpp"
#include "io/records.hpp"
#include "tenfill/arrays.hpp"

namespace tenfill {

/// The modes of a wide table.
inline constexpr std::size_t kSeriesMode = 0, kWideTimeMode = 1;

/// How a table is laid out, as its first lines show.
struct TableFormat {
  char separator = kBlanks;
  char decimal_mark = 0;  ///< 0 if the values leave it open.
  bool needs_value = true;
  bool is_wide = false;
  bool has_rows = false;  ///< Whether any follow the header.
  std::size_t fewest_fields = 0;
  std::size_t most_fields = 0;      ///< Empty ones at the end do not count.
  std::vector<std::string> header;  ///< Empty if there is none.
  std::string last_name;  ///< The model's for the last id. It shows a header that is commented out.

  std::vector<std::size_t> id_columns;      ///< For each mode. A wide table has only the time's.
  std::vector<std::size_t> value_columns;   ///< One, or none for queries, or a wide table's series.
  std::vector<std::size_t> data_columns;    ///< Those of the ids that have mostly numbers or dates.
  std::optional<std::size_t> named_time;    ///< The mode that was named as the time.
  std::optional<std::size_t> clock_column;  ///< What is joined to that mode's date.
  std::vector<std::optional<Role>> roles;   ///< For each column; nothing for one that only pads.
  std::vector<ColumnSample> samples;        ///< For each mode.

  std::optional<Declaration> declaration;
  std::size_t skipped_bytes = 0;  ///< Of all that precedes the first record.
  std::size_t skipped_lines = 0;
  Skipped skipped;

  /// Whether it has just the ids and the value, in that order.
  bool is_plain() const {
    return !is_wide && !clock_column && most_fields == id_columns.size() + 1 &&
           std::ranges::equal(id_columns, std::views::iota(std::size_t{0}, id_columns.size()));
  }

  /// The name of a column in the header, or else its position from 1.
  std::string name_of(std::size_t column) const {
    return column < header.size() && !header[column].empty() ? header[column]
                                                             : std::to_string(column + 1);
  }

  /// What finds the column again, in this file or in another with the same names.
  std::string option_for(std::size_t column) const {
    const bool has_own_name = column < header.size() && !header[column].empty() &&
                              std::ranges::count(header, header[column]) == 1;
    return has_own_name ? header[column] : '@' + std::to_string(column + 1);
  }

  bool is_joined(std::size_t id) const { return clock_column && (is_wide || named_time == id); }

  /// The same for the columns of one of the ids: "day", "@3" or "date+clock".
  std::string option_for_id(std::size_t id) const {
    return option_for(id_columns[id]) +
           (is_joined(id) ? '+' + option_for(clock_column.value_or(0)) : "");
  }
};

/// `start` is the beginning of the file, up to a line end, and then a newline. `first` is the
/// format of the first part, if this is a later part of a table. Throws LineFault.
TableFormat detect_format(const std::string& start, bool needs_value, const ReadOptions& options,
                          const TableFormat* first = nullptr);

}  // namespace tenfill
