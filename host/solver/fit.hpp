#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "backend.hpp"
#include "solver/checkpoints.hpp"
#include "tenfill/train.hpp"

namespace tenfill {

/// Where a fit begins.
struct Start {
  Buffer<float> parameters;
  std::optional<Strengths> strengths;  ///< Those of the fit that it continues.
  std::optional<Snapshot> snapshot;    ///< Of a probe from the same parameters, to go on from.
};

struct FitResult {
  Buffer<float> parameters;  ///< The best on validation or, without validation entries, the last.
  HistoryPoint kept;         ///< Their point of the history.
  std::vector<HistoryPoint> history;
  std::optional<Strengths> strengths;
  std::size_t resumed_at = 0;
  StopReason stop_reason = StopReason::kConverged;
};

/// The parameter sets that `fit` allocates.
std::size_t parameter_sets(const TrainOptions& options, bool overlapped_trials);

/// The one training loop, for every back end. It resumes from `checkpoints` and saves to them.
FitResult fit(Backend& backend, const Problem& problem, Start start, const TrainOptions& options,
              Checkpoints* checkpoints = nullptr);

struct Probe {
  Snapshot snapshot;
  double error;    ///< The least on validation.
  bool cut_short;  ///< By an interruption or by the time limit.
};

/// Begins the same fit, and leaves it once `is_enough` says so. That is given the least validation
/// error after each round.
Probe probe(Backend& backend, const Problem& problem, const Start& start,
            const TrainOptions& options,
            const std::function<bool(std::span<const double>)>& is_enough);

}  // namespace tenfill
