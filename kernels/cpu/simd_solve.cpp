#include <algorithm>
#include <array>

#include "cpu/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/simd_solve.cpp"
#include <hwy/foreach_target.h>  // Compiles this file once for each instruction set.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tenfill::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

using Tag = hn::CappedTag<float, Geometry::kRowAlignment>;
using Vec = hn::Vec<Tag>;
constexpr Tag kTag;
constexpr std::size_t kLanes = hn::MaxLanes(kTag);

/// Each column waits for the one before it. Within a group that chain runs in scalar registers, and
/// only then is the whole direction brought up to date.
constexpr std::size_t kGroup = Geometry::kRowAlignment;

HWY_INLINE void sweep_group(std::size_t first, std::size_t width, float lowest,
                            const float* HWY_RESTRICT gram, const float* HWY_RESTRICT inverses,
                            float* HWY_RESTRICT descent, float* HWY_RESTRICT x) {
  const float* rows = gram + first * width;
  std::array<float, kGroup> changes;
#pragma GCC unroll 8
  for (std::size_t c = 0; c < kGroup; ++c) {
    float direction = descent[first + c];
#pragma GCC unroll 8
    for (std::size_t d = 0; d < c; ++d) direction -= changes[d] * rows[d * width + first + c];
    changes[c] = std::max(lowest - x[first + c], direction * inverses[first + c]);
    x[first + c] += changes[c];
  }
  for (std::size_t at = 0; at < width; at += kLanes) {
    Vec direction = hn::Load(kTag, descent + at);
#pragma GCC unroll 8
    for (std::size_t c = 0; c < kGroup; ++c) {
      direction = hn::NegMulAdd(hn::Set(kTag, changes[c]), hn::Load(kTag, rows + c * width + at),
                                direction);
    }
    hn::Store(direction, kTag, descent + at);
  }
}

void solve_row(const Geometry& geometry, const Window& window, unsigned sweeps, const Prior* priors,
               float* equations, float* row, float* uncertainties) {
  const std::size_t width = window.width;
  float* descent = equations + width * width;
  const float weight = descent[width];
  float* x = row + window.first;
  float* inverses = uncertainties + window.first;
  for (std::size_t c = 0; c < width; ++c) {
    const Prior& prior = priors[window.first + c];
    const float diagonal = equations[c * width + c] += prior.strength + weight * prior.curvature;
    descent[c] -=
        prior.strength * (x[c] - prior.mean) + weight * (prior.curvature * x[c] + prior.pull);
    inverses[c] =
        geometry.is_live(window.first + c) && diagonal > kLeastDiagonal ? 1 / diagonal : 0;
  }
  for (unsigned sweep = 0; sweep < sweeps; ++sweep) {
    for (std::size_t first = 0; first < width; first += kGroup) {
      sweep_group(first, width, geometry.lowest(), equations, inverses, descent, x);
    }
  }
}

void add_moments(std::size_t stride, std::span<const float> counts, const Prior* priors,
                 const float* rows, const float* uncertainties, Moments* moments) {
  using Lanes = std::array<float, kLanes>;
  for (std::size_t column = 0; column < stride; column += kLanes) {
    Lanes means;
    for (std::size_t lane = 0; lane < kLanes; ++lane) means[lane] = priors[column + lane].mean;
    std::array<Vec, 6> sums;
    sums.fill(hn::Zero(kTag));
    for (std::size_t row = 0; row < counts.size(); ++row) {
      if (counts[row] < 0) continue;
      const std::size_t at = row * stride + column;
      const Vec offset = hn::Load(kTag, rows + at) - hn::LoadU(kTag, means.data());
      const std::array terms = {offset, offset * offset, hn::Load(kTag, uncertainties + at)};
      for (std::size_t n = 0; n < terms.size(); ++n) {
        sums[n] += terms[n];
        sums[3 + n] += hn::Set(kTag, counts[row]) * terms[n];
      }
    }
    std::array<Lanes, 6> totals;
    for (std::size_t n = 0; n < sums.size(); ++n) hn::StoreU(sums[n], kTag, totals[n].data());
    for (std::size_t lane = 0; lane < kLanes; ++lane) {
      moments[column + lane] += {{totals[0][lane], totals[1][lane], totals[2][lane]},
                                 {totals[3][lane], totals[4][lane], totals[5][lane]}};
    }
  }
}

}  // namespace
}  // namespace tenfill::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenfill::cpu {

HWY_EXPORT(solve_row);
HWY_EXPORT(add_moments);

void solve_row(const Geometry& geometry, const Window& window, unsigned sweeps, const Prior* priors,
               float* equations, float* row, float* uncertainties) {
  HWY_DYNAMIC_DISPATCH(solve_row)(geometry, window, sweeps, priors, equations, row, uncertainties);
}

void add_moments(std::size_t stride, std::span<const float> counts, const Prior* priors,
                 const float* rows, const float* uncertainties, Moments* moments) {
  HWY_DYNAMIC_DISPATCH(add_moments)(stride, counts, priors, rows, uncertainties, moments);
}

}  // namespace tenfill::cpu
#endif
