#pragma once

#include "cuda/update.hpp"

namespace tenfill::cuda {

/// The pass that ends an alternating step: it sums the Moments of the point.
class Measurer {
 public:
  Measurer(const Problem& problem, const Stream& stream);

  /// The device memory that it takes.
  static std::size_t bytes(const Geometry& geometry);

  /// Queues the sums, and a copy of the point to `step->next`. All pointers are to device memory.
  void operator()(const Stream& stream, const DeviceStep* step, const Prior* priors,
                  const float* point, const float* uncertainties, Moments* moments) const;

 private:
  Geometry geometry_;
  DeviceArray<float> counts_;
  DeviceArray<Moments> parts_;  ///< [part][axis][column]
};

}  // namespace tenfill::cuda
