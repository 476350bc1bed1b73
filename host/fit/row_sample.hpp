#pragma once

#include <optional>

#include "fit/parameters.hpp"

namespace tenfill {

/// A smaller problem, on which candidates can be compared: some rows of the longest axis, with all
/// their entries. That axis has the most parameters, and so limits the model, and its rows keep
/// their counts. Every rank of a team gets all of it.
class RowSample {
 public:
  /// Nothing if the problem is small already, or if too little of the sample would validate.
  static std::optional<RowSample> of(const Problem& whole, std::uint64_t seed, int threads);

  RowSample(RowSample&&) = default;

  const Problem& problem() const { return problem_; }
  const RowSeeds& seeds() const { return seeds_; }

 private:
  RowSample() = default;

  std::vector<Entry> train_, valid_;
  RowSeeds seeds_;
  Problem problem_;
};

}  // namespace tenfill
