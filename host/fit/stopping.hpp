#pragma once

#include <cstddef>
#include <limits>
#include <optional>

#include "tenfill/train.hpp"

namespace tenfill {

/// The one place that decides when a fit ends.
class StoppingRule {
 public:
  /// The error must fall by the tolerance within `patience` iterations.
  StoppingRule(const TrainOptions& options, std::size_t patience)
      : options_(options), patience_(patience) {}

  /// Call after each round. A second call with the same point changes nothing.
  std::optional<StopReason> check(const HistoryPoint& point, double error) {
    if (error < mark_ * (1 - options_.tolerance)) {
      mark_ = error;
      mark_iteration_ = point.iteration;
    }
    if (options_.interrupted && options_.interrupted()) return StopReason::kInterrupted;
    if (options_.tolerance > 0 && point.iteration >= mark_iteration_ + patience_) {
      return StopReason::kConverged;
    }
    if (point.iteration >= options_.max_iterations) return StopReason::kMaxIterations;
    if (options_.max_seconds && point.seconds >= *options_.max_seconds) {
      return StopReason::kMaxSeconds;
    }
    return std::nullopt;
  }

  void visit(auto& state) { state(mark_, mark_iteration_); }

 private:
  const TrainOptions& options_;
  std::size_t patience_;
  double mark_ = std::numeric_limits<double>::infinity();  ///< The last error that was progress.
  std::size_t mark_iteration_ = 0;
};

}  // namespace tenfill
