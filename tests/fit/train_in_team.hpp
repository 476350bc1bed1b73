#pragma once

#include "runtime/collectives.hpp"
#include "support/thread_team.hpp"
#include "tenfill/train.hpp"

namespace tenfill {

using OptionsOf = std::function<TrainOptions(Team&)>;

/// Each rank has every so many entries.
inline TrainingData share_of(TrainingData data, const Team& team) {
  const auto thin = [&](Tensor& tensor) {
    std::erase_if(tensor.entries, [&](const Entry& entry) {
      return (entry.index[0] + entry.index[1] + entry.index[2]) % team.size() != team.rank();
    });
  };
  thin(data.tensor);
  for (HeldOut* part : {&data.valid, &data.test}) {
    if (part->given) thin(*part->given);
  }
  return data;
}

/// Rank 0's result, with the observations of all.
inline TrainResult train_in_team(std::size_t ranks, const TrainingData& data,
                                 const OptionsOf& options_of) {
  TrainResult result;
  ThreadTeam::run(ranks, [&](Team& team) {
    TrainResult own_result = train(share_of(data, team), options_of(team), team);
    if (std::optional<Observations>& observations = own_result.model.observations) {
      join_lists(team, observations->entries);
      observations->elsewhere = 0;
    }
    if (team.leads()) result = std::move(own_result);
  });
  return result;
}

inline TrainResult train_in_team(std::size_t ranks, const TrainingData& data,
                                 const TrainOptions& options) {
  return train_in_team(ranks, data, OptionsOf([&](Team& /*team*/) { return options; }));
}

}  // namespace tenfill
