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

/// A whole warp moves the window of one row. Each lane keeps two columns in registers.
inline __device__ void solve_row(const WindowTarget& target, std::size_t row,
                                 const RowEquations& equations) {
  constexpr unsigned kOwned = kWindowColumns / kWarp;
  const unsigned lane = threadIdx.x % kWarp;
  const unsigned width = target.width;
  const std::size_t start = row * target.columns.stride + target.first;
  Values<float, kOwned> x{};
  Values<float, kOwned> descent{};
  Values<float, kOwned> diagonal{};
  Values<float, kOwned> inverse{};
#pragma unroll
  for (unsigned own = 0; own < kOwned; ++own) {
    const unsigned c = own * kWarp + lane;
    if (c >= width) continue;
    const Prior prior = target.priors[c];
    x[own] = target.point[start + c];
    diagonal[own] = equations.share * equations.gram[c * width + c] + prior.strength +
                    equations.weight * prior.curvature;
    descent[own] = equations.descent[c] - prior.strength * (x[own] - prior.mean) -
                   equations.weight * (prior.curvature * x[own] + prior.pull);
    if (target.columns.is_live(target.first + c) && diagonal[own] > kLeastDiagonal) {
      inverse[own] = 1 / diagonal[own];
    }
  }

  for (unsigned sweep = 0; sweep < equations.sweeps; ++sweep) {
#pragma unroll
    for (unsigned turn = 0; turn < kOwned; ++turn) {
      for (unsigned c = turn * kWarp; c < min(width, (turn + 1) * kWarp); ++c) {
        const float change = __shfl_sync(kAllLanes, fmaxf(-x[turn], descent[turn] * inverse[turn]),
                                         static_cast<int>(c % kWarp));
        if (lane == c % kWarp) x[turn] += change;
#pragma unroll
        for (unsigned own = 0; own < kOwned; ++own) {
          const unsigned d = own * kWarp + lane;
          if (d >= width) continue;
          descent[own] -=
              change * (d == c ? diagonal[own] : equations.share * equations.gram[c * width + d]);
        }
      }
    }
  }

#pragma unroll
  for (unsigned own = 0; own < kOwned; ++own) {
    const unsigned c = own * kWarp + lane;
    if (c >= width) continue;
    target.point[start + c] = x[own];
    target.uncertainties[start + c] = inverse[own];
  }
}

}  // namespace tenfill::cuda
