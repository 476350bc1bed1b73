#pragma once

// From what a gate makes of a batch to predictions and intervals in the data's units.

#include <algorithm>
#include <limits>
#include <optional>
#include <span>

#include "correction/batch.hpp"
#include "correction/calibration.hpp"

namespace tenfill {

/// Where the answers for some cells go.
struct AnswerSpans {
  std::span<Prediction> predictions;
  std::span<Interval> intervals;  ///< Empty if none are wanted.
};

/// It is finite in any case.
inline float within(const Bounds& bounds, double value) {
  constexpr double kLargestFloat = std::numeric_limits<float>::max();
  const double lowest = std::clamp(bounds.lowest, -kLargestFloat, kLargestFloat);
  const double highest = std::clamp(bounds.highest, -kLargestFloat, kLargestFloat);
  return static_cast<float>(value > lowest ? std::min(value, highest) : lowest);
}

/// Writes each cell's answer at the payload of its query. Several threads may call it at once.
struct GateAnswers {
  void operator()(Batch& batch) const;

  const Gate& gate;
  Bounds bounds;
  AnswerSpans output;
  std::optional<Margins> margins;  ///< If intervals are wanted.
  bool keeps_observed = false;     ///< Whether an observed cell gets its own value.
};

}  // namespace tenfill
