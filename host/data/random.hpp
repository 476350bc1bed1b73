#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>
#include <span>
#include <string_view>
#include <utility>

#include "runtime/mix.hpp"

// Seeded draws that are the same with every standard library, unlike those of <random>.

namespace tenfill {

constexpr std::uint64_t hash(std::uint64_t seed, std::uint64_t value) {
  return mix(mix(seed + kGoldenRatio) + value);
}

constexpr std::uint64_t hash(std::uint64_t seed, std::string_view text) {
  for (const char c : text) seed = hash(seed, static_cast<unsigned char>(c));
  return seed;
}

/// Maps 64 random bits to [0, 1).
constexpr double to_unit(std::uint64_t bits) { return static_cast<double>(bits >> 11) * 0x1p-53; }

class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  std::uint64_t bits() { return mix(state_ += kGoldenRatio); }
  double uniform() { return to_unit(bits()); }
  double uniform(double low, double high) { return low + (high - low) * uniform(); }

  /// A standard normal draw, by the Box-Muller transform.
  double normal() {
    const double radius = std::sqrt(-2 * std::log(1 - uniform()));
    return radius * std::cos(2 * std::numbers::pi * uniform());
  }

  /// Fisher and Yates.
  template <class T>
  void shuffle(std::span<T> items) {
    for (std::size_t left = items.size(); left > 1; --left) {
      std::swap(items[left - 1], items[bits() % left]);
    }
  }

  void visit(auto& state) { state("random", state_); }

 private:
  std::uint64_t state_;
};

}  // namespace tenfill
