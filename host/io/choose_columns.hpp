#pragma once

// Gives the columns of a table their roles. Each function sets the format's columns and widths, and
// throws LineFault with the option that would settle a doubt.

#include "io/table_top.hpp"

namespace tenfill {

/// Whether the table is wide, and if so chooses its time and its series.
bool choose_wide_columns(const TableTop& top, const ReadOptions& options, TableFormat& format);

/// For a long table. `modes` is the number of ids, if something other than its columns says it.
void choose_long_columns(TableTop top, std::optional<std::size_t> modes, const ReadOptions& options,
                         TableFormat& format);

/// Up to so many ids are taken without being named.
inline constexpr std::size_t kUsualModes = 3;

}  // namespace tenfill
