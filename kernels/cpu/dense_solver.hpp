#pragma once

#include <vector>

#include "cpu/cube.hpp"

namespace tenfill::cpu {

/// The alternating step of the rows that share a Gram matrix.
class DenseSolver {
 public:
  /// It moves the rows that have a count.
  DenseSolver(const Problem& problem, std::vector<std::uint32_t> counts, int threads);

  /// Moves the window, and returns the training errors from before.
  Errors solve(const WindowTarget& target);

 private:
  std::vector<double> products(const float* point, std::size_t axis, const Window& window) const;
  Buffer<float> full_gram(const float* point, const Window& window) const;

  Geometry geometry_;
  Shard shard_;
  std::vector<std::uint32_t> counts_;
  int threads_;
  Cube cube_;
  Buffer<float> sums_;
};

}  // namespace tenfill::cpu
