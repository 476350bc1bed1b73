#pragma once

#include <vector>

#include "fit/correction_fit.hpp"
#include "fit/fallback.hpp"
#include "fit/model_plan.hpp"

namespace tenfill {

/// A member after the first, and what it teaches the gate.
struct FurtherMember {
  std::optional<MemberFit> fit;  ///< Nothing if it is not to be in the model.
  Examples examples;
};

/// Fits the members of the plan after the first, whose fit is given. Unless they are warm, each
/// holds out other entries. The time limit may leave some out. With `means`, those stand in for
/// each, and only give examples.
std::vector<FurtherMember> fit_further_members(const FitContext& context, const Parts& parts,
                                               const ModelPlan& plan, const MemberFit& first,
                                               const Request& request,
                                               std::optional<Baseline> means);

/// Calls `work(the context to use, n)` for n below `count`. Members are too small to keep the cores
/// or a GPU busy, so they go side by side, each with its own streams, and are then not watched.
void for_members(const FitContext& context, std::size_t count,
                 const std::function<void(const FitContext&, std::size_t)>& work);

/// How many examples each of so many members gives the gate, at most.
std::size_t most_examples(std::size_t members);

}  // namespace tenfill
