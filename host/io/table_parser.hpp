#pragma once

#include <array>
#include <cstddef>
#include <span>

#include "io/ids.hpp"
#include "io/read_chunks.hpp"
#include "io/table_format.hpp"
#include "tenfill/buffer.hpp"

namespace tenfill {

/// Turns chunks of a table into entries, on one thread. Their indices are numbers in the parser's
/// own tables of spellings.
class TableParser {
 public:
  /// Both must outlive it.
  TableParser(const TableFormat& format, const std::array<IdRules, kAxes>& rules);

  Parsed parse(const Chunk& chunk);

  /// Those of the last chunk.
  std::span<const Entry> entries() const { return {entries_.data(), used_}; }

  /// The records without a value, in all chunks.
  std::size_t missing() const { return missing_; }

  IdTable& spellings(std::size_t mode) { return spellings_[mode]; }

 private:
  const char* parse_plain_lines(const char* line, const char* end);
  void flush();
  void parse_record(Place place);
  std::optional<float> value_of(std::string_view field) const;
  void check_declared(std::string_view field, std::size_t mode) const;

  const TableFormat& format_;
  const std::array<IdRules, kAxes>& rules_;
  bool may_be_plain_;
  std::array<std::int64_t, kAxes> largest_ids_{};
  Record record_;
  std::array<IdTable, kAxes> spellings_;
  Buffer<Entry> entries_;
  std::size_t used_ = 0;
  std::size_t lines_ = 0;
  std::size_t missing_ = 0;
};

}  // namespace tenfill
