#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

// Data have one to eight modes, one for each kind of id. Entries are stored, and factors are
// fitted, on exactly three axes. An axis may stand for one mode, for several, or for none.

namespace tenfill {

inline constexpr std::size_t kMaxModes = 8;
inline constexpr std::size_t kAxes = 3;

/// For each mode, the place of an id among that mode's labels. It is 0 beyond the last mode.
using Cell = std::array<std::uint32_t, kMaxModes>;

/// The number of rows on each axis.
using Shape = std::array<std::size_t, kAxes>;

/// A row on each axis.
using Index = std::array<std::uint32_t, kAxes>;

/// One observed cell.
struct Entry {
  Index index;
  float value;

  friend bool operator==(const Entry&, const Entry&) = default;
};

}  // namespace tenfill
