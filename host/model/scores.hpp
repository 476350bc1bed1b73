#pragma once

#include <span>

#include "data/cells.hpp"
#include "runtime/context.hpp"
#include "tenfill/model.hpp"

namespace tenfill {

/// Scores the model on the entries of all ranks. `observed` is as for a Predictor.
Scores score(const Context& context, const Model& model, const TensorPart& part,
             const std::optional<TensorPart>& observed = {});

/// There is a prediction for each entry and, unless they all count the same, a weight.
Scores score(const Context& context, std::span<const Entry> entries,
             std::span<const Prediction> predictions, std::span<const float> weights = {});

}  // namespace tenfill
