// Sums and moves across a vector's lanes. Highway's guard lets it in once for each instruction set.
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

/// Block b of the result, which is 128 bits, comes from `places[4 b] + at`.
template <class D>
HWY_INLINE hn::Vec<D> load_blocks(D tag, const float* const* places, std::size_t at) {
#if HWY_TARGET != HWY_SCALAR
  if constexpr (hn::MaxLanes(tag) > 4) {
    const hn::Half<D> half;
    return hn::Combine(tag, load_blocks(half, places + hn::MaxLanes(half), at),
                       load_blocks(half, places, at));
  }
#endif
  return hn::LoadU(tag, places[0] + at);
}

/// Transposes each block of four vectors, as a matrix of 4 x 4. Without blocks there is one vector.
template <class D>
HWY_INLINE void transpose_blocks([[maybe_unused]] D tag, const hn::Vec<D>* from, hn::Vec<D>* to) {
#if HWY_TARGET == HWY_SCALAR
  to[0] = from[0];
#else
  const auto even_lower = hn::InterleaveLower(tag, from[0], from[2]);
  const auto odd_lower = hn::InterleaveLower(tag, from[1], from[3]);
  const auto even_upper = hn::InterleaveUpper(tag, from[0], from[2]);
  const auto odd_upper = hn::InterleaveUpper(tag, from[1], from[3]);
  to[0] = hn::InterleaveLower(tag, even_lower, odd_lower);
  to[1] = hn::InterleaveUpper(tag, even_lower, odd_lower);
  to[2] = hn::InterleaveLower(tag, even_upper, odd_upper);
  to[3] = hn::InterleaveUpper(tag, even_upper, odd_upper);
#endif
}

}  // namespace tenfill::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
