#include "cpu/grouped_entries.hpp"

#include <algorithm>

#include "cpu/group.hpp"

namespace tenfill::cpu {
namespace {

std::size_t slab_count(std::size_t neighbour_bytes, std::size_t entries_per_row) {
  constexpr std::size_t kSlabBytes = 6 << 20;
  return std::max<std::size_t>(
      1, std::min(neighbour_bytes / kSlabBytes, entries_per_row / kLeastSlabEntries));
}

}  // namespace

std::size_t task_count(std::size_t entries) {
  constexpr std::size_t kLeastEntries = 8192;
  constexpr std::size_t kMostTasks = 64;
  return std::clamp<std::size_t>(entries / kLeastEntries, 1, kMostTasks);
}

GroupedEntries::GroupedEntries(const Problem& problem, std::span<const Entry> entries,
                               std::size_t axis, bool in_slabs, int threads)
    : first_row_(problem.geometry.first_row(axis)),
      rows_(problem.geometry.shape[axis]),
      tasks_(task_count(entries.size())),
      entries_(entries.size() + kPrefetchDistance) {
  const Geometry& geometry = problem.geometry;
  const auto axes = geometry.axes_by_length();
  const std::size_t longer = axes[axes[0] == axis ? 1 : 0];
  const std::size_t shorter = axes[axes[2] == axis ? 1 : 2];
  const auto first_longer = static_cast<std::uint32_t>(geometry.first_row(longer));
  const auto first_shorter = static_cast<std::uint32_t>(geometry.first_row(shorter));
  if (in_slabs) {
    slabs_ = slab_count(geometry.shape[longer] * geometry.stride() * sizeof(float),
                        entries.size() / rows_);
  }
  const auto slab_rows = static_cast<std::uint32_t>(divide_up(geometry.shape[longer], slabs_));
  starts_ = group_entries(
      entries, slabs_ * rows_, threads,
      [&](const Entry& entry) {
        return entry.index[longer] / slab_rows * rows_ + entry.index[axis];
      },
      [&](const Entry& entry, std::size_t position) {
        entries_[position] = {first_longer + entry.index[longer],
                              first_shorter + entry.index[shorter], problem.scaled(entry.value)};
      });
  std::fill_n(&entries_[entries.size()], kPrefetchDistance, Neighbours{});
}

RowRange GroupedEntries::range(std::size_t slab, std::size_t task) const {
  const auto starts = std::span(starts_).subspan(slab * rows_, rows_ + 1);
  const auto cut = [&](std::size_t n) -> std::size_t {
    if (n == tasks_) return rows_;
    const std::size_t share = (starts.back() - starts.front()) * n / tasks_;
    return std::ranges::lower_bound(starts, starts.front() + share) - starts.begin();
  };
  const std::size_t begin = cut(task);
  return {first_row_ + begin, starts.subspan(begin, cut(task + 1) - begin + 1), entries_.data(),
          /*add=*/slab > 0};
}

}  // namespace tenfill::cpu
