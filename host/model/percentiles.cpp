#include "model/percentiles.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "runtime/collectives.hpp"
#include "runtime/parallel.hpp"

namespace tenfill {
namespace {

/// The values of the items whose buckets lie in [low, high], sorted.
std::vector<double> gather(std::span<const Bucket> buckets, Bucket low, Bucket high,
                           const std::function<double(std::size_t)>& value_of, int threads) {
  constexpr std::size_t kGrain = 1 << 16;
  const auto width = static_cast<Bucket>(high - low);
  std::vector<std::vector<double>> parts(divide_up(buckets.size(), kGrain));
  parallel_ranges(buckets.size(), kGrain, threads, [&](std::size_t begin, std::size_t end) {
    for (std::size_t n = begin; n < end; ++n) {
      // One wrapping comparison: of two, the first would be unpredictable near the median.
      if (static_cast<Bucket>(buckets[n] - low) <= width) {
        parts[begin / kGrain].push_back(value_of(n));
      }
    }
  });
  std::vector<double> values;
  for (const auto& part : parts) values.insert(values.end(), part.begin(), part.end());
  std::ranges::sort(values);
  return values;
}

/// The value with `place` others before it, among the sorted lists of all ranks. It lies in
/// `bucket`, and the bits of such doubles are ordered as they are, so it is found one bit at a
/// time.
double select_value(const std::vector<double>& sorted, std::size_t place, Bucket bucket,
                    Team& team) {
  std::uint64_t bits = std::uint64_t{bucket} << kBitsWithinBucket;
  for (unsigned bit = kBitsWithinBucket; bit-- > 0;) {
    const std::uint64_t raised = bits | std::uint64_t{1} << bit;
    const std::size_t smaller =
        std::ranges::lower_bound(sorted, std::bit_cast<double>(raised)) - sorted.begin();
    if (total(team, smaller) <= place) bits = raised;
  }
  return std::bit_cast<double>(bits);
}

}  // namespace

std::vector<double> percentiles(std::span<const Bucket> buckets,
                                const std::function<double(std::size_t)>& value_of,
                                const std::vector<double>& fractions, int threads, Team& team) {
  std::vector<std::size_t> below(std::size_t{kNoBucket} + 1);  // The items in all lower buckets.
  for (const Bucket bucket : buckets) ++below[bucket];
  team.sum(std::span(below));
  std::exclusive_scan(below.begin(), below.end(), below.begin(), std::size_t{0});
  const std::size_t count = below[kNoBucket];
  const auto bucket_at = [&](std::size_t place) {
    return static_cast<Bucket>(std::ranges::upper_bound(below, place) - below.begin() - 1);
  };

  std::vector<double> results(fractions.size(), std::numeric_limits<double>::quiet_NaN());
  if (count == 0) return results;
  std::ranges::transform(fractions, results.begin(), [&](double fraction) {
    const double position = fraction * static_cast<double>(count - 1);
    const auto place = static_cast<std::size_t>(position);
    const std::size_t next = std::min(place + 1, count - 1);
    const Bucket low = bucket_at(place);
    const std::vector<double> values = gather(buckets, low, bucket_at(next), value_of, threads);
    const auto value_at = [&](std::size_t at) {
      return select_value(values, at - below[low], bucket_at(at), team);
    };
    const double lower = value_at(place);
    return std::lerp(lower, value_at(next), position - static_cast<double>(place));
  });
  return results;
}

}  // namespace tenfill
