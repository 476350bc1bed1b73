#pragma once

// The sweeps of alternating.hpp, by which a warp moves one row once it has its equations.

#include "alternating.hpp"
#include "cuda/device_tools.cuh"
#include "cuda/update.hpp"

namespace tenfill::cuda {

/// What moving a window needs beside the equations. All pointers are to device memory.
struct WindowTarget {
  WindowTarget(const Geometry& geometry, const Window& window, const DeviceStep* own_step,
               const Prior* all_priors, float* rows, float* all_uncertainties)
      : columns(geometry),
        first(static_cast<unsigned>(window.first)),
        width(static_cast<unsigned>(window.width)),
        step(own_step),
        priors(all_priors + window.axis * geometry.stride() + window.first),
        point(rows),
        uncertainties(all_uncertainties) {}

  Columns columns;
  unsigned first, width;
  const DeviceStep* step;
  const Prior* priors;  ///< Of the window.
  float* point;
  float* uncertainties;
};

/// One row's equations. Its matrix is `share` times `gram`, whose rows are `pitch` floats apart.
struct RowEquations {
  const float* gram;
  unsigned pitch;
  float share;
  const float* descent;
  float weight;
  unsigned sweeps;
};

/// The columns that a lane takes when a warp shares out `Width` of them.
template <unsigned Width>
inline constexpr unsigned kLaneColumns = (Width + kWarp - 1) / kWarp;

/// A warp's copy of one row's window of at most `Width` columns, in registers. The equations are
/// divided by their share, so that the steps can use `gram` as it is.
template <unsigned Width>
class WarpRow {
 public:
  __device__ WarpRow(const WindowTarget& target, std::size_t row, const RowEquations& equations)
      : equations_(equations),
        width_(target.width),
        lowest_(target.columns.lowest),
        start_(row * target.columns.stride + target.first) {
    const float* centres = target.step->centres;
#pragma unroll
    for (unsigned own = 0; own < kOwned; ++own) {
      const unsigned c = column(own);
      if (c >= width_) continue;
      const Prior prior = target.priors[c];
      x_[own] = target.point[start_ + c];
      const float mean = centres != nullptr ? prior.mean + centres[start_ + c] : prior.mean;
      const float descent = equations.descent[c] - prior.strength * (x_[own] - mean) -
                            equations.weight * (prior.curvature * x_[own] + prior.pull);
      descent_[own] = descent / equations.share;
      prior_diagonal_[own] =
          (prior.strength + equations.weight * prior.curvature) / equations.share;
      const float diagonal = equations.gram[c * equations.pitch + c] + prior_diagonal_[own];
      const bool moves =
          target.columns.is_live(target.first + c) && equations.share * diagonal > kLeastDiagonal;
      inverse_[own] = moves ? 1 / diagonal : 0;
    }
  }

  /// One step along each column in turn. A column's value, and its prior's part of the direction,
  /// are next needed in the following sweep, so they are brought up to date only at the end.
  __device__ void sweep() {
    Values<float, kOwned> changes{};
    Cells cells = first_cells();
#pragma unroll
    for (unsigned own = 0; own < kOwned; ++own) {
      // Unrolled whole, the widest sweep would keep its matrix in more registers than there are.
#pragma unroll(Width <= kWarp ? Width / kGroup : 1)
      for (unsigned first = 0; first < min(Width, kWarp); first += kGroup) {
        if (own * kWarp + first >= width_) break;
#pragma unroll
        for (unsigned lane = first; lane < first + kGroup; ++lane)
          step(own, lane, cells, changes[own]);
      }
    }
#pragma unroll
    for (unsigned own = 0; own < kOwned; ++own) {
      x_[own] += changes[own];
      descent_[own] -= changes[own] * prior_diagonal_[own];
    }
  }

  __device__ void store(const WindowTarget& target) const {
    const Draw& draw = target.step->draw;
    const std::uint64_t upward = draw.deviation != 0 ? upward_columns(draw, start_) : 0;
#pragma unroll
    for (unsigned own = 0; own < kOwned; ++own) {
      if (column(own) >= width_) continue;
      const float uncertainty = inverse_[own] / equations_.share;
      const float move = draw.deviation * sqrtf(uncertainty);
      target.point[start_ + column(own)] =
          fmaxf(lowest_, x_[own] + ((upward >> column(own)) % 2 == 1 ? move : -move));
      target.uncertainties[start_ + column(own)] = uncertainty;
    }
  }

 private:
  static constexpr unsigned kOwned = kLaneColumns<Width>;
  static constexpr unsigned kGroup = Geometry::kRowAlignment;

  static __device__ unsigned column(unsigned own) { return own * kWarp + lane_number(); }

  /// Where a lane's columns are in one row of the matrix.
  using Cells = Values<const float*, kOwned>;

  /// A lane beyond the window reads the last column, to no effect.
  __device__ Cells first_cells() const {
    Cells cells;
#pragma unroll
    for (unsigned own = 0; own < kOwned; ++own)
      cells[own] = equations_.gram + min(column(own), width_ - 1);
    return cells;
  }

  /// Every lane works out the step of its own column. That of `lane` is taken, and noted in its
  /// `taken`. All lanes bring their direction up to date with it, and go on to the next row.
  __device__ void step(unsigned own, unsigned lane, Cells& cells, float& taken) {
    const float change = __shfl_sync(
        kAllLanes, fmaxf(lowest_ - x_[own], descent_[own] * inverse_[own]), static_cast<int>(lane));
    if (lane_number() == lane) taken = change;
#pragma unroll
    for (unsigned each = 0; each < kOwned; ++each) {
      descent_[each] -= change * *cells[each];
      cells[each] += equations_.pitch;
    }
  }

  RowEquations equations_;
  unsigned width_;
  float lowest_;
  std::size_t start_;
  Values<float, kOwned> x_{}, descent_{}, prior_diagonal_{}, inverse_{};
};

/// A whole warp moves the window of one row.
template <unsigned Width = kWindowColumns>
__device__ void solve_row(const WindowTarget& target, std::size_t row,
                          const RowEquations& equations) {
  WarpRow<Width> window(target, row, equations);
#pragma unroll 1
  for (unsigned sweep = 0; sweep < equations.sweeps; ++sweep) window.sweep();
  window.store(target);
}

}  // namespace tenfill::cuda
