#pragma once

#include <optional>
#include <span>

#include "correction/examples.hpp"
#include "fit/member_fit.hpp"
#include "model/rescaling.hpp"

namespace tenfill {

/// A correction with its layout and its units, but without a gate. Nothing if the cells have too
/// few neighbours for one. `needed` are the rescalings that the data need.
std::optional<Correction> plan_correction(const Context& context, const Parts& parts,
                                          const std::optional<Timeline>& timeline,
                                          const std::vector<RescalingKind>& needed);

/// What a member's validation entries teach the gate.
struct Lesson {
  Buffer<Entry> hidden;  ///< Those that were taken, with the ids of the training entries.
  Examples examples;     ///< One for each.
};

/// From about `most` of them at most. The member has been fitted to the training entries, but for
/// the wild ones, which are left out here too.
Lesson lesson_from(const Context& context, const Member& member, const Parts& parts,
                   const std::vector<Entry>& wild, const std::optional<Timeline>& timeline,
                   Correction correction, std::size_t most);

std::vector<Index> indices_of(const std::vector<Entry>& entries);

/// The gate's examples show the errors of single members. Where there are very many, on small data,
/// their mean errs clearly less.
void narrow_for_members(std::size_t members, Calibration& calibration);

}  // namespace tenfill
