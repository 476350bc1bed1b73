#pragma once

#include <mutex>
#include <vector>

#include "correction/base.hpp"
#include "tenfill/model.hpp"

namespace tenfill {

/// The level of a combination of ids that has no group in a step: the mean level, plus an effect
/// for each id. So a route that a carrier never flew takes about as long as others to that city.
class UnseenLevels {
 public:
  /// The step must have several modes, and outlive it.
  explicit UnseenLevels(const Rescaling& step) : step_(step) {}

  /// Few cells need the effects, so the first that does works them out. Any thread may call it.
  Level operator()(const Cell& cell) const;

 private:
  /// Explains a number of each group as a sum of effects.
  struct Effects {
    void fit(const Groups& groups, std::vector<double> numbers);
    double of(const Groups& groups, const Cell& cell) const;

    double mean = 0, lowest = 0, highest = 0;
    std::vector<std::vector<double>> of_ids;  ///< For each of the groups' modes.
  };

  const Rescaling& step_;
  mutable std::once_flag once_;
  mutable Effects offsets_, log_scales_;
};

}  // namespace tenfill
