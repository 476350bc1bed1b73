// A thread takes a cell, and runs the source of evidence.hpp and proposals.hpp on its lane of a
// batch. The two layers of the gate are products of cuBLAS, with one matrix for each batch.

#include "cuda/cuda_backend.hpp"
#include "cuda/device_tools.cuh"
#include "cuda/sheet_crosser.hpp"

namespace tenfill::cuda {
namespace {

/// All that the kernels know of the sheet. It lies in device memory.
struct DeviceSheet {
  SheetView view;
  const SheetRow* rows;
  const float* base;
  const PanelBeside* beside;
  FadedPoints faded;
  std::size_t panel_rows;
  float typical;
};

/// Points of a row whose faded sums are taken together.
struct FadedStretch {
  std::size_t first, begin, end, last;  ///< Its own, and around them those with the margins.
};

constexpr std::size_t kPanelsBeside = 2 * kReachBeside;
constexpr unsigned kFadedSums = kFadedKinds * kPaces;

__device__ PlaceInRow place_of(const SheetView& view, const SheetRow& row, std::size_t number,
                               std::uint32_t tick) {
  std::size_t next = row.begin;
  for (std::size_t end = row.end; next < end;) {
    const std::size_t middle = (next + end) / 2;
    if (view.point_ticks[middle] < tick) {
      next = middle + 1;
    } else {
      end = middle;
    }
  }
  return {row, number * view.ticks, tick, next, next < row.end && view.point_ticks[next] == tick};
}

/// `arrays` has room for `missing` and then the fields, of so many cells each.
__global__ void __launch_bounds__(kThreads)
    spread_kernel(const DeviceSheet* sheet, std::size_t cells, float* arrays) {
  const std::size_t cell = thread_number();
  if (cell >= cells) return;
  const SheetView& view = sheet->view;
  const std::size_t row = cell / view.ticks;
  const PlaceInRow place =
      place_of(view, sheet->rows[row], row, static_cast<std::uint32_t>(cell % view.ticks));
  Values<float, 2> near{};
  Values<float, 2> beside{};
#pragma unroll
  for (unsigned side = 0; side < 2; ++side) {
    const std::size_t point = place.neighbour(side);
    if (!view.sources.has_time || !place.has(point)) continue;
    const std::uint32_t tick = view.point_ticks[point];
    near[side] = nearness(kPaceOfGuesses,
                          static_cast<float>(side == 0 ? place.tick - tick : tick - place.tick));
    beside[side] = view.residuals[point];
  }
  const float guess = bridge(near[0], beside[0], near[1], beside[1]);
  const float residual = place.is_observed ? view.residuals[place.next] : guess;
  float* fields = arrays + cells + cell;
  arrays[cell] = place.is_observed ? 0 : 1;
  fields[kResidualField * cells] = residual;
  fields[kValueField * cells] = sheet->base[cell] + residual;
  fields[kSurpriseField * cells] = residual - guess;
}

/// A block takes one panel beside another.
__global__ void __launch_bounds__(kThreads)
    likeness_kernel(const float* surprises, std::size_t panel_cells, PanelBeside* beside) {
  PanelBeside& other = beside[blockIdx.x];
  const float* own = surprises + blockIdx.x / kPanelsBeside * panel_cells;
  const float* others = own + other.way;
  Values<float, 3> sums{};
  for (std::size_t cell = threadIdx.x; cell < panel_cells; cell += kThreads) {
    sums[0] += own[cell] * others[cell];
    sums[1] += own[cell] * own[cell];
    sums[2] += others[cell] * others[cell];
  }
  const auto product = static_cast<float>(sum_block<0>(sums[0]));
  const float own_norm = sqrtf(static_cast<float>(sum_block<1>(sums[1]))) + 1e-9F;
  const float other_norm = sqrtf(static_cast<float>(sum_block<2>(sums[2]))) + 1e-9F;
  if (threadIdx.x == 0 && other.way != 0)
    other.likeness = fmaxf(0, product / own_norm / other_norm);
}

/// A warp takes a stretch: half of its lanes go forwards and half backwards, each with one sum.
__global__ void __launch_bounds__(kThreads)
    fade_kernel(const DeviceSheet* sheet, const FadedStretch* stretches, std::size_t count,
                std::size_t points, FadedSums* sums) {
  static_assert(2 * kFadedSums == kWarp);
  if (thread_number() / kWarp >= count) return;
  const FadedStretch own = stretches[thread_number() / kWarp];
  const SheetView& view = sheet->view;
  const unsigned side = lane_number() / kFadedSums;
  const unsigned at = lane_number() % kFadedSums;
  const unsigned kind = at / kPaces;
  const std::size_t steps = side == 0 ? own.end - own.first : own.last - own.begin;
  float sum = 0;
  std::uint32_t earlier = 0;
  for (std::size_t step = 0; step < steps; ++step) {
    const std::size_t point = side == 0 ? own.first + step : own.last - 1 - step;
    const std::uint32_t tick = view.point_ticks[point];
    float term = kind == kFadedValues ? view.values[point] : view.residuals[point];
    if (kind == kFadedSizes) term = fabsf(term);
    if (kind == kFadedCount) term = 1;
    sum = term + sum * nearness(at % kPaces,
                                static_cast<float>(side == 0 ? tick - earlier : earlier - tick));
    earlier = tick;
    if (point >= own.begin && point < own.end) sums[side * points + point][at] = sum;
  }
}

/// A block takes a batch, and writes its proposals and then its inputs to its part of `rows`. Left
/// to itself, ptxas spills to fit more blocks on a multiprocessor.
__global__ void __launch_bounds__(kBatchCells, 4)
    propose_kernel(const DeviceSheet* sheet, const SheetCell* cells, std::size_t count,
                   Evidence* scratch, Lanes* rows) {
  if (thread_number() >= count) return;
  const SheetCell cell = cells[thread_number()];
  const Sources sources = sheet->view.sources;
  const PlaceInRow place = place_of(sheet->view, sheet->rows[cell.row], cell.row, cell.tick);
  Evidence& evidence = scratch[blockIdx.x];
  evidence.base[threadIdx.x] = sheet->base[place.cell()];
  const std::size_t panel = sources.looks_beside ? cell.row / sheet->panel_rows : 0;
  gather_evidence(sheet->view, place, sheet->faded, sheet->beside + panel * kPanelsBeside, evidence,
                  threadIdx.x);
  Lanes* proposals = rows + blockIdx.x * (sources.proposals() + sources.inputs());
  propose(sources, sheet->typical, evidence, proposals, proposals + sources.proposals(),
          proposing::OneCell{threadIdx.x});
}

/// Each batch has its hidden units, and then a constant 1.
__global__ void __launch_bounds__(kThreads)
    activate_kernel(std::size_t size, std::size_t hidden, float* units) {
  const std::size_t at = thread_number();
  if (at >= size) return;
  units[at] = at / kBatchCells % (hidden + 1) == hidden ? 1 : fmaxf(units[at], 0);
}

__global__ void __launch_bounds__(kBatchCells)
    combine_kernel(GateShape shape, const Lanes* rows, const Lanes* weights, Weighed* weighed) {
  combine(rows + blockIdx.x * (shape.proposals + shape.inputs),
          weights + blockIdx.x * (shape.proposals + 1), shape.proposals, weighed[blockIdx.x],
          proposing::OneCell{threadIdx.x});
}

std::vector<FadedStretch> stretches_of(std::span<const SheetRow> rows) {
  std::vector<FadedStretch> stretches;
  for (const SheetRow& row : rows) {
    for (std::size_t begin = row.begin; begin < row.end; begin += kStretch) {
      const std::size_t end = std::min(row.end, begin + kStretch);
      stretches.push_back({begin > row.begin ? begin - kStretchMargin : begin, begin, end,
                           std::min(row.end, end + kStretchMargin)});
    }
  }
  return stretches;
}

class CudaSheetWorker final : public SheetWorker {
 public:
  CudaSheetWorker(const SheetSetting& setting, int device)
      : device_(device),
        shape_(setting.sources.gate_shape()),
        sheet_{.view = {setting.sources, setting.ticks, setting.period},
               .panel_rows = setting.panel_rows,
               .typical = setting.typical},
        crosser_(setting, blas_, workspace_, stream_) {
    if (setting.gate == nullptr) return;
    hidden_ = setting.gate->hidden;
    first_ = stream_.upload<float>(setting.gate->first);
    second_ = stream_.upload<float>(setting.gate->second);
  }

  void load(const SheetInput& input) override {
    select_device(device_);
    const std::size_t cells = input.base.size();
    const std::size_t points = input.ticks.size();
    SheetView& view = sheet_.view;
    sheet_.rows = copy_of(input.rows, rows_);
    sheet_.base = copy_of(input.base, base_);
    sheet_.beside = copy_of(input.beside, beside_);
    view.point_ticks = copy_of(input.ticks, ticks_);
    view.values = copy_of(input.values, values_);
    view.residuals = copy_of(input.residuals, residuals_);
    view.missing = with_room(arrays_, (1 + kFields) * cells);
    for (std::size_t field = 0; field < kFields; ++field)
      view.fields[field] = view.missing + (1 + field) * cells;
    send_sheet();
    run_per_item(spread_kernel, cells, stream_, on_device_.data(), cells, arrays_.data());
    if (view.sources.has_time) {
      const std::vector<FadedStretch> stretches = stretches_of(input.rows);
      FadedSums* sums = with_room(faded_, 2 * points);
      sheet_.faded = {{sums, sums + points}, 0};
      run_per_item(fade_kernel, stretches.size() * kWarp, stream_, on_device_.data(),
                   copy_of<FadedStretch>(stretches, stretches_), stretches.size(), points, sums);
    }
    run_kernel(likeness_kernel, input.beside.size(), kThreads, stream_, view.fields[kSurpriseField],
               sheet_.panel_rows * view.ticks, beside_.data());
    crosser_.cross(view, cells);
    send_sheet();
  }

  void propose(std::span<const SheetCell> cells, std::span<Lanes> rows) override {
    queue_proposals(cells);
    stream_.download(batch_rows_.data(), rows);
  }

  void weigh(std::span<const SheetCell> cells, std::span<Weighed> batches) override {
    queue_proposals(cells);
    const std::size_t count = batches.size();
    const auto batched = [](auto* lanes, std::size_t rows) {
      return Matrix<std::remove_pointer_t<decltype(lanes)>>{lanes, kBatchCells, rows * kBatchCells};
    };
    const auto* inputs = reinterpret_cast<const float*>(batch_rows_.data() + shape_.proposals);
    float* units = with_room(units_, count * (hidden_ + 1) * kBatchCells);
    Lanes* weights = with_room(weights_, count * (shape_.proposals + 1));
    if (hidden_ > 0) {
      blas_.multiply({hidden_,
                      shape_.inputs,
                      kBatchCells,
                      {first_.data(), shape_.inputs},
                      batched(inputs, rows_of_batch()),
                      batched(units, hidden_ + 1),
                      count},
                     stream_, workspace_);
    }
    const std::size_t size = count * (hidden_ + 1) * kBatchCells;
    run_per_item(activate_kernel, size, stream_, size, hidden_, units);
    blas_.multiply({shape_.proposals + 1,
                    hidden_ + 1,
                    kBatchCells,
                    {second_.data(), hidden_ + 1},
                    batched(static_cast<const float*>(units), hidden_ + 1),
                    batched(reinterpret_cast<float*>(weights), shape_.proposals + 1),
                    count},
                   stream_, workspace_);
    run_kernel(combine_kernel, count, kBatchCells, stream_, shape_, batch_rows_.data(), weights,
               with_room(weighed_, count));
    stream_.download(weighed_.data(), batches);
  }

 private:
  std::size_t rows_of_batch() const { return shape_.proposals + shape_.inputs; }

  template <class T>
  const T* copy_of(std::span<const T> items, DeviceArray<T>& array) const {
    stream_.upload(items, with_room(array, items.size()));
    return array.data();
  }

  void send_sheet() const { stream_.upload<DeviceSheet>({&sheet_, 1}, on_device_.data()); }

  void queue_proposals(std::span<const SheetCell> cells) {
    select_device(device_);
    const std::size_t batches = divide_up(cells.size(), kBatchCells);
    // Lanes that no cell sets are read too, to no effect as long as they hold numbers.
    if (evidence_.size() < batches) {
      evidence_ = stream_.zeros<Evidence>(batches);
      batch_rows_ = stream_.zeros<Lanes>(batches * rows_of_batch());
    }
    run_kernel(propose_kernel, batches, kBatchCells, stream_, on_device_.data(),
               copy_of(cells, cells_), cells.size(), evidence_.data(), batch_rows_.data());
  }

  int device_;
  GateShape shape_;
  DeviceSheet sheet_;
  Stream stream_;
  Blas blas_;
  DeviceArray<std::byte> workspace_{Blas::workspace_bytes()};
  SheetCrosser crosser_;
  std::size_t hidden_ = 0;
  DeviceArray<float> first_, second_;

  DeviceArray<DeviceSheet> on_device_{1};
  DeviceArray<SheetRow> rows_;
  DeviceArray<std::uint32_t> ticks_;
  DeviceArray<float> values_, residuals_, base_, arrays_;
  DeviceArray<PanelBeside> beside_;
  DeviceArray<FadedStretch> stretches_;
  DeviceArray<FadedSums> faded_;

  DeviceArray<SheetCell> cells_;
  DeviceArray<Evidence> evidence_;
  DeviceArray<Lanes> batch_rows_, weights_;
  DeviceArray<float> units_;
  DeviceArray<Weighed> weighed_;
};

}  // namespace

std::unique_ptr<SheetWorker> make_sheet_worker(const SheetSetting& setting, int device) {
  select_device(device);
  return std::make_unique<CudaSheetWorker>(setting, device);
}

}  // namespace tenfill::cuda
