#pragma once

#include <optional>
#include <vector>

#include "fit/parts.hpp"

namespace tenfill {

/// What some held-out entries say of a model.
struct Findings {
  Scores scores;
  std::optional<Baselines> baselines;
  std::vector<GapScores> by_gap;
  Diagnostics diagnostics;
};

struct Examination {
  TensorPart held_out;
  const HeldOut& origin;
  TensorPart observed;      ///< What the model, and the baselines, may look at.
  bool holds_data = false;  ///< Whether the model will hold those, and so can predict from them.
  bool compares = false;    ///< Whether baselines and scores by gap are wanted.
  bool diagnoses = false;
  bool weighs = true;  ///< Whether gaps that were split off count as the data's own gaps do.
};

/// Nothing if no entry is held out.
std::optional<Findings> examine(const Context& context, const Model& model, const Parts& parts,
                                const Examination& examination);

/// All but the scores, which belong to one part.
void add_findings(Findings findings, TrainReport& report);

}  // namespace tenfill
