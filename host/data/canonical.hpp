#pragma once

#include <span>

#include "tenfill/tensor.hpp"

namespace tenfill {

/// Sorts by index, in place. Every index must lie within the shape.
void sort_entries(std::span<Entry> entries, const Shape& shape, int threads);

/// Sorts the entries by index, in place, replaces those that share a cell by their mean or sum, and
/// adds the number removed to `tensor.merged`. The result is bit-identical for any order of the
/// entries and any number of threads. Every index must lie within the labels.
void sort_and_merge(Tensor& tensor, int threads = 0);

}  // namespace tenfill
