#pragma once

#include <optional>
#include <vector>

#include "fit/design.hpp"

namespace tenfill {

struct DesignChoice {
  /// The best first. There is only one unless a correction helps.
  std::vector<Design> designs;
  bool correction_helps = false;
};

/// Judges short fits on a sample: by their errors after a linear correction, if the model
/// `may_correct` and that helps. The designs are those of `possible_designs`.
DesignChoice choose_designs(const Context& context, const Parts& parts,
                            const std::optional<Timeline>& timeline,
                            const std::vector<Design>& designs, bool may_correct,
                            const TrainOptions& options);

}  // namespace tenfill
