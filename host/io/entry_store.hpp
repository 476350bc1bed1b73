#pragma once

#include <cstddef>
#include <map>
#include <mutex>
#include <span>
#include <vector>

#include "data/labels.hpp"
#include "tenfill/buffer.hpp"
#include "tenfill/entry.hpp"

namespace tenfill {

/// Holds the entries of a file's chunks until their total is known. They lie in slabs that are
/// freed one by one as they are gathered, so that the memory never doubles.
class EntryStore {
 public:
  /// Copies the entries that `parser` found in a chunk. The numbers of the chunks must rise along
  /// the table. Any thread may call it.
  void add(std::size_t chunk, std::size_t parser, std::span<const Entry> entries);

  /// Moves all entries to one array, in the order of the file, with each index passed through the
  /// map of its parser.
  Buffer<Entry> gather(std::span<const RowMap> maps, int threads);

  /// The same in order of the first index, which has so many rows, and only then in that of the
  /// file. That leaves nothing to sort of a wide table whose times rise.
  Buffer<Entry> gather_by_first_index(std::span<const RowMap> maps, std::size_t rows, int threads);

 private:
  struct Piece {
    std::size_t chunk;
    std::size_t parser;
    std::span<Entry> entries;
  };
  struct Slab {
    Buffer<Entry> room;
    std::size_t used = 0;
    std::vector<Piece> pieces;
  };

  std::span<Entry> claim(std::size_t chunk, std::size_t parser, std::size_t count);

  std::mutex mutex_;
  std::vector<Slab> slabs_;
  std::map<std::size_t, std::size_t> chunk_sizes_;
};

}  // namespace tenfill
