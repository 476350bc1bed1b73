#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace tenfill {

inline constexpr std::size_t kAxes = 3;

/// The number of rows in each mode.
using Shape = std::array<std::size_t, kAxes>;

/// A cell's row number in each mode.
using Index = std::array<std::uint32_t, kAxes>;

/// One observed cell.
struct Entry {
  Index index;
  float value;

  friend bool operator==(const Entry&, const Entry&) = default;
};

}  // namespace tenfill
