#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "tenfill/tensor.hpp"

namespace tenfill {

struct GenerateOptions {
  std::vector<std::size_t> shape = {100, 1000, 32};  ///< Of one to eight modes.
  std::size_t entries = 1'000'000;  ///< The exact number of distinct cells to observe.
  std::size_t rank = 5;             ///< Of the planted pairwise model.
  double noise = 0.1;               ///< The relative standard deviation of each value.
  double skew = 0;                  ///< Row r of a mode is drawn with weight (r + 1)^-skew.
  std::uint64_t seed = 0;
  int threads = 0;
};

/// Synthetic response times from a planted model. One seed gives one tensor. Throws InputError.
Tensor generate(const GenerateOptions& options);

}  // namespace tenfill
