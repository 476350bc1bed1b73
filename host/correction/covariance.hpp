#pragma once

// How the rows of a direction vary together, and what follows from that for each cell.

#include <vector>

#include "correction/sheet.hpp"
#include "runtime/context.hpp"
#include "sheet_worker.hpp"

namespace tenfill {

/// All ranks must have the same sample.
Normals fit_normals(const Context& context, const Sheet& sample, const Layout& layout);

/// Sets `sheet.crossed` for these of its panels, which are in rising order.
void cross_panels(Sheet& sheet, std::span<const std::uint64_t> panels, const Layout& layout,
                  const Normals& normals, int threads);

/// The same, but only in the columns of these cells.
void cross_cells(Sheet& sheet, std::span<const std::size_t> cells, const Layout& layout,
                 const Normals& normals, int threads);

}  // namespace tenfill
