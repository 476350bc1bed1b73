#pragma once

// Measures the offsets and scales of a view's transform.

#include <vector>

#include "model/view.hpp"
#include "runtime/context.hpp"
#include "tenfill/train.hpp"

namespace tenfill {

/// Which cells share their numbers in one Rescaling, and which of the numbers it has.
using RescalingKind = MemberSummary::Rescaled;

/// A step that can follow `earlier`. An offset is its group's mean, and a scale is the RMS of what
/// the offset leaves. Wild values count for neither.
Rescaling measure_step(const Context& context, const TensorPart& part,
                       const std::vector<Rescaling>& earlier, const RescalingKind& kind);

std::vector<Rescaling> measure_transform(const Context& context, const TensorPart& part,
                                         const std::vector<RescalingKind>& kinds);

/// The same transform for more entries. Factors were fitted to its numbers, so a group keeps them
/// if they are still about right or, with `keeps_all`, in any case.
std::vector<Rescaling> extend_transform(const Context& context, const TensorPart& part,
                                        std::vector<Rescaling> transform, bool keeps_all);

/// A step whose offsets are the plain means of the groups by these modes. A cell in no group gets
/// the mean of all entries.
Rescaling mean_offsets(const Context& context, const TensorPart& part,
                       std::vector<std::size_t> modes);

}  // namespace tenfill
