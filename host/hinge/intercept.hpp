#pragma once

#include <span>
#include <vector>

#include "tenfill/hinge.hpp"

namespace tenfill::hinge {

/// Examples on which the paper's problem, which has no intercept, gives a model with one.
///
/// They gain a last feature that is the same in every row, and whose weight is the intercept. And a
/// feature that every row has is centred, since a threshold at 1000 would otherwise need a far
/// larger radius than one at 0.
class WithIntercept {
 public:
  explicit WithIntercept(const Examples& source);

  const Examples& examples() const { return examples_; }

  /// From their weights, of which all but the last are those of the source's features.
  double intercept(std::span<const double> weights) const;

 private:
  Examples examples_;
  std::vector<double> centres_;
  double constant_ = 0;
};

}  // namespace tenfill::hinge
