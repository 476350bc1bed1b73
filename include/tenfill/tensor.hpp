#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "tenfill/buffer.hpp"
#include "tenfill/entry.hpp"

namespace tenfill {

/// For each mode, its ids: distinct and in canonical spelling. Numbers come first, in order of
/// value, and then the rest by their bytes, which puts dates in order too.
struct Labels : std::vector<std::vector<std::string>> {};

/// The number of ids in each mode.
inline std::vector<std::size_t> sizes_of(const Labels& labels) {
  std::vector<std::size_t> sizes;
  for (const std::vector<std::string>& ids : labels) sizes.push_back(ids.size());
  return sizes;
}

/// How a date such as 01/02/2011 is read. With kNone, no id is a date.
enum class DateOrder : std::uint8_t { kAuto, kDayFirst, kMonthFirst, kNone };

/// How a file was read, so that later files can be read to match it.
struct Schema {
  std::vector<std::string> id_names;   ///< One for each mode; empty where a column has no name.
  std::string value_name;              ///< Likewise.
  std::int64_t bin_seconds = 0;        ///< Of the last id; 0 if it was not binned.
  DateOrder dates = DateOrder::kAuto;  ///< kAuto if no date called for an order.
  bool is_signed = false;              ///< Whether negative values are known to be data.

  bool has_names() const { return !id_names.empty() && !id_names.front().empty(); }

  /// The column's name or, without one, "id_0" and so on.
  std::string name(std::size_t mode) const {
    const bool is_named = mode < id_names.size() && !id_names[mode].empty();
    return is_named ? id_names[mode] : "id_" + std::to_string(mode);
  }

  /// Those of the first so many modes.
  std::vector<std::string> names(std::size_t modes) const {
    std::vector<std::string> all;
    while (all.size() < modes) all.push_back(name(all.size()));
    return all;
  }

  friend bool operator==(const Schema&, const Schema&) = default;
};

/// The observed cells of a tensor of one to eight modes.
///
/// With up to three modes, an entry's index is its cell. With more, the last two axes are the last
/// two modes, and the first is a place in `prefixes`, which has the other ids. So an entry takes 16
/// bytes whatever the number of modes, and the order of the indices is that of the cells.
struct Tensor {
  Labels labels;            ///< Only arrays, declared shapes and time bins have empty slices.
  Buffer<Entry> entries;    ///< Sorted by index, each cell once, with finite values.
  std::size_t missing = 0;  ///< Records that were dropped because they hold no value.
  std::size_t merged = 0;   ///< Records that repeated a cell and were averaged into it.
  Schema schema;
  std::vector<Cell> prefixes;  ///< Sorted, with 0 for the last two modes.
  /// Who may read its file. A model that holds the entries is saved for no one else.
  std::filesystem::perms readers = std::filesystem::perms::all;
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
};

}  // namespace tenfill
