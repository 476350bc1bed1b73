#pragma once

// From the errors on entries that a model never saw to the margins of its intervals.

#include <vector>

#include "tenfill/model.hpp"

namespace tenfill {

struct Miss {
  float key;    ///< What the cell is classed by.
  float error;  ///< The value less the prediction.
};

/// It has as many classes as the misses can fill. Their order does not matter.
Calibration calibrate(std::vector<Miss> misses);

/// Throws InputError unless an interval can hold that share of the values.
void require_level(double level);

/// How far the intervals of one level reach from the prediction.
class Margins {
 public:
  /// Throws InputError if the calibration is empty.
  Margins(const Calibration& calibration, double level);

  /// The lower end is not above 0, and the upper one is not below.
  Interval operator()(float key) const {
    return by_class_[std::ranges::upper_bound(edges_, key) - edges_.begin()];
  }

 private:
  std::vector<float> edges_;
  std::vector<Interval> by_class_;
};

}  // namespace tenfill
