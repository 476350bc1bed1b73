#include <algorithm>
#include <array>

#include "cpu/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/simd_cube.cpp"
#include <hwy/foreach_target.h>  // Compiles this file once for each instruction set.
#include <hwy/highway.h>

#include "cpu/simd_lanes.hpp"

HWY_BEFORE_NAMESPACE();
namespace tenfill::cpu::HWY_NAMESPACE {
namespace {

using Tag = hn::CappedTag<float, 16>;
using Vec = hn::Vec<Tag>;
constexpr Tag kTag;
constexpr std::size_t kLanes = hn::MaxLanes(kTag);
constexpr std::size_t kVectors = kBlock / kLanes;

/// A tile of predictions takes half of the registers.
constexpr std::size_t kTileRows = 4;
constexpr std::size_t kTileVectors = kLanes == 16 ? 4 : 2;

HWY_INLINE Vec load(const float* from) { return hn::Load(kTag, from); }

/// Takes a block one slice m at a time. With A, B and C the factors of the longest, the middle and
/// the shortest axis, the slice's three-way term is the product  C (A B_m)^T,  and its sums are the
/// products of the masked slice with C and with A B_m.
class Slices {
 public:
  Slices(const CubeBlock& block, Quantity quantity, const CubeSums& sums, float* scratch)
      : block_(block),
        quantity_(quantity),
        sums_(sums),
        transposed_(scratch),
        scaled_(transposed_ + block.width * kBlock),
        folded_(scaled_ + block.width * kBlock),
        slopes_(folded_ + block.width * kBlock),
        slice_(slopes_ + block.width * kBlock) {}

  HWY_NOINLINE Errors run() {
    for (std::size_t l = 0; l < kBlock; ++l) {
      for (std::size_t r = 0; r < block_.rank; ++r) {
        transposed_[r * kBlock + l] = block_.longest[l * block_.width + r];
      }
    }
    for (std::size_t m = 0; m < block_.sizes.middle_rows; ++m) {
      fill_slice(m);
      add_marginals(m);
      if (block_.rank == 0) continue;
      if (sums_.longest != nullptr || sums_.middle != nullptr) fold_shortest(m);
      if (sums_.shortest != nullptr) fold_longest(m);
    }
    return errors_;
  }

 private:
  void fill_slice(std::size_t m) {
    const std::size_t rows = block_.sizes.short_rows;
    const float* values = block_.values + m * rows * kBlock;
    if (quantity_ == Quantity::kValues) {
      for (std::size_t at = 0; at < rows * kBlock; at += kLanes) {
        const Vec value = load(values + at);
        hn::Store(hn::IfThenZeroElse(hn::IsNaN(value), value), kTag, slice_ + at);
      }
      return;
    }
    for (std::size_t r = 0; r < block_.rank; ++r) {
      const Vec factor = hn::Set(kTag, block_.middle[m * block_.width + r]);
      for (std::size_t at = r * kBlock; at < (r + 1) * kBlock; at += kLanes) {
        hn::Store(factor * load(transposed_ + at), kTag, scaled_ + at);
      }
    }
    Vec squared = hn::Zero(kTag);
    Vec absolute = hn::Zero(kTag);
    std::size_t s = 0;
    for (; s + kTileRows <= rows; s += kTileRows)
      predict<kTileRows>(m, s, values, squared, absolute);
    for (; s < rows; ++s) predict<1>(m, s, values, squared, absolute);
    errors_ += {lane_sum(kTag, squared), lane_sum(kTag, absolute)};
  }

  template <std::size_t Rows>
  HWY_INLINE void predict(std::size_t m, std::size_t s, const float* values, Vec& squared,
                          Vec& absolute) const {
    const Tables<const float> tables = block_.tables;
    const float* cross = tables.cross + m * block_.sizes.cross_stride + s;
    const std::size_t width = block_.width;
    const float* factors = block_.shortest + s * width;
    const bool residuals = quantity_ == Quantity::kResiduals;
    float* slice = slice_;
    for (std::size_t l = 0; l < kBlock; l += kTileVectors * kLanes) {
      const auto cell = [&](std::size_t n) {
        return (s + n / kTileVectors) * kBlock + l + n % kTileVectors * kLanes;
      };
      std::array<Vec, Rows * kTileVectors> tile;
#pragma GCC unroll 16
      for (std::size_t n = 0; n < tile.size(); ++n) {
        if (n * kLanes % 16 == 0) __builtin_prefetch(values + cell(n) + kCubePrefetch);
        tile[n] = hn::Set(kTag, cross[n / kTileVectors]) + load(tables.by_short + cell(n)) +
                  load(tables.by_middle + m * kBlock + l + n % kTileVectors * kLanes);
      }
      for (std::size_t r = 0; r < block_.rank; ++r) {
#pragma GCC unroll 16
        for (std::size_t n = 0; n < tile.size(); ++n) {
          tile[n] = hn::MulAdd(hn::Set(kTag, factors[n / kTileVectors * width + r]),
                               load(scaled_ + r * kBlock + l + n % kTileVectors * kLanes), tile[n]);
        }
      }
#pragma GCC unroll 16
      for (std::size_t n = 0; n < tile.size(); ++n) {
        const Vec value = load(values + cell(n));
        const auto missing = hn::IsNaN(value);
        const Vec residual = hn::IfThenZeroElse(missing, value - tile[n]);
        squared = hn::MulAdd(residual, residual, squared);
        absolute += hn::Abs(residual);
        hn::Store(residuals ? residual : hn::IfThenZeroElse(missing, tile[n]), kTag,
                  slice + cell(n));
      }
    }
  }

  void add_marginals(std::size_t m) const {
    const Tables<float> marginals = sums_.marginals;
    float* cross = marginals.cross + m * block_.sizes.cross_stride;
    const float* slice = slice_;
    std::array<Vec, kVectors> by_middle;
    by_middle.fill(hn::Zero(kTag));
    for (std::size_t s = 0, rows = block_.sizes.short_rows; s < rows; ++s) {
      Vec across = hn::Zero(kTag);
#pragma GCC unroll 8
      for (std::size_t v = 0; v < kVectors; ++v) {
        const std::size_t at = s * kBlock + v * kLanes;
        const Vec cells = load(slice + at);
        by_middle[v] += cells;
        across += cells;
        hn::Store(load(marginals.by_short + at) + cells, kTag, marginals.by_short + at);
      }
      cross[s] += lane_sum(kTag, across);
    }
    for (std::size_t v = 0; v < kVectors; ++v) {
      hn::Store(by_middle[v], kTag, marginals.by_middle + m * kBlock + v * kLanes);
    }
  }

  /// Sums over the shortest axis, which leaves little to do for the other two.
  void fold_shortest(std::size_t m) const {
    multiply({block_.rank, block_.sizes.short_rows, kBlock, block_.shortest, 1, block_.width,
              slice_, kBlock, folded_, kBlock});
    for (std::size_t r = 0; r < block_.rank; ++r) {
      const std::size_t end = (r + 1) * kBlock;
      if (float* to = sums_.longest; to != nullptr) {
        const Vec factor = hn::Set(kTag, block_.middle[m * block_.width + r]);
        for (std::size_t at = r * kBlock; at < end; at += kLanes) {
          hn::Store(hn::MulAdd(factor, load(folded_ + at), load(to + at)), kTag, to + at);
        }
      }
      if (sums_.middle != nullptr) {
        Vec sum = hn::Zero(kTag);
        for (std::size_t at = r * kBlock; at < end; at += kLanes) {
          sum = hn::MulAdd(load(transposed_ + at), load(folded_ + at), sum);
        }
        sums_.middle[m * block_.width + r] += lane_sum(kTag, sum);
      }
    }
  }

  void fold_longest(std::size_t m) const {
    constexpr hn::CappedTag<float, Geometry::kRowAlignment> kAligned;
    const std::size_t width = block_.width;
    for (std::size_t r = 0; r < width; r += hn::MaxLanes(kAligned)) {
      const auto factors = hn::Load(kAligned, block_.middle + m * width + r);
      for (std::size_t at = r; at < kBlock * width; at += width) {
        hn::Store(factors * hn::Load(kAligned, block_.longest + at), kAligned, slopes_ + at);
      }
    }
    multiply({block_.sizes.short_rows, kBlock, width, slice_, kBlock, 1, slopes_, width,
              sums_.shortest, width, /*add=*/true});
  }

  CubeBlock block_;
  Quantity quantity_;
  CubeSums sums_;
  float* transposed_;  ///< A as [r][l]
  float* scaled_;      ///< A B_m as [r][l]
  float* folded_;      ///< [r][l]
  float* slopes_;      ///< A B_m as [l][r]
  float* slice_;       ///< The quantity as [s][l], and 0 where a cell is not observed.
  Errors errors_;
};

Errors add_cube_block(const CubeBlock& block, Quantity quantity, const CubeSums& sums,
                      float* scratch) {
  return Slices(block, quantity, sums, scratch).run();
}

}  // namespace
}  // namespace tenfill::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenfill::cpu {

HWY_EXPORT(add_cube_block);

Errors add_cube_block(const CubeBlock& block, Quantity quantity, const CubeSums& sums,
                      float* scratch) {
  return HWY_DYNAMIC_DISPATCH(add_cube_block)(block, quantity, sums, scratch);
}

}  // namespace tenfill::cpu
#endif
