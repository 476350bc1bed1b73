#pragma once

// How the correction arranges the cells. A panel is all series that differ only in their ids of the
// short modes, as a matrix with a row for each series and a column for each tick. Cells are only
// ever compared with others of their panel.

#include <optional>
#include <vector>

#include "data/series.hpp"
#include "evidence.hpp"

namespace tenfill {

/// The model's timeline or, if it has none, the ids of the mode that stands in for time.
Timeline order_of(const std::vector<std::size_t>& sizes, const std::optional<Timeline>& timeline,
                  const Correction& correction);

struct Layout {
  /// `sizes` are those of the modes.
  Layout(const std::vector<std::size_t>& sizes, const std::optional<Timeline>& timeline,
         const Correction& correction);

  /// Without a direction, a series is only a list of its values, however many ticks there are.
  bool is_dense() const { return !unfoldings.empty(); }
  std::size_t panel_cells() const { return panel_rows * ticks; }

  /// The panel at this place among Evidence::beside, if there is one.
  std::optional<std::uint64_t> panel_beside(std::uint64_t panel, std::size_t place) const;

  Timeline order;
  SeriesKeys keys;  ///< A key is `panel_rows` times the number of the panel, plus the row.
  std::size_t ticks, panel_rows = 1;
  std::size_t panels_in_line = 1;  ///< The ids of the last mode that is not in the panel.
  std::vector<Unfolding> unfoldings;
  Sources sources;
  std::size_t solver_steps;
};

/// From so many cells on, a panel is worked on alone, by all threads.
inline constexpr std::size_t kLargePanel = 1 << 19;

/// How much data there are.
struct Extent {
  std::vector<std::size_t> sizes;
  std::size_t entries, series;
  std::size_t ranks = 1;  ///< That share them.
};

/// Sets the panel's modes, the directions and the solver's steps: as many as the data can pay for.
void choose_layout(const Extent& extent, const std::optional<Timeline>& timeline,
                   Correction& correction);

/// Whether the panels take memory in proportion to so many entries, with room for some growth.
bool is_affordable(const Layout& layout, std::size_t entries);

}  // namespace tenfill
