#include "model/gate_answers.hpp"

#include <cmath>

#include "correction/low_end.hpp"

namespace tenfill {
namespace {

/// Rainfall stays at 0 or above, also in data that have temperatures too.
Bounds bounds_of_series(Bounds bounds, const Range& range, const Level& level) {
  constexpr double kRounding = 1e-6;
  if (level.to_data(range.least) >= -kRounding * std::abs(level.offset))
    bounds.lowest = std::clamp(0.0, bounds.lowest, bounds.highest);
  return bounds;
}

}  // namespace

void GateAnswers::operator()(Batch& batch) const {
  const Weighed weighed = weigh(gate, batch);
  for (std::size_t n = 0; n < batch.count; ++n) {
    const auto& [key, query, level, base, observed, range, widening] = batch.cells[n];
    double estimate = base;
    if (std::isfinite(weighed.correction[n])) estimate += weighed.correction[n];
    const bool is_constant = range.lowest == range.highest && !std::isnan(range.least);
    if (gate.keeps_to_range || is_constant)
      estimate = std::clamp<double>(estimate, range.lowest, range.highest);
    double kept = estimate;
    if (gate.low_end > 0)
      kept = at_low_end(static_cast<float>(estimate), range.low_level, gate.low_end);
    if (keeps_observed && !std::isnan(observed)) kept = estimate = observed;
    const Bounds own = bounds_of_series(bounds, range, level);
    const float prediction = within(own, level.to_data(kept));
    output.predictions[query.payload].value = prediction;
    if (!margins) continue;

    // The margins are those of the gate's own estimate.
    const double middle = within(own, level.to_data(estimate));
    const float log_spread = weighed.log_spread[n];
    const double spread = level.scale * widening * spread_of(weighed.size[n], log_spread);
    const auto [down, up] = (*margins)(log_spread);
    output.intervals[query.payload] = {std::min(prediction, within(own, middle + spread * down)),
                                       std::max(prediction, within(own, middle + spread * up))};
  }
}

}  // namespace tenfill
