#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "backend.hpp"
#include "data/random.hpp"

namespace tenfill {

/// A random problem with two random parameter sets. Its entries are in no particular order.
struct Sample {
  /// Each cell is observed with probability `density`, and a fifth of those validate.
  Sample(const Geometry& geometry, double density, std::uint64_t seed = 1) : random(seed) {
    const auto [rows, columns, slices] = geometry.shape;
    for (std::size_t cell = 0; cell < rows * columns * slices; ++cell) {
      if (!train.empty() && random.uniform() >= density) continue;
      const Entry entry = {{static_cast<std::uint32_t>(cell / slices / columns),
                            static_cast<std::uint32_t>(cell / slices % columns),
                            static_cast<std::uint32_t>(cell % slices)},
                           cell % 11 == 3 ? 0 : static_cast<float>(random.uniform(0, 30))};
      auto& part = !train.empty() && random.uniform() < 0.2 ? valid : train;
      part.push_back(entry);
      std::swap(part.back(), part[random.bits() % part.size()]);
    }
    problem = make_problem(geometry, train, 1);
    problem.valid = valid;
    current = draw_parameters();
    previous = draw_parameters();
  }
  Sample(const Sample&) = delete;
  Sample& operator=(const Sample&) = delete;

  Buffer<float> draw_parameters() {
    const Geometry& geometry = problem.geometry;
    Buffer<float> values(geometry.size(), 0.0F);
    const double size =
        1 / std::sqrt(static_cast<double>(std::max(geometry.pairwise_rank, geometry.cp_rank)));
    const double cp_size = std::cbrt(size * size);
    for (std::size_t at = 0; at < values.size(); ++at) {
      const std::size_t column = at % geometry.stride();
      if (!geometry.is_live(column)) continue;
      values[at] = static_cast<float>(random.uniform(0.1, 1) *
                                      (column > geometry.pairwise_rank ? cp_size : size));
    }
    return values;
  }

  Random random;
  std::vector<Entry> train, valid;
  Problem problem;
  Buffer<float> current, previous;
};

}  // namespace tenfill
