#pragma once

#include <optional>
#include <vector>

#include "fit/member_fit.hpp"
#include "fit/request.hpp"

namespace tenfill {

struct MemberPlan {
  Presentation presentation;
  TrainOptions options;
  std::optional<std::size_t> refit_iterations;
};

MemberFit fit_as_planned(const FitContext& context, const Parts& parts, const MemberPlan& plan,
                         const WarmStart* warm = nullptr);

/// What a model is to be made of. It depends on the values of the training entries alone.
struct ModelPlan {
  std::optional<Timeline> timeline;
  std::vector<MemberPlan> members;
  /// Without a gate, unless it comes from an earlier model.
  std::optional<Correction> correction;
  /// Factors of nothing but time would only repeat the values, so their mean takes the place of
  /// those.
  bool takes_mean = false;
  bool counts_on_correction = false;  ///< Whether the members are only quick fits.
};

/// `timeline` is what all entries show.
ModelPlan plan_model(const Context& context, const Parts& parts,
                     const std::optional<Timeline>& timeline, const Request& request);

/// The same rows, with a transform that suits the entries of `part` too.
Presentation extended(const Context& context, Presentation presentation, const TensorPart& part,
                      const Request& request);

}  // namespace tenfill
