#pragma once

// What the examples that were held back decide: the shares of a gate's parts, its limits, and the
// widths of its intervals.

#include <Eigen/Core>

#include "correction/calibration.hpp"
#include "correction/gate_training.hpp"

namespace tenfill {

enum GatePart : std::uint8_t { kLinearPart, kNetworkPart, kSimplePart, kGateParts };
using Shares = Eigen::Array<double, kGateParts, 1>;

/// What each part made of an example that it had not seen.
struct Judged {
  Shares corrections;
  Examples::Answer answer;
  float log_spread;

  double error(const Shares& shares) const {
    return (shares * corrections).sum() - answer.residual;
  }
};

/// Least squares for shares that are not negative, and that add up to 1 at most.
Shares choose_shares(const std::vector<Judged>& judged, Loss loss);

/// Whether `shares` lose less than `simpler` ones by more than their fitting would explain, and by
/// enough to pay for the time that every prediction then takes.
bool is_better(const std::vector<Judged>& judged, const Shares& shares, const Shares& simpler,
               Loss loss);

/// A series that is unlike all examples, such as a constant one, is safest near its own values.
/// That is wrong only for data in which other series show when one leaps out of its range.
bool may_keep_to_range(const std::vector<Judged>& judged, const Shares& shares);

/// The gate's `low_end`, in the units of the examples.
float low_end_for(const std::vector<Judged>& judged, const Shares& shares);

Calibration calibrate_gate(const std::vector<Judged>& judged, const Shares& shares);

}  // namespace tenfill
