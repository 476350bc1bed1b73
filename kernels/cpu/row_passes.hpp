#pragma once

#include <array>
#include <vector>

#include "cpu/grouped_entries.hpp"
#include "segments.hpp"
#include "team_backend.hpp"

namespace tenfill::cpu {

/// Entry-wise passes for any model and weighting: one for each axis, a row at a time.
class RowPasses {
 public:
  RowPasses(const Problem& problem, int threads);

  /// Writes every row's tops and bottoms, and returns the training errors.
  Errors accumulate(const float* point, const Update& update, float* sums);

  /// Moves the window. Returns the training errors from before, if it is the last one.
  Errors solve(const WindowTarget& target);

 private:
  struct Groups;

  /// Adds tasks of about `work` entries for the segments of these rows.
  void cut_tasks(RowSpan rows, std::size_t work, std::vector<Places>& tasks) const;

  /// Calls `work(segment, its entries, the place of its sums)` for a task's segments. That place is
  /// null unless the row is split.
  template <class Work>
  Errors for_segments(const Places& task, const Window& window, const float* point,
                      const Update& update, const Work& work);

  /// Adds up the parts, which have `size` floats, of those rows that are split and that move.
  std::vector<RowToSolve> join_split_rows(RowSpan rows, std::size_t size);

  void solve_all(const WindowTarget& target, std::span<const RowToSolve> rows) const;

  /// Writes the equations of this rank's entries to the outbox, and returns their errors.
  Errors write_equations(std::span<const EquationRounds::Slice> slices, const Step& step,
                         const Window& window, const float* point);

  Errors solve_shared(const WindowTarget& target);

  Geometry geometry_;
  Weighting weighting_;
  std::size_t entries_;
  std::vector<std::uint32_t> moving_counts_;
  int threads_;
  RowSegments rows_;
  std::shared_ptr<const Groups> groups_;
  std::array<std::vector<Places>, kAxes> tasks_;  ///< Among the segments.
  std::size_t part_size_;
  Buffer<float> parts_;
  EquationRounds rounds_;
  Buffer<float> outbox_;
};

/// The validation errors of any model.
class RowScorer {
 public:
  RowScorer(const Problem& problem, int threads);

  Errors operator()(const float* point) const;

 private:
  struct Entries;

  Geometry geometry_;
  int threads_;
  std::shared_ptr<const Entries> entries_;
};

}  // namespace tenfill::cpu
