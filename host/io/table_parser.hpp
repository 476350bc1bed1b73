#pragma once

#include <array>
#include <cstddef>
#include <span>

#include "io/ids.hpp"
#include "io/read_chunks.hpp"
#include "io/signs.hpp"
#include "io/table_format.hpp"
#include "io/values.hpp"
#include "tenfill/buffer.hpp"

namespace tenfill {

/// A Place as one number in the same order. A chunk has fewer than 2^21 lines.
inline std::uint64_t packed(Place place) {
  return std::uint64_t{place.file} << 44 | std::uint64_t{place.chunk} << 21 | place.line;
}

inline Place unpacked(std::uint64_t place) {
  const auto bits = [&](int from, int count) {
    return static_cast<std::uint32_t>(place >> from & ((1U << count) - 1));
  };
  return {bits(44, 20), bits(21, 23), bits(0, 21)};
}

/// A line of only unsigned integers and a value.
struct PlainLine {
  std::array<std::int64_t, kMaxModes> ids;
  float value;
};

/// Turns chunks of a table into entries, on one thread. Their indices are numbers in the parser's
/// own tables of spellings.
class TableParser {
 public:
  /// The rules, one for each mode, must outlive it.
  TableParser(const std::vector<IdRules>& rules, const MissingMarks& marks);

  /// The chunks that follow are of this file. Its format must last as long. Throws Fault.
  void begin_file(const TableFormat& format, std::size_t file);

  Parsed parse(const Chunk& chunk);

  /// Those of the last chunk.
  std::span<const Entry> entries() const { return {entries_.data(), used_}; }

  // These are of all chunks.

  /// The records, or cells of a wide table, without a value.
  std::size_t missing() const { return missing_; }
  std::size_t like_comments() const { return like_comments_; }  ///< Records that start with #.
  const Skipped& skipped() const { return skipped_; }
  MarkMatcher& marks() { return values_.marks(); }
  IdCollector& ids(std::size_t mode) { return ids_[mode]; }

  /// With more than three ids, one for each entry, in numbers of the spellings.
  std::vector<Cell>& prefixes() { return prefixes_; }

  /// Their places are packed.
  const LowestValues& lowest() const { return lowest_; }

 private:
  /// `Modes` is the number of ids, or 0 if it is only known at run time.
  template <std::size_t Modes>
  const char* parse_plain_lines(const char* line, const char* end);
  template <class AddId>
  void add_plain_lines(std::span<const PlainLine> lines, std::size_t modes, const AddId& add_id);
  void parse_line();
  void parse_long_record();
  void parse_wide_record();
  void add_ids_without_value();
  void add_id(std::size_t id, std::size_t mode, std::uint32_t& number);
  void check_id(std::string_view field, std::size_t id, std::size_t mode) const;
  Entry& add_entry(float value, std::size_t modes);
  void flush();

  const std::vector<IdRules>& rules_;
  std::size_t modes_;
  const TableFormat* format_ = nullptr;
  bool may_be_plain_ = false;
  std::array<std::int64_t, kMaxModes> largest_ids_{};
  Record record_{kBlanks};
  std::string joined_time_;
  ValueReader values_;
  std::vector<IdCollector> ids_;
  std::vector<std::uint32_t> series_;  ///< The numbers of a wide table's.
  std::uint32_t spare_number_ = 0;     ///< For an id that is in no entry yet.
  std::vector<Cell> prefixes_;
  LowestValues lowest_;
  Place place_;
  Buffer<Entry> entries_;
  std::size_t used_ = 0;
  std::size_t missing_ = 0, like_comments_ = 0;
  Skipped skipped_;
};

}  // namespace tenfill
