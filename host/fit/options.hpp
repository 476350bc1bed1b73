#pragma once

#include "problem.hpp"
#include "tenfill/train.hpp"

namespace tenfill {

/// Fills in all that follows from the given options. What is still open is for the search.
TrainOptions implied_options(TrainOptions options);

TrainOptions with_candidate(TrainOptions options, const Candidate& candidate);

/// Gives the problem the model and the method of implied options. What they leave open gets a
/// stand-in.
void set_method(Problem& problem, const TrainOptions& options);

/// Whether implied options leave anything to the search.
bool leaves_a_choice(const TrainOptions& options);

}  // namespace tenfill
