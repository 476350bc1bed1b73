#pragma once

#include <optional>
#include <vector>

#include "backend.hpp"
#include "runtime/mix.hpp"

// Alternating least squares. With the other axes fixed, the prediction is linear in a
// row, with the slopes s. The row's equations are the Gram matrix  G = sum w s s^T  and the descent
// direction  g = sum w (y - yhat) s,  plus the prior. Sweeps of exact steps along each column,
//
//     x_c <- max(lowest, x_c + g_c / G_cc),
//
// then lower the loss of every row of the axis at once. The bound `lowest` is 0, or none if signed.
//
// On the table path, a dense row takes for G a share of the matrix that it would have if all its
// cells were observed. That is the same for the whole axis, and g is still exact. So are the
// solutions, and only the way to them differs.

namespace tenfill {

inline constexpr unsigned kSweeps = 3;
inline constexpr unsigned kDenseSweeps = 8;  ///< They cost little beside so many entries.

/// A column with a smaller G_cc has no effect on the loss that a float could show, and stays.
inline constexpr float kLeastDiagonal = 1e-15F;

/// A Gram matrix costs the square of its width, so a long row is solved a window at a time.
inline constexpr std::size_t kWindowColumns = 64;

inline std::size_t window_columns(const Geometry& geometry) {
  return std::min(kWindowColumns, geometry.stride());
}

/// A row's equations: `width` rows of the Gram matrix, the descent direction, and the weight.
constexpr std::size_t equations_size(std::size_t width) { return (width + 2) * width; }

/// The least share of its cells that a dense row has.
inline constexpr double kLeastDensity = 0.25;

/// A dense row's share of the full Gram matrix is its density, but at least this. The true matrix
/// is at most the full one, so a step is less than twice too long, and still lowers the loss.
inline constexpr float kLeastGramShare = 0.6F;

/// The columns of one axis that are solved together.
struct Window {
  std::size_t axis;
  std::size_t first, width;  ///< Multiples of the rows' alignment.
  bool last;                 ///< Whether the step ends with it.
};

/// A bit for each column of a window, which is set if a draw moves it up. `start` is the place of
/// the window's first parameter among all.
constexpr std::uint64_t upward_columns(const Draw& draw, std::size_t start) {
  return mix(draw.seed + kGoldenRatio * start);
}

/// The passes of an alternating step. They may only queue their work.
class AlternatingPasses {
 public:
  virtual ~AlternatingPasses() = default;

  /// Finds the look-ahead point.
  virtual void extrapolate(const Step& step) = 0;

  /// Moves the window of the point. The last one also sums the training errors, from before it.
  virtual void solve(const Step& step, const Window& window) = 0;

  /// Leaves the point in `step.next`, and sums its moments.
  virtual void measure(const Step& step) = 0;

  /// Only after a draw: moves the point to the new mean, and leaves that in `step.mean`.
  virtual void average(const Step& step) = 0;

  /// Sums the errors of the result over the validation entries.
  virtual void score() = 0;
};

/// The trial must have one step, since the next one's priors follow from its moments.
void run_passes(AlternatingPasses& passes, const Trial& trial, const Geometry& geometry);

/// How the table path shares out the rows that move.
class RowsByDensity {
 public:
  explicit RowsByDensity(const Problem& problem);

  /// The count of each dense row that moves, and 0 for the others.
  const std::vector<std::uint32_t>& dense_counts() const { return dense_counts_; }

  /// If other rows move, `problem` with only their entries, and with all remaining rows frozen.
  /// This must outlive it.
  std::optional<Problem> sparse_part(const Problem& problem) const;

 private:
  std::vector<std::uint32_t> dense_counts_;
  std::vector<std::uint32_t> sparse_counts_;
  std::vector<bool> not_sparse_;
  Buffer<Entry> entries_;
  std::shared_ptr<LayoutCache> layouts_ = std::make_shared<LayoutCache>();
};

/// What a row counts for in the moments: its entries, or -1 if it is not trained, or is
/// another rank's duty.
std::vector<float> moment_counts(const Problem& problem);

}  // namespace tenfill
