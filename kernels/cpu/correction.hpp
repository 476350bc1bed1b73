#pragma once

// The inner loops of the local correction, in simd_correction.cpp. Each runs on one thread. A
// cell's result does not depend on the cells beside it in a batch.

#include <cstdint>
#include <span>

#include "evidence.hpp"
#include "tenfill/model.hpp"

namespace tenfill::cpu {

/// Consecutive values of a series.
struct Stretch {
  std::span<const std::uint32_t> ticks;
  const float* values;
  const float* residuals;
};

/// For each value, writes the faded sums over it and those before it, and over it and those after.
void fade(const Stretch& stretch, FadedSums* back, FadedSums* ahead);

void propose_batch(const Sources& sources, float typical, const Evidence& evidence,
                   Lanes* proposals, Lanes* inputs);

/// `scratch` has a row for each hidden unit, each proposal, and two more.
void weigh(const Gate& gate, const GateShape& shape, const Lanes* proposals, const Lanes* inputs,
           Lanes* scratch, Weighed& weighed);

/// Columns that are drawn from a normal distribution with mean 0.
struct Columns {
  std::size_t rows;
  const float* precision;  ///< The inverse of the covariance matrix. Its diagonal must be 1.
  const Lanes* missing;    ///< 1 or 0.
  Lanes* cells;            ///< A missing one holds a guess.
};

/// Replaces each cell by its mean given the observed others of its column. The guesses are first
/// improved by so many steps of conjugate gradients. `scratch` has three times the rows.
void condition(const Columns& columns, std::size_t steps, Lanes* scratch);

}  // namespace tenfill::cpu
