#pragma once

// Takes a few new entries into a model, at a cost that follows their number. Only the rows that
// they matter to are fitted again, and all rows once an eighth of the entries has not reached them.
// The correction and the forecasts read them from the observations.

#include <optional>

#include "fit/fit_context.hpp"
#include "fit/request.hpp"

namespace tenfill {

/// The tensor has the old entries and the new ones, which `request.update` describes. It gives
/// nothing if they are too many, if the options ask for more, or if the members cannot follow them.
std::optional<TrainResult> update_quickly(const FitContext& context, TrainingData& data,
                                          const Request& request);

}  // namespace tenfill
