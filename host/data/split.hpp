#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "tenfill/settings.hpp"
#include "tenfill/team.hpp"
#include "tenfill/tensor.hpp"

namespace tenfill {

struct Split {
  std::span<const Entry> train, valid, test;
};

struct SplitRule {
  double valid_share = 0;
  double test_share = 0;
  std::uint64_t seed = 0;
  Holdout holdout = Holdout::kCells;
  std::size_t run_length = 1;
  /// If any are listed, an entry is held out only if one of its three rows is true here.
  std::array<std::vector<bool>, kAxes> eligible;
  double rotation = 0;  ///< As in TrainingData.
};

/// Reorders the tensor's entries into its three parts, each still sorted. A cell's part depends
/// only on the seed and its ids or, for runs, the place of its slice. If that would leave nothing
/// to train on, on any rank, nothing is held out.
Split split_entries(Tensor& tensor, const SplitRule& rule, int threads, Team& team = Team::alone());

}  // namespace tenfill
