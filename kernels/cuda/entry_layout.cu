#include "cuda/entry_layout.cuh"
#include "cuda/sort.hpp"

namespace tenfill::cuda {
namespace {

__global__ void __launch_bounds__(kThreads)
    to_rows_kernel(DeviceEntry* entries, std::size_t count, std::uint32_t first_j,
                   std::uint32_t first_k, double scale) {
  if (thread_number() >= count) return;
  DeviceEntry& entry = entries[thread_number()];
  entry = {entry.i, first_j + entry.j, first_k + entry.k, scaled(entry.value, scale)};
}

__global__ void __launch_bounds__(kThreads)
    row_keys_kernel(const DeviceEntry* entries, std::size_t count, unsigned axis,
                    std::uint32_t* keys) {
  if (thread_number() < count) keys[thread_number()] = entries[thread_number()].index(axis);
}

__global__ void __launch_bounds__(kThreads)
    group_kernel(const DeviceEntry* entries, const std::uint32_t* origins, std::size_t count,
                 unsigned axis, uint2* neighbours, float* values) {
  const std::size_t at = thread_number();
  if (at >= count) return;
  const DeviceEntry entry = entries[origins[at]];
  neighbours[at] = {entry.index((axis + 1) % 3), entry.index((axis + 2) % 3)};
  values[at] = entry.value;
}

constexpr unsigned kLanesPerSplitQuad = 8;

/// Each quad of each row's total has lanes of its own, which share out the row's parts.
__global__ void __launch_bounds__(kThreads)
    split_rows_kernel(const SplitRow* rows, Places places, SumsList parts, SumsList totals,
                      TotalsBy by) {
  // A total is a multiple of the warp's four quads, so whole warps leave here.
  const std::size_t at = 4 * shared_quad<kLanesPerSplitQuad>(thread_number());
  const std::size_t place = places.begin + at / parts.size;
  const std::size_t within = at % parts.size;
  if (place >= places.end) return;
  const SplitRow split = rows[place];
  const Quad sum =
      sum_parts<kLanesPerSplitQuad>(parts[split.first_part] + within, split.parts, parts.size);
  if (leads_quad<kLanesPerSplitQuad>())
    store_quad(sum, totals[by == TotalsBy::kRow ? split.row : place] + within);
}

}  // namespace

DeviceArray<DeviceEntry> upload_as_rows(const Problem& problem, std::span<const Entry> entries,
                                        const Stream& stream) {
  DeviceArray<DeviceEntry> array(entries.size());
  upload_entries(entries, array.data(), stream);
  run_per_item(to_rows_kernel, array.size(), stream, array.data(), array.size(),
               static_cast<std::uint32_t>(problem.geometry.first_row(1)),
               static_cast<std::uint32_t>(problem.geometry.first_row(2)), 1 / problem.unit);
  return array;
}

std::size_t EntryLayout::bytes(const Problem& problem) {
  constexpr std::size_t kSortingBytes = sizeof(Entry) + 4 * sizeof(std::uint32_t);
  return problem.train.size() * (kAxes * (sizeof(uint2) + sizeof(float)) + kSortingBytes);
}

EntryLayout::EntryLayout(const Problem& problem, const RowSegments& rows, const Stream& stream)
    : neighbours(kAxes * problem.train.size()),
      values(neighbours.size()),
      segments(stream.upload<Segment>(rows.segments)),
      split_rows(stream.upload<SplitRow>(rows.split_rows)),
      partial_rows(rows.partial_rows) {
  const DeviceArray<DeviceEntry> entries = upload_as_rows(problem, problem.train, stream);
  const std::size_t count = entries.size();
  DeviceArray<std::uint32_t> keys(count);
  for (unsigned axis = 0; axis < kAxes; ++axis) {
    run_per_item(row_keys_kernel, count, stream, entries.data(), count, axis, keys.data());
    const DeviceArray<std::uint32_t> origins = sort_keys(keys, stream);
    run_per_item(group_kernel, count, stream, entries.data(), origins.data(), count, axis,
                 neighbours.data() + axis * count, values.data() + axis * count);
    stream.wait();
  }
}

void EntryLayout::add_split_rows(Places places, const SumsList& parts, const SumsList& totals,
                                 TotalsBy by, const Stream& stream) const {
  run_per_item(split_rows_kernel, places.size() * parts.size / 4 * kLanesPerSplitQuad, stream,
               split_rows.data(), places, parts, totals, by);
}

}  // namespace tenfill::cuda
