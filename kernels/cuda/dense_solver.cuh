#pragma once

#include "cuda/cube.cuh"
#include "cuda/row_solver.cuh"
#include "cuda/staging.hpp"

namespace tenfill::cuda {

/// The alternating step of the rows that share a Gram matrix.
class DenseSolver {
 public:
  /// It moves the rows that have a count.
  DenseSolver(const Problem& problem, std::span<const std::uint32_t> counts, const Stream& stream);

  std::size_t error_parts() const { return cube_.error_parts(); }

  /// Queues the move of a window, and the training errors from before it.
  void solve(const Stream& stream, std::size_t axis, const WindowTarget& target, Errors* parts);

 private:
  /// Writes X^T X over the axis's rows on all ranks.
  void multiply_rows(const Stream& stream, std::size_t axis, float* product);

  Geometry geometry_;
  Shard shard_;
  Staging staging_;
  Cube cube_;
  DeviceArray<std::uint32_t> counts_;
  DeviceArray<float> sums_, products_, gram_;
};

}  // namespace tenfill::cuda
