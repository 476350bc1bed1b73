// Sums across a vector's lanes. Highway's guard lets it in once for each instruction set.
#if defined(TENFILL_SIMD_LANES) == defined(HWY_TARGET_TOGGLE)
#ifdef TENFILL_SIMD_LANES
#undef TENFILL_SIMD_LANES
#else
#define TENFILL_SIMD_LANES
#endif

#include <hwy/highway.h>

#include <cstddef>

HWY_BEFORE_NAMESPACE();
namespace tenfill::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <class D>
HWY_INLINE float lane_sum(D tag, hn::Vec<D> vector) {
  return hn::GetLane(hn::SumOfLanes(tag, vector));
}

#if HWY_TARGET != HWY_SCALAR
/// The sum of the 128-bit blocks of `vector`.
template <class D>
HWY_INLINE auto sum_blocks(D tag, hn::Vec<D> vector) {
  if constexpr (hn::MaxLanes(tag) == 4) {
    return vector;
  } else {
    const hn::Half<D> half;
    return sum_blocks(half, hn::LowerHalf(half, vector) + hn::UpperHalf(half, vector));
  }
}
#endif

/// to[n] += the sum of the lanes of vectors[n], for four vectors.
template <class D>
HWY_INLINE void add_lane_sums([[maybe_unused]] D tag, const hn::Vec<D>* vectors, float* to) {
#if HWY_TARGET == HWY_SCALAR
  for (std::size_t n = 0; n < 4; ++n) to[n] += hn::GetLane(vectors[n]);
#else
  const auto even = hn::InterleaveLower(tag, vectors[0], vectors[2]) +
                    hn::InterleaveUpper(tag, vectors[0], vectors[2]);
  const auto odd = hn::InterleaveLower(tag, vectors[1], vectors[3]) +
                   hn::InterleaveUpper(tag, vectors[1], vectors[3]);
  const auto blocks = hn::InterleaveLower(tag, even, odd) + hn::InterleaveUpper(tag, even, odd);
  const hn::FixedTag<float, 4> four;
  hn::StoreU(hn::LoadU(four, to) + sum_blocks(tag, blocks), four, to);
#endif
}

}  // namespace tenfill::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
