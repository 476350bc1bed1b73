// A warp takes a segment of one row, and never waits for another warp. A row that is one segment is
// solved by the same warp, so its Gram matrix never reaches global memory.

#include <type_traits>

#include "cuda/row_equations.cuh"
#include "cuda/row_kernels.cuh"

namespace tenfill::cuda {
namespace {

/// The warps of a block. Rows differ in length, and a block holds its resources until its last warp
/// ends, so blocks are small. But some cards hold only 16 of them, which is too few narrow warps.
template <unsigned Width>
constexpr unsigned kSegmentWarps = Width > kWarp ? 1 : 2;

/// The blocks that a multiprocessor must be able to hold, which sets the registers of a thread.
/// These are the most at which nothing spills; the code for Blackwell takes more registers.
template <unsigned Width>
[[maybe_unused]] constexpr unsigned kSegmentBlocks =
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 1000
    Width < kWarp ? 10 : 8;
#else
    Width == kWarp ? 10 : 12;
#endif

/// The warp's own `T` in shared memory.
template <unsigned Width, class T>
__device__ T& warp_shared() {
  return block_shared<Values<T, kSegmentWarps<Width>>>()[threadIdx.x / kWarp];
}

template <unsigned Width>
__global__ void __launch_bounds__(kSegmentWarps<Width>* kWarp, kSegmentBlocks<Width>)
    sum_segments_kernel(SegmentGrid grid, Columns columns, const float* point, SegmentSums sums) {
  constexpr unsigned kOwned = kLaneColumns<Width>;
  const std::size_t number = thread_number() / kWarp;
  if (number >= grid.count) return;
  const Segment segment = grid.segments[number];
  const unsigned first_own = lane_number() * kOwned;
  for (unsigned first = 0; first < columns.stride; first += Width) {
    Floats<kOwned> top{};
    Floats<kOwned> bottom{};
    for_entries(grid, number, segment, columns, point, first, warp_shared<Width, Tile<Width>>(),
                [&](const TileEntry<Width>& entry) {
                  const auto slopes = entry.template slopes_at<kOwned>(first_own % Width);
#pragma unroll
                  for (unsigned n = 0; n < kOwned; ++n) {
                    top[n] += entry.value * slopes[n];
                    bottom[n] += entry.prediction * slopes[n];
                  }
                });
    if (first_own >= min(Width, columns.stride - first)) continue;
    float* target = sums.of(segment) + first + first_own;
    *reinterpret_cast<Floats<kOwned>*>(target) = top;
    *reinterpret_cast<Floats<kOwned>*>(target + columns.stride) = bottom;
  }
}

/// The equations take the place of the tile once the last entry is in.
template <unsigned Width>
union SolverMemory {
  Tile<Width> tile;
  SharedEquations<Width> equations;
};

template <unsigned Width>
__global__ void __launch_bounds__(kSegmentWarps<Width>* kWarp, kSegmentBlocks<Width>)
    solve_segments_kernel(SegmentGrid grid, WindowTarget target, const std::uint32_t* moving_counts,
                          SegmentSums equations) {
  const std::size_t number = thread_number() / kWarp;
  if (number >= grid.count) return;
  Segment segment = grid.segments[number];
  const bool moves = moving_counts[segment.row] > 0;
  if (!moves && grid.errors == nullptr) {
    if (equations.of(segment) == nullptr) return;
    segment.count = 0;  // Its equations will be added up, though not used, so zeros will do.
  }

  auto& memory = warp_shared<Width, SolverMemory<Width>>();
  EquationsPart<Width> part;
  const float weight =
      for_entries(grid, number, segment, target.columns, target.point, target.first, memory.tile,
                  [&](const TileEntry<Width>& entry) { part.add(entry); });
  part.store(memory.equations);
  __syncwarp();
  if (float* place = equations.of(segment); place != nullptr) {
    memory.equations.write(target.width, weight, place);
  } else if (moves) {
    solve_row<Width>(target, segment.row, memory.equations.view(weight));
  }
}

/// A warp takes a row.
__global__ void __launch_bounds__(kThreads, 4)
    solve_listed_kernel(SumsList equations, std::size_t count, const SplitRow* split_rows,
                        WindowTarget target, const std::uint32_t* moving_counts) {
  if (thread_number() / kWarp >= count) return;
  const std::size_t number = equations.first + thread_number() / kWarp;
  const std::size_t row = split_rows != nullptr ? split_rows[number].row : number;
  if (moving_counts[row] == 0) return;
  const float* gram = equations[number];
  const float* descent = gram + target.width * target.width;
  solve_row(target, row, {gram, target.width, 1, descent, descent[target.width], kSweeps});
}

__global__ void __launch_bounds__(kThreads)
    segment_errors_kernel(const Quad* errors, std::size_t count, Errors* parts) {
  Quad sums{};
  for (std::size_t at = thread_number(); at < count; at += grid_threads()) sums += Quad(errors[at]);
  const Errors total = {sum_block<0>(sums[0]), sum_block<1>(sums[1]), sum_block<2>(sums[2]),
                        sum_block<3>(sums[3])};
  if (threadIdx.x == 0) parts[blockIdx.x] = total;
}

/// Queues a warp for each segment. `kernel_for(width)` gives the kernel for a constant width, and
/// the narrowest one that holds `columns` is taken.
template <class KernelFor, class... Args>
void run_per_segment(const KernelFor& kernel_for, unsigned columns, const Stream& stream,
                     const SegmentGrid& grid, Args... args) {
  const auto run = [&](auto width) {
    constexpr unsigned kWarps = kSegmentWarps<decltype(width)::value>;
    run_kernel(kernel_for(width), divide_up(grid.count, kWarps), kWarps * kWarp, stream, grid,
               args...);
  };
  if (columns <= 16) {
    run(std::integral_constant<unsigned, 16>());
  } else if (columns <= 32) {
    run(std::integral_constant<unsigned, 32>());
  } else {
    run(std::integral_constant<unsigned, kWindowColumns>());
  }
}

}  // namespace

void sum_segments(const SegmentGrid& grid, const Columns& columns, const float* point,
                  const SegmentSums& sums, const Stream& stream) {
  run_per_segment([](auto width) { return &sum_segments_kernel<decltype(width)::value>; },
                  columns.stride, stream, grid, columns, point, sums);
}

void solve_segments(const SegmentGrid& grid, const WindowTarget& target,
                    const std::uint32_t* moving_counts, const SegmentSums& equations,
                    const Stream& stream) {
  run_per_segment([](auto width) { return &solve_segments_kernel<decltype(width)::value>; },
                  target.width, stream, grid, target, moving_counts, equations);
}

void solve_listed(const SumsList& equations, std::size_t count, const SplitRow* split_rows,
                  const WindowTarget& target, const std::uint32_t* moving_counts,
                  const Stream& stream) {
  run_per_item(solve_listed_kernel, count * kWarp, stream, equations, count, split_rows, target,
               moving_counts);
}

void sum_errors_of_segments(const DeviceArray<Quad>& errors, Errors* parts, const Stream& stream) {
  run_kernel(segment_errors_kernel, summing_blocks(errors.size()), kThreads, stream, errors.data(),
             errors.size(), parts);
}

}  // namespace tenfill::cuda
