#pragma once

#include <array>
#include <cmath>
#include <span>
#include <vector>

#include "correction/batch.hpp"
#include "correction/layout.hpp"

namespace tenfill {

/// The sums of a Fibre, with nothing left out.
struct FibreSums {
  float count = 0, residuals = 0, sizes = 0;
};

/// The numbers that a direction estimates, as in Crossing.
enum Field : std::uint8_t { kResidualField, kValueField, kSurpriseField, kFields };

/// Some panels, one below the other, in the units of the correction.
struct Sheet {
  struct Row {
    std::size_t begin, end;  ///< Of its points.
    FibreSums sums;
    Range range;
  };
  struct Crossed {
    std::vector<FibreSums> columns;
    std::array<Buffer<float>, kFields> estimates;
  };

  std::vector<std::uint64_t> panels;  ///< In rising order.
  std::vector<LevelledSeries> series;
  std::vector<Row> rows;

  // For each observed point.
  Buffer<std::uint32_t> ticks;
  Buffer<float> values, residuals;

  // For each cell, if the layout is dense. A missing cell has a guess from its neighbours in time.
  Buffer<float> base, missing;
  std::array<Buffer<float>, kFields> fields;
  std::vector<Crossed> crossed;  ///< For each direction.

  /// If the layout looks beside: for each panel, its likeness to each of those that follow it.
  std::vector<std::array<float, kReachBeside>> likenesses;

  /// Of a panel that it has.
  std::size_t place_of(std::uint64_t panel) const {
    return std::ranges::lower_bound(panels, panel) - panels.begin();
  }

  /// Of a series in one of its panels.
  std::size_t row_of(std::uint64_t key, const Layout& layout) const {
    return place_of(key / layout.panel_rows) * layout.panel_rows + key % layout.panel_rows;
  }

  /// Sets all but `crossed`, in the memory that it already has.
  void load(std::span<const std::uint64_t> some_panels, const Layout& layout,
            const SeriesValues& observed, const Base& predictions, int threads);
};

/// The fields that a direction estimates are the first so many.
inline std::size_t count_fields(const Sources& sources, std::size_t direction) {
  return sources.has_time && direction < sources.across_series ? kFields : kSurpriseField;
}

}  // namespace tenfill
