#pragma once

#include "fit/parts.hpp"

namespace tenfill {

/// The view through which the default model sees the data. It depends on the values of the training
/// entries alone, and is the same for any number of threads and ranks.
View choose_view(const Context& context, const Parts& parts, const TrainOptions& options);

}  // namespace tenfill
