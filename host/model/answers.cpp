#include "tenfill/answers.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "data/next_times.hpp"
#include "model/modes.hpp"
#include "model/predictor.hpp"
#include "model/ready_parts.hpp"
#include "tenfill/error.hpp"

namespace tenfill {
namespace {

/// Puts the labels of the next slices into `labels`, and returns each slice's ids in those.
std::vector<Cell> next_slices(const Model& model, const Timeline& timeline, std::uint32_t last_tick,
                              std::size_t steps, Labels& labels) {
  const Mode& times = model.modes[timeline.mode];
  std::vector<Cell> slices(steps);
  if (!timeline.slot_mode) {
    labels[timeline.mode] = next_times(timeline, times, steps);
    for (std::uint32_t step = 0; step < steps; ++step) slices[step][timeline.mode] = step;
    return slices;
  }
  // The latest day may have slots left.
  const auto period = static_cast<std::uint32_t>(timeline.period);
  const std::uint32_t first = last_tick % period + 1;
  std::vector<std::string>& days = labels[timeline.mode];
  days = next_times(timeline, times, (first + steps - 1) / period);
  days.insert(days.begin(), times.labels[latest_id(timeline, times)]);
  for (std::uint32_t step = 0; step < steps; ++step) {
    slices[step][timeline.mode] = (first + step) / period;
    slices[step][*timeline.slot_mode] = (first + step) % period;
  }
  return slices;
}

}  // namespace

Answers answer(const ReadyModel& ready, Queries queries, std::optional<double> level, int threads) {
  const std::size_t count = queries.cells.size();
  Answers answers = {std::move(queries.labels), std::move(queries.cells),
                     std::vector<Prediction>(count), std::vector<Interval>(level ? count : 0)};
  Predictor predictor(ready, answers.labels, threads);
  if (level) predictor.set_level(*level);
  const std::size_t forecasts =
      predictor(Predictor::listed(answers.cells), {answers.predictions, answers.intervals});
  answers.unknown = std::ranges::count(answers.predictions, false, &Prediction::known) - forecasts;
  return answers;
}

Answers forecast(const ReadyModel& ready, std::size_t steps, std::optional<double> level,
                 int threads) {
  const Model& model = ready.model();
  constexpr double kMostCells = 2e8;  // Each takes about 70 bytes.
  if (steps == 0 || steps > kMostForecastSteps)
    throw InputError(
        fmt::format("⟦steps⟧ must be from 1 to {}", fmt::group_digits(kMostForecastSteps)));
  if (!model.observations) {
    throw InputError(
        "a forecast needs a model that holds its data; train without ⟦factors-only⟧, ⟦model⟧ and "
        "⟦solver⟧");
  }
  if (!model.timeline)
    throw InputError(
        "the model has no time to forecast along; name one with ⟦time⟧ when you train");
  const Timeline& timeline = *model.timeline;
  Queries queries = {model.labels()};
  const auto& [keys, observed, last_tick] = ready.parts().observed_series(threads);
  if (static_cast<double>(observed.size()) * static_cast<double>(steps) > kMostCells) {
    throw InputError(
        fmt::format("{} series for so many ⟦steps⟧ are over 200 million cells; ask for fewer",
                    fmt::group_digits(observed.size())));
  }
  const std::vector<Cell> slices = next_slices(model, timeline, last_tick, steps, queries.labels);
  queries.cells.reserve(observed.size() * steps);
  for (const SeriesRange& one : observed) {
    const Cell series = keys.ids_of(one.key);
    for (const Cell& slice : slices)
      std::ranges::transform(series, slice, queries.cells.emplace_back().begin(), std::plus());
  }
  return answer(ready, std::move(queries), level, threads);
}

}  // namespace tenfill
