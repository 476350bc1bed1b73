#pragma once

// Fills in a TrainReport as a run goes on.

#include <optional>

#include "fit/member_fit.hpp"

namespace tenfill {

/// All that is known before any score.
TrainReport report_on(const MemberFit& fit, const Parts& parts, const Tensor& tensor);

void add_refit(const MemberFit& refit, const Tensor& tensor, TrainReport& report);

}  // namespace tenfill
