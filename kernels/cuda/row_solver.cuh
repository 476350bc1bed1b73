#pragma once

#include "alternating.hpp"
#include "cuda/device_tools.cuh"
#include "cuda/update.hpp"

namespace tenfill::cuda {

/// What moving a window needs beside the equations. All pointers are to device memory.
struct WindowTarget {
  WindowTarget(const Geometry& geometry, const Window& window, const Prior* all_priors, float* rows,
               float* all_uncertainties)
      : columns(geometry),
        first(static_cast<unsigned>(window.first)),
        width(static_cast<unsigned>(window.width)),
        priors(all_priors + window.mode * geometry.stride() + window.first),
        point(rows),
        uncertainties(all_uncertainties) {}

  Columns columns;
  unsigned first, width;
  const Prior* priors;  ///< Of the window.
  float* point;
  float* uncertainties;
};

/// One row's equations. Its matrix is `share` times `gram`, which has `width` columns.
struct RowEquations {
  const float* gram;
  float share;
  const float* descent;
  float weight;
  unsigned sweeps;
};

/// A warp's copy of one row's window. Each lane keeps two columns in registers.
class WarpRow {
 public:
  __device__ WarpRow(const WindowTarget& target, std::size_t row, const RowEquations& equations)
      : equations_(equations),
        width_(target.width),
        start_(row * target.columns.stride + target.first) {
#pragma unroll
    for (unsigned own = 0; own < kOwned; ++own) {
      const unsigned c = column(own);
      if (c >= width_) continue;
      const Prior prior = target.priors[c];
      x_[own] = target.point[start_ + c];
      diagonal_[own] = gram(c, c) + prior.strength + equations.weight * prior.curvature;
      descent_[own] = equations.descent[c] - prior.strength * (x_[own] - prior.mean) -
                      equations.weight * (prior.curvature * x_[own] + prior.pull);
      const bool moves =
          target.columns.is_live(target.first + c) && diagonal_[own] > kLeastDiagonal;
      inverse_[own] = moves ? 1 / diagonal_[own] : 0;
    }
  }

  __device__ void sweep() {
#pragma unroll
    for (unsigned own = 0; own < kOwned; ++own) {
      for (unsigned c = own * kWarp; c < min(width_, (own + 1) * kWarp); ++c) {
        const float change = __shfl_sync(kAllLanes, fmaxf(-x_[own], descent_[own] * inverse_[own]),
                                         static_cast<int>(c % kWarp));
        if (column(own) == c) x_[own] += change;
        follow(c, change);
      }
    }
  }

  __device__ void store(const WindowTarget& target) const {
#pragma unroll
    for (unsigned own = 0; own < kOwned; ++own) {
      if (column(own) >= width_) continue;
      target.point[start_ + column(own)] = x_[own];
      target.uncertainties[start_ + column(own)] = inverse_[own];
    }
  }

 private:
  static constexpr unsigned kOwned = kWindowColumns / kWarp;

  static __device__ unsigned column(unsigned own) { return own * kWarp + threadIdx.x % kWarp; }

  __device__ float gram(unsigned c, unsigned d) const {
    return equations_.share * equations_.gram[c * width_ + d];
  }

  /// Brings the direction up to date with a change in column c.
  __device__ void follow(unsigned c, float change) {
#pragma unroll
    for (unsigned own = 0; own < kOwned; ++own) {
      const unsigned d = column(own);
      if (d < width_) descent_[own] -= change * (d == c ? diagonal_[own] : gram(c, d));
    }
  }

  RowEquations equations_;
  unsigned width_;
  std::size_t start_;
  Values<float, kOwned> x_{}, descent_{}, diagonal_{}, inverse_{};
};

/// A whole warp moves the window of one row.
inline __device__ void solve_row(const WindowTarget& target, std::size_t row,
                                 const RowEquations& equations) {
  WarpRow window(target, row, equations);
  for (unsigned sweep = 0; sweep < equations.sweeps; ++sweep) window.sweep();
  window.store(target);
}

}  // namespace tenfill::cuda
