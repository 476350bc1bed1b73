#include "io/entry_store.hpp"

#include <algorithm>
#include <utility>

#include "runtime/parallel.hpp"

namespace tenfill {
namespace {

// 32 MiB: from this size on, glibc's malloc always gives freed memory back to the system.
constexpr std::size_t kSlabEntries = std::size_t{1} << 21;
// Several huge pages, so that two threads seldom clear the same one.
constexpr std::size_t kPiecesPerTask = 16;

}  // namespace

void EntryStore::add(std::size_t chunk, std::size_t parser, std::span<const Entry> entries) {
  if (entries.empty()) return;
  std::ranges::copy(entries, claim(chunk, parser, entries.size()).begin());
}

std::span<Entry> EntryStore::claim(std::size_t chunk, std::size_t parser, std::size_t count) {
  const std::scoped_lock lock(mutex_);
  if (slabs_.empty() || slabs_.back().used + count > slabs_.back().room.size()) {
    // A small file needs only the first slab.
    slabs_.push_back({Buffer<Entry>(slabs_.empty() ? count : std::max(count, kSlabEntries))});
  }
  Slab& slab = slabs_.back();
  const std::span<Entry> room(&slab.room[slab.used], count);
  slab.used += count;
  slab.pieces.push_back({chunk, parser, room});
  chunk_sizes_[chunk] = count;
  return room;
}

Buffer<Entry> EntryStore::gather(std::span<const RowMap> maps, int threads) {
  std::map<std::size_t, std::size_t> starts;
  std::size_t count = 0;
  for (const auto& [chunk, size] : chunk_sizes_) starts[chunk] = std::exchange(count, count + size);
  Buffer<Entry> all(count);
  for (Slab& slab : slabs_) {
    const auto move_pieces = [&](std::size_t begin, std::size_t end) {
      for (const Piece& piece : std::span(slab.pieces).subspan(begin, end - begin)) {
        const RowMap& map = maps[piece.parser];
        Entry* to = &all[starts.at(piece.chunk)];
        for (const Entry& entry : piece.entries) *to++ = {map(entry.index), entry.value};
      }
    };
    parallel_ranges(slab.pieces.size(), kPiecesPerTask, threads, move_pieces);
    slab = {};
  }
  return all;
}

}  // namespace tenfill
