#pragma once

#include <cstddef>
#include <cstdint>

namespace tenfill {

inline constexpr std::size_t kMaxRank = 1000;
inline constexpr std::size_t kDefaultRank = 20;

/// The terms of a model, beside its biases.
enum class Form : std::uint8_t {
  kAuto,
  kPairwise,  ///< U_i.V_j + U_i.W_k + V_j.W_k: the paper's model.
  kCp,        ///< The three-way term: the sum over r of A_ir B_jr C_kr.
  kFull,      ///< Both.
};

enum class Solver : std::uint8_t {
  kNag,  ///< Damped multiplicative updates with Nesterov extrapolation, tuned by a particle swarm.
  kMu,   ///< The plain multiplicative update.
  kAls,  ///< Alternating least squares, which shrinks rows toward their axis's mean.
  kSgd,  ///< Projected gradient descent.
  kAuto,
  kBayes,  ///< The mean of draws from the posterior of signed pairwise factors: for sparse data.
};

/// Whether it solves one axis after the other.
constexpr bool is_alternating(Solver solver) {
  return solver == Solver::kAls || solver == Solver::kBayes;
}

enum class Loss : std::uint8_t { kSquared, kAbsolute };

/// How much an entry counts in the squared loss. Either way, the model estimates the mean.
enum class Weights : std::uint8_t {
  kAuto,
  kEqual,
  kLevel,  ///< Less where the prediction is high: for noise that grows with the value.
};

/// The five models that the paper compares.
enum class Preset : std::uint8_t { kM1, kM2, kM3, kM4, kM5 };

/// How the look-ahead point is kept non-negative, for a parameter x whose last value was p.
enum class Extrapolation : std::uint8_t {
  kGeometric,  ///< x (1 + momentum d) / (1 - momentum d), with d = (x - p) / (x + p)
  kClipped,    ///< max(x + momentum (x - p), x / 2)
  kVelocity,   ///< x + momentum max(0, x - p): the paper's truncation.
  kProjected,  ///< max(x + momentum (x - p), 0); without the max for signed factors
};

/// The two ways to compute an update's sums.
enum class Path : std::uint8_t {
  kAuto,
  kTables,   ///< Matrix products over all cells: work follows the number of cells.
  kEntries,  ///< Entry by entry: work follows the number of entries.
};

/// What is held out as one piece when entries are split off.
enum class Holdout : std::uint8_t {
  kCells,
  kPairs,   ///< A whole series: all entries that differ only in their last id.
  kRuns,    ///< Consecutive slices of the last mode, within a series.
  kGaps,    ///< Pieces shaped like the data's own gaps; cells if the data have no time.
  kFuture,  ///< The last slices in time for the test, and gaps for validation.
};

struct Device {
  enum class Kind : std::uint8_t { kAuto, kCpu, kCuda };
  Kind kind = Kind::kAuto;
  int number = 0;  ///< Which GPU, for kCuda.
};

}  // namespace tenfill
