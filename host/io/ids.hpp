#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

#include "data/id_table.hpp"
#include "tenfill/io.hpp"

// From the spellings in a column to its labels. Only the whole column shows what 01/02/2011 means,
// so spellings are collected first, and each distinct one is interpreted once.

namespace tenfill {

struct IdRules {
  /// Only the last id of a table is binned.
  IdRules(const ReadOptions& options, bool is_last, char file_decimal_mark);

  std::int64_t bin_seconds = 0;
  DateOrder dates;           ///< As demanded.
  DateOrder fallback_dates;  ///< For a column that does not show its order.
  char decimal_mark;
};

/// Adds a field that is not empty to the spellings. It sets `number` as `number_later` does. Throws
/// Fault.
void add_spelling(IdTable& spellings, std::string_view field, const IdRules& rules, Place place,
                  std::uint32_t& number);

struct ColumnLabels : IdTable::Sorted {
  DateOrder dates = DateOrder::kAuto;  ///< The order that was needed, if any.
};

/// `rows` maps the numbers of the spellings to the labels. Throws LineFault.
ColumnLabels to_labels(IdTable spellings, const IdRules& rules,
                       const std::function<std::size_t(Place)>& line_of);

}  // namespace tenfill
