#pragma once

#include <vector>

#include "fit/prepared.hpp"
#include "model/rescaling.hpp"

namespace tenfill {

/// A view, before its numbers are measured.
struct Design {
  bool folds_time = false;
  std::vector<RescalingKind> rescalings;
  /// A last step, with a scale for each series. It is only a rough one, which no quiet series blows
  /// up.
  std::optional<RescalingKind> evening;
  bool takes_root = false;
  bool suits_nag = false;  ///< Whether it is to be fitted by NHLFT-NAG, where that is quicker.

  bool has_offsets() const {
    return std::ranges::any_of(rescalings, &RescalingKind::offsets) ||
           (evening && evening->offsets);
  }
};

/// Its rows are those of all entries, and its numbers come from the training entries.
Presentation present(const Context& context, const Parts& parts,
                     const std::optional<Timeline>& timeline, const Design& design);

/// The designs that are worth trying. The first has just the rescalings that the data need. `order`
/// is the timeline, or what stands in for it.
std::vector<Design> possible_designs(std::size_t modes, bool has_negative_values,
                                     const Timeline& order,
                                     const std::vector<RescalingKind>& needed,
                                     const TrainOptions& options);

}  // namespace tenfill
