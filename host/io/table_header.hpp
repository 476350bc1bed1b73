#pragma once

// Finds the header among a table's first rows, and columns by their names.

#include <optional>
#include <string>
#include <vector>

#include "io/table_sample.hpp"

namespace tenfill {

/// A column and, for a name such as "date+clock", the one that is joined to it.
struct Located {
  std::size_t column;
  std::optional<std::size_t> clock;
};

/// The column that has the name, in another case only if none has it exactly; or else the one at
/// that position from 1, which "@3" names even if a column is named "3". `header` may be null.
/// Throws LineFault.
std::optional<Located> locate(const SampleRow* header, const std::string& name);

struct HeaderRules {
  std::vector<std::string> wanted;  ///< Names or positions that will be asked for.
  std::size_t needed;               ///< The fewest filled fields of a row that is no title.
  bool needs_value;
  bool may_lack_first_name;  ///< Whether an unnamed first column counts among those.
  std::optional<bool> is_there;
};

/// Whether the row has every name that is wanted, of which there must be one.
bool has_names(const SampleRow& row, const std::vector<std::string>& wanted);

/// Null if there is none. Throws LineFault if the first row may be either a header or a record.
const SampleRow* find_header(const TableSample& sample, const HeaderRules& rules);

/// Of the rows below a header, those that go on with it, as one of units does.
std::size_t count_further_header_rows(SampleRows rows);

/// Without a header, the rows at the top that cannot be records, even ones that are cut short.
std::size_t count_titles(const TableSample& sample, std::size_t needed);

}  // namespace tenfill
