// With X the rows of the longest axis, and S their slopes for each pair (m, s), the predictions are
// X S^T plus a rest for each pair. With Q a quantity at the observed cells, X has the sums Q S, and
// those of the other two axes follow from the small matrix Q^T X.

#include "cuda/cube.cuh"
#include "cuda/device_entry.cuh"
#include "cuda/row_scorer.hpp"

namespace tenfill::cuda {
namespace {

constexpr std::size_t kUploadEntries = 1 << 22;

struct CubeShape {
  unsigned longest, middle, shortest;  ///< The axes.
  std::size_t pairs, short_rows;
};

__global__ void __launch_bounds__(kThreads)
    unfold_kernel(const DeviceEntry* entries, std::size_t count, CubeShape unfolding, double scale,
                  float* values) {
  if (thread_number() >= count) return;
  const DeviceEntry entry = entries[thread_number()];
  values[entry.index(unfolding.longest) * unfolding.pairs +
         entry.index(unfolding.middle) * unfolding.short_rows + entry.index(unfolding.shortest)] =
      scaled(entry.value, scale);
}

__global__ void __launch_bounds__(kThreads)
    with_ones_kernel(const float* point, std::size_t size, Columns columns, float* with_ones) {
  const std::size_t at = thread_number();
  if (at < size) with_ones[at] = at % columns.stride == columns.pairwise_rank ? 1 : point[at];
}

/// A warp takes a pair.
__global__ void __launch_bounds__(kThreads)
    pair_slopes_kernel(const float* middle, const float* shortest, std::size_t pairs,
                       std::size_t short_rows, Columns columns, float* slopes, float* rests) {
  const std::size_t pair = thread_number() / kWarp;
  if (pair >= pairs) return;
  float rest = 0;
  for (unsigned column = threadIdx.x % kWarp; column < columns.stride; column += kWarp) {
    const float p = middle[pair / short_rows * columns.stride + column];
    const float q = shortest[pair % short_rows * columns.stride + column];
    slopes[pair * columns.stride + column] = columns.slope(column, p, q);
    rest += columns.rest(column, p, q);
  }
  rest = sum_lanes<1, kWarp>(rest);
  if (threadIdx.x % kWarp == 0) rests[pair] = rest;
}

__global__ void __launch_bounds__(kThreads)
    observed_values_kernel(const float* values, std::size_t size, float* cells) {
  const std::size_t at = thread_number();
  if (at < size) cells[at] = isnan(values[at]) ? 0 : values[at];
}

/// Turns X S^T into the predictions or the residuals.
__global__ void __launch_bounds__(kThreads)
    mask_cells_kernel(const float* values, const float* rests, std::size_t size, std::size_t pairs,
                      bool residuals, float* cells, Errors* parts) {
  float squared = 0;
  float absolute = 0;
  unsigned count = 0;
  const std::size_t pair_step = grid_threads() % pairs;
  std::size_t pair = thread_number() % pairs;
  for (std::size_t at = thread_number(); at < size; at += grid_threads()) {
    const float value = __ldcs(values + at);
    const float prediction = cells[at] + rests[pair];
    const bool observed = !isnan(value);
    const float residual = observed ? value - prediction : 0;
    cells[at] = residuals || !observed ? residual : prediction;
    squared += residual * residual;
    absolute += fabsf(residual);
    count += observed ? 1 : 0;
    pair += pair_step;
    if (pair >= pairs) pair -= pairs;
  }
  store_block_errors(squared, absolute, parts);
  const double weight = sum_block<2>(count);
  if (threadIdx.x == 0) parts[blockIdx.x].weight = weight;
}

/// One of the two shorter axes, and the other, which is summed over.
struct Fold {
  std::size_t rows, other_rows;
  std::size_t step, other_step;  ///< Between their pairs.
  const float* others;
  float* sums;
};

/// `by_pair` holds the sums of Q times X, and in the bias column those of Q alone.
__global__ void __launch_bounds__(kThreads)
    fold_pairs_kernel(const float* by_pair, Columns columns, Fold fold) {
  const std::size_t row = thread_number() / columns.stride;
  const auto column = static_cast<unsigned>(thread_number() % columns.stride);
  if (row >= fold.rows) return;
  float sum = 0;
#pragma unroll 4
  for (std::size_t other = 0; other < fold.other_rows; ++other) {
    const float* sums = by_pair + (row * fold.step + other * fold.other_step) * columns.stride;
    const float q = fold.others[other * columns.stride + column];
    if (column < columns.pairwise_rank) sum += sums[column] + sums[columns.pairwise_rank] * q;
    if (column == columns.pairwise_rank) sum += sums[column];
    if (column > columns.pairwise_rank) sum += sums[column] * q;
  }
  fold.sums[2 * row * columns.stride + column] = sum;
}

class CubePath final : public RowScoredPath {
 public:
  CubePath(const Problem& problem, std::size_t lanes, const Stream& stream)
      : RowScoredPath(problem, stream), cube_(problem, lanes, stream) {}

  void accumulate(std::size_t lane, const Stream& stream, const DeviceStep* /*step*/,
                  const float* point, float* sums, Errors* parts) const override {
    cube_.prepare(lane, stream, point);
    cube_.accumulate(lane, stream, Cube::Quantity::kValues, kAxes, point, sums, parts);
    cube_.accumulate(lane, stream, Cube::Quantity::kPredictions, kAxes, point, sums, parts);
  }

  std::size_t training_parts() const override { return cube_.error_parts(); }

 private:
  Cube cube_;
};

}  // namespace

/// NaN where a cell is not observed.
struct Cube::Cells : DeviceArray<float> {
  Cells(const Problem& problem, const Stream& stream)
      : DeviceArray<float>(static_cast<std::size_t>(problem.geometry.cells())) {
    constexpr int kNanBytes = 0xff;
    check(cudaMemsetAsync(data(), kNanBytes, size() * sizeof(float), stream.get()), "clear memory");
    const Geometry& geometry = problem.geometry;
    const auto axes = geometry.axes_by_length();
    const CubeShape unfolding = {static_cast<unsigned>(axes[0]), static_cast<unsigned>(axes[1]),
                                 static_cast<unsigned>(axes[2]),
                                 geometry.shape[axes[1]] * geometry.shape[axes[2]],
                                 geometry.shape[axes[2]]};
    const DeviceArray<DeviceEntry> batch(std::min(kUploadEntries, problem.train.size()));
    for (std::size_t first = 0; first < problem.train.size(); first += batch.size()) {
      const std::size_t count = std::min(batch.size(), problem.train.size() - first);
      upload_entries(problem.train.subspan(first, count), batch.data(), stream);
      run_per_item(unfold_kernel, count, stream, batch.data(), count, unfolding, 1 / problem.unit,
                   data());
    }
    stream.wait();
  }
};

Cube::Cube(const Problem& problem, std::size_t lanes, const Stream& stream)
    : geometry_(problem.geometry),
      axes_(geometry_.axes_by_length()),
      values_(shared_layout<Cells>(problem, stream)) {
  using Numbers = DeviceArray<float>;
  const std::size_t pair_rows = pairs() * geometry_.stride();
  for (std::size_t lane = 0; lane < lanes; ++lane) {
    scratch_.push_back({Numbers(geometry_.size()), Numbers(pair_rows), Numbers(pairs()),
                        Numbers(values_->size()), Numbers(pair_rows),
                        DeviceArray<std::byte>(Blas::workspace_bytes())});
  }
}

std::size_t Cube::error_parts() const { return summing_blocks(values_->size()); }

void Cube::prepare(std::size_t lane, const Stream& stream, const float* point) const {
  const Scratch& scratch = scratch_[lane];
  const Columns columns(geometry_);
  run_per_item(with_ones_kernel, geometry_.size(), stream, point, geometry_.size(), columns,
               scratch.with_ones.data());
  run_per_item(pair_slopes_kernel, pairs() * kWarp, stream, point + first_row(1) * columns.stride,
               point + first_row(2) * columns.stride, pairs(), rows(2), columns,
               scratch.slopes.data(), scratch.rests.data());
}

void Cube::accumulate(std::size_t lane, const Stream& stream, Quantity quantity, std::size_t axis,
                      const float* point, float* sums, Errors* parts) const {
  const Scratch& scratch = scratch_[lane];
  const std::size_t stride = geometry_.stride();
  float* cells = scratch.cells.data();
  const auto multiply = [&](const Product& product) {
    blas_.multiply(product, stream, scratch.workspace);
  };
  if (quantity == Quantity::kValues) {
    run_per_item(observed_values_kernel, values_->size(), stream, values_->data(), values_->size(),
                 cells);
  } else {
    multiply({rows(0),
              stride,
              pairs(),
              {point + first_row(0) * stride, stride},
              {.data = scratch.slopes.data(), .stride = stride, .transposed = true},
              {cells, pairs()}});
    run_kernel(mask_cells_kernel, error_parts(), kThreads, stream, values_->data(),
               scratch.rests.data(), values_->size(), pairs(), quantity == Quantity::kResiduals,
               cells, parts);
  }

  const auto wanted = [&](std::size_t place) { return axis == kAxes || axis == axes_[place]; };
  const auto sums_of = [&](std::size_t place) {
    return sums + (2 * first_row(place) + (quantity == Quantity::kPredictions ? 1 : 0)) * stride;
  };
  if (wanted(0)) {
    multiply({rows(0),
              pairs(),
              stride,
              {cells, pairs()},
              {scratch.slopes.data(), stride},
              {sums_of(0), 2 * stride}});
  }
  if (!wanted(1) && !wanted(2)) return;
  multiply({pairs(),
            rows(0),
            stride,
            {.data = cells, .stride = pairs(), .transposed = true},
            {scratch.with_ones.data() + first_row(0) * stride, stride},
            {scratch.by_pair.data(), stride}});
  const auto fold = [&](std::size_t place, std::size_t other, std::size_t step,
                        std::size_t other_step) {
    if (!wanted(place)) return;
    run_per_item(fold_pairs_kernel, rows(place) * stride, stream, scratch.by_pair.data(),
                 Columns(geometry_),
                 Fold{rows(place), rows(other), step, other_step, point + first_row(other) * stride,
                      sums_of(place)});
  };
  fold(1, 2, rows(2), 1);
  fold(2, 1, 1, rows(2));
}

void Cube::multiply_rows(std::size_t lane, const Stream& stream, std::size_t axis,
                         float* product) const {
  const Scratch& scratch = scratch_[lane];
  const std::size_t stride = geometry_.stride();
  const float* first = scratch.with_ones.data() + geometry_.first_row(axis) * stride;
  blas_.multiply({stride,
                  geometry_.shape[axis],
                  stride,
                  {.data = first, .stride = stride, .transposed = true},
                  {first, stride},
                  {product, stride}},
                 stream, scratch.workspace);
}

std::unique_ptr<SumsPath> make_cube_path(const Problem& problem, std::size_t lanes,
                                         const Stream& stream) {
  return std::make_unique<CubePath>(problem, lanes, stream);
}

Cost cube_path_cost(const Problem& problem, std::size_t lanes) {
  constexpr double kSecondsPerCellAndColumn = 0.75e-12;
  const Geometry& geometry = problem.geometry;
  const auto stride = static_cast<double>(geometry.stride());
  const double pairs = geometry.cells_per_row(geometry.axes_by_length()[0]);
  const double lane_floats =
      static_cast<double>(geometry.size()) + pairs * (2 * stride + 1) + geometry.cells();
  const double lane_bytes =
      sizeof(float) * lane_floats + static_cast<double>(Blas::workspace_bytes());
  const std::size_t entry_bytes =
      problem.valid.size_bytes() + std::min(kUploadEntries, problem.train.size()) * sizeof(Entry);
  return {sizeof(float) * geometry.cells() + static_cast<double>(entry_bytes) +
              static_cast<double>(lanes) * lane_bytes,
          geometry.cells() * stride * kSecondsPerCellAndColumn};
}

}  // namespace tenfill::cuda
