#pragma once

#include <cstdint>
#include <vector>

#include "cpu/simd.hpp"
#include "problem.hpp"

namespace tenfill::cpu {

/// How the pair-table path cuts a tensor: the longest axis into blocks, and the blocks into tasks.
/// The "side" rows are those of the middle axis followed by those of the shortest.
struct TableShape {
  explicit TableShape(const Geometry& geometry);

  std::size_t side_rows() const { return sizes.middle_rows + sizes.short_rows; }
  std::size_t cross_size() const { return sizes.middle_rows * sizes.cross_stride; }
  std::size_t block_size() const { return side_rows() * kBlock; }
  std::size_t mask_words() const { return sizes.middle_rows * sizes.short_rows; }
  std::size_t first_block(std::size_t task) const { return blocks * task / tasks; }

  /// `block` holds block_size() floats, and `cross` cross_size().
  template <class T>
  Tables<T> tables(T* block, T* cross) const {
    return {block, block + sizes.middle_rows * kBlock, cross};
  }

  std::array<std::size_t, kAxes> axes;  ///< The longest, the middle and the shortest.
  std::size_t long_rows;
  TableSizes sizes;
  std::size_t blocks;
  std::size_t tasks;
};

/// All that the pair-table path keeps of the entries.
struct TableLayout {
  TableLayout(const Problem& problem, const TableShape& shape, int threads);

  Buffer<std::uint64_t> mask;  ///< [block][m][s]
  Buffer<float> block_values;  ///< The training values' marginals: [block][side row][l]
  Buffer<float> cross_values;  ///< The same for [m][s]

  std::vector<std::size_t> valid_starts;  ///< [block][m]
  Buffer<std::uint32_t> valid_cells;
  Buffer<float> valid_values;
};

}  // namespace tenfill::cpu
