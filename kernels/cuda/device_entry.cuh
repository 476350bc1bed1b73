#pragma once

#include <cstdint>
#include <span>

#include "cuda/device_tools.cuh"
#include "tenfill/entry.hpp"

namespace tenfill::cuda {

/// An Entry as a kernel reads it: in one 16-byte access.
struct alignas(16) DeviceEntry {
  std::uint32_t i, j, k;
  float value;

  __device__ std::uint32_t index(unsigned axis) const {
    if (axis == 0) return i;
    return axis == 1 ? j : k;
  }
};
static_assert(sizeof(DeviceEntry) == sizeof(Entry));

inline void upload_entries(std::span<const Entry> entries, DeviceEntry* to, const Stream& stream) {
  stream.upload(entries, reinterpret_cast<Entry*>(to));
}

/// As Problem::scaled, for `scale` = 1 / unit, which may be beyond the range of a float.
inline __device__ float scaled(float value, double scale) {
  return static_cast<float>(value * scale);
}

}  // namespace tenfill::cuda
