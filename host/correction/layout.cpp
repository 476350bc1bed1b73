#include "correction/layout.hpp"

#include <numeric>

namespace tenfill {
namespace {

/// A direction costs this many multiply-adds for each cell, at most.
constexpr std::size_t kMostRows = 1024;

/// A panel is held whole, at about 100 bytes a cell, by every rank that has a cell in it.
double most_panel_cells(std::size_t entries, std::size_t ranks = 1) {
  constexpr double kOnAnyMachine = 3e7;
  const double alone = std::max(8e6, 4 * static_cast<double>(entries));
  return std::min(alone, std::max(kOnAnyMachine, alone / static_cast<double>(ranks)));
}

Unfolding unfolding_of(const Direction& direction, const Layout& layout) {
  const std::size_t slots = layout.order.period != 0 ? layout.order.period : layout.ticks;
  switch (direction.kind) {
    case Direction::Kind::kMode: {
      const auto digit =
          std::ranges::find(layout.keys.digits(), direction.mode, &SeriesKeys::Digit::mode);
      return {digit->size, digit->weight * layout.ticks};
    }
    case Direction::Kind::kSeries:
      return {layout.panel_rows, layout.ticks};
    case Direction::Kind::kDays:
      return {layout.ticks / slots, slots};
    case Direction::Kind::kSlots:
      break;
  }
  return {slots, 1};
}

/// Of all panels that have a series, at most.
double count_dense_cells(const Layout& layout, std::size_t series) {
  const std::uint64_t panels =
      std::min<std::uint64_t>(layout.keys.count() / layout.panel_rows, series);
  return static_cast<double>(panels) * static_cast<double>(layout.panel_cells());
}

/// Time is spent on every cell of every panel, so most of them must not be empty.
bool pays_for_dense_panels(const Layout& layout, const Extent& extent) {
  constexpr double kCellsForOneEntry = 16;
  constexpr double kFreeCells = 2e6;
  return static_cast<double>(layout.panel_cells()) <=
             most_panel_cells(extent.entries, extent.ranks) &&
         count_dense_cells(layout, extent.series) <=
             std::max(kFreeCells, kCellsForOneEntry * static_cast<double>(extent.entries));
}

/// The shortest modes, for as long as the panels stay within their budget.
void choose_panel_modes(const Extent& extent, const std::optional<Timeline>& timeline,
                        Correction& correction) {
  std::vector<SeriesKeys::Digit> digits = Layout(extent.sizes, timeline, correction).keys.digits();
  std::ranges::sort(
      digits, {}, [](const SeriesKeys::Digit& digit) { return std::pair(digit.size, digit.mode); });
  for (const auto& [mode, size, weight] : digits) {
    if (size < 2 || size > kMostRows) continue;
    correction.panel_modes.push_back(mode);
    if (!pays_for_dense_panels(Layout(extent.sizes, timeline, correction), extent))
      correction.panel_modes.pop_back();
  }
  std::ranges::sort(correction.panel_modes);
}

}  // namespace

Timeline order_of(const std::vector<std::size_t>& sizes, const std::optional<Timeline>& timeline,
                  const Correction& correction) {
  if (timeline) return *timeline;
  Timeline order = {correction.series_along,
                    std::vector<std::uint32_t>(sizes[correction.series_along])};
  std::iota(order.ticks.begin(), order.ticks.end(), 0);
  return order;
}

Layout::Layout(const std::vector<std::size_t>& sizes, const std::optional<Timeline>& timeline,
               const Correction& correction)
    : order(order_of(sizes, timeline, correction)),
      keys(sizes, order, correction.panel_modes),
      ticks(count_ticks(order)),
      sources{timeline.has_value(), correction.directions.size()},
      solver_steps(correction.solver_steps) {
  for (const std::size_t mode : correction.panel_modes) panel_rows *= sizes[mode];
  for (const Direction& direction : correction.directions) {
    unfoldings.push_back(unfolding_of(direction, *this));
    if (direction.kind <= Direction::Kind::kSeries) ++sources.across_series;
  }
  sources.has_days = is_dense() && order.period != 0;
  sources.looks_beside = is_dense() && correction.looks_beside;
  for (const auto& [mode, size, weight] : keys.digits()) {
    if (size > 1 && std::ranges::count(correction.panel_modes, mode) == 0) panels_in_line = size;
  }
}

std::optional<std::uint64_t> Layout::panel_beside(std::uint64_t panel, std::size_t place) const {
  const std::uint64_t id = panel % panels_in_line;
  const std::uint64_t other = place % 2 == 0 ? id - (place / 2 + 1) : id + (place / 2 + 1);
  return other < panels_in_line ? std::optional(panel - id + other) : std::nullopt;
}

void choose_layout(const Extent& extent, const std::optional<Timeline>& timeline,
                   Correction& correction) {
  using enum Direction::Kind;
  constexpr double kMultiplyAdds = 4e9;
  constexpr double kMostSteps = 10;
  constexpr double kRowsForOneColumn = 8;
  correction.panel_modes.clear();
  correction.directions.clear();
  choose_panel_modes(extent, timeline, correction);
  const Layout layout(extent.sizes, timeline, correction);
  if (!pays_for_dense_panels(layout, extent)) return;

  std::vector<Direction> directions;
  directions.reserve(kMostDirections);
  for (const std::size_t mode : correction.panel_modes) directions.push_back({kMode, mode});
  if (correction.panel_modes.size() > 1) directions.push_back({kSeries});
  directions.insert(directions.end(), {{kDays}, {kSlots}});
  const double cells = count_dense_cells(layout, extent.series);
  double multiply_adds = 0;  // Of one step.
  for (const Direction& direction : directions) {
    // A covariance matrix says little, for its cost, if it comes from very few columns.
    const auto rows = static_cast<double>(unfolding_of(direction, layout).rows);
    if (rows < 2 || rows > kMostRows || rows * rows > cells * kRowsForOneColumn) continue;
    correction.directions.push_back(direction);
    multiply_adds += (direction.kind <= kSeries ? 3 : 2) * rows * cells;
  }
  if (correction.directions.empty()) correction.panel_modes.clear();
  correction.looks_beside =
      timeline && layout.panels_in_line > 1 && layout.panel_cells() < kLargePanel;
  correction.solver_steps =
      static_cast<std::size_t>(std::min(kMostSteps, kMultiplyAdds / multiply_adds));
}

bool is_affordable(const Layout& layout, std::size_t entries) {
  constexpr std::size_t kGrowth = 2;
  const auto is_short = [](const Unfolding& one) { return one.rows <= kGrowth * kMostRows; };
  return !layout.is_dense() ||
         (static_cast<double>(layout.panel_rows) * static_cast<double>(layout.ticks) <=
              kGrowth * most_panel_cells(entries) &&
          std::ranges::all_of(layout.unfoldings, is_short));
}

}  // namespace tenfill
