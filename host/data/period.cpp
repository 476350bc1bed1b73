// A period shows as evenly spaced peaks of the autocorrelation.

#include "data/period.hpp"

#include <bit>
#include <cmath>
#include <complex>
#include <unsupported/Eigen/FFT>

#include "data/series.hpp"

namespace tenfill {
namespace {

constexpr std::size_t kLongestWindow = 1 << 15;

/// Sums the products x(t) x(t + lag) of some series, for every lag at once, as their power spectra.
class LaggedProducts {
 public:
  /// Each series has twice its length, and zeros in the second half, so that no lag wraps round.
  void add(const std::vector<double>& series) {
    fft_.fwd(spectrum_, series);
    power_.resize(spectrum_.size());
    for (std::size_t n = 0; n < power_.size(); ++n) power_[n] += std::norm(spectrum_[n]);
  }

  std::vector<double> by_lag() {
    std::vector<double> sums;
    if (!power_.empty()) fft_.inv(sums, power_);
    return sums;
  }

 private:
  Eigen::FFT<double> fft_;
  std::vector<std::complex<double>> spectrum_, power_;
};

/// The values less their trend, which would drown the peaks. They are standardised, and cut off at
/// a few deviations so that no spike decides.
std::vector<double> standard_scores(std::span<const TimedValue> points) {
  constexpr double kMostDeviations = 3;
  const auto count = static_cast<double>(points.size());
  double middle = 0;
  double mean = 0;
  for (const auto [tick, value] : points) {
    middle += tick / count;
    mean += value / count;
  }
  double products = 0;
  double squares = 1e-9;
  for (const auto [tick, value] : points) {
    products += (tick - middle) * (value - mean);
    squares += (tick - middle) * (tick - middle);
  }
  std::vector<double> scores(points.size());
  std::ranges::transform(points, scores.begin(), [&](const TimedValue& point) {
    return point.payload - mean - products / squares * (point.tick - middle);
  });
  // What is left of a straight line is rounding, which may well repeat.
  constexpr double kRounding = 2e-7;
  double deviation = 0;
  for (const double score : scores) deviation += std::abs(score) / count;
  if (deviation <
      kRounding * std::max(std::abs(points.front().payload), std::abs(points.back().payload)))
    deviation = 0;
  for (double& score : scores)
    score = deviation > 0 ? std::clamp(score / deviation, -kMostDeviations, kMostDeviations) : 0;
  return scores;
}

struct Autocorrelation {
  std::vector<double> by_lag;  ///< Up to half the window; NaN where no pair of values shows it.
  double pairs = 0;            ///< About how many each rests on.
};

Autocorrelation autocorrelation_of(const SeriesValues& values, std::size_t window) {
  LaggedProducts products;
  LaggedProducts pairs;
  std::vector<double> scores(2 * std::bit_ceil(window));
  std::vector<double> is_seen(scores.size());
  for (const SeriesRange& series : values.series) {
    const std::span<const TimedValue> all = values.points_of(series);
    const std::uint32_t first = all.front().tick;
    const auto points = all.first(first_from(all, first + static_cast<std::uint32_t>(window)));
    std::ranges::fill(scores, 0);
    std::ranges::fill(is_seen, 0);
    for (std::size_t n = 0; const double score : standard_scores(points)) {
      scores[points[n].tick - first] = score;
      is_seen[points[n++].tick - first] = 1;
    }
    products.add(scores);
    pairs.add(is_seen);
  }
  const std::vector<double> sums = products.by_lag();
  const std::vector<double> counts = pairs.by_lag();
  if (sums.empty() || !(sums[0] > 0)) return {};
  Autocorrelation result;
  const std::size_t lags = window / 2 + 1;
  for (std::size_t lag = 0; lag < lags; ++lag) {
    result.by_lag.push_back(counts[lag] > 0.5 ? sums[lag] / counts[lag] / (sums[0] / counts[0])
                                              : NAN);
    result.pairs += counts[lag] / static_cast<double>(lags);
  }
  return result;
}

std::size_t count_peaks(const std::vector<double>& by_lag, std::size_t period) {
  constexpr std::size_t kMostPeaks = 8;
  return std::min(kMostPeaks, (by_lag.size() - 1 - period / 2) / period);
}

/// How high the first peaks of a period stand above the troughs beside them: their mean, less their
/// standard deviation, since peaks that slow swings make by chance are uneven.
double peak_height(const std::vector<double>& by_lag, std::size_t period) {
  const std::size_t half = period / 2;
  const std::size_t peaks = count_peaks(by_lag, period);
  double mean = 0;
  double square = 0;
  for (std::size_t lag = period; lag <= peaks * period; lag += period) {
    const double height = by_lag[lag] - (by_lag[lag - half] + by_lag[lag + half]) / 2;
    mean += height / static_cast<double>(peaks);
    square += height * height / static_cast<double>(peaks);
  }
  return mean - std::sqrt(std::max(0.0, square - mean * mean));
}

/// The two rush hours of a day make peaks every half day, but those of whole days are higher.
std::size_t whole_period(const std::vector<double>& by_lag, std::size_t period) {
  constexpr double kClearlyHigher = 0.2;
  double highest = by_lag[period] + kClearlyHigher * peak_height(by_lag, period);
  std::size_t whole = period;
  for (std::size_t lag = 2 * period; lag <= 4 * period && lag < by_lag.size(); lag += period) {
    if (by_lag[lag] > highest) highest = by_lag[whole = lag];
  }
  return whole;
}

}  // namespace

std::size_t find_period(const TensorPart& part, const Timeline& timeline, int threads) {
  constexpr std::size_t kSampledTicks = 1 << 18;
  constexpr std::size_t kShortest = 4;
  constexpr std::size_t kLeastDays = 4;
  constexpr double kLeastHeight = 0.01;
  constexpr double kLeastLonePeak = 0.5;
  constexpr double kDeviations = 5;
  constexpr double kLeastEvidence = 0.005;
  const std::size_t window = std::min(count_ticks(timeline), kLongestWindow);
  const SeriesKeys keys(sizes_of(part.labels), timeline);
  const SeriesValues values = sample_series(part, timeline, keys, kSampledTicks / window, threads);
  const auto [by_lag, pairs] = autocorrelation_of(values, window);
  if (by_lag.empty()) return 0;

  // Slow swings make broad peaks at long lags by chance, so a long period must show higher ones.
  std::size_t best = 0;
  double most = kLeastEvidence;
  const double least = std::max(kLeastHeight, kDeviations / std::sqrt(pairs));
  for (std::size_t period = kShortest; period <= window / kLeastDays; ++period) {
    const double height = peak_height(by_lag, period);
    const double evidence = height / std::sqrt(static_cast<double>(period));
    const auto peaks = static_cast<double>(count_peaks(by_lag, period));
    if (height > std::max(least, kLeastLonePeak / (peaks * peaks)) && evidence > most) {
      best = period;
      most = evidence;
    }
  }
  return best != 0 ? whole_period(by_lag, best) : 0;
}

}  // namespace tenfill
