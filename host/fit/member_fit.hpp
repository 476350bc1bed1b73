#pragma once

// Fits one member: from entries and a view to factors.

#include <optional>
#include <vector>

#include "fit/device.hpp"
#include "fit/warm_start.hpp"

namespace tenfill {

/// A member, and how it came about.
struct MemberFit {
  Member member;
  TrainOptions options;  ///< As they applied, and so with no choice left.
  std::vector<Candidate> candidates;
  FitResult result;
  Footing footing;  ///< Of the result's parameters.
  Placement placement;
  std::vector<Entry> wild;
  std::filesystem::path checkpoint;  ///< The file that was written or resumed from, if any.
  std::size_t resumed_at = 0;
  std::optional<TrainReport::Teamwork> teamwork;
  double fit_seconds = 0;  ///< Of the search and the fit, without their preparation.
  std::optional<std::size_t> refit_iterations;  ///< For the caller to set, if not the usual few.
};

/// Fits the training entries, with what the options leave open chosen on validation. With `warm`,
/// the presentation must have its rows. Throws InputError and DeviceError.
MemberFit fit_member(const FitContext& context, const Parts& parts,
                     const Presentation& presentation, const TrainOptions& options,
                     const WarmStart* warm = nullptr);

/// Goes on from that fit for a few iterations, on all entries. The presentation must have the same
/// rows. Gives nothing if memory is too small.
std::optional<MemberFit> refit_member(const FitContext& context, const Parts& parts,
                                      const Presentation& presentation, MemberFit fitted,
                                      const WarmStart* warm = nullptr);

/// Whether a checkpoint holds a part of what `fit_member` would do.
bool has_checkpoint(const Context& context, const Parts& parts, const Presentation& presentation,
                    const TrainOptions& options);

}  // namespace tenfill
