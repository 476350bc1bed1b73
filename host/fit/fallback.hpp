#pragma once

// What happens when plain means predict better than the factors: the default model becomes those
// means, and any other says so.

#include <cstdint>
#include <optional>
#include <string>

#include "data/cells.hpp"
#include "runtime/context.hpp"
#include "tenfill/train.hpp"

namespace tenfill {

enum class Baseline : std::uint8_t { kMean, kPairMean };

/// The better baseline, if it beats `scores` on the same entries by more than chance would.
std::optional<Baseline> clearly_better(const Baselines& baselines, const Scores& scores, Loss loss);

/// A member that has the rows of `fitted`, and no factors. It predicts as the baseline does.
Member means_member(const Context& context, const TensorPart& part,
                    const std::optional<Timeline>& timeline, const Member& fitted,
                    Baseline baseline);

/// A sentence on the baseline that the report's factors lose to; empty if they lose to none.
std::string loss_to_baseline(const TrainReport& report);

}  // namespace tenfill
