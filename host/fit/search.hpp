#pragma once

#include <optional>
#include <vector>

#include "fit/checkpoints.hpp"
#include "fit/fit_context.hpp"
#include "fit/parameters.hpp"

namespace tenfill {

/// What decides between level and equal weights if their RMSEs are within a standard error.
enum class TieBreak : std::uint8_t {
  kRmse,
  kMae,  ///< A part of the plain models' method, whose numbers are fixed.
};

struct Choice {
  Candidate winner;
  std::vector<Candidate> candidates;  ///< Those that were tried.
  std::optional<Snapshot> snapshot;   ///< Where the winner's probe or the checkpoint ended.
  bool cut_short = false;             ///< By an interruption or by the time limit.
};

/// Settles what the implied options leave open, by short fits that are scored on the validation
/// entries of `data`. Without any, it takes the first candidate. Candidates that the checkpoints
/// have a verdict on are not tried again. The factors are signed if the geometry of `data` is.
Choice choose(const FitContext& context, const Problem& data, const RowSeeds& seeds,
              const TrainOptions& options, TieBreak tie_break, Checkpoints& checkpoints);

/// The candidate that takes the most memory.
Candidate largest_candidate(const Problem& data, const TrainOptions& options);

}  // namespace tenfill
