#pragma once

#include <span>
#include <vector>

#include "correction/corrector.hpp"
#include "model/ensemble_base.hpp"

namespace tenfill {

/// A correction at work: its layout, the observed values by series, and the base of some members.
/// The members and the correction must outlive it.
struct LocalPredictor {
  /// `observed` has the model's ids, and need not be in order. In a team, each rank gives its own,
  /// and gets copies of the others' that it needs for the cells of `asked`.
  LocalPredictor(const Context& context, std::span<const Member> members,
                 const std::optional<Timeline>& timeline, const Correction& correction,
                 const TensorPart& observed, const TensorPart& asked);

  Layout layout;
  SeriesValues values;
  EnsembleBase base;
  Corrector corrector;
};

}  // namespace tenfill
