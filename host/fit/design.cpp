#include "fit/design.hpp"

#include <cmath>

#include "data/timeline.hpp"
#include "fit/options.hpp"
#include "model/grouping.hpp"

namespace tenfill {
namespace {

Design folded_design(Design design) {
  design.folds_time = true;
  return design;
}

}  // namespace

Presentation present(const Context& context, const Parts& parts,
                     const std::optional<Timeline>& timeline, const Design& design) {
  View view =
      balanced_view(context, parts.train.with(parts.all_entries()), timeline, design.folds_time);
  view.transform = measure_transform(context, parts.train, design.rescalings);
  if (design.evening) {
    constexpr double kLeastShare = 0.4;
    Rescaling step = measure_step(context, parts.train, view.transform, *design.evening);
    const double floor = kLeastShare * step.scales.back();
    for (double& scale : step.scales) scale = std::hypot(scale, floor);
    view.transform.push_back(std::move(step));
  }
  view.takes_root = design.takes_root;
  return {std::move(view), /*drops_wild_values=*/true};
}

std::vector<Design> possible_designs(std::size_t modes, bool has_negative_values,
                                     const Timeline& order,
                                     const std::vector<RescalingKind>& needed,
                                     const TrainOptions& options) {
  const std::vector<std::size_t> of_series = series_modes(modes, order);
  std::vector<Design> designs = {{.rescalings = needed}};
  // Noise that grows with the value, as that of counts does, is about even after a root.
  if (!has_negative_values) {
    Design& rooted = designs.emplace_back(
        Design{.rescalings = needed, .evening = {{of_series, false, true}}, .takes_root = true});
    for (RescalingKind& kind : rooted.rescalings) kind.offsets = false;
  }
  // Series that rise and fall together look alike once each has lost its own level and size.
  if (allows_signs(options))
    designs.push_back({.rescalings = needed, .evening = {{of_series, true, true}}});
  for (std::size_t n = 0, count = designs.size(); n < count && can_fold(order); ++n)
    designs.push_back(folded_design(designs[n]));
  const bool has_three_axes = modes + (can_fold(order) ? 1 : 0) >= kAxes;
  if (has_three_axes && !has_negative_values && !designs.front().has_offsets()) {
    designs.push_back(modes < kAxes ? folded_design(designs.front()) : designs.front());
    designs.back().suits_nag = true;
  }
  return designs;
}

}  // namespace tenfill
