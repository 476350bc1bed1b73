#pragma once

// One whole fit of a model, from top to bottom: plan, fit the members and the correction, score and
// refit.

#include "fit/fit_context.hpp"
#include "fit/parts.hpp"
#include "fit/request.hpp"

namespace tenfill {

/// `parts` are those of `data`. `timeline` is what all entries show. The model has no observations
/// yet, and no meta.
TrainResult fit_model(const FitContext& context, const TrainingData& data, const Parts& parts,
                      const std::optional<Timeline>& timeline, const Request& request);

}  // namespace tenfill
