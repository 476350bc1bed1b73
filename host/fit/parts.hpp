#pragma once

#include <vector>

#include "data/cells.hpp"
#include "data/split.hpp"
#include "runtime/context.hpp"
#include "shard.hpp"
#include "tenfill/train.hpp"

namespace tenfill {

/// The entries of a run by their roles. It refers to the TrainingData that were split.
struct Parts {
  Shard shard;  ///< How they are dealt out.
  Split split;  ///< Of the tensor; so without held-out entries that were given.
  TensorPart train, valid, test;
  std::size_t train_count, valid_count, test_count;  ///< On all ranks.
  Holdout holdout;                                   ///< What was split off.
  const GapProfile* gaps;  ///< Of the tensor before it was split; null if it has none.
  const Schema& schema;
  std::size_t run_length = 0;  ///< In slices, of the runs or of the future that was held out.

  /// The tensor's entries that a choice may depend on: all but those for the test.
  std::span<Entry> seen_entries() const {
    return {split.train.data(), split.train.size() + split.valid.size()};
  }

  /// For a fit that is not to look at the validation entries.
  Parts without_validation() const {
    return {shard, split,      train,   train.with({}), test,   train_count,
            0,     test_count, holdout, gaps,           schema, run_length};
  }

  std::span<Entry> all_entries() const {
    return {split.train.data(), seen_entries().size() + split.test.size()};
  }
};

/// Splits the tensor, which is dealt out as `shard` says. Unless `eligible` is empty, it says for
/// each entry whether that may be held out. Without `gaps`, cells stand in for those. The future
/// needs a timeline. Throws InputError.
Parts hold_out(const Context& context, TrainingData& data, const Shard& shard,
               const TrainOptions& options, const GapProfile* gaps = nullptr,
               std::vector<bool> eligible = {}, const Timeline* timeline = nullptr);

}  // namespace tenfill
