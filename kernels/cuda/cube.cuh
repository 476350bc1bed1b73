#pragma once

#include <vector>

#include "cuda/blas.hpp"
#include "cuda/update.hpp"

namespace tenfill::cuda {

/// The training values as a dense matrix, with a row for each row l of the longest axis, and a
/// column for each pair of rows (m, s) of the middle and the shortest. The calls only queue work.
class Cube {
 public:
  /// What is summed for each observed cell. The values go to the tops and the predictions to the
  /// bottoms; the residuals go to the tops.
  enum class Quantity : std::uint8_t { kValues, kPredictions, kResiduals };

  Cube(const Problem& problem, std::size_t lanes, const Stream& stream);

  /// The sums that add up to the training errors.
  std::size_t error_parts() const;

  /// Builds the operands of `accumulate` and `multiply_rows`.
  void prepare(std::size_t lane, const Stream& stream, const float* point) const;

  /// Writes the sums of the quantity times the slopes, for the rows of `axis`, or of all axes if
  /// it is kAxes. Unless it is the values, also writes the training errors.
  void accumulate(std::size_t lane, const Stream& stream, Quantity quantity, std::size_t axis,
                  const float* point, float* sums, Errors* parts) const;

  /// Writes X^T X, for the rows X of an axis with ones in place of their biases.
  void multiply_rows(std::size_t lane, const Stream& stream, std::size_t axis,
                     float* product) const;

 private:
  struct Cells;

  struct Scratch {
    DeviceArray<float> with_ones;  ///< The point, with ones in place of the biases.
    DeviceArray<float> slopes;     ///< [pair][column], of the longest axis.
    DeviceArray<float> rests;      ///< [pair]: the prediction for a row of zeros.
    DeviceArray<float> cells;      ///< [l][pair]
    DeviceArray<float> by_pair;    ///< [pair][column]
    DeviceArray<std::byte> workspace;
  };

  std::size_t rows(std::size_t place) const { return geometry_.shape[axes_[place]]; }
  std::size_t first_row(std::size_t place) const { return geometry_.first_row(axes_[place]); }
  std::size_t pairs() const { return rows(1) * rows(2); }

  Geometry geometry_;
  std::array<std::size_t, kAxes> axes_;  ///< The longest first.
  Blas blas_;
  std::shared_ptr<const Cells> values_;
  std::vector<Scratch> scratch_;
};

}  // namespace tenfill::cuda
