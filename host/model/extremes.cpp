#include "model/extremes.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "model/sums.hpp"
#include "model/view.hpp"

namespace tenfill {
namespace {

/// At each end. More than that are a part of the data, however far they lie from the rest.
constexpr std::size_t kMostWild = 200;

/// Sorts, and keeps what `tame_part` needs to see.
void keep_ends(std::vector<Extreme>& extremes) {
  constexpr std::ptrdiff_t kKept = kMostWild + 1;
  std::ranges::sort(extremes, {},
                    [](const Extreme& one) { return std::tie(one.value, one.entry.index); });
  if (std::ssize(extremes) > 2 * kKept)
    extremes.erase(extremes.begin() + kKept, extremes.end() - kKept);
}

std::vector<Extreme> ends_of(std::span<const Entry> entries, const auto& value_of) {
  constexpr std::size_t kRoom = 4 * kMostWild;
  std::vector<Extreme> ends;
  // A value from `low` to `high` is already known not to be among them.
  double low = kUnbounded;
  double high = -kUnbounded;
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

/// The logarithm of a bound on the chance that `some` of `all` random entries have an id which has
/// this share of the entries:  (all choose some) share^some.
double log_chance(std::size_t some, std::size_t all, double share) {
  double sum = 0;
  for (std::size_t n = 0; n < some; ++n)
    sum += std::log(share * static_cast<double>(all - n) / static_cast<double>(n + 1));
  return sum;
}

/// Leaves those of `far` that have no id in which more of them gather than chance would explain.
std::vector<Entry> scattered(const Context& context, const TensorPart& part,
                             const std::vector<Extreme>& far) {
  constexpr double kLeastChance = 0.01;
  const auto entries = static_cast<double>(total(context.team, part.entries.size()));
  std::vector<bool> gathers(far.size());
  for (std::size_t mode = 0; mode < part.modes(); ++mode) {
    std::vector<std::uint64_t> counts(part.labels[mode].size());
    for (const Entry& entry : part.entries) ++counts[part.cell(entry)[mode]];
    context.team.sum(std::span(counts));
    std::map<std::uint32_t, std::size_t> far_counts;
    for (const Extreme& one : far) ++far_counts[part.cell(one.entry)[mode]];
    for (std::size_t n = 0; n < far.size(); ++n) {
      const std::uint32_t id = part.cell(far[n].entry)[mode];
      // Any id of any mode might have been the one.
      const double limit =
          std::log(kLeastChance / static_cast<double>(counts.size() * part.modes()));
      if (far_counts[id] > 1 &&
          log_chance(far_counts[id], far.size(), static_cast<double>(counts[id]) / entries) < limit)
        gathers[n] = true;
    }
  }
  std::vector<Entry> wild;
  for (std::size_t n = 0; n < far.size(); ++n) {
    if (!gathers[n]) wild.push_back(far[n].entry);
  }
  return wild;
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
  constexpr std::size_t kEntriesForOneWild = 50;
  constexpr double kGap = 10;
  if (count < kLeastCount) return sorted;
  const std::size_t most = std::min(kMostWild, 2 + count / kEntriesForOneWild);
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
  const auto value_of = [&](const Entry& entry) {
    return transform.empty() ? entry.value : level_of(part.cell(entry)).to_view(entry.value);
  };
  auto ends = parallel_collect<std::vector<Extreme>>(
      part.entries.size(), kGrain, context.threads,
      [&](std::size_t begin, std::size_t end, std::vector<Extreme>& own) {
        own = ends_of(part.entries.subspan(begin, end - begin), value_of);
      });
  join_lists(context.team, ends);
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
  if (far.empty()) return {};
  std::vector<Entry> wild = scattered(context, part, far);
  std::ranges::sort(wild, {}, &Entry::index);
  return wild;
}

Bounds bounds_of(const Context& context, std::span<const Entry> entries,
                 std::span<const WildValue> wild) {
  constexpr std::size_t kLeastPile = 3;
  constexpr std::size_t kEntriesForOneOnPile = 1000;
  const std::size_t count = total(context.team, entries.size());
  const std::size_t least = std::min(count, std::max(kLeastPile, count / kEntriesForOneOnPile));
  const auto piles_up_at = [&](float value) {
    if (std::ranges::count(wild, value, &WildValue::value) > 0) return false;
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

double resolution_of(std::span<const Entry> entries) {
  constexpr std::size_t kMostValues = 1 << 16;
  std::vector<float> values(std::min(kMostValues, entries.size()));
  for (std::size_t n = 0; n < values.size(); ++n)
    values[n] = entries[n * entries.size() / values.size()].value;
  std::ranges::sort(values);
  values.erase(std::ranges::unique(values).begin(), values.end());
  double least = INFINITY;
  for (std::size_t n = 1; n < values.size(); ++n)
    least = std::min(least, double{values[n]} - values[n - 1]);
  return std::isfinite(least) ? least : 0;
}

Bounds bounds_unless_passed(const Bounds& earlier, const ValueRange& values,
                            const Bounds& otherwise) {
  return {values.lowest >= earlier.lowest ? earlier.lowest : otherwise.lowest,
          values.highest <= earlier.highest ? earlier.highest : otherwise.highest};
}

}  // namespace tenfill
