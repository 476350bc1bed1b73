#pragma once

#include <deque>
#include <filesystem>
#include <memory>
#include <span>
#include <vector>

#include "io/entry_store.hpp"
#include "io/table_file.hpp"
#include "io/table_parser.hpp"
#include "runtime/context.hpp"

namespace tenfill {

/// Parses the files of one table. The ranks of a team divide a single file among them, and several
/// files one by one. Its functions throw InputError.
class TableParts {
 public:
  /// `opened` is the first file, of which nothing is read yet. The other arguments must outlive it.
  TableParts(const Context& context, std::span<const std::filesystem::path> files,
             std::unique_ptr<ByteSource> opened, bool needs_value, const ReadOptions& options);

  /// That of the first file with a row.
  const TableFormat& format() const { return format_; }

  /// The rules must outlive it.
  void parse(const std::vector<IdRules>& rules, bool keeps_text);

  // These are for after that.

  std::deque<TableParser>& parsers() { return parsers_; }
  EntryStore& store() { return *store_; }

  /// What this rank's chunk numbers count from.
  std::size_t first_chunk() const { return first_chunk_; }

  /// "FILE:LINE", for a place whose chunk counts from the start of its file.
  std::string where(Place place) const;

  /// These two are of all files and ranks.
  Skipped skipped() const;
  std::filesystem::perms readers() const;

  /// On rank 0, the text of all files as one table. Empty unless all have the same columns.
  Buffer<char> take_text();

 private:
  struct Part {
    Skipped skipped;
    std::filesystem::perms readers = std::filesystem::perms::all;
    bool is_like_the_first = true;
    Buffer<char> text;
  };
  struct ChunkStart {
    std::size_t file, line;
  };

  std::vector<std::size_t> own_files() const;
  void parse_file(std::size_t file, Team& team, std::size_t first_parser, std::size_t parsers);

  const Context& context_;
  std::span<const std::filesystem::path> files_;
  const ReadOptions& options_;
  const std::vector<IdRules>* rules_ = nullptr;
  std::size_t first_ = 0;  ///< The file that `opened_` and `format_` are of.
  std::unique_ptr<ByteSource> opened_;
  TableFormat format_;
  bool keeps_text_ = false;
  std::deque<TableParser> parsers_;
  std::unique_ptr<EntryStore> store_;
  std::vector<Part> parts_;
  std::vector<std::vector<std::size_t>> first_lines_;  ///< Of each file's chunks.
  std::size_t first_chunk_ = 0;
};

}  // namespace tenfill
