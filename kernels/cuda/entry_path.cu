// The entry-wise path. A warp takes a segment of one row's entries, and keeps the row and its sums
// in registers. A few lanes share each entry, so that every load uses whole 32-byte sectors. There
// are no atomics: a long row's segments leave partial sums, which a second kernel adds in order.

#include <vector>

#include "cuda/entry_layout.cuh"
#include "cuda/path.hpp"

namespace tenfill::cuda {
namespace {

constexpr unsigned kSegmentThreads = 128;

/// A segment is long enough to repay a warp's last sums, and short enough to fill the card.
std::size_t segment_length(const Problem& problem) {
  constexpr std::size_t kWarpsToFill = 1 << 14;
  return std::clamp<std::size_t>(round_up(kAxes * problem.train.size() / kWarpsToFill, kWarp), 128,
                                 1024);
}

struct Point {
  const float* rows;
  unsigned rank, stride;
};

/// One lane's part of a row that `Lanes` lanes hold, with `Quads` quads each. The quads are counted
/// back from the row's end, so the bias is in the last one, and those before its start are zero.
template <unsigned Lanes, unsigned Quads>
class RowSlice {
 public:
  using Slice = Values<Quad, Quads>;

  explicit __device__ RowSlice(const Point& point)
      : point_(point),
        first_column_(static_cast<int>(point.stride + 4 * (threadIdx.x % Lanes)) -
                      static_cast<int>(4 * Lanes * Quads)) {}

  __device__ int column(unsigned quad) const {
    return first_column_ + static_cast<int>(4 * Lanes * quad);
  }

  /// Two lanes span the rows' alignment, so their quads fit a row exactly.
  __device__ bool holds(unsigned quad) const { return Lanes == 2 || column(quad) >= 0; }

  __device__ Slice load(std::uint32_t row) const {
    const float* start = point_.rows + static_cast<std::size_t>(row) * point_.stride;
    Slice slice;
#pragma unroll
    for (unsigned quad = 0; quad < Quads; ++quad) {
      slice[quad] = holds(quad) ? load_quad(start + column(quad)) : Quad{};
    }
    return slice;
  }

  /// Returns own . slope + p . q + the biases of p and q, where the slope is p + q, and 1 for the
  /// bias.
  __device__ float predict(const Slice& own, const Slice& p, const Slice& q, Slice& slope) const {
    float mine = 0;
    float others = 0;
#pragma unroll
    for (unsigned quad = 0; quad < Quads; ++quad) {
#pragma unroll
      for (unsigned n = 0; n < 4; ++n) {
        const bool bias = quad == Quads - 1 && column(quad) + n == point_.rank;
        const float sum = p[quad][n] + q[quad][n];
        slope[quad][n] = bias ? 1 : sum;
        mine += own[quad][n] * slope[quad][n];
        others += bias ? sum : p[quad][n] * q[quad][n];
      }
    }
    return sum_lanes<1, Lanes>(mine + others);
  }

  /// Adds up the slices of all the warp's groups of lanes, and writes the row.
  __device__ void store_sum(Slice slice, float* row) const {
#pragma unroll
    for (unsigned quad = 0; quad < Quads; ++quad) {
#pragma unroll
      for (unsigned n = 0; n < 4; ++n) slice[quad][n] = sum_lanes<Lanes, kWarp>(slice[quad][n]);
      if (threadIdx.x % kWarp < Lanes && holds(quad)) store_quad(slice[quad], row + column(quad));
    }
  }

 private:
  Point point_;
  int first_column_;
};

struct Segments {
  const Segment* list;
  std::size_t count;
  const uint2* neighbours;
  const float* values;
};

template <unsigned Lanes, unsigned Quads>
__global__ void __launch_bounds__(kSegmentThreads, Quads <= 3 ? 4 : 1)
    segment_sums_kernel(Segments segments, Point point, float* sums, float* partial_sums) {
  using Slice = typename RowSlice<Lanes, Quads>::Slice;
  if (thread_number() / kWarp >= segments.count) return;
  const Segment segment = segments.list[thread_number() / kWarp];
  const unsigned lane = threadIdx.x % kWarp;
  const RowSlice<Lanes, Quads> slices(point);
  const Slice own = slices.load(segment.row);
  Slice top{};
  Slice bottom{};

  // Each lane fetches one entry of a batch, a batch ahead. They are read once, so they skip the
  // cache.
  uint2 next_rows{};
  float next_value = 0;
  const auto fetch = [&](unsigned at) {
    if (at >= segment.count) return;
    next_rows = __ldcs(segments.neighbours + segment.begin + at);
    next_value = __ldcs(segments.values + segment.begin + at);
  };
  fetch(lane);
  for (unsigned batch = 0; batch < segment.count; batch += kWarp) {
    const uint2 rows = next_rows;
    const float values = next_value;
    fetch(batch + kWarp + lane);
    const unsigned size = min(kWarp, segment.count - batch);
    // The widest rows leave no registers for a second entry.
#pragma unroll(Quads < 8 ? 2 : 1)
    for (unsigned first = 0; first < size; first += kWarp / Lanes) {
      const unsigned holder = first + lane / Lanes;
      const Slice p = slices.load(__shfl_sync(kAllLanes, rows.x, holder));
      const Slice q = slices.load(__shfl_sync(kAllLanes, rows.y, holder));
      float value = __shfl_sync(kAllLanes, values, holder);
      Slice slope;
      float prediction = slices.predict(own, p, q, slope);
      if (holder >= size) value = prediction = 0;
#pragma unroll
      for (unsigned at = 0; at < 4 * Quads; ++at) {
        top[at / 4][at % 4] += value * slope[at / 4][at % 4];
        bottom[at / 4][at % 4] += prediction * slope[at / 4][at % 4];
      }
    }
  }

  float* target =
      (segment.partial ? partial_sums : sums) + std::size_t{2} * point.stride * segment.target;
  slices.store_sum(top, target);
  slices.store_sum(bottom, target + point.stride);
}

template <unsigned Lanes, unsigned Quads>
__global__ void __launch_bounds__(kThreads, Quads < 8 ? 2 : 1)
    entry_errors_kernel(const DeviceEntry* entries, std::size_t count, Point point, Errors* parts) {
  const RowSlice<Lanes, Quads> slices(point);
  float squared = 0;
  float absolute = 0;
  for (std::size_t first = thread_number() / kWarp * (kWarp / Lanes); first < count;
       first += grid_threads() / Lanes) {
    const std::size_t at = first + threadIdx.x % kWarp / Lanes;
    const DeviceEntry entry = entries[at < count ? at : first];
    typename RowSlice<Lanes, Quads>::Slice slope;
    const float error = entry.value - slices.predict(slices.load(entry.i), slices.load(entry.j),
                                                     slices.load(entry.k), slope);
    if (at >= count || threadIdx.x % Lanes != 0) continue;
    squared += error * error;
    absolute += fabsf(error);
  }
  store_block_errors(squared, absolute, parts);
}

/// The kernels for rows of one length.
struct Kernels {
  unsigned lanes, columns;
  void (*segment_sums)(Segments, Point, float*, float*);
  void (*entry_errors)(const DeviceEntry*, std::size_t, Point, Errors*);
};

template <unsigned Lanes, unsigned Quads>
Kernels kernels() {
  return {Lanes, 4 * Lanes * Quads, segment_sums_kernel<Lanes, Quads>,
          entry_errors_kernel<Lanes, Quads>};
}

Kernels kernels_for(std::size_t stride) {
  static_assert(Geometry::kRowAlignment == 8 && kMaxRank < 1024);
  const std::array choices = {kernels<2, 1>(),  kernels<2, 2>(),  kernels<2, 3>(),
                              kernels<8, 1>(),  kernels<8, 2>(),  kernels<16, 2>(),
                              kernels<32, 2>(), kernels<32, 4>(), kernels<32, 8>()};
  return *std::ranges::find_if(choices,
                               [&](const Kernels& choice) { return choice.columns >= stride; });
}

class EntryPath final : public SumsPath {
 public:
  EntryPath(const Problem& problem, std::size_t lanes, const Stream& stream)
      : geometry_(problem.geometry),
        kernels_(kernels_for(geometry_.stride())),
        layout_(problem, RowSegments(problem, segment_length(problem)), stream),
        valid_(upload_as_rows(problem, problem.valid, stream)) {
    for (std::size_t lane = 0; lane < lanes; ++lane) {
      partial_sums_.emplace_back(layout_.partial_rows * 2 * geometry_.stride());
    }
  }

  void accumulate(std::size_t lane, const Stream& stream, const DeviceStep* /*step*/,
                  const float* point, float* sums, Errors* /*parts*/) const override {
    const Segments segments = {layout_.segments.data(), layout_.segments.size(),
                               layout_.neighbours.data(), layout_.values.data()};
    run_kernel(kernels_.segment_sums, divide_up(segments.count * kWarp, kSegmentThreads),
               kSegmentThreads, stream, segments, point_at(point), sums,
               partial_sums_[lane].data());
    const std::size_t size = 2 * geometry_.stride();
    layout_.add_split_rows({0, layout_.split_rows.size()}, {partial_sums_[lane].data(), size},
                           {sums, size}, TotalsBy::kRow, stream);
  }

  void score(std::size_t /*lane*/, const Stream& stream, const float* point,
             Errors* parts) const override {
    run_kernel(kernels_.entry_errors, validation_parts(), kThreads, stream, valid_.data(),
               valid_.size(), point_at(point), parts);
  }

  std::size_t validation_parts() const override {
    return summing_blocks(valid_.size() * kernels_.lanes);
  }

 private:
  Point point_at(const float* rows) const {
    return {rows, static_cast<unsigned>(geometry_.pairwise_rank),
            static_cast<unsigned>(geometry_.stride())};
  }

  Geometry geometry_;
  Kernels kernels_;
  EntryLayout layout_;
  DeviceArray<DeviceEntry> valid_;
  std::vector<DeviceArray<float>> partial_sums_;
};

}  // namespace

std::unique_ptr<SumsPath> make_entry_path(const Problem& problem, std::size_t lanes,
                                          const Stream& stream) {
  return std::make_unique<EntryPath>(problem, lanes, stream);
}

Cost entry_path_cost(const Problem& problem, std::size_t lanes) {
  constexpr double kSecondsPerColumn = 1.2e-12;
  const std::size_t visits = kAxes * problem.train.size();
  const std::size_t stride = problem.geometry.stride();
  const std::size_t most_parts = 2 * visits / segment_length(problem);
  const std::size_t bytes = EntryLayout::bytes(problem) + problem.valid.size_bytes() +
                            (problem.geometry.rows() + most_parts) * sizeof(Segment) +
                            lanes * most_parts * 2 * stride * sizeof(float);
  return {static_cast<double>(bytes), static_cast<double>(visits * stride) * kSecondsPerColumn};
}

}  // namespace tenfill::cuda
