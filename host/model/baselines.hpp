#pragma once

#include "data/cells.hpp"
#include "runtime/context.hpp"
#include "shard.hpp"
#include "tenfill/train.hpp"

namespace tenfill {

/// Scores the two mean predictors of `train` on `held_out`. Both are sorted by index, are dealt out
/// along the cut of `shard` and, over all ranks, are not empty.
Baselines score_baselines(const Context& context, const Shard& shard, const TensorPart& train,
                          const TensorPart& held_out);

/// For each mode, the errors on `held_out` of the mean that each of its ids has in `train`.
std::vector<BaselineScores> score_id_means(const Context& context, const TensorPart& train,
                                           const TensorPart& held_out);

}  // namespace tenfill
