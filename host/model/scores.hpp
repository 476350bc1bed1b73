#pragma once

#include "data/cells.hpp"
#include "runtime/context.hpp"
#include "tenfill/model.hpp"

namespace tenfill {

/// Scores the model on the entries of all ranks.
Scores score(const Context& context, const Model& model, const TensorPart& part);

}  // namespace tenfill
