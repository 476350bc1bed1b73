#pragma once

// A gate errs by about as much on a service that answers in 20 ms as on one that takes a second.
// Its smallest estimates are then mostly noise, and a ranking would pick the luckiest. In such
// data, an estimate near 0 gives way to the level that its own series has shown.

#include <algorithm>
#include <cmath>
#include <span>

namespace tenfill {

/// Below the mean, which one spike lifts far, but higher for a series that has had spikes.
inline float low_level_of(float lowest, float mean) { return (lowest + mean) / 2; }

/// `level` is NaN for a series without a value, of which nothing shows that it is near 0. Far above
/// `low_end`, the estimate stays as it is.
inline float at_low_end(float estimate, float level, float low_end) {
  if (std::isnan(level)) return std::hypot(std::max(estimate, 0.0F), low_end / 8);
  const float floor = std::min(level, low_end / 2);
  if (estimate >= floor + low_end) return estimate;
  const float excess = std::max(estimate - floor, 0.0F) / low_end;
  return floor + low_end * excess * excess * excess;
}

/// What a gate made of an example that it had not seen, in units whose 0 is that of the data.
struct LowEndCase {
  float value, estimate, level;
};

/// The highest low end that clearly lowers the relative errors, and hardly changes the squared ones
/// or the sum of the estimates. It is 0 if there is none, or if the values are not nearly all
/// positive.
float choose_low_end(std::span<const LowEndCase> cases);

}  // namespace tenfill
