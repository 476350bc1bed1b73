#pragma once

#include <vector>

#include "fit/parts.hpp"
#include "model/rescaling.hpp"

namespace tenfill {

/// The offsets and scales without which some of the data would be lost among the rest; mostly none.
/// None is by a mode of time. They depend on the values of the training entries alone, and are the
/// same for any number of threads and ranks.
std::vector<RescalingKind> choose_rescalings(const Context& context, const Parts& parts,
                                             const std::optional<Timeline>& timeline,
                                             const TrainOptions& options);

}  // namespace tenfill
