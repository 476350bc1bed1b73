#pragma once

#include <array>
#include <cmath>
#include <span>
#include <vector>

#include "correction/batch.hpp"
#include "correction/layout.hpp"

namespace tenfill {

/// Some panels, one below the other, in the units of the correction.
struct Sheet {
  struct Crossed {
    std::vector<FibreSums> columns;
    std::array<Buffer<float>, kFields> estimates;
  };

  std::vector<std::uint64_t> panels;  ///< In rising order.
  std::vector<LevelledSeries> series;
  std::vector<SheetRow> rows;
  std::vector<Range> ranges;  ///< For each row.

  // For each observed point.
  Buffer<std::uint32_t> ticks;
  Buffer<float> values, residuals;

  // For each cell, if the layout is dense. A missing cell has a guess from its neighbours in time.
  Buffer<float> base, missing;
  std::array<Buffer<float>, kFields> fields;
  std::vector<Crossed> crossed;  ///< For each direction.

  /// If the layout looks beside: for each panel, its likeness to each of those that follow it.
  std::vector<std::array<float, kReachBeside>> likenesses;

  SheetView view{};  ///< Of all the arrays above that are set.

  /// From the panel at this place to the one at `at` among Evidence::beside, in cells. It is 0 if
  /// the sheet has no such panel.
  std::ptrdiff_t way_beside(std::size_t place, std::size_t at, const Layout& layout) const;

  /// Of a panel that it has.
  std::size_t place_of(std::uint64_t panel) const {
    return std::ranges::lower_bound(panels, panel) - panels.begin();
  }

  /// Of a series in one of its panels.
  std::size_t row_of(std::uint64_t key, const Layout& layout) const {
    return place_of(key / layout.panel_rows) * layout.panel_rows + key % layout.panel_rows;
  }

  enum class Depth : std::uint8_t {
    kPoints,  ///< Only what a device needs: the rows, the points and the base.
    kCells,   ///< All but `crossed`.
  };

  /// It uses the memory that it already has.
  void load(std::span<const std::uint64_t> some_panels, const Layout& layout,
            const SeriesValues& observed, const Base& predictions, int threads,
            Depth depth = Depth::kCells);
};

}  // namespace tenfill
