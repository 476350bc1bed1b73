#pragma once

// A warp's sums for the equations of one row: G = sum w s s^T and g = sum w (y - yhat) s.
//
// G is symmetric, so only one of each two cells is summed. Cut it into blocks of 4 x 4. A triangle
// of blocks has rows of unequal length, which would leave lanes idle, so each row of blocks takes
// its diagonal block (d) and the half of the row that follows it (x), wrapping round at the end:
//
//     d x x .        Every block or its mirror image is then taken, and all lanes do the same.
//     . d x x        The last block of each row is the mirror image of another row's last. That
//     x . d x        repeats a ninth of the work at 32 columns, and saves a branch.
//     x x . d

#include "cuda/row_solver.cuh"
#include "cuda/row_tiles.cuh"

namespace tenfill::cuda {

/// The whole equations in shared memory. The rows are padded, to spread a column over the banks.
template <unsigned Width>
struct SharedEquations {
  static constexpr unsigned kPitch = Width + 4;

  alignas(Quad) Values<float, Width * kPitch> gram;
  Values<float, Width> descent;

  __device__ RowEquations view(float weight) const {
    return {&gram[0], kPitch, 1, &descent[0], weight, kSweeps};
  }

  /// Writes the first `width` columns in the layout of `equations_size`.
  __device__ void write(unsigned width, float weight, float* to) const {
    for (unsigned column = lane_number(); column < width; column += kWarp) {
#pragma unroll 4
      for (unsigned row = 0; row < width; ++row)
        to[row * width + column] = gram[row * kPitch + column];
      to[width * width + column] = descent[column];
      to[(width + 1) * width + column] = weight;
    }
  }
};

/// One lane's part of the sums: four rows of G, in a few columns.
template <unsigned Width>
class EquationsPart {
 public:
  __device__ void add(const TileEntry<Width>& entry) {
    const Floats<4> down = entry.template slopes_at<4>(first_row());
    const auto add_column = [&](float slope, Quad& sums) {
#pragma unroll
      for (unsigned n = 0; n < 4; ++n) sums[n] += down[n] * slope;
    };
    const Floats<kOwn> own = entry.template slopes_at<kOwn>(first_own());
#pragma unroll
    for (unsigned n = 0; n < kOwn; ++n) {
      add_column(own[n], diagonal_[n]);
      descent_[n] += entry.residual * own[n];
    }
#pragma unroll
    for (unsigned piece = 0; piece < kPieces; ++piece) {
      const Floats<kPiece> across = entry.template slopes_at<kPiece>(first_column(piece));
#pragma unroll
      for (unsigned n = 0; n < kPiece; ++n) add_column(across[n], beside_[piece][n]);
    }
  }

  /// Writes its cells and their mirror images, each cell of G from one lane only.
  __device__ void store(SharedEquations<Width>& to) const {
    const auto cell = [&](unsigned row, unsigned column) {
      return &to.gram[row * SharedEquations<Width>::kPitch + column];
    };
    // With fewer columns than lanes, neighbouring lanes have the same own column.
    if (first_own() * kWarp == lane_number() * Width) {
#pragma unroll
      for (unsigned n = 0; n < kOwn; ++n) {
        store_quad(diagonal_[n], cell(first_own() + n, first_row()));
        to.descent[first_own() + n] = descent_[n];
      }
    }
#pragma unroll
    for (unsigned piece = 0; piece < kPieces; ++piece) {
      const unsigned column = first_column(piece);
#pragma unroll
      for (unsigned n = 0; n < kPiece; ++n)
        store_quad(beside_[piece][n], cell(column + n, first_row()));
      if (distance(piece) >= Width / 2) continue;  // Another lane has summed this mirror image.
#pragma unroll
      for (unsigned row = 0; row < 4; ++row) {
        Floats<kPiece> cells;
#pragma unroll
        for (unsigned n = 0; n < kPiece; ++n) cells[n] = beside_[piece][n][row];
        *reinterpret_cast<Floats<kPiece>*>(cell(first_row() + row, column)) = cells;
      }
    }
  }

 private:
  /// The lanes that share a row of blocks.
  static constexpr unsigned kLanes = kWarp / (Width / 4);

  /// A lane's own columns, which it takes of the diagonal block and of g.
  static constexpr unsigned kOwn = kLaneColumns<Width>;

  /// Its columns beside the diagonal block come in pieces, each of which is one load.
  static constexpr unsigned kBeside = Width / 2 / kLanes;
  static constexpr unsigned kPiece = kBeside < 4 ? kBeside : 4;
  static constexpr unsigned kPieces = kBeside / kPiece;

  static __device__ unsigned first_row() { return lane_number() / kLanes * 4; }
  static __device__ unsigned first_own() { return lane_number() * Width / kWarp; }

  /// From the start of the diagonal block to a piece.
  static __device__ unsigned distance(unsigned piece) {
    return 4 + lane_number() % kLanes * kBeside + piece * kPiece;
  }
  static __device__ unsigned first_column(unsigned piece) {
    return (first_row() + distance(piece)) % Width;
  }

  Values<Quad, kOwn> diagonal_{};
  Values<Values<Quad, kPiece>, kPieces> beside_{};
  Values<float, kOwn> descent_{};
};

}  // namespace tenfill::cuda
