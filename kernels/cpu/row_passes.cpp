#include "cpu/row_passes.hpp"

#include <algorithm>

#include "cpu/path.hpp"
#include "cpu/row_queue.hpp"

namespace tenfill::cpu {
namespace {

constexpr std::size_t kLeastTaskWork = 4096;

/// A round's equations stay in the last-level cache.
constexpr std::size_t kRoundBytes = 4 << 20;

/// A round has few rows, so in a team its threads need shorter segments.
std::size_t most_row_tasks(const Problem& problem) { return problem.shard.is_whole() ? 128 : 1024; }

/// A row's own work, in entries.
constexpr std::size_t kRowWork = 32;

/// The work of a task, and so the length of a segment.
std::size_t task_work(const Problem& problem) {
  return std::max(kLeastTaskWork, problem.train.size() / most_row_tasks(problem));
}

std::size_t part_size(const Problem& problem) {
  return problem.alternating ? equations_size(window_columns(problem.geometry))
                             : sums_stride(problem.geometry);
}

class RowPath final : public SumsPath {
 public:
  RowPath(const Problem& problem, int threads)
      : passes_(problem, threads), score_(problem, threads) {}

  Errors accumulate(const float* point, const Update& update, float* sums) override {
    return passes_.accumulate(point, update, sums);
  }

  Errors validation_errors(const float* point) override { return score_(point); }

 private:
  RowPasses passes_;
  RowScorer score_;
};

}  // namespace

/// The training entries, once for each axis.
struct RowPasses::Groups : std::vector<GroupedEntries> {
  Groups(const Problem& problem, int threads) {
    for (std::size_t axis = 0; axis < kAxes; ++axis)
      emplace_back(problem, problem.train, axis, /*in_slabs=*/false, threads);
  }
};

struct RowScorer::Entries : GroupedEntries {
  Entries(const Problem& problem, int threads)
      : GroupedEntries(problem, problem.valid, problem.geometry.axes_by_length()[0],
                       /*in_slabs=*/false, threads) {}
};

RowPasses::RowPasses(const Problem& problem, int threads)
    : geometry_(problem.geometry),
      weighting_(problem.weighting),
      entries_(problem.train.size()),
      moving_counts_(problem.moving_counts()),
      threads_(threads),
      rows_(problem, task_work(problem)),
      groups_(shared_layout<Groups>(problem, threads)),
      part_size_(part_size(problem)),
      parts_(rows_.partial_rows * part_size_, 0.0F),
      rounds_(problem, kRoundBytes, threads),
      outbox_(rounds_.outbox_size(), 0.0F) {
  for (std::size_t axis = 0; axis < kAxes; ++axis)
    cut_tasks(geometry_.rows_of(axis), task_work(problem), tasks_[axis]);
}

void RowPasses::cut_tasks(RowSpan rows, std::size_t work, std::vector<Places>& tasks) const {
  const auto [begin, end] = rows_.segments_of(rows);
  for (std::size_t at = begin, taken = work; at < end; ++at) {
    if (taken >= work) {
      tasks.push_back({at, at});
      taken = 0;
    }
    ++tasks.back().end;
    taken += rows_.segments[at].count + kRowWork;
  }
}

template <class Work>
Errors RowPasses::for_segments(const Places& task, const Window& window, const float* point,
                               const Update& update, const Work& work) {
  Buffer<float> tile(tile_size(geometry_), 0.0F);
  const Neighbours* grouped = (*groups_)[window.axis].data();
  Errors errors;
  for (std::size_t at = task.begin; at < task.end; ++at) {
    const Segment& segment = rows_.segments[at];
    const std::span entries(grouped + (segment.begin - window.axis * entries_), segment.count);
    errors += work(segment,
                   RowEntries{geometry_, point, segment.row, entries, weighting_, update.smoothing,
                              tile.data(), window.last},
                   segment.partial ? &parts_[segment.target * part_size_] : nullptr);
  }
  return errors;
}

std::vector<RowToSolve> RowPasses::join_split_rows(RowSpan rows, std::size_t size) {
  const Places splits = rows_.split_rows_of(rows);
  std::vector<RowToSolve> joined(splits.size());
  parallel_for(splits.size(), threads_, [&](std::size_t n) {
    const SplitRow& split = rows_.split_rows[splits.begin + n];
    float* total = &parts_[split.first_part * part_size_];
    joined[n] = {split.row, total};
    for (std::size_t part = 1; part < split.parts && moving_counts_[split.row] > 0; ++part)
      add(total + part * part_size_, total, size);
  });
  std::erase_if(joined, [&](const RowToSolve& one) { return moving_counts_[one.row] == 0; });
  return joined;
}

Errors RowPasses::accumulate(const float* point, const Update& update, float* sums) {
  const std::size_t size = sums_stride(geometry_);
  Errors errors;
  for (std::size_t axis = 0; axis < kAxes; ++axis) {
    const Window whole = {axis, 0, geometry_.stride(), axis + 1 == kAxes};
    errors = parallel_sum(tasks_[axis].size(), threads_, [&](std::size_t task) {
      return for_segments(tasks_[axis][task], whole, point, update,
                          [&](const Segment& segment, const RowEntries& row, float* part) {
                            return row_sums(row,
                                            segment.partial ? part : sums + segment.row * size);
                          });
    });
    for (const auto& [row, total] : join_split_rows(geometry_.rows_of(axis), size))
      std::copy_n(total, size, sums + row * size);
  }
  return errors;
}

Errors RowPasses::write_equations(std::span<const EquationRounds::Slice> slices, const Step& step,
                                  const Window& window, const float* point) {
  const std::size_t size = equations_size(window.width);
  const auto place_of = [&](std::size_t row) {
    const auto& [rows, offset] = *std::ranges::partition_point(
        slices, [&](const EquationRounds::Slice& slice) { return slice.rows.end() <= row; });
    return &outbox_[offset + (row - rows.first) * size];
  };
  const auto write = [&](const Segment& segment, const RowEntries& row, float* part) {
    float* equations = segment.partial ? part : place_of(segment.row);
    if (segment.count > 0 && moving_counts_[segment.row] > 0)
      return row_equations(row, window, equations);
    std::fill_n(equations, size, 0.0F);
    return window.last ? row_errors(row) : Errors{};
  };
  std::vector<Places> tasks;
  for (const EquationRounds::Slice& slice : slices) cut_tasks(slice.rows, kLeastTaskWork, tasks);
  const Errors errors = parallel_sum(tasks.size(), threads_, [&](std::size_t task) {
    return for_segments(tasks[task], window, point, step.update, write);
  });
  for (const EquationRounds::Slice& slice : slices) {
    for (const auto& [row, total] : join_split_rows(slice.rows, size))
      std::copy_n(total, size, place_of(row));
  }
  return errors;
}

void RowPasses::solve_all(const WindowTarget& target, std::span<const RowToSolve> rows) const {
  parallel_ranges(rows.size(), 4 * kRowsAtOnce, threads_, [&](std::size_t begin, std::size_t end) {
    RowQueue queue(target, kSweeps);
    for (std::size_t n = begin; n < end; ++n) queue.add(rows[n].row, rows[n].equations);
    queue.flush();
  });
}

Errors RowPasses::solve_shared(const WindowTarget& target) {
  const Window& window = target.window;
  const std::size_t size = equations_size(window.width);
  Errors errors;
  rounds_.run(
      window, outbox_.data(),
      [&](auto slices) { errors += write_equations(slices, target.step, window, target.point); },
      [&](const EquationRounds::Slice& own) {
        std::vector<RowToSolve> rows;
        for (std::size_t n = 0; n < own.rows.count; ++n) {
          if (moving_counts_[own.rows.first + n] > 0)
            rows.push_back({own.rows.first + n, &outbox_[own.offset + n * size]});
        }
        solve_all(target, rows);
      });
  rounds_.share_solutions(window.axis,
                          target.point + geometry_.first_row(window.axis) * geometry_.stride());
  return errors;
}

Errors RowPasses::solve(const WindowTarget& target) {
  const Window& window = target.window;
  if (rounds_.covers(window.axis)) return solve_shared(target);
  const std::vector<Places>& tasks = tasks_[window.axis];
  const Errors errors = parallel_sum(tasks.size(), threads_, [&](std::size_t task) {
    RowQueue queue(target, kSweeps);
    const Errors before =
        for_segments(tasks[task], window, target.point, target.step.update,
                     [&](const Segment& segment, const RowEntries& row, float* part) {
                       if (moving_counts_[segment.row] == 0)
                         return window.last ? row_errors(row) : Errors{};
                       float* equations = segment.partial ? part : queue.room();
                       const Errors own = row_equations(row, window, equations);
                       if (!segment.partial) queue.add(segment.row, equations);
                       return own;
                     });
    queue.flush();
    return before;
  });
  solve_all(target, join_split_rows(geometry_.rows_of(window.axis), equations_size(window.width)));
  return errors;
}

RowScorer::RowScorer(const Problem& problem, int threads)
    : geometry_(problem.geometry),
      threads_(threads),
      entries_(shared_layout<Entries>(problem, threads)) {}

Errors RowScorer::operator()(const float* point) const {
  return parallel_sum(entries_->tasks(), threads_, [&](std::size_t task) {
    const RowRange range = entries_->range(0, task);
    Buffer<float> tile(tile_size(geometry_), 0.0F);
    Errors errors;
    for (std::size_t n = 0; n + 1 < range.starts.size(); ++n) {
      const std::span entries(range.entries + range.starts[n], range.entries + range.starts[n + 1]);
      if (entries.empty()) continue;
      errors += row_errors(
          {geometry_, point, range.first_row + n, entries, Weighting::kEqual, 1, tile.data()});
    }
    return errors;
  });
}

std::unique_ptr<SumsPath> make_row_path(const Problem& problem, int threads) {
  return std::make_unique<RowPath>(problem, threads);
}

Cost row_path_cost(const Problem& problem) {
  constexpr double kSecondsPerColumn = 0.15e-9;
  constexpr double kSecondsPerGramCell = 0.008e-9;
  const Geometry& geometry = problem.geometry;
  const std::size_t visits = kAxes * problem.train.size();
  const std::size_t bytes =
      (visits + problem.valid.size()) * sizeof(Neighbours) +
      geometry.rows() * (sizeof(Segment) + 3 * sizeof(std::size_t)) +
      2 * kAxes * most_row_tasks(problem) * part_size(problem) * sizeof(float);
  const std::size_t gram_rows = problem.alternating ? window_columns(geometry) : 0;
  return {
      .bytes = static_cast<double>(bytes),
      .seconds = static_cast<double>((visits + kRowWork * geometry.rows()) * geometry.stride()) *
                 (kSecondsPerColumn + static_cast<double>(gram_rows) * kSecondsPerGramCell)};
}

}  // namespace tenfill::cpu
