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

Buffer<Entry> EntryStore::gather_by_first_index(std::span<const RowMap> maps, std::size_t rows,
                                                int threads) {
  std::vector<Piece> pieces;
  for (const Slab& slab : slabs_)
    pieces.insert(pieces.end(), slab.pieces.begin(), slab.pieces.end());
  std::ranges::sort(pieces, {}, &Piece::chunk);
  // A counting sort. Each task takes some pieces, and has a place of its own within each row.
  const std::size_t tasks = thread_count(threads);
  std::vector<std::vector<std::size_t>> places(tasks, std::vector<std::size_t>(rows));
  const auto for_entries = [&](const auto& visit) {
    parallel_for(tasks, threads, [&](std::size_t task) {
      for (std::size_t n = pieces.size() * task / tasks; n < pieces.size() * (task + 1) / tasks;
           ++n) {
        const RowMap& map = maps[pieces[n].parser];
        for (const Entry& entry : pieces[n].entries)
          visit(places[task][map.rows[0][entry.index[0]]], map, entry);
      }
    });
  };
  for_entries([](std::size_t& count, const RowMap& /*map*/, const Entry& /*entry*/) { ++count; });
  std::size_t count = 0;
  for (std::size_t row = 0; row < rows; ++row) {
    for (std::vector<std::size_t>& own : places) own[row] = std::exchange(count, count + own[row]);
  }
  Buffer<Entry> all(count);
  for_entries([&](std::size_t& place, const RowMap& map, const Entry& entry) {
    all[place++] = {map(entry.index), entry.value};
  });
  slabs_.clear();
  return all;
}

}  // namespace tenfill
