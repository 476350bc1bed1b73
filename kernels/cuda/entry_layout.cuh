#pragma once

#include <cstdint>

#include "cuda/device_entry.cuh"
#include "segments.hpp"

namespace tenfill::cuda {

/// Numbered arrays of sums, one after the other in device memory.
struct SumsList {
  float* start;
  std::size_t size;       ///< Of each array: a multiple of 16 floats.
  std::size_t first = 0;  ///< The number of the one at `start`.

  __device__ float* operator[](std::size_t number) const { return start + size * (number - first); }
};

/// What numbers the totals of split rows: the row itself, or its place among the split rows.
enum class TotalsBy : std::uint8_t { kRow, kPlace };

/// The training entries three times over, grouped by the rows of the parameter matrix.
struct EntryLayout {
  EntryLayout(const Problem& problem, const RowSegments& rows, const Stream& stream);

  /// The bytes that it takes at most while it is built, beside its segments.
  static std::size_t bytes(const Problem& problem);

  /// Adds up the partial sums of the split rows at `places`.
  void add_split_rows(Places places, const SumsList& parts, const SumsList& totals, TotalsBy by,
                      const Stream& stream) const;

  DeviceArray<uint2> neighbours;  ///< Each entry's other two rows.
  DeviceArray<float> values;
  DeviceArray<Segment> segments;
  DeviceArray<SplitRow> split_rows;
  std::size_t partial_rows;
};

/// Entries with rows of the parameter matrix, and scaled values.
DeviceArray<DeviceEntry> upload_as_rows(const Problem& problem, std::span<const Entry> entries,
                                        const Stream& stream);

}  // namespace tenfill::cuda
