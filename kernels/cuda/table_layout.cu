#include <cmath>

#include "cuda/device_entry.cuh"
#include "cuda/sort.hpp"
#include "cuda/table_layout.cuh"

namespace tenfill::cuda {
namespace {

/// Marginals are summed in fixed point: unlike those on floats, atomics on integers repeat.
using Fixed = unsigned long long;

struct Cell {
  std::size_t l, m, s, tile;

  __device__ Cell(const DeviceEntry& entry, const TableShape& shape)
      : l(entry.index(shape.axes[0])),
        m(entry.index(shape.axes[1])),
        s(entry.index(shape.axes[2])),
        tile(l / kTile * shape.middle_tiles + m / kTile) {}
};

__global__ void __launch_bounds__(kThreads)
    scatter_kernel(const DeviceEntry* entries, std::size_t count, TableShape shape, double scale,
                   std::uint32_t* mask, Fixed* marginals) {
  if (thread_number() >= count) return;
  const DeviceEntry entry = entries[thread_number()];
  const auto [l, m, s, tile] = Cell(entry, shape);
  const std::size_t lane =
      m % kTile / kMiddlePerLane * (kTile / kLongPerLane) + l % kTile / kLongPerLane;
  atomicOr(mask + (tile * shape.short_rows + s) * kWarp + lane,
           1U << (m % kMiddlePerLane * kLongPerLane + l % kLongPerLane));

  const auto value = static_cast<Fixed>(entry.value * scale);
  Fixed* short_row = marginals + (shape.middle_rows + s) * shape.columns;
  atomicAdd(marginals + m * shape.columns + l, value);
  atomicAdd(short_row + l, value);
  atomicAdd(short_row + shape.long_rows + m, value);
}

__global__ void __launch_bounds__(kThreads)
    to_float_kernel(const Fixed* marginals, std::size_t size, double scale, float* values) {
  const std::size_t at = thread_number();
  if (at < size) values[at] = static_cast<float>(static_cast<double>(marginals[at]) * scale);
}

__global__ void __launch_bounds__(kThreads)
    box_keys_kernel(const DeviceEntry* entries, std::size_t count, TableShape shape,
                    std::size_t short_tiles, std::uint32_t* keys) {
  if (thread_number() >= count) return;
  const Cell cell(entries[thread_number()], shape);
  keys[thread_number()] = static_cast<std::uint32_t>(cell.tile * short_tiles + cell.s / kShortTile);
}

__global__ void __launch_bounds__(kThreads)
    box_entries_kernel(const DeviceEntry* entries, const std::uint32_t* origins, std::size_t count,
                       TableShape shape, double scale, BoxEntry* boxed) {
  if (thread_number() >= count) return;
  const DeviceEntry entry = entries[origins[thread_number()]];
  const Cell cell(entry, shape);
  boxed[thread_number()] = {
      static_cast<std::uint8_t>(cell.l % kTile), static_cast<std::uint8_t>(cell.m % kTile),
      static_cast<std::uint8_t>(cell.s % kShortTile), 0, scaled(entry.value, scale)};
}

void lay_out_training(const Problem& problem, const TableShape& shape, const Stream& stream,
                      TableLayout& layout) {
  // By Cauchy-Schwarz, no marginal exceeds sqrt(n sum y^2).
  const double bound =
      std::sqrt(static_cast<double>(problem.train.size()) * problem.sum_of_squares);
  const double to_fixed = 0x1p62 / std::max(bound, 1.0);
  const DeviceArray<Fixed> marginals = stream.zeros<Fixed>(shape.size());
  const DeviceArray<DeviceEntry> batch(std::min(TableLayout::kBatch, problem.train.size()));
  for (std::size_t first = 0; first < problem.train.size(); first += batch.size()) {
    const std::size_t count = std::min(batch.size(), problem.train.size() - first);
    upload_entries(problem.train.subspan(first, count), batch.data(), stream);
    run_per_item(scatter_kernel, count, stream, batch.data(), count, shape, to_fixed / problem.unit,
                 layout.mask.data(), marginals.data());
  }
  run_per_item(to_float_kernel, shape.size(), stream, marginals.data(), shape.size(), 1 / to_fixed,
               layout.values.data());
  stream.wait();
}

void lay_out_validation(const Problem& problem, const TableShape& shape, const Stream& stream,
                        TableLayout& layout) {
  const std::size_t count = problem.valid.size();
  const DeviceArray<DeviceEntry> entries(count);
  upload_entries(problem.valid, entries.data(), stream);
  DeviceArray<std::uint32_t> keys(count);
  run_per_item(box_keys_kernel, count, stream, entries.data(), count, shape, shape.short_tiles(),
               keys.data());
  const DeviceArray<std::uint32_t> origins = sort_keys(keys, stream);
  run_per_item(box_entries_kernel, count, stream, entries.data(), origins.data(), count, shape,
               1 / problem.unit, layout.valid.data());
  layout.box_starts =
      find_starts(keys, static_cast<std::uint32_t>(shape.tiles() * shape.short_tiles()), stream);
  stream.wait();
}

}  // namespace

TableShape::TableShape(const Geometry& geometry) {
  const auto order = geometry.axes_by_length();
  for (std::size_t n = 0; n < kAxes; ++n) axes.at[n] = static_cast<unsigned>(order[n]);
  long_tiles = divide_up(geometry.shape[order[0]], kTile);
  middle_tiles = divide_up(geometry.shape[order[1]], kTile);
  long_rows = long_tiles * kTile;
  middle_rows = middle_tiles * kTile;
  short_rows = geometry.shape[order[2]];
  sides = middle_rows + short_rows;
  columns = round_up(long_rows + middle_rows, kColumnsPerPart);
}

TableLayout::TableLayout(const Problem& problem, const TableShape& shape, const Stream& stream)
    : mask(stream.zeros<std::uint32_t>(shape.tiles() * shape.short_rows * kWarp)),
      values(shape.size()),
      valid(problem.valid.size()) {
  lay_out_training(problem, shape, stream, *this);
  if (!problem.valid.empty()) lay_out_validation(problem, shape, stream, *this);
}

}  // namespace tenfill::cuda
