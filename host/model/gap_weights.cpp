// Raking, as in surveys: the weights are scaled to match one set of shares, then the other, in
// turns.

#include "model/gap_weights.hpp"

#include <cmath>
#include <numeric>

namespace tenfill {
namespace {

/// One way to class the entries. A class with few of them would make the score noisy, so it is
/// pooled with the most similar one that has enough.
struct Margin {
  Margin(std::span<const double> class_shares, const std::vector<double>& counts,
         const auto& unlikeness)
      : pool_of(counts.size()), shares(counts.size()), factors(counts.size(), 1) {
    constexpr double kEnough = 30;
    std::vector<std::size_t> pools;
    for (std::size_t n = 0; n < counts.size(); ++n) {
      if (counts[n] >= kEnough) pools.push_back(n);
    }
    for (std::size_t n = 0; n < counts.size(); ++n) {
      if (!pools.empty())
        pool_of[n] =
            std::ranges::min(pools, {}, [&](std::size_t pool) { return unlikeness(n, pool); });
      shares[pool_of[n]] += class_shares[n];
    }
  }

  double factor(std::size_t of_class) const { return factors[pool_of[of_class]]; }

  /// `weights` are the present sums for each class.
  void match(const std::vector<double>& weights) {
    // So that no class is left without weight, whatever the two sets of shares ask.
    constexpr double kLeastShare = 1e-6;
    std::vector<double> pooled(weights.size());
    for (std::size_t n = 0; n < weights.size(); ++n) pooled[pool_of[n]] += weights[n];
    for (std::size_t pool = 0; pool < pooled.size(); ++pool) {
      if (pooled[pool] > 0) factors[pool] *= (shares[pool] + kLeastShare) / pooled[pool];
    }
  }

  std::vector<std::size_t> pool_of;
  std::vector<double> shares, factors;
};

double classes_apart(std::size_t one, std::size_t other) {
  return std::abs(static_cast<double>(one) - static_cast<double>(other));
}

}  // namespace

Buffer<float> weigh_like_the_missing(Team& team, std::span<const Guess> held_out,
                                     std::span<const double> gap_shares,
                                     std::span<const double> swing_shares) {
  constexpr int kTurns = 4;
  std::vector<double> counts(kGapClasses * kSwingClasses);
  for (const Guess& guess : held_out) ++counts[guess.gap_class * kSwingClasses + guess.swing_class];
  team.sum(std::span(counts));
  // The sums of count x weight, by the class of the gap or by that of the series.
  const auto sums = [&](bool by_gap, const auto& weight) {
    std::vector<double> all(by_gap ? kGapClasses : kSwingClasses);
    for (std::size_t at = 0; at < counts.size(); ++at)
      all[by_gap ? at / kSwingClasses : at % kSwingClasses] +=
          counts[at] * weight(at / kSwingClasses, at % kSwingClasses);
    return all;
  };
  const auto one = [](std::size_t /*gap*/, std::size_t /*swing*/) { return 1.0; };
  Margin gaps(gap_shares, sums(true, one), [](std::size_t gap, std::size_t other) {
    const bool differ_in_kind = gap / kGapLengths != other / kGapLengths;
    return classes_apart(gap % kGapLengths, other % kGapLengths) +
           (differ_in_kind ? double{kGapLengths} : 0);
  });
  Margin swings(swing_shares, sums(false, one), classes_apart);
  const auto weight = [&](std::size_t gap, std::size_t swing) {
    return gaps.factor(gap) * swings.factor(swing);
  };
  for (int turn = 0; turn < kTurns; ++turn) {
    swings.match(sums(false, weight));
    gaps.match(sums(true, weight));
  }
  Buffer<float> weights(held_out.size());
  std::ranges::transform(held_out, weights.begin(), [&](const Guess& guess) {
    return static_cast<float>(weight(guess.gap_class, guess.swing_class));
  });
  return weights;
}

}  // namespace tenfill
