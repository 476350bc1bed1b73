#pragma once

// One whole fit of a model, from top to bottom: choose a view, fit, score and refit.

#include "fit/fit_context.hpp"
#include "fit/parts.hpp"
#include "fit/update.hpp"

namespace tenfill {

/// What is asked for, with all that an earlier model adds to it.
struct Request {
  TrainOptions options;
  bool is_plain;  ///< Whether the model is to be only factors of the values as they are.
  const ModelUpdate* update = nullptr;  ///< For a fit that goes on from the update's warm start.

  const WarmStart* warm() const {
    return update != nullptr && update->warm ? &*update->warm : nullptr;
  }

  /// Whether it goes on from a model whose entries are not at hand.
  bool lacks_old_entries() const { return update != nullptr && !update->has_all_entries; }
};

/// `parts` are those of `data`. The model has no observations yet, and no meta.
TrainResult fit_model(const FitContext& context, const TrainingData& data, const Parts& parts,
                      const Request& request);

}  // namespace tenfill
