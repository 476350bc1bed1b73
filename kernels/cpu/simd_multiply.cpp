#include <array>

#include "cpu/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/simd_multiply.cpp"
#include <hwy/foreach_target.h>  // Compiles this file once for each instruction set.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tenfill::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// Computes Rows x Vectors of C in registers.
template <std::size_t Rows, std::size_t Vectors, class Tag>
HWY_INLINE void multiply_tile(Tag tag, const Product& product, std::size_t row,
                              std::size_t column) {
  constexpr std::size_t kLanes = hn::MaxLanes(tag);
  const float* a = product.a + row * product.a_row_step;
  const float* b = product.b + column;
  float* c = product.c + row * product.c_stride + column;

  std::array<hn::Vec<Tag>, Rows * Vectors> sums;
  sums.fill(hn::Zero(tag));
  for (std::size_t k = 0; k < product.depth; ++k) {
#pragma GCC unroll 8
    for (std::size_t r = 0; r < Rows; ++r) {
      const auto factor = hn::Set(tag, a[r * product.a_row_step]);
#pragma GCC unroll 8
      for (std::size_t v = 0; v < Vectors; ++v) {
        auto& sum = sums[r * Vectors + v];
        sum = hn::MulAdd(factor, hn::LoadU(tag, b + v * kLanes), sum);
      }
    }
    a += product.a_depth_step;
    b += product.b_stride;
  }
#pragma GCC unroll 16
  for (std::size_t at = 0; at < sums.size(); ++at) {
    float* to = c + at / Vectors * product.c_stride + at % Vectors * kLanes;
    hn::StoreU(product.add ? sums[at] + hn::LoadU(tag, to) : sums[at], tag, to);
  }
}

template <std::size_t Rows, std::size_t Vectors, class Tag>
HWY_NOINLINE void multiply_panel(Tag tag, const Product product, std::size_t column) {
  std::size_t row = 0;
  for (; row + Rows <= product.rows; row += Rows) {
    multiply_tile<Rows, Vectors>(tag, product, row, column);
  }
  if (row + Rows / 2 <= product.rows) {
    multiply_tile<Rows / 2, Vectors>(tag, product, row, column);
    row += Rows / 2;
  }
  for (; row < product.rows; ++row) multiply_tile<1, Vectors>(tag, product, row, column);
}

/// Tiles hold up to 12 sums, which with their operands fill the 16 registers of AVX2.
/// Returns the column at which whole vectors run out.
template <class Tag>
std::size_t multiply_from(Tag tag, const Product& product, std::size_t column) {
  constexpr std::size_t kLanes = hn::MaxLanes(tag);
  while (column + kLanes <= product.width) {
    const std::size_t vectors = (product.width - column) / kLanes;
    if (vectors == 1) {
      multiply_panel<8, 1>(tag, product, column);
      column += kLanes;
    } else if (vectors == 2 || vectors == 4) {
      multiply_panel<6, 2>(tag, product, column);
      column += 2 * kLanes;
    } else {
      multiply_panel<4, 3>(tag, product, column);
      column += 3 * kLanes;
    }
  }
  return column;
}

void multiply(const Product& product) {
  const std::size_t rest = multiply_from(hn::ScalableTag<float>(), product, 0);
  multiply_from(hn::CappedTag<float, Geometry::kRowAlignment>(), product, rest);
}

}  // namespace
}  // namespace tenfill::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenfill::cpu {

HWY_EXPORT(multiply);

void multiply(const Product& product) { HWY_DYNAMIC_DISPATCH(multiply)(product); }

}  // namespace tenfill::cpu
#endif
