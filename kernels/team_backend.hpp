#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "alternating.hpp"
#include "backend.hpp"

// A step is a sum over entries. Each rank runs a back end on its own entries, which settle the rows
// of the cut axis. For the shared rows, the sums of all ranks meet between two passes.

namespace tenfill {

/// Wraps a rank's back end, and returns the outcomes of the whole team.
std::unique_ptr<Backend> make_team_backend(std::unique_ptr<Backend> local, Team& team);

/// The alternating step of shared rows. A row's equations are far larger than the row, so they are
/// added up only on the rank whose duty it is, a few rows at a time, and the solutions go to all.
/// A Gram matrix is symmetric, so only one triangle is sent.
class EquationRounds {
 public:
  /// Rows whose equations lie one after the other in the outbox, from `offset`.
  struct Slice {
    RowSpan rows;
    std::size_t offset;
  };

  EquationRounds(const Problem& problem, std::size_t round_bytes, int threads);

  /// Whether the axis is shared and has a row that moves. That is the same on all ranks.
  bool covers(std::size_t axis) const { return covers_[axis]; }

  /// In floats; 0 if no axis is covered.
  std::size_t outbox_size() const { return outbox_size_; }

  /// In each round, `write` fills the outbox with the equations of this rank's entries, in one
  /// slice for each rank. `solve` then finds those of all entries in this rank's slice.
  void run(const Window& window, float* outbox,
           const std::function<void(std::span<const Slice>)>& write,
           const std::function<void(const Slice&)>& solve);

  /// Gives every rank the rows that the others have solved. `rows` are those of the axis.
  void share_solutions(std::size_t axis, float* rows) const;

 private:
  void add_up(std::span<const Slice> slices, std::size_t width, float* outbox);

  Shard shard_;
  Geometry geometry_;
  int threads_;
  std::array<bool, kAxes> covers_{};
  std::size_t slice_rows_ = 0, outbox_size_ = 0;
  Buffer<float> inbox_;
};

}  // namespace tenfill
