#pragma once

#include "cuda/entry_layout.cuh"
#include "cuda/update.hpp"

// Entries of any model. Eight lanes share an entry, and take the quads of its rows in turn, so that
// every load uses whole cache lines.

namespace tenfill::cuda {

inline constexpr unsigned kEntryLanes = 8;

/// Returns the prediction to all eight lanes, and passes each quad of the slope in the row `own` to
/// `keep(column, quad)`. No lane of the warp may stay away.
template <class Keep>
__device__ float predict_entry(const Columns& columns, const float* point, std::size_t own,
                               uint2 others, const Keep& keep) {
  float prediction = 0;
  for (unsigned column = 4 * (threadIdx.x % kEntryLanes); column < columns.stride;
       column += 4 * kEntryLanes) {
    // Not through the read-only cache, since an alternating kernel writes to this row.
    const Quad x = *reinterpret_cast<const Quad*>(point + own * columns.stride + column);
    const Quad p = load_quad(point + std::size_t{others.x} * columns.stride + column);
    const Quad q = load_quad(point + std::size_t{others.y} * columns.stride + column);
    Quad slope;
#pragma unroll
    for (unsigned n = 0; n < 4; ++n) {
      slope[n] = columns.slope(column + n, p[n], q[n]);
      prediction += x[n] * slope[n] + columns.rest(column + n, p[n], q[n]);
    }
    keep(column, slope);
  }
  return sum_lanes<1, kEntryLanes>(prediction);
}

/// The segments that a grid takes, one for each block.
struct SegmentGrid {
  const Segment* segments;
  const uint2* neighbours;
  const float* values;
  Weighting weighting;
  const DeviceStep* step;
  Errors* errors;  ///< One for each block, or null.
};

/// Up to a warp's worth of entries in shared memory, with their slopes in a window of columns.
template <unsigned Width>
struct Tile {
  Values<Values<Quad, Width / 4>, kWarp> slopes;
  Values<float, kWarp> values, predictions, weights;

  __device__ float slope(unsigned entry, unsigned column) const {
    return slopes[entry][column / 4][column % 4];
  }
};

inline __device__ float weight_of(const SegmentGrid& grid, float value, float prediction) {
  if (grid.weighting == Weighting::kEqual) return 1;
  if (grid.weighting == Weighting::kLevel) return 3 / (1 + 2 * prediction);
  return 1 / fmaxf(grid.step->update.smoothing, fabsf(value - prediction));
}

/// The whole block walks its segment, and calls `use(tile, its number of entries)`. The window
/// begins at column `first`.
template <unsigned Width, class Use>
__device__ void for_tiles(const SegmentGrid& grid, const Segment& segment, const Columns& columns,
                          const float* point, unsigned first, const Use& use) {
  auto& tile = block_shared<Tile<Width>>();
  Values<float, 4> errors{};
  for (unsigned done = 0; done < segment.count; done += kWarp) {
    const unsigned count = min(kWarp, segment.count - done);
    // A warp takes four entries at a time, and repeats the last if there are fewer.
    for (unsigned entry = threadIdx.x / kEntryLanes; entry / 4 * 4 < count;
         entry += blockDim.x / kEntryLanes) {
      const std::size_t at = segment.begin + done + min(entry, count - 1);
      const float value = __ldcs(grid.values + at);
      const float prediction =
          predict_entry(columns, point, segment.row, __ldcs(grid.neighbours + at),
                        [&](unsigned column, const Quad& slope) {
                          if (column - first < Width)
                            tile.slopes[entry][(column - first) / 4] = slope;
                        });
      if (threadIdx.x % kEntryLanes != 0) continue;
      tile.values[entry] = value;
      tile.predictions[entry] = prediction;
      tile.weights[entry] = weight_of(grid, value, prediction);
    }
    __syncthreads();
    use(tile, count);
    if (threadIdx.x < count) {
      const float error = fabsf(tile.values[threadIdx.x] - tile.predictions[threadIdx.x]);
      errors[0] += error * error;
      errors[1] += error;
      errors[2] += tile.weights[threadIdx.x] * error * error;
      errors[3] += tile.weights[threadIdx.x];
    }
    __syncthreads();
  }
  if (grid.errors == nullptr || threadIdx.x >= kWarp) return;
#pragma unroll
  for (unsigned n = 0; n < 4; ++n) errors[n] = sum_lanes<1, kWarp>(errors[n]);
  if (threadIdx.x == 0) grid.errors[blockIdx.x] = {errors[0], errors[1], errors[2], errors[3]};
}

}  // namespace tenfill::cuda
