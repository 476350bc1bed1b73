#pragma once

#include <optional>
#include <string>
#include <vector>

#include "io/table_format.hpp"
#include "io/table_header.hpp"

namespace tenfill {

/// The top of a table, divided into its header and its first records. Its columns have no roles
/// yet.
struct TableTop {
  std::optional<SampleRow> header;
  std::vector<SampleRow> rows;
  std::size_t fields = 0;         ///< Of the header, or else of most rows.
  std::vector<std::size_t> used;  ///< The columns that hold anything, without row names.
  bool has_row_names = false;     ///< In the first column.

  /// Throws LineFault at the header or the first row, with the names of the columns.
  [[noreturn]] void refuse(std::string_view cause) const;

  /// Throws LineFault if there is no such column.
  Located column_of(const std::string& name) const;

  /// The first ids of a column, or of two that are joined.
  std::vector<std::string> texts(const Located& id) const;

  bool is_quoted(std::size_t column) const;

  /// If a column of dates has one of times of day right after it, what joins them: "date+clock".
  std::optional<std::string> date_and_clock() const;

  /// What to call a column in advice: its name if a shell leaves that whole, and else its position.
  std::string handle(std::size_t column) const;
};

/// Sets `used` and `has_row_names`. With `needed` columns or fewer, none has row names.
void find_used_columns(TableTop& top, std::size_t needed);

}  // namespace tenfill
