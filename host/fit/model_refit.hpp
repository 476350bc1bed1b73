#pragma once

// Once a model has been scored, it takes in the entries that were split off.

#include <optional>
#include <vector>

#include "fit/fallback.hpp"
#include "fit/member_fit.hpp"
#include "fit/request.hpp"

namespace tenfill {

/// How a model's members came about.
struct MemberFits {
  std::vector<MemberFit> fits;
  std::optional<Baseline> means;  ///< If those have taken the place of the factors.
};

/// Refits the members, unless the request or an interruption stands against that. In any case, the
/// correction learns which of all entries are wild.
void refit_model(const FitContext& context, const Tensor& tensor, const Parts& parts,
                 const Request& request, MemberFits members, Model& model, TrainReport& report);

/// Those that are given, or else those that the entries show. A plain model has only the first
/// kind.
Bounds bounds_for(const Context& context, const Request& request, std::span<const Entry> entries,
                  std::span<const WildValue> wild);

}  // namespace tenfill
