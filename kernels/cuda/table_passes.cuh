#pragma once

#include "cuda/table_layout.cuh"

// The two passes over the cells. Tables and marginals are matrices in the shape of TableShape.

namespace tenfill::cuda {

/// The floats of scratch memory that `sum_marginals` needs.
std::size_t marginal_parts_size(const TableShape& shape);

/// Writes the three marginals of the predictions over the observed cells. It leaves the unused
/// block and the padding columns alone.
void sum_marginals(const TableShape& shape, const TableLayout& layout, const float* tables,
                   float* parts, float* marginals, const Stream& stream);

/// Writes the validation errors of each box.
void score_boxes(const TableShape& shape, const TableLayout& layout, const float* tables,
                 Errors* errors, const Stream& stream);

}  // namespace tenfill::cuda
