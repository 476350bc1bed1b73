#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "runtime/collectives.hpp"
#include "runtime/context.hpp"
#include "shard.hpp"
#include "tenfill/model.hpp"
#include "tenfill/tensor.hpp"

// Shares a tensor out among the ranks of a team. Every rank must have the same labels.

namespace tenfill {

/// Calls `use(rank, run)` for each run of the entries that go to one rank, in their order.
using Router = std::function<void(
    std::span<const Entry> entries,
    const std::function<void(std::size_t rank, std::span<const Entry> run)>& use)>;

/// Moves the entries as the router says, and returns how many came from each rank.
std::vector<std::uint64_t> route_entries(Team& team, Buffer<Entry>& entries, const Router& router);

/// Sends each entry to the rank `rank_of(entry)`. They keep the order of the ranks that they come
/// from, so the parts of a sorted file need no sorting.
template <class RankOf>
std::vector<std::uint64_t> move_entries(Team& team, Buffer<Entry>& entries, const RankOf& rank_of) {
  return route_entries(team, entries, [&](std::span<const Entry> some, const auto& use) {
    for (auto first = some.begin(); first != some.end();) {
      const std::size_t rank = rank_of(*first);
      auto last = first + 1;
      while (last != some.end() && rank_of(*last) == rank) ++last;
      use(rank, {std::exchange(first, last), last});
    }
  });
}

/// Cuts an axis so that the ranks get about the same number of entries, and of rows.
Shard cut_axis(Team& team, const Shape& shape, std::size_t axis, std::span<const Entry> entries);

inline std::size_t longest_axis(const Shape& shape) { return Geometry{shape}.axes_by_length()[0]; }

/// The rank that has each row of the cut axis.
std::vector<std::uint32_t> ranks_of_rows(const Shard& shard);

/// `move_entries` to the rank that `ranks` has for each row of the cut axis.
std::vector<std::uint64_t> move_to_owners(const Shard& shard,
                                          const std::vector<std::uint32_t>& ranks,
                                          Buffer<Entry>& entries);

/// Cuts the longest axis. Each rank then has the entries of its pieces, sorted and merged, and
/// `merged` counts those of all ranks. For a process alone, it changes nothing.
Shard deal_out(const Context& context, Tensor& tensor);

/// If `shard` cuts through the series of a tensor, a cut that keeps each of them on one rank.
std::optional<Shard> cut_between_series(const Shard& shard, const Tensor& tensor,
                                        const Timeline& timeline);

/// Moves entries that are in order to the ranks that have their rows, and leaves them in order.
void deal_sorted(const Context& context, const Shard& shard, Buffer<Entry>& entries);

/// The indices at these places, if the entries of all ranks were one sorted list.
std::vector<Index> indices_at(Team& team, std::span<const Entry> sorted,
                              const std::vector<std::uint64_t>& places);

/// Moves a tensor's entries so that each of the first `ranks` ranks has a stretch of their one
/// sorted list. No stretch ends among entries that differ only in their last id.
void deal_in_stretches(const Context& context, std::size_t ranks, Tensor& tensor);

/// Sorts the prefixes and the entries, and merges repeated cells. In a team, it deals them out.
void put_in_order(const Context& context, Tensor& tensor);

/// `deal_out` along the cut of another tensor.
void deal_alike(const Context& context, const Shard& shard, const Tensor& cut, Tensor& tensor);

/// Puts rows of the cut axis together, each of `width` items. Every rank gets them all.
template <class T>
std::vector<T> gather_rows(const Shard& shard, const std::vector<T>& own, std::size_t width) {
  Team& team = shard.team();
  std::vector<T> whole(shard.pieces().back().rows.end() * width);
  std::span<const T> unsent = own;
  for (const auto& [rows, rank] : shard.pieces()) {
    const std::size_t size = rows.count * width;
    const auto piece = unsent.first(rank == team.rank() ? size : 0);
    unsent = unsent.subspan(piece.size());
    pass_on(team, rank, as_bytes(piece), kEveryRank,
            as_writable_bytes(std::span(whole).subspan(rows.first * width, size)));
  }
  return whole;
}

}  // namespace tenfill
