#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "alternating.hpp"
#include "backend.hpp"

// The inner loops of the CPU back end. Each runs on one thread, with the best instruction set that
// the processor has. Rows of every matrix begin on 32-byte boundaries unless they are broadcast.

namespace tenfill::cpu {

/// A row of sums is the row's tops followed by its bottoms.
inline std::size_t sums_stride(const Geometry& geometry) { return 2 * geometry.stride(); }

// simd_update.cpp

/// Writes the look-ahead point of `size` parameters. `point` may be `previous`.
void extrapolate(const float* current, const float* previous, float* point, std::size_t size,
                 const Update& update, float lowest);

/// Updates one row for each count, and returns their share of a plain problem's training error
/// less sum y^2. `next` may be `point`.
double apply(const Geometry& geometry, std::span<const std::uint32_t> counts, const float* point,
             const float* sums, float* next, const Update& update);

/// to += from, for a multiple of 8 floats.
void add(const float* from, float* to, std::size_t size);

/// Writes the sum of some rows of a matrix, whose width is a multiple of 8.
void sum_rows(const float* matrix, std::size_t width, std::span<const std::uint32_t> rows,
              float* sum);

// simd_multiply.cpp

/// C = A B or C += A B, for skinny matrices. A is only broadcast, so it may be transposed for free.
struct Product {
  std::size_t rows, depth, width;  ///< `width` is a multiple of 8.
  const float* a;
  std::size_t a_row_step, a_depth_step;
  const float* b;
  std::size_t b_stride;
  float* c;
  std::size_t c_stride;
  bool add = false;
};
void multiply(const Product& product);

// simd_tables.cpp

/// The pair-table path takes the longest axis's rows in blocks of this many: one bit each of a
/// word.
inline constexpr std::size_t kBlock = 64;

/// The pair tables for one block. With l a row of the block, and m and s rows of the middle and the
/// shortest axis:  yhat = by_middle[m][l] + by_short[s][l] + cross[m][s].
template <class T>
struct Tables {
  T* by_middle;
  T* by_short;
  T* cross;
};

struct TableSizes {
  std::size_t middle_rows, short_rows, cross_stride;
};

/// Adds each observed cell's prediction to the three marginals. Bit l of mask[m][s] marks the cell.
void add_marginals(const TableSizes& sizes, const std::uint64_t* mask,
                   const Tables<const float>& tables, const Tables<float>& marginals);

/// Entries of one block, grouped by m: those of row m are [starts[m], starts[m + 1]).
struct BlockEntries {
  const std::size_t* starts;
  const std::uint32_t* cells;  ///< s * kBlock + l
  const float* values;
};
Errors sum_errors(const TableSizes& sizes, const BlockEntries& entries,
                  const Tables<const float>& tables);

// simd_cube.cpp

/// What a pass over the cube sums for each observed cell.
enum class Quantity : std::uint8_t { kValues, kPredictions, kResiduals };

/// One block of a dense tensor. The three-way factors are padded with zeros to `width` columns.
struct CubeBlock {
  TableSizes sizes;
  std::size_t rank, width;
  const float* values;    ///< [m][s][l], NaN where a cell is not observed.
  const float* longest;   ///< [l][r]
  const float* middle;    ///< [m][r]
  const float* shortest;  ///< [s][r]
  Tables<const float> tables;
};

/// What the block's cells add to. The three-way sums that are not wanted are null.
struct CubeSums {
  Tables<float> marginals;
  float* longest;   ///< [r][l]
  float* middle;    ///< [m][r]
  float* shortest;  ///< [s][r]
};

/// The block's values may be read this far past their end.
inline constexpr std::size_t kCubePrefetch = 32 * kBlock;

inline std::size_t cube_scratch_size(const TableSizes& sizes, std::size_t width) {
  return (sizes.short_rows + 4 * width) * kBlock;
}

/// Returns the squared and the absolute error, unless the quantity is the values.
Errors add_cube_block(const CubeBlock& block, Quantity quantity, const CubeSums& sums,
                      float* scratch);

// simd_entries.cpp

/// An entry as one of its rows sees it: the other two rows of the parameter matrix, and the value.
struct Neighbours {
  std::uint32_t longer, shorter;
  float value;
};

/// The kernels prefetch rows this many entries ahead, which covers the latency of main memory. They
/// do so past the last entry too, and those must therefore be readable.
inline constexpr std::size_t kPrefetchDistance = 64;

/// Consecutive rows of one axis: the entries of `first_row + n` are [starts[n], starts[n + 1]).
struct RowRange {
  std::size_t first_row;
  std::span<const std::size_t> starts;
  const Neighbours* entries;
  bool add;  ///< Whether their sums hold earlier entries, or are to be overwritten.
};

/// Sums of another axis that are gathered in the same pass. `sums` begins at its `first_row`.
struct Rider {
  float* sums = nullptr;
  std::size_t first_row = 0;
};

/// Writes the rows' sums, and adds to those of the riders. `longer` rides only if `shorter` does.
void accumulate_rows(const Geometry& geometry, const RowRange& range, const float* point,
                     float* sums, Rider longer, Rider shorter);

Errors sum_errors(const Geometry& geometry, const RowRange& range, const float* point);

// simd_rows.cpp

/// Rows take their entries in tiles of this many.
inline constexpr std::size_t kTileEntries = 64;

/// Entries of one row, for any model and weighting.
struct RowEntries {
  const Geometry& geometry;
  const float* point;
  std::size_t row;
  std::span<const Neighbours> entries;
  Weighting weighting;
  float smoothing;
  float* tile;              ///< Scratch of tile_size, which must hold numbers.
  bool sums_errors = true;  ///< If not, only the weight is summed.
};

/// A slope, a value, a prediction and a weight for each entry.
inline std::size_t tile_size(const Geometry& geometry) {
  return kTileEntries * (geometry.stride() + 3);
}

Errors row_errors(const RowEntries& row);

/// Writes the tops, and then the bottoms.
Errors row_sums(const RowEntries& row, float* sums);

/// The row must have an entry. The Gram matrix is symmetric, and is written only from its diagonal
/// blocks of 8 x 8 to the right.
Errors row_equations(const RowEntries& row, const Window& window, float* equations);

// simd_solve.cpp

/// What moving a window needs beside the equations. The arrays have all rows and columns.
struct WindowTarget {
  const Geometry& geometry;
  const Step& step;
  Window window;
  float* point;
  float* uncertainties;
  const float* centres;  ///< Null unless the step draws.
};

/// Each column of a row waits for the one before it. So rows are solved together, one in each lane.
inline constexpr std::size_t kRowsAtOnce = 16;

struct RowToSolve {
  std::size_t row;
  const float* equations;
};

inline std::size_t solver_scratch_size(std::size_t width) {
  return (width + 4) * width * kRowsAtOnce;
}

/// Moves the window of at most kRowsAtOnce rows, and writes their uncertainties.
void solve_rows(const WindowTarget& target, std::span<const RowToSolve> rows, unsigned sweeps,
                float* scratch);

/// Adds one row for each of the `moment_counts`. The sums are in float, so take few at a time.
void add_moments(std::size_t stride, std::span<const float> counts, const Prior* priors,
                 const float* rows, const float* uncertainties, Moments* moments);

}  // namespace tenfill::cpu
