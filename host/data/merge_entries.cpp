#include "data/merge_entries.hpp"

#include <algorithm>
#include <cstring>
#include <ranges>

#include "runtime/parallel.hpp"

namespace tenfill {
namespace {

bool changes_nothing(const RowMap& map) {
  return std::ranges::all_of(map.rows, [](const std::vector<std::uint32_t>& rows) {
    return std::ranges::equal(rows, std::views::iota(std::size_t{0}, rows.size()));
  });
}

/// The first place from `start` on whose entry is not before `index`. It is mostly near, so the
/// search begins with short steps.
std::size_t place_of(const Index& index, std::span<const Entry> old, const RowMap& to_added,
                     std::size_t start) {
  const auto is_before = [&](const Entry& entry) { return to_added(entry.index) < index; };
  std::size_t step = 32;
  for (; start + step < old.size() && is_before(old[start + step]); step *= 2) start += step;
  const std::span near = old.subspan(start, std::min(step, old.size() - start));
  return start + (std::ranges::partition_point(near, is_before) - near.begin());
}

}  // namespace

MergedEntries merge_entries(std::span<const Entry> old, const RowMap& to_added,
                            std::span<const Entry> added, int threads, Buffer<Entry>* owner) {
  constexpr std::size_t kSearchGrain = 1 << 14;
  constexpr std::size_t kCopyGrain = 1 << 19;
  // For each added entry: the old ones before it, and whether it replaces the next.
  Buffer<std::size_t> places(added.size());
  Buffer<std::uint8_t> replaces(added.size());
  parallel_ranges(added.size(), kSearchGrain, threads, [&](std::size_t begin, std::size_t end) {
    for (std::size_t n = begin, place = 0; n < end; ++n) {
      places[n] = place = place_of(added[n].index, old, to_added, place);
      replaces[n] = place < old.size() && to_added(old[place].index) == added[n].index ? 1 : 0;
    }
  });
  MergedEntries merged;
  Buffer<std::size_t> inserted(added.size() + 1, 0);  // Before each.
  for (std::size_t n = 0; n < added.size(); ++n) {
    inserted[n + 1] = inserted[n] + 1 - replaces[n];
    if (replaces[n] == 0 || old[places[n]].value != added[n].value)
      merged.unseen.push_back(added[n]);
  }

  const std::size_t count = old.size() + inserted.back();
  const bool is_in_place = owner != nullptr && owner->capacity() >= count;
  if (is_in_place) merged.all = std::move(*owner);
  merged.all.resize(count);
  const bool keeps_indices = changes_nothing(to_added);
  const auto move_old = [&](std::size_t begin, std::size_t end, std::size_t by) {
    if (begin >= end) return;
    const std::span to(&merged.all[begin + by], end - begin);
    std::memmove(to.data(), &old[begin], to.size_bytes());
    if (keeps_indices) return;
    for (Entry& entry : to) entry.index = to_added(entry.index);
  };
  // From the back, so that in place no entry is written over before it has moved. There is one
  // place more than there are old entries, for the added ones that follow them all.
  const auto merge_places = [&](std::size_t begin, std::size_t end) {
    std::size_t n = std::ranges::lower_bound(places, end) - places.begin();
    for (end = std::min(end, old.size()); n > 0 && places[n - 1] >= begin; end = places[--n]) {
      move_old(places[n - 1] + replaces[n - 1], end, inserted[n]);
      merged.all[places[n - 1] + inserted[n - 1]] = added[n - 1];
    }
    move_old(begin, end, inserted[n]);
  };
  parallel_ranges(old.size() + 1, is_in_place ? old.size() + 1 : kCopyGrain, threads, merge_places);
  return merged;
}

}  // namespace tenfill
