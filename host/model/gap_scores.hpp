#pragma once

// Scores along time: by the length of the gap that a cell lies in, and beside what the neighbours
// of the cell alone would give.

#include <span>
#include <vector>

#include "model/guesses.hpp"
#include "tenfill/train.hpp"

namespace tenfill {

struct TimeScores {
  Scores model;
  Baselines baselines;
  std::vector<GapScores> by_gap;
  Buffer<Guess> guesses;  ///< For each entry.
};

/// `observed` is what the predictions were made from. `locator` takes the labels of `held_out` to
/// its ids and to the timeline. If the held-out entries stand for the missing cells of `profile`,
/// each class of gaps counts as it does there.
TimeScores score_in_time(const Context& context, const KeyedValues& observed,
                         const Timeline& timeline, const TensorPart& held_out,
                         std::span<const Prediction> predictions, const GapProfile* profile,
                         bool tests_forecasts, const Locator& locator);

}  // namespace tenfill
