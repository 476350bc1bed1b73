#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "runtime/collectives.hpp"
#include "shard.hpp"
#include "tenfill/tensor.hpp"

// Shares a tensor out among the ranks of a team. Every rank must have the same labels.

namespace tenfill {

/// Sends each entry to the rank `rank_of(entry)`. They keep the order of the ranks that they come
/// from, so the parts of a sorted file need no sorting.
void move_entries(Team& team, Buffer<Entry>& entries,
                  const std::function<std::size_t(const Entry&)>& rank_of);

/// Cuts the longest axis so that the ranks get about the same number of entries, and of rows. Each
/// rank then has the entries of its pieces, sorted and merged. `merged` counts those of all ranks.
Shard deal_out(Team& team, Tensor& tensor, int threads);

/// The same along the cut of another tensor, whose labels these are.
void deal_alike(const Shard& shard, const Labels& labels, Tensor& tensor, int threads);

/// Leaves a dealt tensor only its own rows of the cut axis, and returns that axis's labels.
std::vector<std::string> keep_own_rows(const Shard& shard, Tensor& tensor, int threads);

/// Puts rows of the cut axis together, each of `width` items. Only rank 0 gets them.
template <class T>
std::vector<T> gather_rows(const Shard& shard, const std::vector<T>& own, std::size_t width) {
  Team& team = shard.team();
  std::vector<T> whole(team.leads() ? shard.pieces().back().rows.end() * width : 0);
  std::span<const T> unsent = own;
  for (const auto& [rows, rank] : shard.pieces()) {
    const std::size_t size = rows.count * width;
    const auto piece = unsent.first(rank == team.rank() ? size : 0);
    unsent = unsent.subspan(piece.size());
    const auto room =
        team.leads() ? std::span(whole).subspan(rows.first * width, size) : std::span<T>();
    pass_on(team, rank, as_bytes(piece), 0, as_writable_bytes(room));
  }
  return whole;
}

}  // namespace tenfill
