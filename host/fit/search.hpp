#pragma once

#include <optional>
#include <vector>

#include "fit/checkpoints.hpp"

namespace tenfill {

struct Choice {
  TrainOptions options;               ///< With nothing left open.
  std::vector<Candidate> candidates;  ///< Those that were tried.
  std::optional<Snapshot> snapshot;   ///< Where the winner's probe or the checkpoint ended.
  bool cut_short = false;             ///< By an interruption or by the time limit.
};

/// Settles what the implied options leave open, by short fits that are scored on the problem's
/// validation entries. Without any, it takes the first candidate. Candidates that the checkpoints
/// have a verdict on are not tried again.
Choice choose(Problem problem, const Labels& labels, const TrainOptions& options,
              Checkpoints& checkpoints);

/// The candidate that takes the most memory.
Candidate largest_candidate(const Problem& problem, const TrainOptions& options);

}  // namespace tenfill
