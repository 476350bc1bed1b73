#pragma once

// The arithmetic of the local correction for one cell: from what is known around it, the evidence,
// to proposals for what the factors got wrong, and to the inputs of the gate that weighs those.
// docs/gaps.md has the list.
//
// All functions are constexpr and have no branches but selections, so that a vector lane or a CUDA
// thread can run them as they are.

#include <cmath>
#include <cstddef>

#include "evidence_lanes.hpp"
#include "quick_math.hpp"

namespace tenfill {

/// What a gate works on. Its last input is a constant 1.
struct GateShape {
  /// If there is a simple method, this proposal turns the base into its estimate.
  static constexpr std::size_t kSimple = 0;

  std::size_t proposals, inputs;
  bool has_simple_method;
};

/// Which parts of the evidence there are.
struct Sources {
  bool has_time = false;
  std::size_t directions = 0;
  std::size_t across_series = 0;  ///< So many directions come first, whose rows are other series.
  bool has_days = false;
  bool looks_beside = false;

  static constexpr std::size_t kProposalsInTime = 16;
  static constexpr std::size_t kContextInTime = 11;

  constexpr std::size_t proposals() const {
    return (has_time ? kProposalsInTime + 3 * across_series : 0) + (has_days ? 4 : 0) +
           (looks_beside ? 6 : 0) + 2 + 3 * directions;
  }

  /// The gate sees each proposal, then the cell's context, and last a constant 1.
  constexpr std::size_t inputs() const {
    return proposals() + (has_time ? kContextInTime : 0) + (has_days ? 1 : 0) +
           (looks_beside ? 3 : 0) + 2 * (1 + directions) + 2;
  }

  /// With time, the simple method is linear interpolation.
  constexpr GateShape gate_shape() const { return {proposals(), inputs(), has_time}; }
};

/// A proposal as the gate sees it: between -1 and 1, and without a unit.
constexpr float squashed(float proposal, float scale) {
  return proposal / (2 * scale + magnitude(proposal));
}

/// rho^distance. Below a millionth it is 0, which keeps products of it from becoming subnormal.
constexpr float nearness(std::size_t pace, float distance) {
  constexpr float kLeast = -20;
  const float exponent = distance * quick_log2(rho_of(pace));
  return exponent > kLeast ? quick_exp2(exponent > kLeast ? exponent : kLeast) : 0;
}

/// The mean of an autoregressive process between two of its values, at these nearnesses.
constexpr float bridge(float near_before, float before, float near_after, float after) {
  const float a = near_before * near_before;
  const float b = near_after * near_after;
  return (near_before * (1 - b) * before + near_after * (1 - a) * after) / (1 - a * b);
}

namespace proposing {

/// Calls `work(cell)` for the cells of a batch that the caller is to do.
struct AllCells {
  template <class Work>
  void operator()(const Work& work) const {
#pragma omp simd
    for (std::size_t cell = 0; cell < kBatchCells; ++cell) work(cell);
  }
};

struct OneCell {
  template <class Work>
  constexpr void operator()(const Work& work) const {
    work(cell);
  }

  std::size_t cell;
};

/// One proposal, the mean residual, and two numbers of context: the spread and the count.
constexpr void from_fibre(const Fibre& fibre, float typical, std::size_t n, Lanes* proposals,
                          Lanes* context) {
  const float count = fibre.count[n];
  proposals[0][n] = fibre.residuals[n] / (count + 1);
  context[0][n] = quick_log2((magnitude(fibre.sizes[n]) / typical + 2) / (count + 2));
  context[1][n] = quick_log2(1 / (count + 1) + 1.0F / 32);
}

constexpr float bridge_at(const Evidence& evidence, std::size_t pace, std::size_t n, float before,
                          float after) {
  return bridge(nearness(pace, evidence.sides[0].distance[n]), before,
                nearness(pace, evidence.sides[1].distance[n]), after);
}

/// Seven proposals and four numbers of context, from the two nearest values on each side.
constexpr void from_neighbours(const Evidence& evidence, std::size_t n, Lanes* proposals,
                               Lanes* context) {
  constexpr float kLongWay = 256;
  const Side& before = evidence.sides[0];
  const Side& after = evidence.sides[1];
  const float back = before.distance[n];
  const float ahead = after.distance[n];
  const float to_before = back < kNoNeighbour ? before.value[n] - evidence.base[n] : 0;
  const float to_after = ahead < kNoNeighbour ? after.value[n] - evidence.base[n] : 0;
  proposals[0][n] = (ahead * to_before + back * to_after) / (back + ahead);
  proposals[1][n] = to_before;
  proposals[2][n] = to_after;
  proposals[3][n] = before.slope[n];
  proposals[4][n] = after.slope[n];
  proposals[5][n] = bridge_at(evidence, 0, n, before.residual[n], after.residual[n]);
  proposals[6][n] = bridge_at(evidence, 2, n, before.residual[n], after.residual[n]);
  const float nearer = back < ahead ? back : ahead;
  const float length = back + ahead;
  context[0][n] = quick_log2(nearer < kLongWay ? nearer : kLongWay);
  context[1][n] = quick_log2(length < kLongWay ? length : kLongWay);
  context[2][n] = 1 / back;
  context[3][n] = 1 / ahead;
}

/// The means of a cell's surroundings at one pace. With few values nearby, they shrink.
struct Surroundings {
  constexpr Surroundings(const Evidence& evidence, std::size_t pace, float scale, std::size_t n) {
    constexpr float kPriorCount = 0.3F;
    const Side& before = evidence.sides[0];
    const Side& after = evidence.sides[1];
    const float near_before = nearness(pace, before.distance[n]);
    const float near_after = nearness(pace, after.distance[n]);
    const auto sum = [&](Faded kind) {
      return near_before * before.faded[kind * kPaces + pace][n] +
             near_after * after.faded[kind * kPaces + pace][n];
    };
    const float base = evidence.base[n];
    const float values = sum(kFadedValues);
    const float residuals = sum(kFadedResiduals);
    count = sum(kFadedCount);
    residual = residuals / (count + kPriorCount);
    value = (values - count * base) / (count + kPriorCount);
    ratio = 2 * base * residuals / (magnitude(values) + magnitude(values - residuals) + scale);
    unrest = quick_log2((sum(kFadedSizes) / scale + kPriorCount) / (count + kPriorCount) + 0.01F);
  }

  float count, residual;
  float value;   ///< Less the base.
  float ratio;   ///< The residual, if the base is off by the same factor here as nearby.
  float unrest;  ///< The logarithm of the mean size, in scales.
};

/// Nine proposals and seven numbers of context.
template <std::size_t Pace = 0>
constexpr void from_surroundings(const Evidence& evidence, const Lanes& scale, Lanes* proposals,
                                 Lanes* context, const auto& for_cells) {
  for_cells([&](std::size_t n) {
    const Surroundings around(evidence, Pace, scale[n], n);
    proposals[Pace][n] = around.residual;
    context[Pace][n] = quick_log2(around.count + 0.5F);
    if constexpr (Pace + 1 < kPaces) {
      proposals[kPaces + Pace][n] = around.value;
      context[kPaces + Pace][n] = around.unrest;
    }
    if constexpr (Pace % 2 == 1) proposals[2 * kPaces - 1 + Pace / 2][n] = around.ratio;
  });
  if constexpr (Pace + 1 < kPaces)
    from_surroundings<Pace + 1>(evidence, scale, proposals, context, for_cells);
}

/// Six proposals and three numbers of context. A panel counts by the square of its likeness.
constexpr void from_beside(const Evidence& evidence, float scale, std::size_t n, Lanes* proposals,
                           Lanes* context) {
  constexpr float kPriorWeight = 0.05F;
  float weights = kPriorWeight;
  float residuals = 0;
  float surprises = 0;
  float values = 0;
  float sizes = 0;
  float nearnesses = 0.15F;
  float near_residuals = 0;
#ifndef __CUDACC__  // nvcc unrolls it by itself.
#pragma GCC unroll 8
#endif
  for (std::size_t at = 0; at < 2 * kReachBeside; ++at) {
    const Beside& one = evidence.beside[at];
    const float is_seen = 1 - one.missing[n];
    const float weight = is_seen * one.likeness[n] * one.likeness[n];
    const float near = is_seen / static_cast<float>(2 << at / 2);
    weights += weight;
    residuals += weight * one.residual[n];
    surprises += weight * one.surprise[n];
    values += weight * (one.value[n] - evidence.base[n]);
    nearnesses += near;
    near_residuals += near * one.residual[n];
    sizes += near * magnitude(one.residual[n]);
  }
  proposals[0][n] = residuals / weights;
  proposals[1][n] = surprises / weights;
  proposals[2][n] = values / weights;
  proposals[3][n] = near_residuals / nearnesses;
  proposals[4][n] = evidence.beside[0].likeness[n] * evidence.beside[0].surprise[n];
  proposals[5][n] = evidence.beside[1].likeness[n] * evidence.beside[1].surprise[n];
  context[0][n] = quick_log2(weights);
  context[1][n] = nearnesses;
  context[2][n] = quick_log2(sizes / (nearnesses * scale) + 0.1F);
}

}  // namespace proposing

/// Writes a row for each proposal, in the units of the values, and one for each input, which has
/// no unit. `typical` is the mean size of all residuals.
template <class ForCells = proposing::AllCells>
constexpr void propose(const Sources& sources, float typical, const Evidence& evidence,
                       Lanes* proposals, Lanes* inputs, const ForCells& for_cells = {}) {
  using namespace proposing;
  // How far off the base usually is here: the geometric mean of the spreads of the cell's fibres.
  // It is a proposal too, by which the gate can move the base itself.
  Lanes& scale = proposals[sources.proposals() - 1];
  Lanes* next = proposals + (sources.has_time ? Sources::kProposalsInTime : 0);
  Lanes* context = inputs + sources.proposals();
  for_cells([&](std::size_t n) {
    from_fibre(evidence.series, typical, n, next, context);
    scale[n] = context[0][n];
  });
  next += 1;
  context += 2;
  for (std::size_t direction = 0; direction < sources.directions; ++direction) {
    const Crossing& crossing = evidence.crossings[direction];
    for_cells([&](std::size_t n) {
      from_fibre(crossing.column, typical, n, next, context);
      scale[n] += context[0][n];
      next[1][n] = crossing.residual[n];
      next[2][n] = crossing.value[n] - evidence.base[n];
    });
    next += 3;
    context += 2;
    if (!sources.has_time || direction >= sources.across_series) continue;
    for_cells([&](std::size_t n) {
      const auto& [before, after] = crossing.leftovers;
      next[0][n] = crossing.surprise[n];
      next[1][n] = bridge_at(evidence, 1, n, before[n], after[n]);
      next[2][n] = bridge_at(evidence, 3, n, before[n], after[n]);
    });
    next += 3;
  }
  Lanes* const after_directions = next;
  if (sources.has_days) {
    for_cells([&](std::size_t n) {
      const OtherDays& days = evidence.other_days;
      next[0][n] = days.surprises[0][n] / 2;
      next[1][n] = (days.surprises[1][n] + days.surprises[2][n]) / 4;
      next[2][n] = days.surprises[3][n] / 2;
      next[3][n] = days.residuals[n] / 2;
      context[0][n] = days.missing[n];
    });
    next += 4;
    context += 1;
  }
  Lanes* const beside_context = context;
  if (sources.looks_beside) context += 3;
  const auto fibres = static_cast<float>(1 + sources.directions);
  for_cells([&](std::size_t n) {
    scale[n] = typical * quick_exp2(scale[n] / fibres);
    context[0][n] = quick_log2(magnitude(evidence.base[n]) / scale[n] + 0.1F);
    inputs[sources.inputs() - 1][n] = 1;
  });
  if (sources.looks_beside)
    for_cells([&](std::size_t n) { from_beside(evidence, scale[n], n, next, beside_context); });
  if (sources.has_time) {
    for_cells([&](std::size_t n) { from_neighbours(evidence, n, proposals, context + 1); });
    from_surroundings(evidence, scale, proposals + 7, context + 5, for_cells);
    // After a series has changed its level, its values on other days are far off. The gate may
    // never have met that. So they lead no further than the residuals nearby make plausible.
    constexpr float kMostSizes = 12;
    const Lanes& bridged = proposals[6];
    for (std::size_t own = sources.across_series; own < sources.directions; ++own) {
      Lanes& by_values = *(after_directions - 1 - 3 * (own - sources.across_series));
      for_cells([&](std::size_t n) {
        by_values[n] = limited(by_values[n], kMostSizes * (scale[n] + magnitude(bridged[n])));
      });
    }
  }
  for (std::size_t row = 0; row < sources.proposals(); ++row) {
    for_cells([&](std::size_t n) { inputs[row][n] = squashed(proposals[row][n], scale[n]); });
  }
}

/// What a gate makes of a batch, in the units of its cells.
struct Weighed {
  Lanes correction;
  Lanes log_spread;  ///< In units of the size.
  Lanes size;        ///< The root of the mean square of the proposals.
};

/// `weights` are the gate's outputs: one for each of the `count` proposals, and then the spread.
template <class ForCells = proposing::AllCells>
constexpr void combine(const Lanes* proposals, const Lanes* weights, std::size_t count,
                       Weighed& weighed, const ForCells& for_cells = {}) {
  for_cells([&](std::size_t n) { weighed.correction[n] = weighed.size[n] = 0; });
  for (std::size_t row = 0; row < count; ++row) {
    for_cells([&](std::size_t n) {
      weighed.correction[n] += weights[row][n] * proposals[row][n];
      weighed.size[n] += proposals[row][n] * proposals[row][n];
    });
  }
  for_cells([&](std::size_t n) {
    weighed.log_spread[n] = weights[count][n];
    weighed.size[n] = sqrtf(weighed.size[n] / static_cast<float>(count));
  });
}

}  // namespace tenfill
