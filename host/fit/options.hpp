#pragma once

// What the options of a request imply, and which of them go together.

#include "tenfill/train.hpp"

namespace tenfill {

/// Fills in all that follows from the given options. What is still open is for the search.
TrainOptions implied_options(TrainOptions options);

/// Implied options, with the solver and the weights that signed factors need. Throws InputError if
/// others are given.
TrainOptions for_signed_factors(TrainOptions options);

/// Whether the options give or imply a form or a solver.
bool asks_for_plain_model(const TrainOptions& options);

/// Whether implied options leave anything to the search.
bool leaves_a_choice(const TrainOptions& options);

/// Whether the options leave room for signed factors.
bool allows_signs(const TrainOptions& options);

/// Throws InputError, with the cause, unless they do.
void require_signs(const TrainOptions& options);

TrainOptions with_candidate(TrainOptions options, const Candidate& candidate);

bool says_when_to_stop(const TrainOptions& options);

}  // namespace tenfill
