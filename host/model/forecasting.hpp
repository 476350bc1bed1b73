#pragma once

#include <optional>

#include "forecast/forecaster.hpp"
#include "model/ensemble_base.hpp"
#include "runtime/context.hpp"

namespace tenfill {

/// A forecaster at work, with the values and the members that it works from. The model must outlive
/// it.
struct Forecasting {
  /// `timeline` is the model's. `observed` has the model's ids, and need not be in order.
  Forecasting(const Context& context, const Model& model, const Timeline& timeline,
              const TensorPart& observed);

  SeriesKeys keys;
  SeriesValues values;
  EnsembleBase members;
  std::optional<Forecaster>
      forecaster;  ///< None for series as short as those of ratings, which teach nothing.
};

}  // namespace tenfill
