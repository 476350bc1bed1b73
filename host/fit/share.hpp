#pragma once

#include <optional>
#include <string>
#include <vector>

#include "shard.hpp"
#include "tenfill/train.hpp"

namespace tenfill {

/// A rank's share of a run, from the dealing of its data to the gathering of its model. For a
/// process alone, it changes nothing.
class Share {
 public:
  /// Deals out the data, and the held-out entries that were given.
  Share(Team& team, TrainingData& data, int threads);

  const Shard& shard() const { return shard_; }

  /// From here on, the tensor is that of the shard. The split must come first, since it depends on
  /// the places of the slices.
  void narrow(Tensor& tensor, int threads);

  /// The whole model on rank 0, and an empty one on the others. Call it once.
  Model gather(Model own);

  /// How the team shared a fit of these training entries, which began at the traffic `before`.
  std::optional<TrainReport::Sharing> report(std::size_t entries, const Team::Traffic& before,
                                             int threads) const;

 private:
  Shard shard_;
  std::vector<std::string> labels_;  ///< Of the whole cut mode, on rank 0.
};

}  // namespace tenfill
