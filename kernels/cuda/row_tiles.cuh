#pragma once

// How a warp walks the entries of one row, for any model and weighting. It takes them 32 at a time,
// as a tile in shared memory, in three stages:
//
//   1. Gather. Width / 4 lanes share an entry, so that their loads use whole cache lines. Each
//      finds four of its slopes, and a term of its prediction.
//   2. Weigh. Each lane takes one entry, so that this arithmetic is done for 32 at once.
//   3. Use. The caller adds the tile to sums that it keeps in registers.

#include "cuda/entry_layout.cuh"
#include "cuda/update.hpp"

namespace tenfill::cuda {

/// The segments that a grid takes, one for each warp.
struct SegmentGrid {
  const Segment* segments;
  std::size_t count;
  const uint2* neighbours;
  const float* values;
  Weighting weighting;
  const DeviceStep* step;
  Quad* errors;  ///< The four sums of Errors for each segment, or null if they are not wanted.
};

/// An entry of a tile. Its slopes, value, prediction and residual are each multiplied by the root
/// of its weight, so a product of any two carries the weight. The size is such that the same field
/// of neighbouring entries falls into different banks.
template <unsigned Width>
struct TileEntry {
  Values<Quad, Width / 4> slopes;  ///< In a window of columns.
  Values<Quad, Width / 16> terms;  ///< One from each lane. They add up to the prediction.
  float value, prediction, residual;

  /// The slopes in `Count` columns from `column` on, in one access.
  template <unsigned Count>
  __device__ Floats<Count> slopes_at(unsigned column) const {
    return *reinterpret_cast<const Floats<Count>*>(reinterpret_cast<const float*>(&slopes) +
                                                   column);
  }
};

template <unsigned Width>
struct Tile {
  Values<TileEntry<Width>, kWarp> entries;
  Values<uint2, kWarp> neighbours;
};

/// Four columns of the row that moves. With p and q the values of an entry's other two rows, and
/// a factor of 1 or 0 for each kind of column, Columns::slope and Columns::rest need no branch:
///
///     slope = p (three_way q + pairwise) + t,    rest = p t + bias q,    t = pairwise q + bias.
///
/// Columns beyond the row are of no kind, so they give zeros.
class OwnColumns {
 public:
  __device__ OwnColumns(const Columns& columns, const float* point, unsigned row, unsigned column)
      : stride_(columns.stride), start_(point + (column < stride_ ? column : 0)) {
    // Not through the read-only cache, since an alternating kernel writes to this row.
    x_ = *reinterpret_cast<const Quad*>(start_ + std::size_t{row} * stride_);
#pragma unroll
    for (unsigned n = 0; n < 4; ++n) {
      pairwise_[n] = column + n < columns.pairwise_rank ? 1 : 0;
      bias_[n] = column + n == columns.pairwise_rank ? 1 : 0;
      three_way_[n] = column + n > columns.pairwise_rank && column < stride_ ? 1 : 0;
    }
  }

  /// The same columns of another row.
  __device__ Quad load(unsigned row) const {
    return load_quad(start_ + std::size_t{row} * stride_);
  }

  /// Finds the slopes, and returns what these columns add to the prediction.
  __device__ float predict(const Quad& p, const Quad& q, Quad& slopes) const {
    float term = 0;
#pragma unroll
    for (unsigned n = 0; n < 4; ++n) {
      const float t = fmaf(pairwise_[n], q[n], bias_[n]);
      slopes[n] = fmaf(p[n], fmaf(three_way_[n], q[n], pairwise_[n]), t);
      term = fmaf(x_[n], slopes[n], fmaf(p[n], t, fmaf(bias_[n], q[n], term)));
    }
    return term;
  }

 private:
  unsigned stride_;
  const float* start_;
  Quad x_, pairwise_, bias_, three_way_;
};

/// Writes the terms of the first `count` entries, and their slopes if `keep_slopes`.
template <unsigned Width>
__device__ void gather(const OwnColumns& own, unsigned count, bool keep_slopes, Tile<Width>& tile) {
  constexpr unsigned kEntryLanes = Width / 4;
  constexpr unsigned kEntriesAtOnce = kWarp / kEntryLanes;
  // The loads of several rounds are under way before the first is used.
  constexpr unsigned kRounds = Width > kWarp ? 4 : 2;
  const unsigned quad = lane_number() % kEntryLanes;
#pragma unroll 1
  for (unsigned done = 0; done < count; done += kRounds * kEntriesAtOnce) {
    const unsigned first = done + lane_number() / kEntryLanes;
    Values<Quad, kRounds> p;
    Values<Quad, kRounds> q;
#pragma unroll
    for (unsigned round = 0; round < kRounds; ++round) {
      const uint2 rows = tile.neighbours[first + round * kEntriesAtOnce];
      p[round] = own.load(rows.x);
      q[round] = own.load(rows.y);
    }
#pragma unroll
    for (unsigned round = 0; round < kRounds; ++round) {
      TileEntry<Width>& entry = tile.entries[first + round * kEntriesAtOnce];
      Quad slopes;
      entry.terms[quad / 4][quad % 4] = own.predict(p[round], q[round], slopes);
      if (keep_slopes) entry.slopes[quad] = slopes;
    }
  }
}

/// Returns the prediction for the lane's entry, and leaves the slopes of the window that begins at
/// column `first`. A row that is wider than the window is gathered a window at a time.
template <unsigned Width>
__device__ float predict_tile(const Columns& columns, const float* point, unsigned row,
                              unsigned first, unsigned count, Tile<Width>& tile) {
  Quad sums{};
#pragma unroll 1
  for (unsigned start = 0; start < columns.stride; start += Width) {
    const OwnColumns own(columns, point, row, start + 4 * (lane_number() % (Width / 4)));
    __syncwarp();
    gather(own, count, start == first, tile);
    __syncwarp();
    if (lane_number() >= count) continue;
#pragma unroll
    for (unsigned n = 0; n < Width / 16; ++n) sums += Quad(tile.entries[lane_number()].terms[n]);
  }
  return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

/// Completes an entry whose slopes are gathered, and returns its weight.
template <unsigned Width>
__device__ float weigh(const SegmentGrid& grid, float value, float prediction,
                       TileEntry<Width>& entry) {
  float root = 1;
  if (grid.weighting != Weighting::kEqual) {
    root = rsqrtf(grid.weighting == Weighting::kLevel
                      ? (1 + 2 * fmaxf(prediction, 0)) * (1.0F / 3)
                      : fmaxf(grid.step->update.smoothing, fabsf(value - prediction)));
#pragma unroll
    for (unsigned quad = 0; quad < Width / 4; ++quad) {
      Quad slopes = entry.slopes[quad];
#pragma unroll
      for (unsigned n = 0; n < 4; ++n) slopes[n] *= root;
      entry.slopes[quad] = slopes;
    }
  }
  entry.value = root * value;
  entry.prediction = root * prediction;
  entry.residual = root * (value - prediction);
  return root * root;
}

/// The whole warp walks `segment`, the grid's `number`th, and calls `use(entry)` for each of its
/// entries. The window begins at column `first`. Returns the sum of their weights.
template <unsigned Width, class Use>
__device__ float for_entries(const SegmentGrid& grid, std::size_t number, const Segment& segment,
                             const Columns& columns, const float* point, unsigned first,
                             Tile<Width>& tile, const Use& use) {
  // Each lane fetches one entry, a tile ahead, so that the rows' loads need not wait for their
  // indices. Lanes beyond the end repeat the last entry, which gives them rows that exist.
  uint2 next_neighbours{};
  float next_value = 0;
  const auto fetch = [&](unsigned done) {
    if (done >= segment.count) return;
    const std::size_t at = segment.begin + min(done + lane_number(), segment.count - 1);
    next_neighbours = __ldcs(grid.neighbours + at);
    next_value = __ldcs(grid.values + at);
  };
  fetch(0);
  Quad errors{};
  for (unsigned done = 0; done < segment.count; done += kWarp) {
    const unsigned count = min(kWarp, segment.count - done);
    const float value = next_value;
    tile.neighbours[lane_number()] = next_neighbours;
    fetch(done + kWarp);
    const float prediction = predict_tile(columns, point, segment.row, first, count, tile);
    if (lane_number() < count) {
      const float weight = weigh(grid, value, prediction, tile.entries[lane_number()]);
      const float error = fabsf(value - prediction);
      errors += {{{{error * error, error, weight * error * error, weight}}}};
    }
    __syncwarp();
#pragma unroll 4
    for (unsigned entry = 0; entry < count; ++entry) use(tile.entries[entry]);
  }
  __syncwarp();  // The caller may now use the tile's memory for something else.
  const float weight = sum_lanes<1, kWarp>(errors[3]);
  if (grid.errors == nullptr) return weight;
#pragma unroll
  for (unsigned n = 0; n < 3; ++n) errors[n] = sum_lanes<1, kWarp>(errors[n]);
  errors[3] = weight;
  if (lane_number() == 0) grid.errors[number] = errors;
  return weight;
}

}  // namespace tenfill::cuda
