#pragma once

#include "fit/contest.hpp"

namespace tenfill {

/// Which candidates a search tries, and in what order. docs/method.md lists them.
enum class Course : std::uint8_t {
  kPlain,   ///< A part of the plain models' method, whose numbers are fixed.
  kDense,   ///< The same, but the RMSE alone decides.
  kSparse,  ///< With kBayes, and on a sample of large data.
};

/// Settles what the implied options leave open, by short fits that are scored on the validation
/// entries of `data`. Without any, it takes the first candidate. The factors are signed if the
/// geometry of `data` is.
Choice choose(const FitContext& context, const Problem& data, const RowSeeds& seeds,
              const TrainOptions& options, Course course, Checkpoints& checkpoints);

/// The candidate that takes the most memory.
Candidate largest_candidate(const Problem& data, const TrainOptions& options);

}  // namespace tenfill
