#pragma once

// Which values are furthest from what a model expected of them.

#include <span>
#include <vector>

#include "data/cells.hpp"
#include "tenfill/answers.hpp"

namespace tenfill {

/// For each of some entries.
struct Expectations {
  Buffer<Prediction> predictions;
  Buffer<Interval> intervals;
  double resolution = 0;  ///< Of the data. A count of 1 where 0 is usual is no fault.
};

/// The places of the entries with the highest scores, the highest first. See Anomalies::scores.
std::vector<std::size_t> least_expected(std::span<const Entry> entries,
                                        const Expectations& expected, std::size_t count,
                                        float least_score);

Anomalies list_anomalies(const TensorPart& part, const Expectations& expected, std::size_t count);

}  // namespace tenfill
