#pragma once

#include <span>
#include <vector>

#include "cpu/pair_tables.hpp"

namespace tenfill::cpu {

/// The training values as a dense array, for sums that need more than their marginals.
class Cube {
 public:
  Cube(const Problem& problem, int threads);

  /// Writes the sums of `quantities` times the slopes to the halves of `sums`. They hold for the
  /// rows of `axis`, or of all axes if it is kAxes. Returns the training errors.
  Errors accumulate(const float* point, std::span<const Quantity> quantities, std::size_t axis,
                    float* sums);

 private:
  struct Values;
  class Task;

  void copy_factors(const float* rows, std::size_t count, float* to) const;

  Geometry geometry_;
  PairTables tables_;
  TableShape shape_;
  std::size_t width_;  ///< Of the padded three-way factors.
  double entries_;
  int threads_;
  std::shared_ptr<const Values> values_;
  Buffer<float> side_factors_;  ///< [side row][r]
  std::vector<CrossMarginal> crosses_;
};

}  // namespace tenfill::cpu
