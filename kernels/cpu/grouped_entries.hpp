#pragma once

#include <span>
#include <vector>

#include "cpu/simd.hpp"

namespace tenfill::cpu {

/// Each slab walks all rows again, which pays only if a row has this many entries in it.
inline constexpr std::size_t kLeastSlabEntries = 10;

/// The tasks that so many entries are cut into.
std::size_t task_count(std::size_t entries);

/// Entries grouped by slab and by the rows of one axis. Each slab is cut into tasks of equal work.
class GroupedEntries {
 public:
  /// The rows of a long neighbouring axis are visited at random, so a pass `in_slabs` takes them in
  /// pieces that stay in the last-level cache.
  GroupedEntries(const Problem& problem, std::span<const Entry> entries, std::size_t axis,
                 bool in_slabs, int threads);

  std::size_t slabs() const { return slabs_; }
  std::size_t tasks() const { return tasks_; }
  const Neighbours* data() const { return entries_.data(); }

  RowRange range(std::size_t slab, std::size_t task) const;

 private:
  std::size_t first_row_, rows_, tasks_;
  std::size_t slabs_ = 1;
  Buffer<Neighbours> entries_;
  std::vector<std::size_t> starts_;
};

}  // namespace tenfill::cpu
