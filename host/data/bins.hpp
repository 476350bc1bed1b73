#pragma once

// Slices of time: the empty ones between those in use, and times that should have been binned.

#include <cstddef>

#include "runtime/context.hpp"
#include "tenfill/tensor.hpp"

namespace tenfill {

/// An empty slice costs as much as a full one. So a mode with so many ids in use keeps only this
/// many empty ones, and the cost follows the entries.
constexpr std::size_t most_empty_slices(std::size_t used) { return 20'000 + 10 * used; }

/// Widens a binned time by the bins between its own. A gap that is too long to fill is left open,
/// and is named among the cautions.
void fill_bins(Tensor& tensor, int threads);

/// Throws InputError, with a length that would suit, if the times of a table are so fine that its
/// series hardly ever share one.
void require_shared_times(const Context& context, const Tensor& tensor);

}  // namespace tenfill
