#pragma once

#include <cstdint>

#include "cuda/device_tools.cuh"
#include "problem.hpp"

namespace tenfill::cuda {

/// The pair-table path takes the longest and the middle axis in square tiles of this many rows.
inline constexpr unsigned kTile = 32;

/// A lane holds this many rows of a tile, with one bit of the mask for each pair of them.
inline constexpr unsigned kLongPerLane = 8;
inline constexpr unsigned kMiddlePerLane = 4;

/// Scoring also takes the shortest axis in tiles, so that a box's tables fit into shared memory.
inline constexpr unsigned kShortTile = 64;

/// With l, m and s for rows of the longest, middle and shortest axis, the three pair tables are
/// parts of one matrix, and so come from one product:
///
///             l      m
///         +------+--------+
///       m | T_lm | unused |
///       s | T_ls |  T_ms  |
///         +------+--------+
///
/// The operands hold the rows of l, then m, then s. The columns here are their first rows, and the
/// rows here, the "sides", are their last.
struct TableShape {
  explicit TableShape(const Geometry& geometry);

  /// The product that sums over the columns is cut into parts of this many, to fill the card.
  static constexpr std::size_t kColumnsPerPart = 128;

  std::size_t size() const { return sides * columns; }
  std::size_t operand_rows() const { return columns + sides; }
  std::size_t tiles() const { return long_tiles * middle_tiles; }
  std::size_t short_tiles() const { return divide_up(short_rows, kShortTile); }

  Values<unsigned, kAxes> axes;  ///< The longest, the middle and the shortest.
  std::size_t long_tiles, middle_tiles;
  std::size_t long_rows, middle_rows;  ///< Padded to whole tiles.
  std::size_t short_rows;
  std::size_t sides, columns;  ///< The columns are padded to whole parts.
};

/// A validation entry within its box of kTile x kTile x kShortTile cells.
struct alignas(8) BoxEntry {
  std::uint8_t l, m, s;
  std::uint8_t zero;  ///< An entry is loaded whole, and padding would be loaded unwritten.
  float value;
};

/// All that the pair-table path keeps of the entries.
struct TableLayout {
  TableLayout(const Problem& problem, const TableShape& shape, const Stream& stream);

  /// The entries are uploaded in batches of this many.
  static constexpr std::size_t kBatch = 1 << 22;

  DeviceArray<std::uint32_t> mask;  ///< [long tile][middle tile][s][lane]
  DeviceArray<float> values;        ///< The training values' marginals, in the shape of the tables.
  DeviceArray<BoxEntry> valid;      ///< [long tile][middle tile][short tile]
  DeviceArray<std::uint32_t> box_starts;
};

}  // namespace tenfill::cuda
