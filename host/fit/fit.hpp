#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "backend.hpp"
#include "fit/checkpoints.hpp"
#include "fit/fit_context.hpp"
#include "fit/recipe.hpp"

namespace tenfill {

/// Where a fit begins.
struct Start {
  Buffer<float> parameters;
  std::optional<Strengths> strengths;  ///< Those of the fit that it continues.
  std::optional<Snapshot> snapshot;    ///< Of a probe or a checkpoint, in place of the parameters.
};

struct FitResult {
  Buffer<float>
      parameters;     ///< The best on validation or, of draws or without validation, the last.
  HistoryPoint kept;  ///< Their point of the history.
  std::vector<HistoryPoint> history;
  std::optional<Strengths> strengths;
  StopReason stop_reason = StopReason::kConverged;
};

/// The parameter sets that `fit` allocates.
std::size_t parameter_sets(const Recipe& recipe, bool overlapped_trials);

/// The one training loop, for every back end. It saves to `checkpoints`.
FitResult fit(const FitContext& context, Backend& backend, const Problem& problem, Start start,
              const Recipe& recipe, Checkpoints* checkpoints = nullptr);

/// A short fit, by which the search compares candidates.
struct Probe {
  std::vector<HistoryPoint> history;
  double error;                         ///< The least on validation.
  std::optional<StopReason> cut_short;  ///< By an interruption or by the time limit.
  std::optional<Snapshot> snapshot;     ///< Only if it won.
};

/// How a search judges its probes.
struct ProbeRules {
  /// Whether to end it, given the least validation error after each round.
  std::function<bool(std::span<const double>)> is_enough;

  /// Whether it will be gone on with. The parameters can be gigabytes on a GPU, so they are
  /// downloaded only then, or if this calls for the best ones.
  std::function<bool(const Probe&, const std::function<Buffer<float>()>& best_parameters)> wins;
};

/// Begins the same fit, and leaves it when the rules say so.
Probe probe(const FitContext& context, Backend& backend, const Problem& problem, Start start,
            const Recipe& recipe, const ProbeRules& rules);

}  // namespace tenfill
