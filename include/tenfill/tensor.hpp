#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "tenfill/buffer.hpp"
#include "tenfill/entry.hpp"
#include "tenfill/schema.hpp"

namespace tenfill {

/// For each mode, its distinct ids. They are as they were written, but for times, which are in ISO
/// 8601. Numbers come first, in order of value, and then the rest by their bytes.
struct Labels : std::vector<std::vector<std::string>> {};

/// The number of ids in each mode.
inline std::vector<std::size_t> sizes_of(const Labels& labels) {
  std::vector<std::size_t> sizes;
  for (const std::vector<std::string>& ids : labels) sizes.push_back(ids.size());
  return sizes;
}

/// A wide table as it was written, so that `fill` can change nothing in it but the gaps.
struct WideText {
  Buffer<char> bytes;                ///< UTF-8; empty if the text was not kept.
  std::string time;                  ///< How to read it again, as in ReadOptions.
  std::vector<std::string> missing;  ///< Likewise.
  char decimal_mark = 0;             ///< Likewise.
  bool has_header = true;
};

/// The observed cells of a tensor of one to eight modes.
///
/// With up to three modes, an entry's index is its cell. With more, the last two axes are the last
/// two modes, and the first is a place in `prefixes`, which has the other ids. So an entry takes 16
/// bytes whatever the number of modes, and the order of the indices is that of the cells.
struct Tensor {
  Labels labels;            ///< Some may have no entry.
  Buffer<Entry> entries;    ///< Sorted by index, each cell once, with finite values.
  std::size_t missing = 0;  ///< Records that were dropped because they hold no value.
  std::size_t merged = 0;   ///< Records that repeated a cell and were merged into it.
  Schema schema;
  std::vector<Cell> prefixes;  ///< Sorted, with 0 for the last two modes.
  /// Who may read its file. A model that holds the entries is saved for no one else.
  std::filesystem::perms readers = std::filesystem::perms::all;
  ReadNotes notes;
  WideText wide_text;
};

/// The cell that an index stands for, in a tensor of so many modes and with these prefixes.
inline Cell cell_of(const Index& index, std::size_t modes, const std::vector<Cell>& prefixes) {
  if (modes <= kAxes) return {index[0], index[1], index[2]};
  Cell cell = prefixes[index[0]];
  cell[modes - 2] = index[1];
  cell[modes - 1] = index[2];
  return cell;
}

inline Cell cell_of(const Entry& entry, const Tensor& tensor) {
  return cell_of(entry.index, tensor.labels.size(), tensor.prefixes);
}

/// Cells to predict, in the order in which they were asked for.
struct Queries {
  Labels labels;
  std::vector<Cell> cells;
  ReadNotes notes;
};

}  // namespace tenfill
