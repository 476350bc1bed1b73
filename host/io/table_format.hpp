#pragma once

#include <array>
#include <cstddef>
#include <optional>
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
  std::size_t fewest_fields = kAxes + 1;
  std::size_t most_fields = kAxes + 1;  ///< Empty ones at the end do not count.
  std::array<std::size_t, kAxes + 1> columns = {0, 1, 2, 3};
  std::vector<std::string> header;  ///< Empty if there is none.
  ValueRules values;
  std::optional<Declaration> declaration;
  std::size_t skipped_bytes = 0;  ///< Of titles and headers.
  std::size_t skipped_lines = 0;

  /// Whether it has just the three ids and the value, in that order.
  bool is_plain() const {
    return most_fields == kAxes + 1 && columns == std::array<std::size_t, kAxes + 1>{0, 1, 2, 3};
  }
};

/// `start` is the beginning of the file, up to a line end, and then a newline. Throws LineFault.
TableFormat detect_format(const std::string& start, bool needs_value, const ReadOptions& options);

}  // namespace tenfill
