#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

#include "tenfill/entry.hpp"

namespace tenfill {

/// What a whole transform does to the value of one cell.
struct Level {
  double offset = 0, scale = 1;

  double to_view(double value) const { return (value - offset) / scale; }
  double to_data(double value) const { return offset + scale * value; }

  /// Cut off far beyond any value that is not wild, and far from where squares would overflow.
  float to_safe_view(float value) const {
    return static_cast<float>(std::clamp(to_view(value), -kLargest, kLargest));
  }
  static constexpr double kLargest = 1e12;

  friend bool operator==(const Level&, const Level&) = default;
};

/// A series, by its ids, and the way from the data's units to those that the correction works in.
struct LevelledSeries {
  Cell ids;
  Level level;
};

/// The predictions that are to be corrected. Any number of threads may call it.
class Base {
 public:
  virtual ~Base() = default;

  virtual Level level_of(const Cell& series) const = 0;

  /// Writes a row for each series, with a column for every tick.
  virtual void write_rows(std::span<const LevelledSeries> series, std::span<float> rows) const = 0;

  virtual void write_at(const LevelledSeries& series, std::span<const std::uint32_t> ticks,
                        float* to) const = 0;
};

}  // namespace tenfill
