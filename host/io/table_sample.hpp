#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "io/records.hpp"

namespace tenfill {

struct SampleRow {
  std::vector<std::string> fields;
  std::size_t line = 0;       ///< From 1.
  std::size_t end_lines = 0;  ///< The number of lines up to its end.
  std::size_t end_bytes = 0;  ///< And of bytes.
  std::size_t comments = 0;   ///< And of comments.
  std::vector<bool> quoted;   ///< For each field.

  std::size_t filled_fields() const { return fields.size() - std::ranges::count(fields, ""); }
};

using SampleRows = std::span<const SampleRow>;

/// The fields of one column, in the rows that reach it.
std::vector<std::string> column_texts(SampleRows rows, std::size_t column);

/// The first rows of a table, without blank lines and comments, split at the separator that gives
/// most of them the same number of fields.
struct TableSample {
  char separator = kBlanks;
  std::size_t fields = 0;  ///< That number; 0 if no row has enough.
  std::vector<SampleRow> rows;
};

/// `text` must end with a newline. `needed` is the least number of fields, if that is known.
TableSample sample_table(const std::string& text, std::optional<std::size_t> needed);

}  // namespace tenfill
