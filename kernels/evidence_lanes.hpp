#pragma once

// What is known around a batch of cells, the evidence, with one array for each number. evidence.hpp
// gathers it, and proposals.hpp reads it. A residual is an observed value less the base, which is
// the mean of the members.

#include <array>
#include <cstddef>
#include <cstdint>

#include "tenfill/entry.hpp"

namespace tenfill {

inline constexpr std::size_t kBatchCells = 64;

/// One number for each cell of a batch.
struct alignas(64) Lanes : std::array<float, kBatchCells> {};

/// Neighbours fade with their distance d as rho^d, at several paces.
inline constexpr std::size_t kPaces = 4;

constexpr float rho_of(std::size_t pace) {
  if (pace < 2) return pace == 0 ? 0.4F : 0.7F;
  return pace == 2 ? 0.9F : 0.97F;
}

/// The distance to a neighbour that does not exist. All its other numbers are 0.
inline constexpr float kNoNeighbour = 1e10F;

/// What is summed, at each pace, over a value and all those beyond it.
enum Faded : std::uint8_t { kFadedCount, kFadedResiduals, kFadedValues, kFadedSizes, kFadedKinds };

/// The nearest value before or after a cell in time.
struct Side {
  Lanes distance, value, residual;
  Lanes slope;  ///< The change for each tick, from the value beyond it to this one.
  std::array<Lanes, kFadedKinds * kPaces> faded;
};

/// Sums over the other observed cells of a series, or of a direction's column. A size is the
/// absolute value of a residual.
struct Fibre {
  Lanes count, residuals, sizes;
};

/// What the other rows of a direction lead one to expect of a cell.
struct Crossing {
  Fibre column;
  Lanes residual, value;
  /// Only where the rows are other series. A surprise is what a residual's neighbours in time do
  /// not explain, and a leftover is what the other rows do not explain of a neighbour's value.
  Lanes surprise;
  std::array<Lanes, 2> leftovers;
};

/// One for each mode but the time, for the series, the days and the slots.
inline constexpr std::size_t kMostDirections = kMaxModes + 2;

/// Of the same slot on other days, for time that has a period. Each is a sum over the day so far
/// back and the day so far ahead.
struct OtherDays {
  static constexpr std::size_t kLags = 4;
  static constexpr std::size_t lag(std::size_t n) { return n < 3 ? n + 1 : 7; }

  std::array<Lanes, kLags> surprises;
  Lanes residuals, missing;  ///< One day away.
};

/// The same cell in a panel nearby: that of the next sensor along a road, or of the next service.
struct Beside {
  Lanes likeness;  ///< The correlation of the two panels' surprises; 0 if there is no such panel.
  Lanes missing, value, residual, surprise;
};

/// So many panels are looked at on each side. The nearest two come first, then the next two.
inline constexpr std::size_t kReachBeside = 3;

struct Evidence {
  Lanes base;
  Fibre series;
  std::array<Side, 2> sides;
  OtherDays other_days;
  std::array<Beside, 2 * kReachBeside> beside;
  std::array<Crossing, kMostDirections> crossings;
};

}  // namespace tenfill
