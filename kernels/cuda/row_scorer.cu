#include "cuda/entry_layout.cuh"
#include "cuda/row_scorer.hpp"

namespace tenfill::cuda {
namespace {

/// They take the quads of an entry's rows in turn, so that every load uses whole cache lines.
constexpr unsigned kLanesPerEntry = 8;

/// Returns the prediction to all lanes of the entry. No lane of the warp may stay away.
__device__ float predict_entry(const Columns& columns, const float* point,
                               const DeviceEntry& entry) {
  float prediction = 0;
  for (unsigned column = 4 * (threadIdx.x % kLanesPerEntry); column < columns.stride;
       column += 4 * kLanesPerEntry) {
    const Quad x = load_quad(point + std::size_t{entry.i} * columns.stride + column);
    const Quad p = load_quad(point + std::size_t{entry.j} * columns.stride + column);
    const Quad q = load_quad(point + std::size_t{entry.k} * columns.stride + column);
#pragma unroll
    for (unsigned n = 0; n < 4; ++n) {
      prediction +=
          x[n] * columns.slope(column + n, p[n], q[n]) + columns.rest(column + n, p[n], q[n]);
    }
  }
  return sum_lanes<1, kLanesPerEntry>(prediction);
}

__global__ void __launch_bounds__(kThreads)
    row_errors_kernel(const DeviceEntry* entries, std::size_t count, Columns columns,
                      const float* point, Errors* parts) {
  float squared = 0;
  float absolute = 0;
  for (std::size_t first = thread_number() / kWarp * (kWarp / kLanesPerEntry); first < count;
       first += grid_threads() / kLanesPerEntry) {
    const std::size_t at = first + lane_number() / kLanesPerEntry;
    const DeviceEntry entry = entries[at < count ? at : first];
    const float error = entry.value - predict_entry(columns, point, entry);
    if (at >= count || threadIdx.x % kLanesPerEntry != 0) continue;
    squared += error * error;
    absolute += fabsf(error);
  }
  store_block_errors(squared, absolute, parts);
}

}  // namespace

struct RowScorer::Entries : DeviceArray<DeviceEntry> {
  Entries(const Problem& problem, const Stream& stream)
      : DeviceArray<DeviceEntry>(upload_as_rows(problem, problem.valid, stream)) {}
};

RowScorer::RowScorer(const Problem& problem, const Stream& stream)
    : columns_(problem.geometry), entries_(shared_layout<Entries>(problem, stream)) {}

std::size_t RowScorer::error_parts() const {
  return summing_blocks(entries_->size() * kLanesPerEntry);
}

void RowScorer::operator()(const Stream& stream, const float* point, Errors* parts) const {
  run_kernel(row_errors_kernel, error_parts(), kThreads, stream, entries_->data(), entries_->size(),
             columns_, point, parts);
}

}  // namespace tenfill::cuda
