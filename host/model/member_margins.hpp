#pragma once

// Intervals for the cells that only the members predict.

#include <vector>

#include "correction/calibration.hpp"
#include "data/cells.hpp"
#include "runtime/context.hpp"

namespace tenfill {

/// Model::calibrations, from a sample of entries that the members have not seen. The errors for an
/// unknown id are those that follow from hiding a known one.
std::vector<Calibration> calibrate_members(const Context& context, const Model& model,
                                           const TensorPart& held_out);

class MemberMargins {
 public:
  /// Throws InputError.
  MemberMargins(const Model& model, double level);

  /// The cell has the model's ids. If several are unknown, it takes the widest of their margins.
  Interval operator()(const Cell& cell, float prediction) const;

 private:
  Margins known_;
  std::vector<Margins> unknown_;  ///< For each mode.
};

}  // namespace tenfill
