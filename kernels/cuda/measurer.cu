// The moments are a few sums over millions of rows, so the only cost is reading those. Each axis's
// rows are dealt out to enough parts to fill the card, and a second kernel adds up the parts.

#include "alternating.hpp"
#include "cuda/device_tools.cuh"
#include "cuda/measurer.hpp"

namespace tenfill::cuda {
namespace {

/// A thread sums this many rows as floats, with their loads under way together, before it adds them
/// to its doubles. On a workstation's card a double costs as much as 64 floats.
constexpr unsigned kRowsPerBatch = 8;

/// A block takes one part of one axis, in a window of columns. Its threads lie over `depth` rows
/// at a time, so that they read consecutive memory however short a row is.
struct MomentsGrid {
  explicit MomentsGrid(const Geometry& geometry)
      : stride(static_cast<unsigned>(geometry.stride())),
        width(static_cast<unsigned>(window_columns(geometry))),
        depth(kThreads / width),
        windows(static_cast<unsigned>(divide_up(stride, width))) {
    constexpr std::size_t kBlocksToFill = 1024;
    const std::size_t batches = divide_up(std::ranges::max(geometry.shape), depth * kRowsPerBatch);
    parts = static_cast<unsigned>(std::min(batches, kBlocksToFill / windows));
    for (std::size_t axis = 0; axis <= kAxes; ++axis)
      first_rows.at[axis] = geometry.first_row(axis);
  }

  unsigned stride, width, depth, windows, parts;
  Values<std::size_t, kAxes + 1> first_rows{};
};

struct MeasuredRows {
  const float* counts;
  const Prior* priors;
  const float* point;
  const float* uncertainties;
};

/// The numbers of Moments, in their order: three by row, then three by entry.
constexpr unsigned kMomentSums = sizeof(Moments) / sizeof(double);

/// Sums one column of the rows `first`, `first + apart` and so on, and copies it to `next`.
__device__ Values<float, kMomentSums> sum_batch(const MeasuredRows& rows, std::size_t first,
                                                std::size_t end, unsigned apart, unsigned stride,
                                                unsigned column, float mean, float* next) {
  const std::size_t start = first * stride + column;
  const auto left = static_cast<unsigned>(
      end - first < kThreads * kRowsPerBatch ? end - first : kThreads * kRowsPerBatch);
  Values<float, kRowsPerBatch> x;
  Values<float, kMomentSums> sums{};
#pragma unroll
  for (unsigned n = 0; n < kRowsPerBatch; ++n) {
    // Rows beyond the end repeat the first, so that no load waits for a branch.
    const bool exists = n * apart < left;
    const unsigned down = exists ? n * apart : 0;
    x[n] = __ldg(rows.point + start + down * stride);
    const float uncertainty = __ldg(rows.uncertainties + start + down * stride);
    const float count = __ldg(rows.counts + first + down);
    const Values<float, 3> terms = {{x[n] - mean, (x[n] - mean) * (x[n] - mean), uncertainty}};
#pragma unroll
    for (unsigned term = 0; term < 3; ++term) {
      const float counted = exists && count >= 0 ? terms[term] : 0;
      sums[term] += counted;
      sums[3 + term] += count * counted;
    }
  }
#pragma unroll
  for (unsigned n = 0; n < kRowsPerBatch; ++n) {
    if (n * apart < left) (next + start)[n * apart * stride] = x[n];
  }
  return sums;
}

__global__ void __launch_bounds__(kThreads, 2)
    moments_kernel(const __grid_constant__ MomentsGrid grid, MeasuredRows rows,
                   const DeviceStep* step, double* parts) {
  const unsigned part = blockIdx.x % grid.parts;
  const unsigned window = blockIdx.x / grid.parts % grid.windows;
  const unsigned axis = blockIdx.x / grid.parts / grid.windows;
  const unsigned column = window * grid.width + threadIdx.x % grid.width;
  const unsigned level = threadIdx.x / grid.width;
  const bool takes_part = column < grid.stride && level < grid.depth;

  Values<double, kMomentSums> sums{};
  if (takes_part) {
    const float mean = rows.priors[axis * grid.stride + column].mean;
    float* next = step->next;
    const std::size_t end = grid.first_rows[axis + 1];
    const unsigned batch_rows = grid.depth * kRowsPerBatch;
    for (std::size_t row = grid.first_rows[axis] + part * batch_rows + level; row < end;
         row += grid.parts * batch_rows) {
      const auto batch = sum_batch(rows, row, end, grid.depth, grid.stride, column, mean, next);
#pragma unroll
      for (unsigned n = 0; n < kMomentSums; ++n) sums[n] += batch[n];
    }
  }

  auto& by_thread = block_shared<Values<Values<double, kThreads>, kMomentSums>>();
#pragma unroll
  for (unsigned n = 0; n < kMomentSums; ++n) by_thread[n][threadIdx.x] = sums[n];
  __syncthreads();
  if (!takes_part) return;
  for (unsigned n = level; n < kMomentSums; n += grid.depth) {
    double sum = 0;
    for (unsigned other = 0; other < grid.depth; ++other)
      sum += by_thread[n][other * grid.width + threadIdx.x % grid.width];
    parts[((part * kAxes + axis) * grid.stride + column) * kMomentSums + n] = sum;
  }
}

/// Four neighbouring numbers fill a sector, and eight lanes share out the parts of each.
constexpr unsigned kLanesPerMoment = 8;

/// Adds up `count` arrays of `size` numbers, a multiple of four.
__global__ void __launch_bounds__(kThreads)
    add_moments_kernel(const double* parts, unsigned count, std::size_t size, double* totals) {
  constexpr unsigned kApart = kWarp / kLanesPerMoment;
  const std::size_t at = thread_number() / kWarp * kApart + lane_number() % kApart;
  if (at >= size) return;
  double sum = 0;
#pragma unroll 8
  for (unsigned part = lane_number() / kApart; part < count; part += kLanesPerMoment)
    sum += parts[part * size + at];
  sum = sum_lanes<kApart, kWarp>(sum);
  if (lane_number() < kApart) totals[at] = sum;
}

std::size_t partial_moments(const Geometry& geometry) {
  return MomentsGrid(geometry).parts * kAxes * geometry.stride();
}

}  // namespace

Measurer::Measurer(const Problem& problem, const Stream& stream)
    : geometry_(problem.geometry),
      counts_(stream.upload<float>(moment_counts(problem))),
      parts_(partial_moments(geometry_)) {}

std::size_t Measurer::bytes(const Geometry& geometry) {
  return geometry.rows() * sizeof(float) + partial_moments(geometry) * sizeof(Moments);
}

void Measurer::operator()(const Stream& stream, const DeviceStep* step, const Prior* priors,
                          const float* point, const float* uncertainties, Moments* moments) const {
  const MomentsGrid grid(geometry_);
  auto* parts = reinterpret_cast<double*>(parts_.data());
  run_kernel(moments_kernel, kAxes * grid.windows * grid.parts, kThreads, stream, grid,
             MeasuredRows{counts_.data(), priors, point, uncertainties}, step, parts);
  const std::size_t numbers = kAxes * grid.stride * kMomentSums;
  run_per_item(add_moments_kernel, numbers * kLanesPerMoment, stream, parts, grid.parts, numbers,
               reinterpret_cast<double*>(moments));
}

}  // namespace tenfill::cuda
