#pragma once

// Fills in a TrainReport as a run goes on.

#include <optional>

#include "fit/member_fit.hpp"

namespace tenfill {

/// All that is known before any score.
TrainReport report_on(const MemberFit& fit, const Parts& parts, const Tensor& tensor);

/// `part` is what `held_out` led to. Nothing if that is empty.
std::optional<Scores> score_held_out(const Context& context, const Model& model,
                                     const TensorPart& part, const HeldOut& held_out);

/// On the test entries or, without any, on validation.
void add_baselines_and_diagnostics(const Context& context, const Model& model, const Parts& parts,
                                   TrainReport& report);

void add_refit(const MemberFit& refit, const Tensor& tensor, TrainReport& report);

}  // namespace tenfill
