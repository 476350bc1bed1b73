#pragma once

// The kernels of the row passes. The calls only queue them, and all pointers are to device memory.

#include "cuda/row_solver.cuh"
#include "cuda/row_tiles.cuh"

namespace tenfill::cuda {

/// Where the sums of segments go: for a split row by the number of the part, and else by the row.
struct SegmentSums {
  SumsList parts, rows;

  /// Null for a whole row if there is no list for those.
  __device__ float* of(const Segment& segment) const {
    if (segment.partial) return parts[segment.target];
    return rows.start != nullptr ? rows[segment.target] : nullptr;
  }
};

/// Writes each segment's tops, followed by its bottoms.
void sum_segments(const SegmentGrid& grid, const Columns& columns, const float* point,
                  const SegmentSums& sums, const Stream& stream);

/// Writes the equations of each segment that has a place for them, and solves the other rows.
void solve_segments(const SegmentGrid& grid, const WindowTarget& target,
                    const std::uint32_t* moving_counts, const SegmentSums& equations,
                    const Stream& stream);

/// Solves the first `count` of a list of equations. Their numbers are places in `split_rows` or, if
/// that is null, rows.
void solve_listed(const SumsList& equations, std::size_t count, const SplitRow* split_rows,
                  const WindowTarget& target, const std::uint32_t* moving_counts,
                  const Stream& stream);

/// Adds up the errors that segments have left, into `summing_blocks(errors.size())` parts.
void sum_errors_of_segments(const DeviceArray<Quad>& errors, Errors* parts, const Stream& stream);

}  // namespace tenfill::cuda
