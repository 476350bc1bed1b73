#include "alternating.hpp"

#include <algorithm>
#include <stdexcept>

namespace tenfill {

void run_passes(AlternatingPasses& passes, const Trial& trial, const Geometry& geometry) {
  if (trial.size() != 1) throw std::length_error("an alternating trial has one step");
  const Step& step = trial.front();
  const std::size_t stride = geometry.stride();
  passes.extrapolate(step);
  for (std::size_t axis = 0; axis < kAxes; ++axis) {
    for (std::size_t first = 0; first < stride; first += kWindowColumns) {
      const std::size_t width = std::min(kWindowColumns, stride - first);
      passes.solve(step, {axis, first, width, axis + 1 == kAxes && first + width == stride});
    }
  }
  passes.measure(step);
  if (step.mean != nullptr) passes.average(step);
  passes.score();
}

RowsByDensity::RowsByDensity(const Problem& problem) : dense_counts_(problem.moving_counts()) {
  const Geometry& geometry = problem.geometry;
  const Geometry whole = problem.whole_geometry();
  std::vector<std::uint8_t> is_sparse(geometry.rows());
  for (std::size_t axis = 0; axis < kAxes; ++axis) {
    for (auto row = geometry.first_row(axis); row < geometry.first_row(axis + 1); ++row) {
      std::uint32_t& count = dense_counts_[row];
      if (count == 0 || count >= kLeastDensity * whole.cells_per_row(axis)) continue;
      is_sparse[row] = 1;
      count = 0;
    }
  }
  if (std::ranges::max(is_sparse) == 0) return;

  not_sparse_.assign(is_sparse.begin(), is_sparse.end());
  not_sparse_.flip();
  sparse_counts_.resize(geometry.rows());
  const Shape first = {0, geometry.first_row(1), geometry.first_row(2)};
  for (const Entry& entry : problem.train) {
    const Shape rows = {entry.index[0], first[1] + entry.index[1], first[2] + entry.index[2]};
    if (is_sparse[rows[0]] + is_sparse[rows[1]] + is_sparse[rows[2]] == 0) continue;
    entries_.push_back(entry);
    for (const std::size_t row : rows) ++sparse_counts_[row];
  }
}

std::optional<Problem> RowsByDensity::sparse_part(const Problem& problem) const {
  if (sparse_counts_.empty()) return std::nullopt;
  Problem part = problem;
  part.train = entries_;
  part.valid = {};
  part.held_counts = sparse_counts_;
  part.frozen = not_sparse_;
  part.layouts = layouts_;
  return part;
}

std::vector<float> moment_counts(const Problem& problem) {
  std::vector<float> counts(problem.counts.size(), -1);
  for (std::size_t axis = 0; axis < kAxes; ++axis) {
    const RowSpan duty = problem.shard.duty(problem.geometry, axis, problem.team().rank());
    for (std::size_t row = duty.first; row < duty.end(); ++row) {
      if (problem.is_trained(row)) counts[row] = static_cast<float>(problem.counts[row]);
    }
  }
  return counts;
}

}  // namespace tenfill
