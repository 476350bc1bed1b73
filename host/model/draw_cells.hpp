#pragma once

#include "tenfill/generate.hpp"

namespace tenfill {

/// Exactly `options.entries` distinct cells of `shape`, sorted by index, with values of 0.
/// The options must be valid. The work is at most about entries x log(rows), at any density.
Buffer<Entry> draw_cells(const Shape& shape, const GenerateOptions& options);

}  // namespace tenfill
