#pragma once

#include "problem.hpp"
#include "tenfill/train.hpp"

namespace tenfill {

/// Fills in all that follows from the given options. What is still open is for the search.
TrainOptions implied_options(TrainOptions options);

TrainOptions with_candidate(TrainOptions options, const Candidate& candidate);

/// Gives the problem the model and the method of options that leave nothing open.
void set_method(Problem& problem, const TrainOptions& options);

}  // namespace tenfill
