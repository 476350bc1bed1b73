#pragma once

#include <cstddef>
#include <cstdint>

// Bounds on input, far above real use, so that a wrong file is refused at once.

namespace tenfill {

inline constexpr std::size_t kMaxLineBytes = std::size_t{1} << 20;
inline constexpr std::size_t kMaxLibsvmLineBytes = std::size_t{64} << 20;

inline constexpr std::size_t kMaxIdBytes = 2048;

inline constexpr std::size_t kMaxIds = 1'000'000'000;

/// The parts of one table.
inline constexpr std::size_t kMaxFiles = 1'000'000;

/// A hundred years.
inline constexpr std::int64_t kMaxBinSeconds = std::int64_t{36525} * 86400;

/// Packed data may unpack to kFreeUnpackedBytes, and beyond that to kMaxPackingRatio times its
/// size.
inline constexpr std::size_t kFreeUnpackedBytes = std::size_t{1} << 30;
inline constexpr std::size_t kMaxPackingRatio = 200;

}  // namespace tenfill
