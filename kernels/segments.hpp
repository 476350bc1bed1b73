#pragma once

#include <cstdint>
#include <vector>

#include "problem.hpp"

namespace tenfill {

/// Entries of one row, among the training entries grouped three times over: by the rows of each
/// axis in turn. A long row has several segments, and an empty row has one.
struct Segment {
  std::uint64_t begin;
  std::uint32_t count;
  std::uint32_t row;
  std::uint32_t target;  ///< The row of the sums or, for a split row, of the partial sums.
  bool partial;
};

struct SplitRow {
  std::uint32_t row, first_part, parts;
};

/// Consecutive places in a list.
struct Places {
  std::size_t begin, end;

  std::size_t size() const { return end - begin; }
};

/// The rows of a problem, cut into pieces of at most `length` entries.
struct RowSegments {
  RowSegments(const Problem& problem, std::size_t length);

  Places segments_of(RowSpan rows) const;
  Places split_rows_of(RowSpan rows) const;

  /// The partial sums of those split rows.
  Places parts_of(RowSpan rows) const;

  std::vector<Segment> segments;
  std::vector<SplitRow> split_rows;
  std::size_t partial_rows = 0;
};

}  // namespace tenfill
