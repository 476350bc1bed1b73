#pragma once

#include <span>
#include <vector>

#include "correction/corrector.hpp"
#include "model/ensemble_base.hpp"

namespace tenfill {

/// A correction at work: its layout, the observed values by series, and the base of some members.
/// The members and the correction must outlive it.
struct LocalPredictor {
  /// `observed` has the model's ids, and need not be in order.
  LocalPredictor(std::span<const Member> members, const std::vector<std::size_t>& sizes,
                 const std::optional<Timeline>& timeline, const Correction& correction,
                 const TensorPart& observed, int threads);

  Layout layout;
  SeriesValues values;
  EnsembleBase base;
  Corrector corrector;
};

}  // namespace tenfill
