#pragma once

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "runtime/parallel.hpp"
#include "tenfill/entry.hpp"

namespace tenfill::cpu {

/// A stable counting sort by `key_of(entry)`, which is below `keys`. Calls `place(entry, position)`
/// for each entry, and returns where each key's entries start, followed by their total.
template <class KeyOf, class Place>
std::vector<std::size_t> group_entries(std::span<const Entry> entries, std::size_t keys,
                                       int threads, const KeyOf& key_of, const Place& place) {
  const std::size_t parts =
      std::clamp<std::size_t>(entries.size() / keys, 1, thread_count(threads));
  std::vector<std::vector<std::size_t>> cursors(parts, std::vector<std::size_t>(keys));
  const auto for_each_entry = [&](const auto& visit) {
    parallel_for(parts, threads, [&](std::size_t part) {
      const std::size_t end = entries.size() * (part + 1) / parts;
      for (std::size_t at = entries.size() * part / parts; at < end; ++at) {
        visit(entries[at], cursors[part][key_of(entries[at])]);
      }
    });
  };

  for_each_entry([](const Entry& /*entry*/, std::size_t& count) { ++count; });
  std::vector<std::size_t> starts(keys + 1);
  std::size_t total = 0;
  for (std::size_t key = 0; key < keys; ++key) {
    for (auto& cursor : cursors) total += std::exchange(cursor[key], total);
    starts[key + 1] = total;
  }
  for_each_entry([&](const Entry& entry, std::size_t& cursor) { place(entry, cursor++); });
  return starts;
}

}  // namespace tenfill::cpu
