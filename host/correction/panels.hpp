#pragma once

// Which panels the correction needs, and how a rank of a team comes by them.

#include <span>
#include <vector>

#include "correction/layout.hpp"
#include "runtime/context.hpp"

namespace tenfill {

/// The panels of some series, and where the series of each begin.
struct Panels {
  Panels(const std::vector<SeriesRange>& series, const Layout& layout);

  std::span<const SeriesRange> series_of(const SeriesQueries& queries, std::size_t first,
                                         std::size_t last) const {
    return {&queries.series[starts[first]], starts[last] - starts[first]};
  }

  std::vector<std::uint64_t> numbers;
  std::vector<std::size_t> starts;
};

/// The cells that a panel takes in a sheet, on average.
std::size_t cells_of_panel(const Layout& layout, const SeriesValues& observed);

/// In order.
std::vector<std::uint64_t> with_those_beside(std::span<const std::uint64_t> panels,
                                             const Layout& layout);

/// Those that the covariances come from, which are the same on all ranks. If there are no
/// covariances, each rank takes some of its own.
std::vector<std::uint64_t> sample_panels(Team& team, const Layout& layout,
                                         const SeriesValues& observed);

/// Adds copies of the other ranks' values that this one needs for cells in the panels `asked`,
/// which are in order. If no series was spread over several ranks, its own points stay in front.
void borrow_panels(const Context& context, const Layout& layout,
                   std::span<const std::uint64_t> asked, SeriesValues& values);

}  // namespace tenfill
