#pragma once

#include <cstdint>
#include <span>

#include "backend.hpp"
#include "cuda/runtime.hpp"

// The passes that are the same on both paths. All pointers are to device memory.

namespace tenfill::cuda {

/// A graph freezes its kernels' arguments, so what changes from round to round is read from here.
struct DeviceStep {
  const float* current;
  const float* previous;
  float* next;
  Update update;
  const float* centres;
  float* mean;
  Draw draw;
};

/// A Geometry's columns, for kernels.
struct Columns {
  explicit Columns(const Geometry& geometry)
      : pairwise_rank(static_cast<unsigned>(geometry.pairwise_rank)),
        count(static_cast<unsigned>(geometry.columns())),
        stride(static_cast<unsigned>(geometry.stride())),
        bias(geometry.bias),
        lowest(geometry.lowest()) {}

  __host__ __device__ bool is_live(unsigned column) const {
    return column == pairwise_rank ? bias : column < count;
  }

  /// Of the prediction in a row, whose entry's other two rows hold p and q in this column.
  __host__ __device__ float slope(unsigned column, float p, float q) const {
    if (column == pairwise_rank) return 1;
    return column < pairwise_rank ? p + q : p * q;
  }

  /// What the column adds to the prediction beside the row's own value times the slope.
  __host__ __device__ float rest(unsigned column, float p, float q) const {
    if (column == pairwise_rank) return p + q;
    return column < pairwise_rank ? p * q : 0;
  }

  unsigned pairwise_rank, count, stride;
  bool bias;
  float lowest;
};

void extrapolate(const Geometry& geometry, const DeviceStep* step, float* point,
                 const Stream& stream);

/// Moves `point` to the mean of the draws, and writes that to `step->mean` too.
void average(const Geometry& geometry, const DeviceStep* step, float* point, const Stream& stream);

std::size_t training_error_parts(const Geometry& geometry);

/// Writes the result to both `step->next` and `point`, and a plain problem's training error less
/// sum y^2 to `error_parts`, as far as it stems from the `counted` rows.
void apply(const Geometry& geometry, const DeviceStep* step, const std::uint32_t* counts,
           const float* sums, float* point, RowSpan counted, Errors* error_parts,
           const Stream& stream);

/// Writes two totals: of the training and of the validation errors.
void sum_errors(const DeviceArray<Errors>& train_parts, const DeviceArray<Errors>& valid_parts,
                Errors* totals, const Stream& stream);

}  // namespace tenfill::cuda
