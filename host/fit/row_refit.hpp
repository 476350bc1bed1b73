#pragma once

// Brings a member up to date with other entries, by a few steps from where it is.

#include "fit/member_fit.hpp"

namespace tenfill {

/// `entries` have the indices of `like`. Rows that `start` has as frozen stay as they are, and so
/// do its choices. Of the options, it takes only the device and the seed.
MemberFit refit_rows(const FitContext& context, const WarmStart& start, const TensorPart& like,
                     std::span<Entry> entries, const TrainOptions& options);

}  // namespace tenfill
