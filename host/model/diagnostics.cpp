#include "model/diagnostics.hpp"

#include <cmath>

#include "data/random.hpp"
#include "model/locator.hpp"
#include "runtime/collectives.hpp"

namespace tenfill {
namespace {

/// Over the entries of one id.
struct IdSums {
  double entries = 0, squares = 0, sizes = 0;
  std::array<double, 5> of_guesses{};

  void add(double value, double prediction, const Guess* guess) {
    ++entries;
    squares += (prediction - value) * (prediction - value);
    sizes += std::abs(prediction - value);
    if (guess == nullptr) return;
    for (std::size_t n = 0;
         const float simple : {guess->series_mean, guess->interpolation, guess->last_value,
                               guess->last_day, guess->last_week})
      of_guesses[n++] += std::abs(simple - value);
  }
};

std::vector<std::vector<Diagnostics::IdErrors>> errors_by_id(
    const Context& context, const Model& model, const TensorPart& part,
    std::span<const Prediction> predictions, std::span<const Guess> guesses) {
  const Locator locator(model, part.labels, {});
  std::vector<std::vector<IdSums>> sums(model.modes.size());
  for (std::size_t mode = 0; mode < sums.size(); ++mode)
    sums[mode].resize(model.modes[mode].labels.size());
  for (std::size_t n = 0; n < predictions.size(); ++n) {
    const Cell cell = locator.to_model()(part.cell(part.entries[n]));
    for (std::size_t mode = 0; mode < sums.size(); ++mode) {
      if (cell[mode] != kUnknownRow)
        sums[mode][cell[mode]].add(part.entries[n].value, predictions[n].value,
                                   guesses.empty() ? nullptr : &guesses[n]);
    }
  }
  std::vector<std::vector<Diagnostics::IdErrors>> errors(sums.size());
  for (std::size_t mode = 0; mode < sums.size(); ++mode) {
    sum_fields(context.team, std::span(sums[mode]));
    errors[mode].resize(sums[mode].size());
    std::ranges::transform(sums[mode], errors[mode].begin(), [&](const IdSums& id) {
      return Diagnostics::IdErrors{
          static_cast<std::size_t>(id.entries), std::sqrt(id.squares / id.entries),
          id.sizes / id.entries,
          guesses.empty() ? NAN : std::ranges::min(id.of_guesses) / id.entries};
    });
  }
  return errors;
}

}  // namespace

Diagnostics diagnose(const Context& context, const Model& model, const TensorPart& part,
                     const Expectations& expected, std::span<const Guess> guesses) {
  constexpr double kSampleSize = 2000;
  const auto count = static_cast<double>(total(context.team, part.entries.size()));
  Diagnostics diagnostics = {.ids =
                                 errors_by_id(context, model, part, expected.predictions, guesses)};
  Random random(context.team.rank());
  for (std::size_t n = 0; n < part.entries.size(); ++n) {
    if (random.uniform() * count < kSampleSize)
      diagnostics.sample.push_back({part.entries[n].value, expected.predictions[n].value});
  }
  diagnostics.sample = joined<Diagnostics::Pair>(context.team, diagnostics.sample);
  if (!model.has_intervals()) return diagnostics;

  double within = 0;
  for (std::size_t n = 0; n < part.entries.size(); ++n) {
    const auto [lower, upper] = expected.intervals[n];
    within += lower <= part.entries[n].value && part.entries[n].value <= upper ? 1 : 0;
  }
  diagnostics.coverage = total(context.team, within) / count;
  if (context.team.size() == 1)
    diagnostics.anomalies = list_anomalies(part, expected, Diagnostics::kAnomalies);
  return diagnostics;
}

}  // namespace tenfill
