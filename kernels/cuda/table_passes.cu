#include "cuda/table_passes.cuh"

namespace tenfill::cuda {
namespace {

constexpr unsigned kTileWarps = 4;
constexpr unsigned kLongLanes = kTile / kLongPerLane;

/// What the tiles leave of the marginals that span several of them.
struct MarginalParts {
  float* by_long;    ///< [middle tile][s][l]
  float* by_middle;  ///< [long tile][s][m]
};

/// Sums `Count` values over `Count` lanes that are `Apart` apart; the nth of them gets the nth sum.
/// Each exchange halves the values that a lane carries, so this takes only Count - 1 shuffles.
template <unsigned Count, unsigned Apart>
__device__ float sum_transposed(Values<float, Count> values) {
#pragma unroll
  for (unsigned half = Count / 2; half > 0; half /= 2) {
    const bool upper = (threadIdx.x & (half * Apart)) != 0;
#pragma unroll
    for (unsigned n = 0; n < Count / 2; ++n) {
      if (n >= half) continue;
      const float kept = upper ? values[n + half] : values[n];
      const float sent = upper ? values[n] : values[n + half];
      values[n] = kept + __shfl_xor_sync(kAllLanes, sent, half * Apart);
    }
  }
  return values[0];
}

using LongRow = Values<Quad, kLongPerLane / 4>;
using LaneTile = Values<LongRow, kMiddlePerLane>;

__device__ LongRow load_long_row(const float* from) {
  return {{load_quad(from), load_quad(from + 4)}};
}

/// What a lane needs of one row s.
struct Slice {
  std::uint32_t observed;
  LongRow by_long;
  Quad by_middle;
};

/// A block takes one tile of (l, m), and its warps share out the rows s. A lane keeps its part of
/// T_lm and of that marginal in registers, so a cell costs five additions and no memory access.
__global__ void __launch_bounds__(kTileWarps* kWarp, 4)
    masked_pass_kernel(TableShape shape, const std::uint32_t* mask, const float* tables,
                       MarginalParts parts, float* marginals) {
  const std::size_t long_tile = blockIdx.x / static_cast<unsigned>(shape.middle_tiles);
  const std::size_t middle_tile = blockIdx.x % static_cast<unsigned>(shape.middle_tiles);
  const unsigned warp = threadIdx.x / kWarp;
  const unsigned lane = threadIdx.x % kWarp;
  const unsigned lane_l = lane % kLongLanes * kLongPerLane;
  const unsigned lane_m = lane / kLongLanes * kMiddlePerLane;
  const std::size_t l = long_tile * kTile + lane_l;
  const std::size_t m = middle_tile * kTile + lane_m;

  LaneTile tile;
  LaneTile tile_sums{};
#pragma unroll
  for (unsigned b = 0; b < kMiddlePerLane; ++b) {
    tile[b] = load_long_row(tables + (m + b) * shape.columns + l);
  }

  const std::uint32_t* words = mask + (blockIdx.x * shape.short_rows + warp) * kWarp + lane;
  const float* short_row = tables + (shape.middle_rows + warp) * shape.columns;
  float* long_part = parts.by_long + (middle_tile * shape.short_rows + warp) * shape.long_rows + l +
                     lane / kLongLanes;
  float* middle_part = parts.by_middle + (long_tile * shape.short_rows + warp) * shape.middle_rows +
                       m + lane % kLongLanes;
  const auto short_rows = static_cast<unsigned>(shape.short_rows);
  Slice next{};
  const auto fetch = [&](unsigned s) {
    if (s >= short_rows) return;
    next = {__ldg(words), load_long_row(short_row + l), load_quad(short_row + shape.long_rows + m)};
    words += kTileWarps * kWarp;
    short_row += kTileWarps * shape.columns;
  };
  fetch(warp);
  for (unsigned s = warp; s < short_rows; s += kTileWarps) {
    const Slice slice = next;
    fetch(s + kTileWarps);
    Values<float, kLongPerLane> long_sums{};
    Values<float, kMiddlePerLane> middle_sums{};
#pragma unroll
    for (unsigned cell = 0; cell < kLongPerLane * kMiddlePerLane; ++cell) {
      const unsigned a = cell % kLongPerLane;
      const unsigned b = cell / kLongPerLane;
      const float prediction =
          tile[b][a / 4][a % 4] + slice.by_long[a / 4][a % 4] + slice.by_middle[b];
      if ((slice.observed & (1U << cell)) != 0) {
        tile_sums[b][a / 4][a % 4] += prediction;
        long_sums[a] += prediction;
        middle_sums[b] += prediction;
      }
    }
    *long_part = sum_transposed<kLongPerLane, kLongLanes>(long_sums);
    *middle_part = sum_transposed<kMiddlePerLane, 1>(middle_sums);
    long_part += kTileWarps * shape.long_rows;
    middle_part += kTileWarps * shape.middle_rows;
  }

  constexpr unsigned kRowQuads = kTile / 4;
  auto& warp_sums = block_shared<Values<Values<Quad, kTile * kRowQuads>, kTileWarps>>();
#pragma unroll
  for (unsigned at = 0; at < 2 * kMiddlePerLane; ++at) {
    warp_sums[warp][(lane_m + at / 2) * kRowQuads + lane_l / 4 + at % 2] =
        tile_sums[at / 2][at % 2];
  }
  __syncthreads();
  for (unsigned at = threadIdx.x; at < kTile * kRowQuads; at += kTileWarps * kWarp) {
    Quad sum = warp_sums[0][at];
#pragma unroll
    for (unsigned other = 1; other < kTileWarps; ++other) sum += warp_sums[other][at];
    store_quad(sum, marginals + (middle_tile * kTile + at / kRowQuads) * shape.columns +
                        long_tile * kTile + at % kRowQuads * 4);
  }
}

/// The marginal over l has many parts and few columns, so several lanes share each of its quads.
constexpr unsigned kLanesPerMiddleQuad = 8;

/// Adds up `count` matrices of short_rows x width into the marginals' rows s, from `column` on.
template <unsigned Lanes>
__device__ void add_up_parts(const TableShape& shape, std::size_t thread, const float* parts,
                             std::size_t count, std::size_t width, float* column) {
  const std::size_t at = 4 * shared_quad<Lanes>(thread);
  const Quad sum = sum_parts<Lanes>(parts + at, count, shape.short_rows * width);
  if (leads_quad<Lanes>()) {
    store_quad(sum, column + (shape.middle_rows + at / width) * shape.columns + at % width);
  }
}

__global__ void __launch_bounds__(kThreads)
    add_up_marginals_kernel(TableShape shape, MarginalParts parts, float* marginals) {
  const std::size_t middle_threads = shape.short_rows * shape.middle_rows / 4 * kLanesPerMiddleQuad;
  const std::size_t thread = thread_number();
  if (thread < middle_threads) {
    add_up_parts<kLanesPerMiddleQuad>(shape, thread, parts.by_middle, shape.long_tiles,
                                      shape.middle_rows, marginals + shape.long_rows);
  } else if (thread - middle_threads < shape.short_rows * shape.long_rows / 4) {
    add_up_parts<1>(shape, thread - middle_threads, parts.by_long, shape.middle_tiles,
                    shape.long_rows, marginals);
  }
}

/// The rows are padded, so that entries that differ only in s fall into different banks.
struct BoxTables {
  using Row = Values<float, kTile + 1>;
  Values<Row, kTile> long_by_middle;
  Values<Row, kShortTile> long_by_short, middle_by_short;
};

__global__ void __launch_bounds__(kThreads)
    score_boxes_kernel(TableShape shape, unsigned short_tiles, const BoxEntry* entries,
                       const std::uint32_t* starts, const float* tables, Errors* errors) {
  const unsigned tile = blockIdx.x / short_tiles;
  const std::size_t l = std::size_t{kTile} * (tile / static_cast<unsigned>(shape.middle_tiles));
  const std::size_t m = std::size_t{kTile} * (tile % static_cast<unsigned>(shape.middle_tiles));
  const std::size_t s = std::size_t{kShortTile} * (blockIdx.x % short_tiles);
  const std::size_t begin = starts[blockIdx.x];
  const std::size_t end = starts[blockIdx.x + 1];

  auto& box = block_shared<BoxTables>();
  const unsigned lane = threadIdx.x % kWarp;
#pragma unroll
  for (unsigned first = 0; first < kShortTile; first += kThreads / kWarp) {
    const unsigned row = first + threadIdx.x / kWarp;
    if (row < kTile)
      box.long_by_middle[row][lane] = __ldg(tables + (m + row) * shape.columns + l + lane);
    if (s + row < shape.short_rows) {
      const float* short_row = tables + (shape.middle_rows + s + row) * shape.columns + lane;
      box.long_by_short[row][lane] = __ldg(short_row + l);
      box.middle_by_short[row][lane] = __ldg(short_row + shape.long_rows + m);
    }
  }
  __syncthreads();

  float squared = 0;
  float absolute = 0;
#pragma unroll 8
  for (std::size_t at = begin + threadIdx.x; at < end; at += kThreads) {
    const BoxEntry entry = entries[at];
    const float error = entry.value - box.long_by_middle[entry.m][entry.l] -
                        box.long_by_short[entry.s][entry.l] - box.middle_by_short[entry.s][entry.m];
    squared += error * error;
    absolute += fabsf(error);
  }
  store_block_errors(squared, absolute, errors);
}

}  // namespace

std::size_t marginal_parts_size(const TableShape& shape) {
  return 2 * shape.tiles() * shape.short_rows * kTile;
}

void sum_marginals(const TableShape& shape, const TableLayout& layout, const float* tables,
                   float* parts, float* marginals, const Stream& stream) {
  const MarginalParts halves = {parts, parts + marginal_parts_size(shape) / 2};
  run_kernel(masked_pass_kernel, shape.tiles(), kTileWarps * kWarp, stream, shape,
             layout.mask.data(), tables, halves, marginals);
  run_per_item(add_up_marginals_kernel,
               shape.short_rows * (shape.middle_rows * kLanesPerMiddleQuad + shape.long_rows) / 4,
               stream, shape, halves, marginals);
}

void score_boxes(const TableShape& shape, const TableLayout& layout, const float* tables,
                 Errors* errors, const Stream& stream) {
  run_kernel(score_boxes_kernel, shape.tiles() * shape.short_tiles(), kThreads, stream, shape,
             static_cast<unsigned>(shape.short_tiles()), layout.valid.data(),
             layout.box_starts.data(), tables, errors);
}

}  // namespace tenfill::cuda
