#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "data/gaps.hpp"
#include "tenfill/settings.hpp"
#include "tenfill/tensor.hpp"

namespace tenfill {

/// Consecutive ranges of a tensor's entries.
struct Split {
  std::span<Entry> train, valid, test;
};

struct SplitRule {
  double valid_share = 0;
  double test_share = 0;
  std::uint64_t seed = 0;
  Holdout holdout = Holdout::kCells;
  std::size_t run_length = 1;
  /// Unless this is empty, an entry is held out only if it is true at the entry's place.
  std::vector<bool> eligible;
  double rotation = 0;                 ///< As in TrainingData.
  const GapProfile* gaps = nullptr;    ///< For Holdout::kGaps, and if there is one for kFuture.
  const Timeline* timeline = nullptr;  ///< For kFuture, whose test has the last `run_length` ticks.
};

/// Reorders the tensor's entries into its three parts, each still sorted. A cell's part depends
/// only on the seed and its ids or, for runs and gaps, their places and the shapes of the pieces.
Split split_entries(const Context& context, Tensor& tensor, const SplitRule& rule);

/// Puts the parts back into one sorted list.
void undo_split(const Split& split, int threads);

}  // namespace tenfill
