#include "model/extremes.hpp"

#include <algorithm>
#include <numeric>

#include "model/sums.hpp"
#include "model/view.hpp"

namespace tenfill {
namespace {

/// At each end. More than that are a part of the data, however far they lie from the rest.
constexpr std::size_t kMostWild = 10;

/// Sorts, and keeps what `tame_part` needs to see.
void keep_ends(std::vector<Extreme>& extremes) {
  constexpr std::ptrdiff_t kKept = kMostWild + 1;
  std::ranges::sort(extremes, {},
                    [](const Extreme& one) { return std::tie(one.value, one.entry.index); });
  if (std::ssize(extremes) > 2 * kKept)
    extremes.erase(extremes.begin() + kKept, extremes.end() - kKept);
}

std::vector<Extreme> ends_of(std::span<const Entry> entries, const auto& value_of) {
  constexpr std::size_t kRoom = 8 * kMostWild;
  std::vector<Extreme> ends;
  // A value from `low` to `high` is already known not to be among them.
  double low = INFINITY;
  double high = -INFINITY;
  for (const Entry& entry : entries) {
    const double value = value_of(entry);
    if (value >= low && value <= high) continue;
    ends.push_back({value, entry});
    if (ends.size() < kRoom) continue;
    keep_ends(ends);
    low = ends[kMostWild].value;
    high = ends[kMostWild + 1].value;
  }
  keep_ends(ends);
  return ends;
}

bool differ_in_one_id(const Cell& a, const Cell& b) {
  return std::transform_reduce(a.begin(), a.end(), b.begin(), 0, std::plus(),
                               std::not_equal_to()) == 1;
}

}  // namespace

ValueRange value_range(const Context& context, std::span<const Entry> entries) {
  std::vector<ValueRange> parts(divide_up(entries.size(), kSumGrain));
  parallel_ranges(entries.size(), kSumGrain, context.threads,
                  [&](std::size_t begin, std::size_t end) {
                    float lowest = INFINITY;
                    float highest = -INFINITY;
#pragma omp simd reduction(min : lowest) reduction(max : highest)
                    for (std::size_t n = begin; n < end; ++n) {
                      lowest = std::min(lowest, entries[n].value);
                      highest = std::max(highest, entries[n].value);
                    }
                    parts[begin / kSumGrain] = {lowest, highest};
                  });
  ValueRange all;
  for (const auto [lowest, highest] : joined<ValueRange>(context.team, parts))
    all = {std::min(all.lowest, lowest), std::max(all.highest, highest)};
  return all;
}

std::span<const double> tame_part(std::span<const double> sorted, std::size_t count) {
  constexpr std::size_t kLeastCount = 20;
  constexpr double kGap = 10;
  if (count < kLeastCount) return sorted;
  const std::size_t most = std::min(kMostWild, 1 + count / 1000);
  const std::size_t last = sorted.size() - 1;
  const auto is_gap = [](double gap, double range) { return range > 0 && gap > kGap * range; };
  std::size_t low = 0;
  std::size_t high = 0;
  for (std::size_t n = 1; n <= most; ++n) {
    if (is_gap(sorted[n] - sorted[n - 1], sorted[last - most] - sorted[n])) low = n;
    if (is_gap(sorted[last - n + 1] - sorted[last - n], sorted[last - n] - sorted[most])) high = n;
  }
  return sorted.subspan(low, sorted.size() - low - high);
}

std::vector<Extreme> extremes_of(const Context& context, const TensorPart& part,
                                 const std::vector<Rescaling>& transform) {
  constexpr std::size_t kGrain = 1 << 20;
  const LevelFinder level_of(transform);
  std::vector<std::vector<Extreme>> found(divide_up(part.entries.size(), kGrain));
  parallel_ranges(
      part.entries.size(), kGrain, context.threads, [&](std::size_t begin, std::size_t end) {
        found[begin / kGrain] =
            ends_of(part.entries.subspan(begin, end - begin), [&](const Entry& entry) {
              return transform.empty() ? entry.value
                                       : level_of(part.cell(entry)).to_view(entry.value);
            });
      });
  std::vector<Extreme> ends;
  for (const std::vector<Extreme>& some : found) ends.insert(ends.end(), some.begin(), some.end());
  ends = joined<Extreme>(context.team, ends);
  keep_ends(ends);
  return ends;
}

std::vector<Entry> wild_entries(const Context& context, const TensorPart& part,
                                const std::vector<Rescaling>& transform) {
  std::vector<Extreme> far = extremes_of(context, part, transform);
  std::vector<double> values(far.size());
  std::ranges::transform(far, values.begin(), &Extreme::value);
  const std::span<const double> tame = tame_part(values, total(context.team, part.entries.size()));
  std::erase_if(far, [&](const Extreme& one) {
    return one.value >= tame.front() && one.value <= tame.back();
  });

  std::vector<Entry> wild;
  for (const Extreme& one : far) {
    const auto confirms = [&](const Extreme& other) {
      return differ_in_one_id(part.cell(one.entry), part.cell(other.entry));
    };
    if (std::ranges::none_of(far, confirms)) wild.push_back(one.entry);
  }
  return wild;
}

Bounds bounds_of(const Context& context, std::span<const Entry> entries) {
  constexpr std::size_t kLeastPile = 3;
  constexpr std::size_t kEntriesForOneOnPile = 1000;
  const std::size_t count = total(context.team, entries.size());
  const std::size_t least = std::min(count, std::max(kLeastPile, count / kEntriesForOneOnPile));
  const auto piles_up_at = [&](float value) {
    const std::size_t own =
        sum_ranges(entries.size(), context.threads, [&](std::size_t begin, std::size_t end) {
          return static_cast<std::size_t>(
              std::ranges::count(entries.subspan(begin, end - begin), value, &Entry::value));
        });
    return total(context.team, own) >= least;
  };
  const auto [lowest, highest] = value_range(context, entries);
  Bounds bounds;
  if (lowest >= 0) bounds.lowest = 0;
  if (lowest != 0 && piles_up_at(lowest)) bounds.lowest = lowest;
  if (piles_up_at(highest)) bounds.highest = highest;
  return bounds;
}

}  // namespace tenfill
