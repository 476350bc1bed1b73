#include "cuda/device_tools.cuh"
#include "cuda/update.hpp"

namespace tenfill::cuda {
namespace {

__device__ float look_ahead(float x, float previous, const Update& update, float lowest) {
  const float push = update.momentum * (x - previous);
  if (update.extrapolation == Extrapolation::kClipped) return fmaxf(x + push, x / 2);
  if (update.extrapolation == Extrapolation::kProjected) return fmaxf(x + push, lowest);
  if (update.extrapolation == Extrapolation::kVelocity) return x + fmaxf(0, push);
  const float total = x + previous;
  return total > 0 ? x * ((total + push) / (total - push)) : 0;
}

__global__ void __launch_bounds__(kThreads)
    extrapolate_kernel(const DeviceStep* step, std::size_t size, float lowest, float* point) {
  const std::size_t at = 4 * thread_number();
  if (at >= size) return;
  const Update update = step->update;
  Quad x = load_quad(step->current + at);
  const Quad previous = load_quad(step->previous + at);
#pragma unroll
  for (unsigned n = 0; n < 4; ++n) x[n] = look_ahead(x[n], previous[n], update, lowest);
  store_quad(x, point + at);
}

__global__ void __launch_bounds__(kThreads)
    average_kernel(const DeviceStep* step, std::size_t size, float* point) {
  const std::size_t at = 4 * thread_number();
  if (at >= size) return;
  Quad x = *reinterpret_cast<const Quad*>(point + at);
  const Quad earlier = load_quad(step->previous + at);
#pragma unroll
  for (unsigned n = 0; n < 4; ++n) x[n] += (1 - step->draw.share) * (earlier[n] - x[n]);
  store_quad(x, point + at);
  store_quad(x, step->mean + at);
}

__device__ float move(float x, float top, float bottom, float count, const Update& update) {
  if (count == 0) return x;
  const float penalised = bottom + update.lambda * count * x;
  if (update.rate > 0) return fmaxf(update.floor, x + update.rate / count * (top - penalised));
  float ratio = penalised > 0 ? top / penalised : 1;
  if (update.root == 2) ratio = sqrtf(ratio);
  if (update.root == 3) ratio = cbrtf(ratio);
  return fmaxf(update.floor, x * ratio);
}

__global__ void __launch_bounds__(kThreads)
    apply_kernel(const DeviceStep* step, std::size_t size, Columns columns,
                 const std::uint32_t* counts, const float* sums, float* point, RowSpan counted,
                 Errors* error_parts) {
  const Update update = step->update;
  float* next = step->next;
  double error = 0;
  for (std::size_t at = 4 * thread_number(); at < size; at += 4 * grid_threads()) {
    const std::size_t row = at / columns.stride;
    const auto column = static_cast<unsigned>(at - row * columns.stride);
    const auto count = static_cast<float>(counts[row]);
    const Quad top = load_quad(sums + row * columns.stride + at);
    const Quad bottom = load_quad(sums + (row + 1) * columns.stride + at);
    Quad x = *reinterpret_cast<const Quad*>(point + at);
    float quad_error = 0;
#pragma unroll
    for (unsigned n = 0; n < 4; ++n) {
      const float weight = column + n < columns.pairwise_rank ? 0.5F : 1.0F;
      quad_error += weight * x[n] * (bottom[n] - top[n] - top[n]);
      x[n] = columns.is_live(column + n) ? move(x[n], top[n], bottom[n], count, update) : 0;
    }
    if (row - counted.first < counted.count) error += quad_error;
    store_quad(x, point + at);
    store_quad(x, next + at);
  }
  error = sum_block(error);
  if (threadIdx.x == 0) error_parts[blockIdx.x] = {error, 0, 0, 0};
}

struct Parts {
  const Errors* values;
  std::size_t count;
};

constexpr unsigned kErrorFields = sizeof(Errors) / sizeof(double);

/// A block sums one field: first those of the training errors, then those of validation.
__global__ void __launch_bounds__(kThreads)
    sum_errors_kernel(Parts train, Parts valid, Errors* totals) {
  const Parts parts = blockIdx.x < kErrorFields ? train : valid;
  double sum = 0;
  for (std::size_t at = threadIdx.x; at < parts.count; at += kThreads) {
    sum += reinterpret_cast<const double*>(parts.values + at)[blockIdx.x % kErrorFields];
  }
  sum = sum_block(sum);
  if (threadIdx.x == 0) reinterpret_cast<double*>(totals)[blockIdx.x] = sum;
}

}  // namespace

void extrapolate(const Geometry& geometry, const DeviceStep* step, float* point,
                 const Stream& stream) {
  run_per_item(extrapolate_kernel, geometry.size() / 4, stream, step, geometry.size(),
               geometry.lowest(), point);
}

void average(const Geometry& geometry, const DeviceStep* step, float* point, const Stream& stream) {
  run_per_item(average_kernel, geometry.size() / 4, stream, step, geometry.size(), point);
}

std::size_t training_error_parts(const Geometry& geometry) {
  return summing_blocks(geometry.size() / 4);
}

void apply(const Geometry& geometry, const DeviceStep* step, const std::uint32_t* counts,
           const float* sums, float* point, RowSpan counted, Errors* error_parts,
           const Stream& stream) {
  run_kernel(apply_kernel, training_error_parts(geometry), kThreads, stream, step, geometry.size(),
             Columns(geometry), counts, sums, point, counted, error_parts);
}

void sum_errors(const DeviceArray<Errors>& train_parts, const DeviceArray<Errors>& valid_parts,
                Errors* totals, const Stream& stream) {
  run_kernel(sum_errors_kernel, 2 * kErrorFields, kThreads, stream,
             Parts{train_parts.data(), train_parts.size()},
             Parts{valid_parts.data(), valid_parts.size()}, totals);
}

}  // namespace tenfill::cuda
