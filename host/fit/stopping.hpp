#pragma once

#include <cstddef>
#include <limits>
#include <optional>

#include "fit/recipe.hpp"

namespace tenfill {

/// The one place that decides when a fit ends.
class StoppingRule {
 public:
  /// The error must fall by the tolerance within `patience` iterations.
  StoppingRule(const Recipe& recipe, std::size_t patience) : recipe_(recipe), patience_(patience) {}

  /// Call after each round. A second call with the same point changes nothing.
  std::optional<StopReason> check(const HistoryPoint& point, double error, bool is_interrupted) {
    if (error < mark_ * (1 - recipe_.tolerance)) {
      mark_ = error;
      mark_iteration_ = point.iteration;
    }
    if (is_interrupted) return StopReason::kInterrupted;
    if (recipe_.tolerance > 0 && point.iteration >= mark_iteration_ + patience_) {
      return StopReason::kConverged;
    }
    if (point.iteration >= recipe_.max_iterations) return StopReason::kMaxIterations;
    if (recipe_.max_seconds && point.seconds >= *recipe_.max_seconds) {
      return StopReason::kMaxSeconds;
    }
    return std::nullopt;
  }

  void visit(auto& state) { state("mark", mark_, mark_iteration_); }

 private:
  const Recipe& recipe_;
  std::size_t patience_;
  double mark_ = std::numeric_limits<double>::infinity();  ///< The last error that was progress.
  std::size_t mark_iteration_ = 0;
};

}  // namespace tenfill
