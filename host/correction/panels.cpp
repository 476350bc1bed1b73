#include "correction/panels.hpp"

#include "runtime/collectives.hpp"
#include "tenfill/error.hpp"

namespace tenfill {
namespace {

void sort_without_repeats(std::vector<std::uint64_t>& panels) {
  std::ranges::sort(panels);
  panels.erase(std::ranges::unique(panels).begin(), panels.end());
}

/// A copy of those series that lie in these panels, which are in order.
SeriesValues values_in(std::span<const std::uint64_t> panels, const Layout& layout,
                       const SeriesValues& values) {
  SeriesValues found;
  for (const std::uint64_t panel : panels) {
    const auto panel_of = [&](const SeriesRange& one) { return one.key / layout.panel_rows; };
    for (const SeriesRange& one : std::ranges::equal_range(values.series, panel, {}, panel_of)) {
      const auto begin = static_cast<std::uint32_t>(found.points.size());
      const std::span<const TimedValue> points = values.points_of(one);
      found.series.push_back({one.key, begin, begin + one.end - one.begin});
      found.points.insert(found.points.end(), points.begin(), points.end());
    }
  }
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
  std::vector<SeriesValues> lent(team.size());
  std::vector<std::span<const SeriesRange>> series(team.size());
  std::vector<std::span<const TimedValue>> points(team.size());
  for (std::size_t rank = 0; rank < team.size(); ++rank) {
    if (rank != team.rank()) lent[rank] = values_in(wanted_by[rank], layout, values);
    series[rank] = lent[rank].series;
    points[rank] = lent[rank].points;
  }
  std::vector<std::vector<SeriesRange>> runs = swap_lists(team, series);
  std::vector<std::uint32_t> starts(team.size());
  std::size_t count = values.points.size();
  for (std::size_t rank = 0; rank < team.size(); ++rank) {
    starts[rank] = static_cast<std::uint32_t>(count);
    if (!runs[rank].empty()) count += runs[rank].back().end;
    for (SeriesRange& run : runs[rank])
      run = {run.key, starts[rank] + run.begin, starts[rank] + run.end};
  }
  if (count > UINT32_MAX)
    throw InputError("the correction takes at most 4,294,967,295 entries in a process");
  values.points.reserve(count);
  values.points.resize(count);
  swap_into(team, points, [&](std::size_t rank, std::size_t size) {
    return std::span(values.points).subspan(starts[rank], size);
  });
  lent.clear();
  runs[team.rank()] = std::move(values.series);
  values =
      join_runs(std::move(values.points), std::move(runs), layout.keys.count(), context.threads);
}

}  // namespace tenfill
