#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <ranges>
#include <string>
#include <string_view>
#include <vector>

#include "io/declaration.hpp"
#include "io/records.hpp"
#include "io/values.hpp"
#include "tenfill/io.hpp"

namespace tenfill {

/// How a table is laid out, as its first lines show.
struct TableFormat {
  char separator = kBlanks;
  bool needs_value = true;
  std::size_t modes = 3;
  std::size_t fewest_fields = 0;
  std::size_t most_fields = 0;       ///< Empty ones at the end do not count.
  std::vector<std::size_t> columns;  ///< Of each id, and then of the value if one is needed.
  std::vector<std::string> header;   ///< Empty if there is none.
  ValueRules values;
  std::optional<Declaration> declaration;
  std::size_t skipped_bytes = 0;  ///< Of titles and headers.
  std::size_t skipped_lines = 0;

  /// Whether it has just the ids and the value, in that order.
  bool is_plain() const {
    return most_fields == modes + 1 &&
           std::ranges::equal(columns, std::views::iota(std::size_t{0}, columns.size()));
  }
};

/// `start` is the beginning of the file, up to a line end, and then a newline. Throws LineFault.
TableFormat detect_format(const std::string& start, bool needs_value, const ReadOptions& options);

}  // namespace tenfill
