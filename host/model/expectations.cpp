#include "model/expectations.hpp"

#include <algorithm>
#include <cmath>

namespace tenfill {
namespace {

/// An interval may end close to its prediction, at a bound, or be a single number.
float anomaly_score(double value, double prediction, const Interval& interval, double resolution) {
  constexpr double kLeastShare = 0.25;
  constexpr double kRounding = 1e-6;
  if (value == prediction) return 0;
  const double reach =
      value > prediction ? interval.upper - prediction : prediction - interval.lower;
  const double least = std::max(kLeastShare * (double{interval.upper} - interval.lower),
                                kRounding * std::max(std::abs(value), std::abs(prediction)));
  return static_cast<float>(std::abs(value - prediction) / std::max({reach, least, resolution}));
}

}  // namespace

std::vector<std::size_t> least_expected(std::span<const Entry> entries,
                                        const Expectations& expected, std::size_t count,
                                        float least_score) {
  std::vector<std::pair<float, std::size_t>>
      found;  // With negative scores, so that the highest sorts first.
  for (std::size_t n = 0; n < entries.size(); ++n) {
    const float score = anomaly_score(entries[n].value, expected.predictions[n].value,
                                      expected.intervals[n], expected.resolution);
    if (score >= least_score) found.emplace_back(-score, n);
  }
  const auto end = found.begin() + static_cast<std::ptrdiff_t>(std::min(count, found.size()));
  std::ranges::nth_element(found, end);
  found.erase(end, found.end());
  std::ranges::sort(found);
  std::vector<std::size_t> places(found.size());
  std::ranges::transform(found, places.begin(), &std::pair<float, std::size_t>::second);
  return places;
}

Anomalies list_anomalies(const TensorPart& part, const Expectations& expected, std::size_t count) {
  // Mostly there are enough outside their intervals, and those are far fewer to sort.
  std::vector<std::size_t> places = least_expected(part.entries, expected, count, 1);
  if (places.size() < count) places = least_expected(part.entries, expected, count, 0);
  Anomalies found = {{part.labels}};
  for (const std::size_t n : places) {
    found.expected.cells.push_back(part.cell(part.entries[n]));
    found.expected.predictions.push_back(expected.predictions[n]);
    found.expected.intervals.push_back(expected.intervals[n]);
    found.values.push_back(part.entries[n].value);
    found.scores.push_back(anomaly_score(part.entries[n].value, expected.predictions[n].value,
                                         expected.intervals[n], expected.resolution));
  }
  return found;
}

}  // namespace tenfill
