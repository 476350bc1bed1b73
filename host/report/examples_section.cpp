#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "data/gaps.hpp"
#include "model/modes.hpp"
#include "report/slices.hpp"
#include "report/training_sections.hpp"
#include "tenfill/text.hpp"

namespace tenfill::report {
namespace {

/// Some consecutive slices of one series.
struct Excerpt {
  Cell series;
  std::span<const TimeSlice> slices;
  std::vector<float> values;  ///< NaN where one is missing.
};

/// The stretch that comes closest to having a third of its values missing.
Excerpt excerpt_of(const Cell& series, std::span<const TimedValue> points,
                   std::span<const TimeSlice> slices) {
  constexpr std::size_t kLength = 150;
  const std::size_t length = std::min(kLength, slices.size());
  const auto misfit = [&](std::size_t first) {
    const std::size_t count = first_from(points, slices[first + length - 1].tick + 1) -
                              first_from(points, slices[first].tick);
    return std::abs(3 * static_cast<double>(count) - 2 * static_cast<double>(length));
  };
  std::size_t best = slices.size() - length;
  for (std::size_t first = 0; first + length <= slices.size(); first += divide_up(length, 4)) {
    if (misfit(first) < misfit(best)) best = first;
  }
  Excerpt excerpt = {series, slices.subspan(best, length), std::vector<float>(length)};
  std::ranges::transform(excerpt.slices, excerpt.values.begin(), [&](const TimeSlice& slice) {
    const std::size_t at = first_from(points, slice.tick);
    return at < points.size() && points[at].tick == slice.tick ? points[at].payload : NAN;
  });
  return excerpt;
}

/// A few series from all over the data, and those with gaps if there are enough.
std::vector<SeriesRange> choose_series(const SeriesValues& values, std::size_t slices) {
  constexpr std::size_t kShown = 4;
  std::vector<SeriesRange> all;
  std::ranges::copy_if(values.series, std::back_inserter(all), [&](const SeriesRange& one) {
    return one.end - one.begin < slices && 10 * std::size_t{one.end - one.begin} >= slices;
  });
  if (all.empty()) all = values.series;
  std::vector<SeriesRange> chosen(std::min(kShown, all.size()));
  for (std::size_t n = 0; n < chosen.size(); ++n) {
    // At even steps, they might all be of one variable.
    const std::size_t first = n * all.size() / chosen.size();
    chosen[n] = all[first + mix(n + 1) % ((n + 1) * all.size() / chosen.size() - first)];
  }
  return chosen;
}

/// The answers from `first` on are those for the excerpt's slices.
Plot plot_of(const Model& model, const Timeline& timeline, const Excerpt& excerpt,
             const Answers& answers, std::size_t first) {
  std::vector<std::string> ids;
  for (std::size_t mode = 0; mode < model.modes.size(); ++mode) {
    if (!is_time(timeline, mode))
      ids.push_back(fmt::format("{} {:.40}", model.schema.name(mode),
                                model.modes[mode].labels[excerpt.series[mode]]));
  }
  Plot plot = {
      .title = printable(ids.empty() ? "The series" : fmt::to_string(fmt::join(ids, ", "))),
      .x = {printable(model.schema.name(timeline.mode))},
      .y = {printable(model.schema.value_name)}};
  Series filled = {"filled", {}, Series::Style::kMarks};
  Series observed = {"observed"};
  Series band = {fmt::format("{:g}% band", 100 * Diagnostics::kLevel), {}, Series::Style::kBand};
  std::vector<Point> lower;
  for (std::size_t n = 0; n < excerpt.slices.size(); ++n) {
    const auto x = static_cast<double>(n);
    const float value = excerpt.values[n];
    plot.x.names.push_back(name_of_slice(model, timeline, excerpt.slices[n]));
    observed.points.push_back({x, value});
    if (std::isnan(value)) filled.points.push_back({x, answers.predictions[first + n].value});
    const Interval ends = std::isnan(value) && !answers.intervals.empty()
                              ? answers.intervals[first + n]
                              : Interval{value, value};
    band.points.push_back({x, ends.upper});
    lower.push_back({x, ends.lower});
  }
  band.points.insert(band.points.end(), lower.rbegin(), lower.rend());
  plot.series = {filled, observed};
  if (!answers.intervals.empty()) plot.series.push_back(band);
  return plot;
}

}  // namespace

void add_examples(const Model& model, Page& page) {
  if (!model.timeline || !model.observations) return;
  const Timeline& timeline = *model.timeline;
  Queries queries = {model.labels()};
  const SeriesKeys keys(sizes_of(model.modes), timeline);
  const SeriesValues values =
      values_by_series({queries.labels, *model.observations}, timeline, keys, /*threads=*/1);
  if (!has_neighbours(values)) return;
  const std::vector<TimeSlice> slices = slices_in_order(timeline);
  std::vector<Excerpt> excerpts;
  for (const SeriesRange& series : choose_series(values, slices.size())) {
    const Excerpt& excerpt = excerpts.emplace_back(
        excerpt_of(keys.ids_of(series.key), values.points_of(series), slices));
    for (const TimeSlice& slice : excerpt.slices)
      std::ranges::transform(excerpt.series, slice.ids, queries.cells.emplace_back().begin(),
                             std::plus());
  }
  const Answers answers =
      answer(model, std::move(queries),
             model.has_intervals() ? std::optional(Diagnostics::kLevel) : std::nullopt);
  std::vector<Plot> plots(excerpts.size());
  for (std::size_t n = 0; n < plots.size(); ++n)
    plots[n] = plot_of(model, timeline, excerpts[n], answers, n * excerpts[n].slices.size());
  page.add_heading("Some series, with their gaps filled");
  page.add_plots(plots);
}

}  // namespace tenfill::report
