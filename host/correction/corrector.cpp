#include "correction/corrector.hpp"

#include <atomic>
#include <cmath>

#include "correction/device_sheet.hpp"
#include "runtime/collectives.hpp"
#include "tenfill/error.hpp"

namespace tenfill {
namespace {

/// Whether it pays to list the cells of these queries, and to leave the other columns alone.
bool are_few(std::span<const SeriesRange> series, std::size_t panels, const Layout& layout) {
  constexpr std::size_t kCellsForOneQuery = 50;
  std::size_t queries = 0;
  for (const SeriesRange& one : series) queries += one.end - one.begin;
  return layout.is_dense() && kCellsForOneQuery * queries < panels * layout.panel_cells();
}

/// The places in the sheet of the queries' cells, and of the nearest value on each side of them.
std::vector<std::size_t> cells_around(const Sheet& sheet, const SeriesQueries& queries,
                                      std::span<const SeriesRange> series, const Layout& layout) {
  std::vector<std::size_t> cells;
  for (const SeriesRange& one : series) {
    const std::size_t row = sheet.row_of(one.key, layout);
    const std::span ticks(sheet.ticks.data() + sheet.rows[row].begin,
                          sheet.ticks.data() + sheet.rows[row].end);
    for (const auto& [tick, place] : queries.points_of(one)) {
      const auto [own, after] = std::ranges::equal_range(ticks, tick);
      cells.push_back(row * layout.ticks + tick);
      if (own != ticks.begin()) cells.push_back(row * layout.ticks + own[-1]);
      if (after != ticks.end()) cells.push_back(row * layout.ticks + *after);
    }
  }
  return cells;
}

float mean_size(Team& team, const Sheet& sheet) {
  // The values are about 1, so less than this is rounding.
  constexpr double kLeast = 1e-6;
  double sum = 0;
  for (const SheetRow& row : sheet.rows) sum += row.sums.sizes;
  const auto count = static_cast<double>(total(team, sheet.ticks.size() + 1));
  return static_cast<float>(kLeast + total(team, sum) / count);
}

}  // namespace

Corrector::Corrector(const Context& context, const Layout& layout, const SeriesValues& observed,
                     const Base& base)
    : layout_(layout), observed_(observed), base_(base) {
  const std::vector<std::uint64_t> sampled = sample_panels(context.team, layout, observed);
  Sheet sample;
  sample.load(sampled, layout, observed, base, context.threads);
  typical_ = mean_size(context.team, sample);
  normals_ = fit_normals(context, sample, layout);
  keeps_all_ = sampled.size() * layout.panel_rows == layout.keys.count();
  if (keeps_all_) loaded_ = std::move(sample);
}

void Corrector::add_in_parallel(const Sheet& sheet, const SeriesQueries& queries,
                                std::span<const SeriesRange> series, int threads,
                                const Batch::Use& use) const {
  constexpr std::uint32_t kTaskCells = 1 << 12;
  std::vector<std::vector<SeriesRange>> tasks(1);
  std::uint32_t cells = 0;
  for (auto [key, begin, end] : series) {
    while (begin < end) {
      if (cells == kTaskCells) {
        tasks.emplace_back();
        cells = 0;
      }
      const std::uint32_t count = std::min(end - begin, kTaskCells - cells);
      tasks.back().push_back({key, begin, begin + count});
      begin += count;
      cells += count;
    }
  }
  parallel_for(tasks.size(), threads, [&](std::size_t task) {
    BatchMaker maker(layout_, base_, typical_, use);
    for (const SeriesRange& one : tasks[task]) maker.add(sheet, one.key, queries.points_of(one));
    maker.flush();
  });
}

// A few workers take sheets in turn, so that one's copies and kernels overlap another's loading.
bool Corrector::try_device(const SeriesQueries& queries, const Panels& panels,
                           const Context& context, const Batch::Use& use, const Gate* gate) const {
  constexpr double kSecondsForCell = 14e-9;
  constexpr double kSecondsForQuery = 200e-9;
  constexpr double kScaling = 0.85;  // 16 cores are about 10 times as fast as one.
  constexpr std::size_t kSheetCells = 1 << 20;
  constexpr std::size_t kMostWorkers = 6;
  if (!context.device || !layout_.is_dense()) return false;
  const std::size_t count = panels.numbers.size();
  const std::size_t cells = crossed_.if_made() != nullptr ? 0 : count * layout_.panel_cells();
  std::size_t asked = 0;
  for (const SeriesRange& one : queries.series) asked += one.end - one.begin;
  const std::size_t in_sheet = divide_up(kSheetCells, layout_.panel_cells());
  std::atomic<std::size_t> taken = 0;
  const auto work = [&](std::size_t /*worker*/) {
    SheetOnDevice on_device(
        layout_, *context.device,
        {layout_.sources, layout_.ticks, layout_.order.period, layout_.panel_rows,
         layout_.unfoldings, layout_.solver_steps, normals_, typical_, gate});
    Sheet sheet;
    for (std::size_t first = 0; (first = taken.fetch_add(in_sheet)) < count;) {
      const std::size_t last = std::min(first + in_sheet, count);
      sheet.load(with_those_beside({&panels.numbers[first], last - first}, layout_), layout_,
                 observed_, base_, context.threads, Sheet::Depth::kPoints);
      on_device.for_batches(sheet, queries, panels.series_of(queries, first, last), context.threads,
                            use);
    }
  };
  try {
    const auto threads = static_cast<std::size_t>(thread_count(context.threads));
    const double on_one_core = kSecondsForCell * static_cast<double>(cells) +
                               kSecondsForQuery * static_cast<double>(asked);
    if (!context.device->takes_on(on_one_core / std::pow(threads, kScaling))) return false;
    parallel_for(std::min({kMostWorkers, threads, divide_up(count, in_sheet)}), context.threads,
                 work);
    return true;
  } catch (const DeviceMemoryError&) {
    return false;
  } catch (const DeviceError&) {
    if (context.device->is_optional()) return false;
    throw;
  }
}

void Corrector::for_batches(const SeriesQueries& queries, const Context& context,
                            const Batch::Use& use, const Gate* gate) const {
  const Panels panels(queries.series, layout_);
  if (try_device(queries, panels, context, use, gate)) return;
  if (!keeps_all_) {
    on_cpu(queries, panels, context.threads, use);
    return;
  }
  const Sheet& all = crossed_.get([&] {
    cross_panels(loaded_, loaded_.panels, layout_, normals_, context.threads);
    return std::move(loaded_);
  });
  add_in_parallel(all, queries, queries.series, context.threads, use);
}

void Corrector::on_cpu(const SeriesQueries& queries, const Panels& panels, int threads,
                       const Batch::Use& use) const {
  // A small sheet stays in the cache of one core, but each must load the panels beside its own too.
  const std::size_t sheet_cells = layout_.sources.looks_beside ? 1 << 17 : 1 << 13;
  constexpr std::size_t kTasks = 16;
  const std::size_t cells = cells_of_panel(layout_, observed_);
  const std::size_t in_sheet =
      std::max(divide_up(sheet_cells, cells), layout_.sources.looks_beside ? kReachBeside : 1);
  const bool is_large = cells >= kLargePanel;
  const int inner_threads = is_large ? threads : 1;
  const auto add_panels = [&](std::size_t begin, std::size_t end) {
    Sheet sheet;
    BatchMaker maker(layout_, base_, typical_, use);
    for (std::size_t first = begin; first < end; first += in_sheet) {
      const std::size_t last = std::min(first + in_sheet, end);
      const std::span own(&panels.numbers[first], last - first);
      sheet.load(with_those_beside(own, layout_), layout_, observed_, base_, inner_threads);
      const std::span series = panels.series_of(queries, first, last);
      if (are_few(series, own.size(), layout_)) {
        cross_cells(sheet, cells_around(sheet, queries, series, layout_), layout_, normals_,
                    inner_threads);
      } else {
        cross_panels(sheet, own, layout_, normals_, inner_threads);
      }
      if (is_large) {
        add_in_parallel(sheet, queries, series, threads, use);
      } else {
        for (const SeriesRange& one : series) maker.add(sheet, one.key, queries.points_of(one));
      }
    }
    maker.flush();
  };
  const std::size_t count = panels.numbers.size();
  parallel_ranges(count,
                  std::max(in_sheet, is_large ? count : count / (kTasks * thread_count(threads))),
                  threads, add_panels);
}

}  // namespace tenfill
