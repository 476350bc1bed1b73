#pragma once

#include <cstdint>

namespace tenfill {

inline constexpr std::uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;

/// The SplitMix64 finaliser: a bijection in which every input bit reaches every output bit.
constexpr std::uint64_t mix(std::uint64_t x) {
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
  x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
  return x ^ (x >> 31);
}

}  // namespace tenfill
