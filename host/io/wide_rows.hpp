#pragma once

// The text of a wide table, line by line, for those who change it as little as they can.

#include <algorithm>
#include <string_view>
#include <vector>

#include "data/cells.hpp"
#include "io/table_format.hpp"
#include "tenfill/tensor.hpp"

namespace tenfill {

class WideRows {
 public:
  /// `like` is the schema that the text was read by, or a model's. Throws InputError.
  WideRows(const WideText& text, const Schema& like);

  const TableFormat& format() const { return format_; }

  /// The series of the value columns in their order, and the times of the records.
  const Labels& labels() const { return labels_; }

  /// Titles, the header, comments and blank lines count too.
  std::size_t size() const { return times_.size(); }

  std::size_t records() const { return size() - std::ranges::count(times_, kUnknownRow); }

  /// With its line end. A newline follows the last in memory.
  std::string_view line(std::size_t n) const { return {starts_[n], starts_[n + 1]}; }

  /// The place of a line's time among the labels; kUnknownRow if it is no record.
  std::uint32_t time(std::size_t n) const { return times_[n]; }

 private:
  void index_lines(const ReadOptions& options);

  Buffer<char> bytes_;
  TableFormat format_;
  Labels labels_;
  std::vector<const char*> starts_;
  std::vector<std::uint32_t> times_;
};

/// One table of both. A later line takes the place of an earlier one of the same time. Empty if the
/// two have other columns, unless the later has all series and times of the earlier.
WideText join_wide_texts(const WideText& earlier, const Schema& earlier_schema, WideText later,
                         const Schema& later_schema);

}  // namespace tenfill
