#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <numeric>
#include <span>
#include <string>
#include <vector>

#include "tenfill/team.hpp"

// What the ranks of a team do together. For a process alone, each of these is the plain thing.

namespace tenfill {

/// The sum over the ranks of a double or a std::uint64_t.
template <class Number>
Number total(Team& team, Number own) {
  team.sum(std::span(&own, 1));
  return own;
}

inline bool on_any_rank(Team& team, bool own) { return total(team, std::uint64_t{own}) > 0; }

/// Rank 0's number. Whatever depends on a clock is decided on it.
inline double of_first_rank(Team& team, double own) {
  return total(team, team.leads() ? own : 0.0);
}

/// Sums items that consist of doubles alone.
template <class T>
void sum_fields(Team& team, std::span<T> items) {
  static_assert(sizeof(T) % sizeof(double) == 0);
  team.sum(std::span(reinterpret_cast<double*>(items.data()), items.size_bytes() / sizeof(double)));
}

/// Each rank's number.
std::vector<std::uint64_t> of_each_rank(Team& team, std::uint64_t own);

/// For each rank, the `sizes[rank()]` of that rank.
std::vector<std::uint64_t> swap_sizes(Team& team, const std::vector<std::uint64_t>& sizes);

/// Sends `to[r]` to each rank r, this one included. What r sends here goes to `room(r, count)`.
template <class T, class Room>
void swap_into(Team& team, const std::vector<std::span<const T>>& to, const Room& room) {
  std::vector<std::uint64_t> sizes(to.size());
  std::ranges::transform(to, sizes.begin(), &std::span<const T>::size);
  sizes = swap_sizes(team, sizes);
  Team::Outgoing outgoing(to.size());
  Team::Incoming incoming(to.size());
  for (std::size_t rank = 0; rank < to.size(); ++rank) {
    outgoing[rank] = as_bytes(to[rank]);
    incoming[rank] = as_writable_bytes(room(rank, sizes[rank]));
  }
  std::ranges::copy(outgoing[team.rank()], incoming[team.rank()].begin());
  team.exchange(outgoing, incoming);
}

/// The same, into a new list for each rank.
template <class T>
std::vector<std::vector<T>> swap_lists(Team& team, const std::vector<std::span<const T>>& to) {
  std::vector<std::vector<T>> lists(to.size());
  swap_into(team, to, [&](std::size_t rank, std::size_t count) {
    lists[rank].resize(count);
    return std::span(lists[rank]);
  });
  return lists;
}

/// The lists of all ranks, one after the other.
template <class T, class List = std::vector<T>>
List joined(Team& team, std::span<const T> own) {
  std::vector<std::uint64_t> starts = of_each_rank(team, own.size());
  List all(std::reduce(starts.begin(), starts.end()));
  std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), std::uint64_t{0});
  swap_into<T>(team, {team.size(), own}, [&](std::size_t rank, std::size_t count) {
    return std::span(all).subspan(starts[rank], count);
  });
  return all;
}

/// Replaces each list by that of all ranks.
template <class... Lists>
void join_lists(Team& team, Lists&... lists) {
  if (team.size() > 1) ((lists = joined<typename Lists::value_type, Lists>(team, lists)), ...);
}

template <class Number>
Number greatest(Team& team, Number own) {
  return std::ranges::max(joined<Number>(team, {&own, 1}));
}

/// As `parallel_for`, but each task is done by only one rank. `work` must not use the team.
void share_tasks(Team& team, std::size_t tasks, int threads,
                 const std::function<void(std::size_t)>& work);

inline constexpr std::size_t kEveryRank = SIZE_MAX;

/// Copies `bytes` of the rank `from` to `room` of the rank `to`, which may be kEveryRank. Only
/// those ranks need give them.
void pass_on(Team& team, std::size_t from, std::span<const std::byte> bytes, std::size_t to,
             std::span<std::byte> room);

/// Runs `work`, which must not use the team. If it throws InputError or DeviceError on any rank,
/// all throw that of the lowest one, and so all can recover alike.
void together(Team& team, const std::function<void()>& work);

}  // namespace tenfill
