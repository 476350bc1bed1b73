#pragma once

#include <vector>

#include "cuda/row_solver.cuh"
#include "cuda/row_tiles.cuh"
#include "cuda/staging.hpp"
#include "team_backend.hpp"

namespace tenfill::cuda {

/// Entry-wise passes for any model and weighting. The calls only queue work, unless they
/// have to wait for a team.
class RowPasses {
 public:
  RowPasses(const Problem& problem, std::size_t lanes, const Stream& stream);

  /// The sums that add up to the training errors.
  std::size_t error_parts() const;

  /// Writes each row's tops, followed by its bottoms.
  void accumulate(std::size_t lane, const Stream& stream, const DeviceStep* step,
                  const float* point, float* sums, Errors* parts) const;

  /// Moves a window. `parts` is null unless it is the last one.
  void solve(const Stream& stream, const DeviceStep* step, const Window& window,
             const WindowTarget& target, Errors* parts);

 private:
  struct Layout;

  struct Scratch {
    DeviceArray<float> partial_sums;
    DeviceArray<Quad> segment_errors;  ///< Of the last axis.
  };

  /// If the segments are `scored`, they must be of the last axis, and leave their errors.
  SegmentGrid grid_of(std::size_t lane, const DeviceStep* step, Places segments, bool scored) const;

  /// Solves the rows or, given `equations`, only writes those of one row after the other there.
  void queue_rows(const Stream& stream, const DeviceStep* step, const WindowTarget& target,
                  RowSpan rows, float* equations, bool scored) const;

  void solve_shared(const Stream& stream, const DeviceStep* step, const Window& window,
                    const WindowTarget& target, bool scored);

  Geometry geometry_;
  Columns columns_;
  Weighting weighting_;
  std::shared_ptr<const Layout> layout_;
  DeviceArray<std::uint32_t> moving_counts_;
  std::vector<Scratch> scratch_;     ///< One for each lane.
  DeviceArray<float> split_totals_;  ///< The equations of one axis's split rows.
  EquationRounds rounds_;
  DeviceArray<float> outbox_;
  PinnedArray<float> host_outbox_;
  Staging staging_;
};

}  // namespace tenfill::cuda
