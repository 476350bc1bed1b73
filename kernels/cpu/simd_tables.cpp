#include <algorithm>
#include <array>
#include <cmath>

#include "cpu/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/simd_tables.cpp"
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

/// The rows of the shortest axis whose table and marginal stay in the L1 cache together.
constexpr std::size_t kShortTile = 32;

/// 1 in the lanes of vector `v` of the block whose cell is observed, and 0 in the others.
HWY_INLINE Vec observed(const std::uint64_t* word, std::size_t v) {
#if HWY_MAX_BYTES >= 64
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(word);
  return hn::IfThenElseZero(hn::LoadMaskBits(kTag, bytes + v * kLanes / 8), hn::Set(kTag, 1));
#else
  // Without mask registers, a look-up leaves the arithmetic units to the sums.
  constexpr std::size_t kPatterns = 1U << kLanes;
  alignas(64) static constexpr auto kExpanded = [] {
    std::array<float, kPatterns * kLanes> lanes{};
    for (std::size_t at = 0; at < lanes.size(); ++at) {
      lanes[at] = static_cast<float>((at / kLanes >> at % kLanes) & 1);
    }
    return lanes;
  }();
  return hn::Load(kTag, &kExpanded[(*word >> v * kLanes) % kPatterns * kLanes]);
#endif
}

/// One row of the middle axis against `count` rows of the shortest. All pointers are at those rows.
HWY_INLINE void add_row(std::size_t count, const std::uint64_t* HWY_RESTRICT mask,
                        const Tables<const float> tables, const Tables<float> marginals,
                        Vec* HWY_RESTRICT cross_sums) {
  std::array<Vec, kVectors> middle_sums;
  middle_sums.fill(hn::Zero(kTag));
  for (std::size_t s = 0; s < count; ++s) {
    const std::uint64_t word = mask[s];
    const Vec cross = hn::Set(kTag, tables.cross[s]);
    std::array<Vec, 2> chains = {hn::Zero(kTag), hn::Zero(kTag)};  // One would wait for itself.
#pragma GCC unroll 8
    for (std::size_t v = 0; v < kVectors; ++v) {
      const std::size_t at = s * kBlock + v * kLanes;
      const Vec weight = observed(&word, v);
      const Vec prediction = cross + hn::Load(kTag, tables.by_short + at) +
                             hn::Load(kTag, tables.by_middle + v * kLanes);
      middle_sums[v] = hn::MulAdd(weight, prediction, middle_sums[v]);
      chains[v % 2] = hn::MulAdd(weight, prediction, chains[v % 2]);
      hn::Store(hn::MulAdd(weight, prediction, hn::Load(kTag, marginals.by_short + at)), kTag,
                marginals.by_short + at);
    }
    cross_sums[s] = chains[0] + chains[1];
  }
#pragma GCC unroll 8
  for (std::size_t v = 0; v < kVectors; ++v) {
    float* to = marginals.by_middle + v * kLanes;
    hn::Store(hn::Load(kTag, to) + middle_sums[v], kTag, to);
  }
  for (std::size_t s = 0; s < count; s += 4)
    add_lane_sums(kTag, cross_sums + s, marginals.cross + s);
}

void add_marginals(const TableSizes& sizes, const std::uint64_t* mask,
                   const Tables<const float>& tables, const Tables<float>& marginals) {
  std::array<Vec, kShortTile> cross_sums;
  for (std::size_t s = 0; s < sizes.short_rows; s += kShortTile) {
    const std::size_t count = std::min(kShortTile, sizes.short_rows - s);
    cross_sums.fill(hn::Zero(kTag));
    for (std::size_t m = 0; m < sizes.middle_rows; ++m) {
      const std::size_t cross = m * sizes.cross_stride + s;
      const std::uint64_t* ahead =
          mask + std::min(m + 4, sizes.middle_rows - 1) * sizes.short_rows + s;
      for (std::size_t word = 0; word < count; word += 8) __builtin_prefetch(ahead + word);
      add_row(count, mask + m * sizes.short_rows + s,
              {tables.by_middle + m * kBlock, tables.by_short + s * kBlock, tables.cross + cross},
              {marginals.by_middle + m * kBlock, marginals.by_short + s * kBlock,
               marginals.cross + cross},
              cross_sums.data());
    }
  }
}

Errors block_error(const TableSizes& sizes, const BlockEntries& entries,
                   const Tables<const float>& tables) {
  // Scalar loads beat gather instructions here; four sums hide the latency of the additions.
  Errors total;
  for (std::size_t m = 0; m < sizes.middle_rows; ++m) {
    const float* by_middle = tables.by_middle + m * kBlock;
    const float* cross = tables.cross + m * sizes.cross_stride;
    const auto error = [&](std::size_t at) {
      const std::uint32_t cell = entries.cells[at];
      return entries.values[at] - by_middle[cell % kBlock] - tables.by_short[cell] -
             cross[cell / kBlock];
    };
    std::array<float, 4> squares{};
    std::array<float, 4> absolutes{};
    const auto add = [&](std::size_t n, float value) {
      squares[n] += value * value;
      absolutes[n] += std::abs(value);
    };
    std::size_t at = entries.starts[m];
    const std::size_t end = entries.starts[m + 1];
    for (; at + squares.size() <= end; at += squares.size()) {
      for (std::size_t n = 0; n < squares.size(); ++n) add(n, error(at + n));
    }
    for (; at < end; ++at) add(0, error(at));
    const auto sum = [](const std::array<float, 4>& four) {
      return (four[0] + four[1]) + (four[2] + four[3]);
    };
    total += {sum(squares), sum(absolutes)};
  }
  return total;
}

}  // namespace
}  // namespace tenfill::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenfill::cpu {

HWY_EXPORT(add_marginals);
HWY_EXPORT(block_error);

void add_marginals(const TableSizes& sizes, const std::uint64_t* mask,
                   const Tables<const float>& tables, const Tables<float>& marginals) {
  HWY_DYNAMIC_DISPATCH(add_marginals)(sizes, mask, tables, marginals);
}

Errors sum_errors(const TableSizes& sizes, const BlockEntries& entries,
                  const Tables<const float>& tables) {
  return HWY_DYNAMIC_DISPATCH(block_error)(sizes, entries, tables);
}

}  // namespace tenfill::cpu
#endif
