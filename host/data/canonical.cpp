#include "data/canonical.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "data/cells.hpp"
#include "data/merge_back.hpp"
#include "runtime/parallel.hpp"
#include "tenfill/error.hpp"

// A radix sort. The leading digits split the entries in place until a part fits a small scratch
// array; the other digits then sort each part while it is in the cache. No linear index is formed,
// so no shape can overflow one.

namespace tenfill {
namespace {

constexpr unsigned kMaxDigitBits = 10;
constexpr std::size_t kMaxScratchEntries = std::size_t{1} << 19;
constexpr std::size_t kMinRadixEntries = 256;
constexpr std::size_t kScanGrain = std::size_t{1} << 16;

/// Some adjacent bits of one axis's row number.
struct Digit {
  std::size_t axis;
  unsigned shift;
  std::uint32_t mask;

  std::uint32_t operator()(const Entry& entry) const { return (entry.index[axis] >> shift) & mask; }
};

/// Bucket b of a digit is [bounds[b], bounds[b + 1]).
using Bounds = std::array<std::size_t, (std::size_t{1} << kMaxDigitBits) + 1>;

bool same_cell(const Entry& a, const Entry& b) {
  return a.index[2] == b.index[2] && a.index[1] == b.index[1] && a.index[0] == b.index[0];
}

template <class Test>
bool all_neighbours(std::span<const Entry> entries, int threads, const Test& test) {
  std::atomic<bool> all = true;
  parallel_ranges(entries.size(), kScanGrain, threads, [&](std::size_t begin, std::size_t end) {
    if (!all) return;
    for (std::size_t at = std::max<std::size_t>(begin, 1); at < end; ++at) {
      if (!test(entries[at - 1], entries[at])) {
        all = false;
        return;
      }
    }
  });
  return all;
}

/// A sorted file may be followed by a shorter one, and merging the two is quicker than sorting.
/// Gives false if the entries are not like that.
bool merge_if_two_lists(std::span<Entry> entries, int threads) {
  constexpr std::size_t kEntriesForOneInSecond = 4;
  const auto in_order = [](const Entry& a, const Entry& b) { return !kComesBefore(b, a); };
  const std::size_t least = entries.size() - entries.size() / kEntriesForOneInSecond;
  if (!all_neighbours(entries.first(least), threads, in_order)) return false;
  const auto second = std::ranges::is_sorted_until(entries.subspan(least - 1), kComesBefore);
  const std::span<Entry> main = entries.first(std::to_address(second) - entries.data());
  if (!all_neighbours(entries.subspan(main.size()), threads, in_order)) return false;
  merge_back(main, entries.subspan(main.size()), {}, threads);
  return true;
}

/// The digits of an index, most significant first.
std::vector<Digit> digits_of(const Shape& shape) {
  std::vector<Digit> digits;
  for (std::size_t axis = 0; axis < kAxes; ++axis) {
    auto bits = static_cast<unsigned>(std::bit_width(shape[axis] - 1));
    while (bits > 0) {
      const auto width = static_cast<unsigned>(divide_up(bits, divide_up(bits, kMaxDigitBits)));
      bits -= width;
      digits.push_back({axis, bits, (1U << width) - 1});
    }
  }
  return digits;
}

Bounds bucket_bounds(std::span<const Entry> entries, Digit digit) {
  Bounds bounds{};
  for (const Entry& entry : entries) ++bounds[digit(entry) + 1];
  std::partial_sum(bounds.begin(), bounds.end(), bounds.begin());
  return bounds;
}

/// Moves each entry to its bucket and returns the buckets. Every swap settles one entry. The entry
/// that comes back waits for the next sweep, so that no swap depends on the memory access before.
std::vector<std::span<Entry>> split_in_place(std::span<Entry> entries, Digit digit) {
  const Bounds bounds = bucket_bounds(entries, digit);
  Bounds next = bounds;
  for (std::size_t unsettled = entries.size(); unsettled > 0;) {
    for (std::size_t bucket = 0; bucket <= digit.mask; ++bucket) {
      const std::size_t end = bounds[bucket + 1];
      unsettled -= end - next[bucket];
      for (std::size_t at = next[bucket]; at < end; ++at) {
        const std::size_t place = next[digit(entries[at])]++;
        __builtin_prefetch(&entries[std::min(place + 8, entries.size() - 1)], 1);
        std::swap(entries[at], entries[place]);
      }
    }
  }
  std::vector<std::span<Entry>> buckets;
  for (std::size_t bucket = 0; bucket <= digit.mask; ++bucket) {
    buckets.push_back(entries.subspan(bounds[bucket], bounds[bucket + 1] - bounds[bucket]));
  }
  return buckets;
}

/// Sorts entries that differ only in `digits`, by one stable pass for each, the last one first.
void sort_part(std::span<Entry> entries, std::span<const Digit> digits) {
  if (entries.size() < kMinRadixEntries) {
    std::ranges::sort(entries, kComesBefore);
    return;
  }
  Buffer<Entry> scratch(entries.size());
  std::span<Entry> from = entries;
  std::span<Entry> to = scratch;
  for (std::size_t level = digits.size(); level-- > 0;) {
    const Digit digit = digits[level];
    Bounds next = bucket_bounds(from, digit);
    for (const Entry& entry : from) to[next[digit(entry)]++] = entry;
    std::swap(from, to);
  }
  if (from.data() != entries.data()) std::ranges::copy(from, entries.begin());
}

/// Sums in ascending order, so that rounding does not depend on the order of the records.
float merged_value(std::span<Entry> repeats, Merge merge) {
  std::ranges::sort(repeats, [](const Entry& a, const Entry& b) { return a.value < b.value; });
  double sum = 0;
  for (const Entry& entry : repeats) sum += entry.value;
  if (merge == Merge::kMean) sum /= static_cast<double>(repeats.size());
  if (std::abs(sum) > std::numeric_limits<float>::max())
    throw InputError("the values of a cell add up to more than float32 holds (3.4e38)");
  return static_cast<float>(sum);
}

void merge_repeats(Buffer<Entry>& entries, Merge merge) {
  auto kept = entries.begin();
  for (auto first = entries.begin(); first != entries.end();) {
    const auto last = std::find_if(first + 1, entries.end(),
                                   [&](const Entry& entry) { return !same_cell(entry, *first); });
    if (last - first > 1) first->value = merged_value({first, last}, merge);
    *kept++ = *first;
    first = last;
  }
  entries.erase(kept, entries.end());
  // Shrinking copies the entries, so it pays only when few are left.
  if (entries.size() < entries.capacity() / 4) entries.shrink_to_fit();
}

}  // namespace

void sort_entries(std::span<Entry> entries, const Shape& shape, int threads) {
  const std::vector<Digit> digits = digits_of(shape);
  std::vector<std::span<Entry>> parts = {entries};
  for (std::size_t level = 0; level < digits.size(); ++level) {
    std::vector<std::vector<std::span<Entry>>> buckets(parts.size());
    parallel_for(parts.size(), threads, [&](std::size_t part) {
      if (parts[part].size() <= kMaxScratchEntries) {
        sort_part(parts[part], std::span(digits).subspan(level));
      } else {
        buckets[part] = split_in_place(parts[part], digits[level]);
      }
    });
    parts.clear();
    for (const auto& some : buckets) parts.insert(parts.end(), some.begin(), some.end());
  }
}

void sort_and_merge(Tensor& tensor, int threads) {
  Buffer<Entry>& entries = tensor.entries;
  if (all_neighbours(entries, threads, kComesBefore)) return;
  if (!merge_if_two_lists(entries, threads))
    sort_entries(entries, TensorPart(tensor).shape(), threads);
  if (all_neighbours(entries, threads, kComesBefore)) return;
  const std::size_t records = entries.size();
  merge_repeats(entries, tensor.schema.merge);
  tensor.merged += records - entries.size();
}

}  // namespace tenfill
