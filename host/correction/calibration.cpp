#include "correction/calibration.hpp"

#include <cmath>
#include <span>

#include "tenfill/error.hpp"

namespace tenfill {
namespace {

// Quantiles are evenly spaced in the log of the odds, in which an exponential tail is a line.
constexpr double kMostLogOdds = 8;
constexpr double kLogOddsStep = 2 * kMostLogOdds / (Calibration::kQuantiles - 1);

double log_odds(double probability) { return std::log(probability / (1 - probability)); }

/// The number at a place that may lie between two, or beyond the ends.
double between_places(std::span<const float> numbers, double place) {
  if (numbers.size() == 1) return numbers[0];
  const double before = std::clamp(std::floor(place), 0.0, static_cast<double>(numbers.size() - 2));
  const auto n = static_cast<std::size_t>(before);
  return std::lerp(double{numbers[n]}, double{numbers[n + 1]}, place - before);
}

/// A new error is as likely to fall between any two of the sorted ones as beyond either end. There
/// the tails are taken to be exponential, with the mean size of the errors as their scale.
void append_quantiles(std::span<const float> sorted, std::vector<float>& quantiles) {
  const auto count = static_cast<double>(sorted.size());
  const double reach = log_odds(count / (count + 1));
  double scale = 0;
  for (const float error : sorted) scale += std::abs(error) / count;
  for (std::size_t n = 0; n < Calibration::kQuantiles; ++n) {
    const double wanted = static_cast<double>(n) * kLogOddsStep - kMostLogOdds;
    const double seen = std::clamp(wanted, -reach, reach);
    const double place = (count + 1) / (1 + std::exp(-seen)) - 1;
    const double quantile = between_places(sorted, place) + scale * (wanted - seen);
    constexpr double kLargest = std::numeric_limits<float>::max();
    quantiles.push_back(static_cast<float>(std::clamp(quantile, -kLargest, kLargest)));
  }
}

}  // namespace

Calibration calibrate(std::vector<Miss> misses) {
  constexpr std::size_t kLeastInClass = 500;
  constexpr std::size_t kMostClasses = 16;
  std::erase_if(misses, [](const Miss& miss) { return !std::isfinite(miss.key + miss.error); });
  std::ranges::sort(misses, {}, &Miss::key);
  const std::size_t wanted = std::max(kLeastInClass, misses.size() / kMostClasses);
  Calibration calibration;
  std::vector<float> errors;
  for (std::size_t n = 0; n < misses.size(); ++n) {
    errors.push_back(misses[n].error);
    const std::size_t left = misses.size() - n - 1;
    if (left > 0 && (errors.size() < wanted || left < wanted || misses[n + 1].key == misses[n].key))
      continue;
    std::ranges::sort(errors);
    append_quantiles(errors, calibration.quantiles);
    errors.clear();
    if (left > 0) calibration.edges.push_back(misses[n + 1].key);
  }
  return calibration;
}

void require_level(double level) {
  if (!(level > 0 && level < 1))
    throw InputError("the level of an interval must lie between 0 and 1, such as 0.9");
}

Margins::Margins(const Calibration& calibration, double level) : edges_(calibration.edges) {
  require_level(level);
  if (calibration.quantiles.empty()) {
    throw InputError(
        "the model has no intervals, since it knows no errors on validation entries; train it "
        "anew, with some");
  }
  const double reach = log_odds((1 + level) / 2);
  for (std::span left = calibration.quantiles; !left.empty();
       left = left.subspan(Calibration::kQuantiles)) {
    const auto at = [&](double wanted) {
      return static_cast<float>(between_places(left.first(Calibration::kQuantiles),
                                               (wanted + kMostLogOdds) / kLogOddsStep));
    };
    by_class_.push_back({std::min(at(-reach), 0.0F), std::max(at(reach), 0.0F)});
  }
}

}  // namespace tenfill
