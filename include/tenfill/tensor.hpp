#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "tenfill/buffer.hpp"
#include "tenfill/entry.hpp"

namespace tenfill {

/// The id of each row of each mode: distinct and in canonical spelling. Numbers come first, in
/// order of value, and then the rest by their bytes, which puts dates in order too.
using Labels = std::array<std::vector<std::string>, kAxes>;

inline Shape shape_of(const Labels& labels) {
  return {labels[0].size(), labels[1].size(), labels[2].size()};
}

/// How a date such as 01/02/2011 is read. With kNone, no id is a date.
enum class DateOrder : std::uint8_t { kAuto, kDayFirst, kMonthFirst, kNone };

/// How a file was read, so that later files can be read to match it.
struct Schema {
  std::array<std::string, kAxes + 1> columns;  ///< The three ids and the value; empty if unnamed.
  std::int64_t bin_seconds = 0;                ///< Of the third id; 0 if it was not binned.
  DateOrder dates = DateOrder::kAuto;          ///< kAuto if no date called for an order.

  /// The column's name or, without one, "id_0" and so on.
  std::string name(std::size_t mode) const {
    return columns[mode].empty() ? "id_" + std::to_string(mode) : columns[mode];
  }

  friend bool operator==(const Schema&, const Schema&) = default;
};

/// The observed cells of a non-negative three-way tensor.
struct Tensor {
  Labels labels;            ///< Only arrays, declared shapes and time bins have empty slices.
  Buffer<Entry> entries;    ///< Sorted by index, each cell once, values finite and non-negative.
  std::size_t missing = 0;  ///< Records that were dropped because they hold no value.
  std::size_t merged = 0;   ///< Records that repeated a cell and were averaged into it.
  Schema schema;
};

/// Cells to predict, in the order in which they were asked for.
struct Queries {
  Labels labels;
  std::vector<Index> cells;
};

}  // namespace tenfill
