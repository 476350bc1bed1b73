#include "data/deal.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <memory>
#include <numeric>
#include <utility>

#include "data/canonical.hpp"
#include "data/labels.hpp"
#include "data/merge_back.hpp"

namespace tenfill {
namespace {

struct WeighedPiece {
  Shard::Piece piece;
  std::uint64_t weight;
};

/// Old ids often have more entries than new ones, so one range for each rank would balance the
/// entries and not the rows. Many pieces that are small in both do.
std::vector<WeighedPiece> cut_into_pieces(const std::vector<std::uint64_t>& counts,
                                          std::size_t ranks) {
  constexpr std::size_t kPiecesPerRank = 64;
  const std::size_t most_rows = divide_up(counts.size(), kPiecesPerRank * ranks);
  const std::uint64_t most_weight =
      std::reduce(counts.begin(), counts.end(), counts.size()) / (kPiecesPerRank * ranks);
  std::vector<WeighedPiece> pieces;
  for (std::size_t row = 0; row < counts.size(); ++row) {
    const std::uint64_t weight = counts[row] + 1;  // An empty row is work too.
    if (pieces.empty() || pieces.back().piece.rows.count == most_rows ||
        pieces.back().weight + weight > most_weight) {
      pieces.push_back({{{row, 0}, 0}, 0});
    }
    ++pieces.back().piece.rows.count;
    pieces.back().weight += weight;
  }
  return pieces;
}

/// The heaviest piece first, each goes to the rank that has the least so far.
std::vector<Shard::Piece> assign_pieces(std::vector<WeighedPiece> weighed, std::size_t ranks) {
  std::ranges::sort(weighed, std::greater(), [](const WeighedPiece& one) {
    return std::pair(one.weight, one.piece.rows.first);
  });
  std::vector<std::uint64_t> loads(ranks);
  std::vector<Shard::Piece> pieces;
  for (auto [piece, weight] : weighed) {
    piece.rank = std::ranges::min_element(loads) - loads.begin();
    loads[piece.rank] += weight;
    pieces.push_back(piece);
  }
  std::ranges::sort(pieces, {}, [](const Shard::Piece& piece) { return piece.rows.first; });
  return pieces;
}

void deal_by_rows(const Shard& shard, const std::vector<std::uint32_t>& ranks, Tensor& tensor,
                  int threads) {
  move_to_owners(shard, ranks, tensor.entries);
  const std::size_t earlier = std::exchange(tensor.merged, 0);
  sort_and_merge(tensor, threads);
  tensor.merged = earlier + total(shard.team(), tensor.merged);
}

/// Gives back the whole pages of entries that are not read again.
void release_pages(std::span<Entry> entries) {
  constexpr std::size_t kPage = 2 << 20;
  void* start = entries.data();
  std::size_t bytes = entries.size_bytes();
  if (std::align(kPage, kPage, start, bytes) != nullptr)
    madvise(start, bytes / kPage * kPage, MADV_DONTNEED);
}

/// Sorts entries that are sorted lists of these sizes, one after the other.
void merge_lists(std::span<Entry> entries, const std::vector<std::uint64_t>& sizes, int threads) {
  std::vector<Entry*> starts = {entries.data()};
  for (const std::uint64_t size : sizes) starts.push_back(starts.back() + size);
  const std::size_t lists = starts.size() - 1;
  for (std::size_t step = 1; step < lists; step *= 2) {
    for (std::size_t n = 0; n + step < lists; n += 2 * step)
      merge_back({starts[n], starts[n + step]},
                 {starts[n + step], starts[std::min(n + 2 * step, lists)]}, {}, threads);
  }
}

}  // namespace

// In batches, so that the old entries' memory goes as that of the new ones fills.
std::vector<std::uint64_t> route_entries(Team& team, Buffer<Entry>& entries, const Router& router) {
  constexpr std::size_t kBatch = 1 << 18;
  std::vector<std::uint64_t> counts(team.size());
  router(entries,
         [&](std::size_t rank, std::span<const Entry> run) { counts[rank] += run.size(); });
  if (!on_any_rank(team, counts[team.rank()] < entries.size())) return counts;
  counts = swap_sizes(team, counts);
  Buffer<Entry> arrived(std::reduce(counts.begin(), counts.end()));
  std::vector<std::uint64_t> places(team.size());
  std::exclusive_scan(counts.begin(), counts.end(), places.begin(), std::uint64_t{0});

  std::vector<std::vector<Entry>> lists(team.size());
  for (std::span<Entry> left = entries; on_any_rank(team, !left.empty());) {
    const std::span<Entry> batch = left.first(std::min(kBatch, left.size()));
    left = left.subspan(batch.size());
    for (std::vector<Entry>& list : lists) list.clear();
    router(batch, [&](std::size_t rank, std::span<const Entry> run) {
      if (rank == team.rank()) {
        std::ranges::copy(run, &arrived[std::exchange(places[rank], places[rank] + run.size())]);
      } else {
        lists[rank].insert(lists[rank].end(), run.begin(), run.end());
      }
    });
    release_pages(batch);
    swap_into<Entry>(team, {lists.begin(), lists.end()}, [&](std::size_t rank, std::size_t count) {
      return std::span(arrived).subspan(std::exchange(places[rank], places[rank] + count), count);
    });
  }
  entries = std::move(arrived);
  return counts;
}

std::vector<std::uint64_t> move_to_owners(const Shard& shard,
                                          const std::vector<std::uint32_t>& ranks,
                                          Buffer<Entry>& entries) {
  if (shard.is_whole()) return {entries.size()};
  return move_entries(shard.team(), entries,
                      [owner = ranks.data(), axis = shard.axis()](const Entry& entry) {
                        return owner[entry.index[axis]];
                      });
}

std::vector<std::uint32_t> ranks_of_rows(const Shard& shard) {
  std::vector<std::uint32_t> ranks;
  for (const auto& [rows, rank] : shard.pieces())
    ranks.resize(rows.end(), static_cast<std::uint32_t>(rank));
  return ranks;
}

Shard cut_axis(Team& team, const Shape& shape, std::size_t axis, std::span<const Entry> entries) {
  if (team.size() == 1) return {};
  std::vector<std::uint64_t> counts(shape[axis]);
  for (const Entry& entry : entries) ++counts[entry.index[axis]];
  team.sum(std::span(counts));
  return {team, axis, assign_pieces(cut_into_pieces(counts, team.size()), team.size())};
}

Shard deal_out(const Context& context, Tensor& tensor) {
  const Shape shape = TensorPart(tensor).shape();
  Shard shard = cut_axis(context.team, shape, longest_axis(shape), tensor.entries);
  if (!shard.is_whole()) deal_by_rows(shard, ranks_of_rows(shard), tensor, context.threads);
  return shard;
}

std::optional<Shard> cut_between_series(const Shard& shard, const Tensor& tensor,
                                        const Timeline& timeline) {
  const Shape shape = TensorPart(tensor).shape();
  const std::size_t modes = tensor.labels.size();
  const auto is_free_of_time = [&](std::size_t axis) {
    return axis != axis_of(timeline.mode, modes) &&
           axis != axis_of(timeline.slot_mode.value_or(timeline.mode), modes);
  };
  if (shard.is_whole() || is_free_of_time(shard.axis())) return std::nullopt;
  const auto axes = Geometry{shape}.axes_by_length();
  return cut_axis(shard.team(), shape, *std::ranges::find_if(axes, is_free_of_time),
                  tensor.entries);
}

void deal_sorted(const Context& context, const Shard& shard, Buffer<Entry>& entries) {
  const std::vector<std::uint64_t> sizes = move_to_owners(shard, ranks_of_rows(shard), entries);
  merge_lists(entries, sizes, context.threads);
}

// Bit by bit, each index becomes the greatest that has at most `place` entries before it.
std::vector<Index> indices_at(Team& team, std::span<const Entry> sorted,
                              const std::vector<std::uint64_t>& places) {
  std::vector<Index> indices(places.size());
  std::vector<std::uint64_t> before(places.size());
  for (std::size_t axis = 0; axis < kAxes; ++axis) {
    for (std::uint32_t bit = 1U << 31; bit != 0; bit /= 2) {
      for (std::size_t n = 0; n < places.size(); ++n) {
        indices[n][axis] |= bit;
        before[n] =
            std::ranges::lower_bound(sorted, indices[n], {}, &Entry::index) - sorted.begin();
      }
      team.sum(std::span(before));
      for (std::size_t n = 0; n < places.size(); ++n)
        indices[n][axis] ^= before[n] > places[n] ? bit : 0;
    }
  }
  return indices;
}

void deal_in_stretches(const Context& context, std::size_t ranks, Tensor& tensor) {
  Team& team = context.team;
  if (team.size() == 1) return;
  const std::size_t modes = tensor.labels.size();
  const std::uint64_t count = total(team, tensor.entries.size());
  std::vector<std::uint64_t> starts(ranks - 1);
  for (std::size_t n = 0; n < starts.size(); ++n) starts[n] = count * (n + 1) / ranks;
  std::ranges::transform(indices_at(team, tensor.entries, starts), starts.begin(),
                         [&](const Index& index) { return series_of(index, modes); });
  const auto series = [&](const Entry& entry) { return series_of(entry.index, modes); };
  const std::vector<std::uint64_t> sizes =
      route_entries(team, tensor.entries, [&](std::span<const Entry> left, const auto& use) {
        for (std::size_t rank = 0; !left.empty(); ++rank) {
          const auto end = rank < starts.size()
                               ? std::ranges::lower_bound(left, starts[rank], {}, series)
                               : left.end();
          if (end != left.begin()) use(rank, {left.begin(), end});
          left = {end, left.end()};
        }
      });
  merge_lists(tensor.entries, sizes, context.threads);
}

void put_in_order(const Context& context, Tensor& tensor) {
  sort_prefixes(tensor, context.team);
  if (deal_out(context, tensor).is_whole()) sort_and_merge(tensor, context.threads);
}

void deal_alike(const Context& context, const Shard& shard, const Tensor& cut, Tensor& tensor) {
  if (shard.is_whole()) return;
  const std::vector<std::uint32_t> ranks = ranks_of_rows(shard);
  std::vector<std::uint32_t> rows =
      match_rows(TensorPart(tensor), TensorPart(cut)).rows[shard.axis()];
  // Any rank can score an unknown id.
  for (std::size_t n = 0; n < rows.size(); ++n) {
    rows[n] = rows[n] != kUnknownRow ? ranks[rows[n]]
                                     : static_cast<std::uint32_t>(n % context.team.size());
  }
  deal_by_rows(shard, rows, tensor, context.threads);
}

}  // namespace tenfill
