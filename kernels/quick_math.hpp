#pragma once

// Stand-ins for functions of <cmath> that are constexpr and call nothing, so that loops over them
// are vectorised, and a CUDA thread runs the same arithmetic.

#include <bit>
#include <cstdint>
#include <numbers>

namespace tenfill {

constexpr float magnitude(float x) { return x < 0 ? -x : x; }

constexpr float limited(float x, float most) {
  const float at_most = x < most ? x : most;
  return at_most > -most ? at_most : -most;
}

/// log2(x) for x > 0, to about 1e-6.
constexpr float quick_log2(float x) {
  constexpr std::int32_t kRootOfHalf = 0x3f3504f3;
  constexpr float kTwiceLog2E = 2.88539008F;
  const std::int32_t exponent = (std::bit_cast<std::int32_t>(x) - kRootOfHalf) >> 23;
  const auto mantissa = std::bit_cast<float>(std::bit_cast<std::int32_t>(x) - (exponent << 23));
  const float t = (mantissa - 1) / (mantissa + 1);
  return static_cast<float>(exponent) + kTwiceLog2E * t * (1 + t * t * (1.0F / 3 + t * t / 5));
}

/// 2^x, to about five digits, for x within 100 of 0.
constexpr float quick_exp2(float x) {
  const auto exponent = static_cast<std::int32_t>(x + 127.5F);
  const float y = (x - static_cast<float>(exponent - 127)) * std::numbers::ln2_v<float>;
  return std::bit_cast<float>(exponent << 23) *
         (1 + y * (1 + y * (0.5F + y * (1.0F / 6 + y * (1.0F / 24 + y * (1.0F / 120))))));
}

}  // namespace tenfill
