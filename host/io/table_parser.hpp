#pragma once

#include <array>
#include <cstddef>
#include <span>

#include "io/ids.hpp"
#include "io/read_chunks.hpp"
#include "io/signs.hpp"
#include "io/table_format.hpp"
#include "tenfill/buffer.hpp"

namespace tenfill {

/// Turns chunks of a table into entries, on one thread. Their indices are numbers in the parser's
/// own tables of spellings.
class TableParser {
 public:
  /// Both must outlive it.
  TableParser(const TableFormat& format, const std::vector<IdRules>& rules);

  Parsed parse(const Chunk& chunk);

  /// Those of the last chunk.
  std::span<const Entry> entries() const { return {entries_.data(), used_}; }

  /// The records without a value, in all chunks.
  std::size_t missing() const { return missing_; }

  IdTable& spellings(std::size_t mode) { return spellings_[mode]; }

  /// With more than three ids, one for each entry of all chunks, in numbers of the spellings.
  std::vector<Cell>& prefixes() { return prefixes_; }

  /// Their places have the chunk in the upper 32 bits, and the line within it in the lower.
  const LowestValues& lowest() const { return lowest_; }

 private:
  /// `Modes` is the number of ids, or 0 if it is only known at run time.
  template <std::size_t Modes>
  const char* parse_plain_lines(const char* line, const char* end);
  Entry& add_entry(float value, std::size_t line);
  void flush();
  void parse_record(Place place);
  std::optional<float> value_of(std::string_view field) const;
  void check_declared(std::string_view field, std::size_t mode) const;

  const TableFormat& format_;
  const std::vector<IdRules>& rules_;
  bool may_be_plain_;
  std::array<std::int64_t, kMaxModes> largest_ids_{};
  Record record_;
  std::vector<IdTable> spellings_;
  std::vector<Cell> prefixes_;
  LowestValues lowest_;
  std::uint32_t chunk_ = 0;
  Buffer<Entry> entries_;
  std::size_t used_ = 0;
  std::size_t lines_ = 0;
  std::size_t missing_ = 0;
};

}  // namespace tenfill
