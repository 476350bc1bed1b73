#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "cpu/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/simd_solve.cpp"
#include <hwy/foreach_target.h>  // Compiles this file once for each instruction set.
#include <hwy/highway.h>

#include "cpu/simd_lanes.hpp"

HWY_BEFORE_NAMESPACE();
namespace tenfill::cpu::HWY_NAMESPACE {
namespace {

using Tag = hn::CappedTag<float, Geometry::kRowAlignment>;
using Vec = hn::Vec<Tag>;
constexpr Tag kTag;
constexpr std::size_t kLanes = hn::MaxLanes(kTag);

constexpr std::size_t kGroup = Geometry::kRowAlignment;

/// The windows of some rows, with a vector for each number and a lane for each row.
class RowLanes {
 public:
  using Wide = hn::CappedTag<float, kRowsAtOnce>;
  static constexpr Wide kWide{};
  static constexpr std::size_t kRows = hn::MaxLanes(kWide);

  /// Lanes beyond the rows repeat the last one.
  RowLanes(const WindowTarget& target, std::span<const RowToSolve> rows, float* scratch)
      : target_(target),
        count_(rows.size()),
        width_(target.window.width),
        gram_(reinterpret_cast<Lanes*>(scratch)),
        descent_(gram_ + width_ * width_),
        x_(descent_ + width_),
        inverses_(x_ + width_),
        centres_(inverses_ + width_) {
    Places equations;
    for (std::size_t lane = 0; lane < kRows; ++lane) {
      const RowToSolve& own = rows[std::min(lane, count_ - 1)];
      equations[lane] = own.equations;
      starts_[lane] = own.row * target.geometry.stride() + target.window.first;
    }
    for (std::size_t c = 0; c <= width_; ++c) {
      const std::size_t first = c < width_ ? c - c % kGroup : 0;
      read(equations, c * width_ + first, width_ - first, gram_ + c * width_ + first);
    }
    read(places_in(target.point), 0, width_, x_);
    if (target.centres != nullptr) read(places_in(target.centres), 0, width_, centres_);
    alignas(Lanes) std::array<float, kRows> weights;
    for (std::size_t lane = 0; lane < kRows; ++lane)
      weights[lane] = equations[lane][(width_ + 1) * width_];
    add_priors(hn::Load(kWide, weights.data()));
  }

  /// Steps along each column in turn. Those of a group are taken in registers, and only then is the
  /// direction of the other groups brought up to date.
  void sweep() {
    const Lanes lowest = hn::Set(kWide, target_.geometry.lowest());
    for (std::size_t first = 0; first < width_; first += kGroup) {
      Group changes;
      Group direction;
      std::copy_n(descent_ + first, kGroup, direction.begin());
#pragma GCC unroll 8
      for (std::size_t c = 0; c < kGroup; ++c) {
        changes[c] = hn::Max(direction[c] * inverses_[first + c], lowest - x_[first + c]);
        x_[first + c] += changes[c];
        const Lanes* cells = gram_ + (first + c) * width_ + first;
#pragma GCC unroll 8
        for (std::size_t d = 0; d < kGroup; ++d)
          direction[d] = hn::NegMulAdd(changes[c], cells[d], direction[d]);
      }
      std::ranges::copy(direction, descent_ + first);
      for (std::size_t d = 0; d < first; ++d) pass_on(changes, gram_ + d * width_ + first, 1, d);
      for (std::size_t d = first + kGroup; d < width_; ++d)
        pass_on(changes, gram_ + first * width_ + d, width_, d);
    }
  }

  void store() const {
    write(x_, target_.point);
    write(inverses_, target_.uncertainties);
    for (std::size_t lane = 0; target_.centres != nullptr && lane < count_; ++lane)
      scatter(starts_[lane]);
  }

 private:
  using Lanes = hn::Vec<Wide>;
  using Group = std::array<Lanes, kGroup>;
  using Places = std::array<const float*, kRows>;
  static constexpr std::size_t kBlock = std::min<std::size_t>(4, kRows);

  Places places_in(const float* matrix) const {
    Places places;
    for (std::size_t lane = 0; lane < kRows; ++lane) places[lane] = matrix + starts_[lane];
    return places;
  }

  /// Takes `count` floats from `at` on of each place.
  static HWY_INLINE void read(const Places& places, std::size_t at, std::size_t count, Lanes* to) {
    for (std::size_t n = 0; n < count; n += kBlock) {
      std::array<Lanes, kBlock> block;
#pragma GCC unroll 4
      for (std::size_t row = 0; row < kBlock; ++row)
        block[row] = load_blocks(kWide, &places[row], at + n);
      transpose_blocks(kWide, block.data(), to + n);
    }
  }

  HWY_INLINE void write(const Lanes* from, float* matrix) const {
    for (std::size_t n = 0; n < width_; n += kBlock) {
      std::array<Lanes, kBlock> block;
      transpose_blocks(kWide, from + n, block.data());
      const auto* numbers = reinterpret_cast<const float*>(block.data());
      for (std::size_t lane = 0; lane < count_; ++lane) {
        std::memcpy(matrix + starts_[lane] + n,
                    numbers + lane % kBlock * kRows + (lane - lane % kBlock),
                    kBlock * sizeof(float));
      }
    }
  }

  HWY_INLINE void add_priors(Lanes weight) {
    const auto& [axis, first, width, last] = target_.window;
    for (std::size_t c = 0; c < width; ++c) {
      const Prior& prior = target_.step.priors[axis * target_.geometry.stride() + first + c];
      const Lanes strength = hn::Set(kWide, prior.strength);
      const Lanes curvature = hn::Set(kWide, prior.curvature);
      Lanes mean = hn::Set(kWide, prior.mean);
      if (target_.centres != nullptr) mean += centres_[c];
      const Lanes diagonal = gram_[c * width + c] += strength + weight * curvature;
      const Lanes of_slopes = weight * (curvature * x_[c] + hn::Set(kWide, prior.pull));
      descent_[c] -= hn::MulAdd(strength, x_[c] - mean, of_slopes);
      const float least = target_.geometry.is_live(first + c) ? kLeastDiagonal : INFINITY;
      inverses_[c] =
          hn::IfThenElseZero(diagonal > hn::Set(kWide, least), hn::Set(kWide, 1) / diagonal);
    }
  }

  HWY_INLINE void pass_on(const Group& changes, const Lanes* cells, std::size_t step,
                          std::size_t d) {
    Lanes direction = descent_[d];
#pragma GCC unroll 8
    for (std::size_t c = 0; c < kGroup; ++c)
      direction = hn::NegMulAdd(changes[c], cells[c * step], direction);
    descent_[d] = direction;
  }

  /// Makes a draw of the solved row whose window begins there.
  HWY_INLINE void scatter(std::size_t start) const {
    const Draw& draw = target_.step.draw;
    const std::uint64_t upward = upward_columns(draw, start);
    for (std::size_t c = 0; c < width_; c += kLanes) {
      const auto bits = std::bit_cast<std::array<std::uint8_t, 8>>(upward >> c);
      float* x = target_.point + start + c;
      const Vec move = hn::Set(kTag, draw.deviation) *
                       hn::Sqrt(hn::Load(kTag, target_.uncertainties + start + c));
      const Vec moved = hn::Load(kTag, x) +
                        hn::IfThenElse(hn::LoadMaskBits(kTag, bits.data()), move, hn::Neg(move));
      hn::Store(hn::Max(moved, hn::Set(kTag, target_.geometry.lowest())), kTag, x);
    }
  }

  const WindowTarget& target_;
  std::size_t count_, width_;
  std::array<std::size_t, kRows> starts_{};
  Lanes *gram_, *descent_, *x_, *inverses_, *centres_;
};

void solve_rows(const WindowTarget& target, std::span<const RowToSolve> rows, unsigned sweeps,
                float* scratch) {
  for (std::size_t first = 0; first < rows.size(); first += RowLanes::kRows) {
    RowLanes lanes(target, rows.subspan(first, std::min(RowLanes::kRows, rows.size() - first)),
                   scratch);
    for (unsigned sweep = 0; sweep < sweeps; ++sweep) lanes.sweep();
    lanes.store();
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

HWY_EXPORT(solve_rows);
HWY_EXPORT(add_moments);

void solve_rows(const WindowTarget& target, std::span<const RowToSolve> rows, unsigned sweeps,
                float* scratch) {
  HWY_DYNAMIC_DISPATCH(solve_rows)(target, rows, sweeps, scratch);
}

void add_moments(std::size_t stride, std::span<const float> counts, const Prior* priors,
                 const float* rows, const float* uncertainties, Moments* moments) {
  HWY_DYNAMIC_DISPATCH(add_moments)(stride, counts, priors, rows, uncertainties, moments);
}

}  // namespace tenfill::cpu
#endif
