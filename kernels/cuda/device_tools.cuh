#pragma once

#include <algorithm>
#include <cstddef>

#include "backend.hpp"
#include "cuda/launch.cuh"
#include "cuda/runtime.hpp"
#include "runtime/parallel.hpp"

// Small pieces that the kernels share. Every sum has a fixed order, so results repeat.

namespace tenfill::cuda {

inline constexpr unsigned kWarp = 32;
inline constexpr unsigned kAllLanes = 0xffffffff;

/// The block size of kernels that have no reason for another.
inline constexpr unsigned kThreads = 256;

/// Queues a one-dimensional grid, unless it is empty.
template <class Kernel, class... Args>
void run_kernel(Kernel kernel, std::size_t blocks, unsigned threads, const Stream& stream,
                Args... args) {
  if (blocks == 0) return;
  check(launch(kernel, static_cast<unsigned>(blocks), threads, stream.get(), args...),
        "launch a kernel");
}

/// Queues at least `items` threads.
template <class Kernel, class... Args>
void run_per_item(Kernel kernel, std::size_t items, const Stream& stream, Args... args) {
  run_kernel(kernel, divide_up(items, kThreads), kThreads, stream, args...);
}

/// The grid of a kernel that strides over `items` and leaves one sum for each block. It does not
/// depend on the card, so neither does the order of the sum.
inline std::size_t summing_blocks(std::size_t items) {
  constexpr std::size_t kMostBlocks = 2048;
  return std::min(divide_up(items, kThreads), kMostBlocks);
}

inline __device__ std::size_t thread_number() {
  return static_cast<std::size_t>(blockIdx.x) * blockDim.x + threadIdx.x;
}

inline __device__ unsigned lane_number() { return threadIdx.x % kWarp; }

inline __device__ std::size_t grid_threads() {
  return static_cast<std::size_t>(gridDim.x) * blockDim.x;
}

/// A fixed array. Indexed by constants, it lives in registers.
template <class T, unsigned Size>
struct Values {
  T at[Size];  // NOLINT(modernize-avoid-c-arrays): std::array is host code.

  __device__ T& operator[](unsigned n) { return at[n]; }
  __device__ const T& operator[](unsigned n) const { return at[n]; }
};

/// Floats that move in one access.
template <unsigned Count>
struct alignas(Count * sizeof(float)) Floats : Values<float, Count> {};

struct Quad : Floats<4> {
  __device__ Quad& operator+=(const Quad& other) {
#pragma unroll
    for (unsigned n = 0; n < 4; ++n) at[n] += other[n];
    return *this;
  }
};

inline __device__ Quad load_quad(const float* from) {
  const float4 quad = __ldg(reinterpret_cast<const float4*>(from));
  return {{{{quad.x, quad.y, quad.z, quad.w}}}};
}

inline __device__ void store_quad(const Quad& quad, float* to) {
  *reinterpret_cast<float4*>(to) = {quad[0], quad[1], quad[2], quad[3]};
}

/// Sums over the lanes whose numbers differ in the bits [First, End), and gives the sum to each.
template <unsigned First, unsigned End, class T>
__device__ T sum_lanes(T value) {
#pragma unroll
  for (unsigned bit = First; bit < End; bit *= 2) value += __shfl_xor_sync(kAllLanes, value, bit);
  return value;
}

template <unsigned Call>
struct WarpSums : Values<double, kThreads / kWarp> {};

/// The sum over a block of kThreads threads, in thread 0. Each call in a kernel needs its own
/// number.
template <unsigned Call = 0>
__device__ double sum_block(double value) {
  auto& warp_sums = block_shared<WarpSums<Call>>();
  value = sum_lanes<1, kWarp>(value);
  if (threadIdx.x % kWarp == 0) warp_sums[threadIdx.x / kWarp] = value;
  __syncthreads();
  if (threadIdx.x == 0) {
    for (unsigned warp = 1; warp < kThreads / kWarp; ++warp) value += warp_sums[warp];
  }
  return value;
}

/// Writes the block's sums to its place in `parts`.
inline __device__ void store_block_errors(double squared, double absolute, Errors* parts) {
  squared = sum_block<0>(squared);
  absolute = sum_block<1>(absolute);
  if (threadIdx.x == 0) parts[blockIdx.x] = {squared, absolute, squared, 0};
}

/// Adds up `count` quads that lie `step` floats apart. `Lanes` lanes share the work, and all get
/// the sum; they are kWarp / Lanes apart, so that neighbouring lanes can take neighbouring quads.
template <unsigned Lanes>
__device__ Quad sum_parts(const float* first, std::size_t count, std::size_t step) {
  constexpr unsigned kApart = kWarp / Lanes;
  Quad sum{};
#pragma unroll 8
  for (std::size_t part = threadIdx.x % kWarp / kApart; part < count; part += Lanes) {
    sum += load_quad(first + part * step);
  }
#pragma unroll
  for (unsigned n = 0; n < 4; ++n) sum[n] = sum_lanes<kApart, kWarp>(sum[n]);
  return sum;
}

/// The quad that this thread works on when `Lanes` lanes share each one, as in `sum_parts`.
template <unsigned Lanes>
__device__ std::size_t shared_quad(std::size_t thread) {
  constexpr unsigned kApart = kWarp / Lanes;
  return thread / kWarp * kApart + thread % kApart;
}

template <unsigned Lanes>
__device__ bool leads_quad() {
  return threadIdx.x % kWarp < kWarp / Lanes;
}

}  // namespace tenfill::cuda
