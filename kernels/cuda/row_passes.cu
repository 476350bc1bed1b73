// Cuts the rows into segments, holds the memory between the kernels, and queues those in order.

#include "cuda/row_kernels.cuh"
#include "cuda/row_passes.cuh"
#include "cuda/row_scorer.hpp"

namespace tenfill::cuda {
namespace {

/// A segment is long enough to repay writing its Gram matrix, and short enough for an axis's to
/// fill the card. The cap is for skewed data, where a pass ends only when its longest segment does.
std::size_t row_segment_length(const Problem& problem) {
  constexpr std::size_t kWarpsToFill = 4096;
  return std::clamp<std::size_t>(round_up(problem.train.size() / kWarpsToFill, kWarp), 256, 4096);
}

/// Enough rows to fill the card.
constexpr std::size_t kRoundBytes = 64 << 20;

/// The floats of one segment's sums.
std::size_t sums_size(const Problem& problem) {
  const Geometry& geometry = problem.geometry;
  return problem.alternating ? equations_size(window_columns(geometry)) : 2 * geometry.stride();
}

class RowPath final : public RowScoredPath {
 public:
  RowPath(const Problem& problem, std::size_t lanes, const Stream& stream)
      : RowScoredPath(problem, stream), passes_(problem, lanes, stream) {}

  void accumulate(std::size_t lane, const Stream& stream, const DeviceStep* step,
                  const float* point, float* sums, Errors* parts) const override {
    passes_.accumulate(lane, stream, step, point, sums, parts);
  }

  std::size_t training_parts() const override { return passes_.error_parts(); }

 private:
  RowPasses passes_;
};

}  // namespace

struct RowPasses::Layout : EntryLayout {
  Layout(const Problem& problem, const Stream& stream)
      : Layout(problem, RowSegments(problem, row_segment_length(problem)), stream) {}
  Layout(const Problem& problem, RowSegments segmented, const Stream& stream)
      : EntryLayout(problem, segmented, stream),
        rows(std::move(segmented)),
        scored(rows.segments_of(problem.geometry.rows_of(kAxes - 1))) {}

  RowSegments rows;
  Places scored;  ///< The segments of the last axis, which sum the training errors.
};

RowPasses::RowPasses(const Problem& problem, std::size_t lanes, const Stream& stream)
    : geometry_(problem.geometry),
      columns_(problem.geometry),
      weighting_(problem.weighting),
      layout_(shared_layout<Layout>(problem, stream)),
      moving_counts_(stream.upload<std::uint32_t>(problem.moving_counts())),
      rounds_(problem, kRoundBytes, /*threads=*/1),
      outbox_(stream.zeros<float>(rounds_.outbox_size())),
      host_outbox_(rounds_.outbox_size()) {
  std::size_t parts = layout_->partial_rows;
  if (problem.alternating) {
    // It takes one axis at a time, so the axes share their memory.
    parts = 0;
    std::size_t split_rows = 0;
    for (std::size_t axis = 0; axis < kAxes; ++axis) {
      parts = std::max(parts, layout_->rows.parts_of(geometry_.rows_of(axis)).size());
      split_rows =
          std::max(split_rows, layout_->rows.split_rows_of(geometry_.rows_of(axis)).size());
    }
    split_totals_ = DeviceArray<float>(split_rows * sums_size(problem));
  }
  for (std::size_t lane = 0; lane < lanes; ++lane) {
    scratch_.push_back({DeviceArray<float>(parts * sums_size(problem)),
                        DeviceArray<Quad>(layout_->scored.size())});
  }
}

std::size_t RowPasses::error_parts() const { return summing_blocks(layout_->scored.size()); }

SegmentGrid RowPasses::grid_of(std::size_t lane, const DeviceStep* step, Places segments,
                               bool scored) const {
  Quad* errors = scratch_[lane].segment_errors.data();
  return {layout_->segments.data() + segments.begin,
          segments.size(),
          layout_->neighbours.data(),
          layout_->values.data(),
          weighting_,
          step,
          scored ? errors + (segments.begin - layout_->scored.begin) : nullptr};
}

void RowPasses::accumulate(std::size_t lane, const Stream& stream, const DeviceStep* step,
                           const float* point, float* sums, Errors* parts) const {
  const std::size_t size = 2 * geometry_.stride();
  const SegmentSums targets = {{scratch_[lane].partial_sums.data(), size}, {sums, size}};
  const Places unscored = {0, layout_->scored.begin};
  sum_segments(grid_of(lane, step, unscored, false), columns_, point, targets, stream);
  sum_segments(grid_of(lane, step, layout_->scored, true), columns_, point, targets, stream);
  layout_->add_split_rows({0, layout_->split_rows.size()}, targets.parts, targets.rows,
                          TotalsBy::kRow, stream);
  sum_errors_of_segments(scratch_[lane].segment_errors, parts, stream);
}

void RowPasses::queue_rows(const Stream& stream, const DeviceStep* step, const WindowTarget& target,
                           RowSpan rows, float* equations, bool scored) const {
  const std::size_t size = equations_size(target.width);
  const Places splits = layout_->rows.split_rows_of(rows);
  const SegmentSums targets = {
      {scratch_.front().partial_sums.data(), size, layout_->rows.parts_of(rows).begin},
      {equations, size, rows.first}};
  solve_segments(grid_of(0, step, layout_->rows.segments_of(rows), scored), target,
                 moving_counts_.data(), targets, stream);
  if (equations != nullptr) {
    layout_->add_split_rows(splits, targets.parts, targets.rows, TotalsBy::kRow, stream);
    return;
  }
  const SumsList totals = {split_totals_.data(), size, splits.begin};
  layout_->add_split_rows(splits, targets.parts, totals, TotalsBy::kPlace, stream);
  solve_listed(totals, splits.size(), layout_->split_rows.data(), target, moving_counts_.data(),
               stream);
}

void RowPasses::solve_shared(const Stream& stream, const DeviceStep* step, const Window& window,
                             const WindowTarget& target, bool scored) {
  using Slice = EquationRounds::Slice;
  const std::size_t size = equations_size(window.width);
  const auto write = [&](std::span<const Slice> slices) {
    for (const auto& [rows, offset] : slices)
      queue_rows(stream, step, target, rows, outbox_.data() + offset, scored);
    stream.copy(outbox_.data(), host_outbox_.data(),
                slices.back().offset + slices.back().rows.count * size, cudaMemcpyDeviceToHost);
    stream.wait();
  };
  const auto solve_own = [&](const Slice& own) {
    stream.copy(host_outbox_.data() + own.offset, outbox_.data(), own.rows.count * size,
                cudaMemcpyHostToDevice);
    solve_listed({outbox_.data(), size, own.rows.first}, own.rows.count, nullptr, target,
                 moving_counts_.data(), stream);
  };
  rounds_.run(window, host_outbox_.data(), write, solve_own);

  float* rows = target.point + geometry_.first_row(window.axis) * geometry_.stride();
  const std::span<float> solved =
      staging_.fetch(rows, geometry_.shape[window.axis] * geometry_.stride(), stream);
  rounds_.share_solutions(window.axis, solved.data());
  stream.copy(solved.data(), rows, solved.size(), cudaMemcpyHostToDevice);
}

void RowPasses::solve(const Stream& stream, const DeviceStep* step, const Window& window,
                      const WindowTarget& target, Errors* parts) {
  const bool scored = parts != nullptr;
  if (rounds_.covers(window.axis)) {
    solve_shared(stream, step, window, target, scored);
  } else {
    queue_rows(stream, step, target, geometry_.rows_of(window.axis), nullptr, scored);
  }
  if (scored) sum_errors_of_segments(scratch_.front().segment_errors, parts, stream);
}

std::unique_ptr<SumsPath> make_row_path(const Problem& problem, std::size_t lanes,
                                        const Stream& stream) {
  return std::make_unique<RowPath>(problem, lanes, stream);
}

Cost row_path_cost(const Problem& problem, std::size_t lanes) {
  const double seconds_per_column = problem.alternating ? 3.5e-12 : 2e-12;
  const std::size_t visits = kAxes * problem.train.size();
  // An axis has at most this many split rows, and twice as many parts.
  const std::size_t most_split_rows = problem.train.size() / row_segment_length(problem);
  const std::size_t most_parts = 2 * kAxes * most_split_rows;
  const std::size_t most_sums = problem.alternating ? 3 * most_split_rows : lanes * most_parts;
  const std::size_t bytes =
      EntryLayout::bytes(problem) + problem.valid.size_bytes() +
      (problem.geometry.rows() + most_parts) * (sizeof(Segment) + lanes * sizeof(Quad)) +
      most_sums * sums_size(problem) * sizeof(float) +
      (problem.alternating && !problem.shard.is_whole() ? kRoundBytes : 0);
  return {static_cast<double>(bytes),
          static_cast<double>(visits * problem.geometry.stride()) * seconds_per_column};
}

}  // namespace tenfill::cuda
