#include "correction/panels.hpp"

#include "data/borrow_series.hpp"
#include "runtime/collectives.hpp"

namespace tenfill {
namespace {

void sort_without_repeats(std::vector<std::uint64_t>& panels) {
  std::ranges::sort(panels);
  panels.erase(std::ranges::unique(panels).begin(), panels.end());
}

/// The panels must be in order.
std::vector<SeriesRange> series_in(std::span<const std::uint64_t> panels, const Layout& layout,
                                   const SeriesValues& values) {
  const auto panel_of = [&](const SeriesRange& one) { return one.key / layout.panel_rows; };
  std::vector<SeriesRange> found;
  for (const std::uint64_t panel : panels)
    std::ranges::copy(std::ranges::equal_range(values.series, panel, {}, panel_of),
                      std::back_inserter(found));
  return found;
}

}  // namespace

Panels::Panels(const std::vector<SeriesRange>& series, const Layout& layout) {
  for (std::uint64_t n = 0, end = 0; n < series.size(); ++n) {
    if (series[n].key < end) continue;
    numbers.push_back(series[n].key / layout.panel_rows);
    starts.push_back(n);
    end = (numbers.back() + 1) * layout.panel_rows;
  }
  starts.push_back(series.size());
}

std::size_t cells_of_panel(const Layout& layout, const SeriesValues& observed) {
  if (layout.is_dense()) return layout.panel_cells();
  return 1 + observed.points.size() / std::max<std::size_t>(observed.series.size(), 1);
}

std::vector<std::uint64_t> with_those_beside(std::span<const std::uint64_t> panels,
                                             const Layout& layout) {
  std::vector<std::uint64_t> all(panels.begin(), panels.end());
  if (!layout.sources.looks_beside) return all;
  for (const std::uint64_t panel : panels) {
    for (std::size_t place = 0; place < 2 * kReachBeside; ++place)
      all.push_back(layout.panel_beside(panel, place).value_or(panel));
  }
  sort_without_repeats(all);
  return all;
}

std::vector<std::uint64_t> sample_panels(Team& team, const Layout& layout,
                                         const SeriesValues& observed) {
  constexpr std::size_t kSampledCells = 1'000'000;
  std::vector<std::uint64_t> all = Panels(observed.series, layout).numbers;
  if (layout.is_dense()) {
    join_lists(team, all);
    sort_without_repeats(all);
  }
  if (all.empty()) return {0};
  std::vector<std::uint64_t> sampled(
      std::min(all.size(), divide_up(kSampledCells, cells_of_panel(layout, observed))));
  for (std::size_t n = 0; n < sampled.size(); ++n)
    sampled[n] = all[n * all.size() / sampled.size()];
  return sampled;
}

void borrow_panels(const Context& context, const Layout& layout,
                   std::span<const std::uint64_t> asked, SeriesValues& values) {
  Team& team = context.team;
  std::vector<std::uint64_t> wanted = with_those_beside(asked, layout);
  std::ranges::copy(sample_panels(team, layout, values), std::back_inserter(wanted));
  sort_without_repeats(wanted);

  const auto wanted_by = swap_lists<std::uint64_t>(team, {team.size(), wanted});
  borrow_series(context, layout.keys, values,
                [&](std::size_t rank) { return series_in(wanted_by[rank], layout, values); });
}

}  // namespace tenfill
