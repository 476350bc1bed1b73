#include "correction/blend.hpp"

#include <algorithm>
#include <cmath>

#include "correction/low_end.hpp"

namespace tenfill {
namespace {

/// The squared error times this is an example's loss.
double weight_of(const Judged& one, const Shares& shares, Loss loss) {
  const double size = one.answer.size;
  return 1 / (loss == Loss::kAbsolute ? std::max(std::abs(one.error(shares)), size / 10) : size);
}

}  // namespace

Shares choose_shares(const std::vector<Judged>& judged, Loss loss) {
  constexpr int kSweeps = 300;
  const int reweightings = loss == Loss::kAbsolute ? 8 : 1;
  Shares shares = Shares::Zero();
  for (int round = 0; round < reweightings; ++round) {
    Eigen::Matrix3d gram = 1e-9 * Eigen::Matrix3d::Identity();
    Eigen::Vector3d target = Eigen::Vector3d::Zero();
    for (const Judged& one : judged) {
      const Eigen::Vector3d weighted = weight_of(one, shares, loss) * one.corrections;
      gram += weighted * one.corrections.matrix().transpose();
      target += weighted * one.answer.residual;
    }
    for (int step = 0; step < kSweeps * kGateParts; ++step) {
      const int part = step % kGateParts;
      shares[part] =
          std::max(0.0, shares[part] + (target[part] - gram.row(part).dot(shares.matrix())) /
                                           gram(part, part));
    }
  }
  return shares / std::max(1.0, shares.sum());
}

bool is_better(const std::vector<Judged>& judged, const Shares& shares, const Shares& simpler,
               Loss loss) {
  constexpr double kLeastGain = 0.004;
  constexpr double kChance = 6;
  const auto total_loss = [&](const Shares& some) {
    double sum = 0;
    for (const Judged& one : judged)
      sum += weight_of(one, some, loss) * std::pow(one.error(some), 2);
    return sum;
  };
  return total_loss(shares) <
         (1 - kLeastGain - kChance / static_cast<double>(judged.size())) * total_loss(simpler);
}

bool may_keep_to_range(const std::vector<Judged>& judged, const Shares& shares) {
  constexpr double kMostCost = 1.001;
  double free = 0;
  double kept = 0;
  for (const auto& [corrections, answer, log_spread] : judged) {
    const double correction = (shares * corrections).sum();
    free += std::pow(correction - answer.residual, 2);
    kept += std::pow(
        std::clamp<double>(correction, answer.lowest, answer.highest) - answer.residual, 2);
  }
  return kept <= kMostCost * free;
}

float low_end_for(const std::vector<Judged>& judged, const Shares& shares) {
  constexpr float kRoundedZero = 1e-6F;
  std::vector<LowEndCase> cases(judged.size());
  std::ranges::transform(judged, cases.begin(), [&](const Judged& one) {
    const float value = one.answer.base + one.answer.residual;
    // Rounding may have taken a 0 just below itself.
    return LowEndCase{std::abs(value) < kRoundedZero * std::abs(one.answer.base) ? 0 : value,
                      value + static_cast<float>(one.error(shares)), one.answer.low_level};
  });
  return choose_low_end(cases);
}

Calibration calibrate_gate(const std::vector<Judged>& judged, const Shares& shares) {
  std::vector<Miss> misses(judged.size());
  std::ranges::transform(judged, misses.begin(), [&](const Judged& one) {
    return Miss{one.log_spread, static_cast<float>(-one.error(shares)) /
                                    spread_of(one.answer.size, one.log_spread)};
  });
  return calibrate(std::move(misses));
}

}  // namespace tenfill
