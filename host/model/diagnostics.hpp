#pragma once

#include "data/cells.hpp"
#include "runtime/context.hpp"
#include "tenfill/train.hpp"

namespace tenfill {

/// Of the entries of all ranks, and their predictions.
Diagnostics diagnose(const Context& context, const Model& model, const TensorPart& part,
                     std::span<const Prediction> predictions);

}  // namespace tenfill
