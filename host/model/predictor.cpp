#include "model/predictor.hpp"

#include <algorithm>
#include <cmath>

#include "correction/low_end.hpp"
#include "model/ready_parts.hpp"
#include "tenfill/error.hpp"

namespace tenfill {

Predictor::Predictor(const Context& context, const Model& model, const TensorPart& asked,
                     const std::optional<TensorPart>& observed)
    : Predictor(std::make_shared<ReadyParts>(model, observed, context.device), asked.labels,
                context.threads) {
  // A rank that will ask for nothing must still lend its values to the others.
  if (context.team.size() == 1 || !observed) return;
  if (model.correction) parts_->local(context, asked);
  if (model.timeline && locator_.last_tick(model.timeline->mode) > parts_->origin)
    parts_->forecasting(context);
}

Predictor::Predictor(std::shared_ptr<const ReadyParts> parts, const Labels& labels, int threads)
    : parts_(std::move(parts)),
      model_(parts_->model),
      threads_(threads),
      locator_(model_, parts_->vocabulary, labels, parts_->order) {
  if (model_.correction && !parts_->has_observed())
    throw InputError("the model's correction needs its observations, which were not loaded");
}

void Predictor::set_level(double level) {
  member_margins_.emplace(model_, level);
  level_ = level;
}

std::optional<KeyedValues> Predictor::observed() const {
  const LocalPredictor* local = parts_->local_if_made();
  if (local == nullptr) return std::nullopt;
  return KeyedValues{local->layout.keys, local->values, parts_->count_observed()};
}

std::size_t Predictor::cells_at_once() const {
  constexpr std::size_t kLeast = 1 << 20;
  constexpr std::size_t kMost = std::size_t{1} << 31;
  return std::clamp(model_.correction ? 2 * parts_->count_observed() : 0, kLeast, kMost);
}

GateAnswers Predictor::answers_of(const Gate& gate, const AnswerSpans& output) const {
  GateAnswers answers = {gate, model_.bounds, output};
  if (!output.intervals.empty()) answers.margins.emplace(gate.calibration, level_);
  return answers;
}

void Predictor::correct(const SeriesQueries& queries, bool keeps_observed,
                        const AnswerSpans& output) {
  if (!model_.correction) return;
  GateAnswers answers = answers_of(model_.correction->gate, output);
  answers.keeps_observed = keeps_observed;
  parts_->local({threads_})
      .corrector.for_batches(queries, {.threads = threads_, .device = parts_->device}, answers,
                             &answers.gate);
}

void Predictor::forecast(const SeriesQueries& queries, const AnswerSpans& output) {
  const Forecasting& forecasting = parts_->forecasting({threads_});
  const std::optional<Forecaster>& forecaster = forecasting.forecaster;
  if (!forecaster) return;
  forecaster->for_batches(queries, threads_, answers_of(forecaster->gate(), output));
  for (const SeriesRange& series : queries.series)
    mind_few_values(*forecaster, forecasting.values, series.key, queries.points_of(series), output);
}

// The gate has hardly met a series with far fewer values than the others, and does not answer one
// without any. Either is about as uncertain as one of unknown ids.
void Predictor::mind_few_values(const Forecaster& forecaster, const SeriesValues& values,
                                std::uint64_t key, std::span<const Point<std::uint32_t>> queries,
                                const AnswerSpans& output) const {
  constexpr std::size_t kUsualForOneOwn = 20;
  constexpr std::size_t kEnough = 24;
  const std::size_t count = values.points_of(key).size();
  if (count >= kEnough || kUsualForOneOwn * count * values.series.size() >= values.points.size())
    return;
  const auto low_end = static_cast<float>(
      count == 0 ? forecaster.gate().low_end * forecaster.levelled(key).level.scale : 0);
  Cell unknown;
  unknown.fill(kUnknownRow);
  for (const auto [tick, place] : queries) {
    float& value = output.predictions[place].value;
    if (low_end > 0) value = within(model_.bounds, at_low_end(value, NAN, low_end));
    if (!member_margins_ || output.intervals.empty()) continue;
    const auto [down, up] = (*member_margins_)(unknown, value);
    auto& [lower, upper] = output.intervals[place];
    lower = std::min(lower, within(model_.bounds, double{value} + down));
    upper = std::max(upper, within(model_.bounds, double{value} + up));
  }
}

void Predictor::list_located(const LocatedCells& located, std::size_t first, Pending& all,
                             Pending& own) const {
  const std::optional<SeriesKeys>& keys = parts_->keys;
  if (!keys) return;
  for (std::size_t n = 0; n < located.count; ++n) {
    const std::uint32_t tick = all.ticks[first + n] = located.ticks[n];
    const bool has_place = located.has_known_series[n] && tick != kNoTick;
    all.keys[first + n] = has_place ? keys->key_of(located.cells[n]) : kNoSeries;
    (tick > parts_->origin ? own.future : own.present) += has_place ? 1 : 0;
    if (located.fractions[n] != 0 && tick != kNoTick)
      own.between.push_back(
          {first + n, located.cells[n], tick, located.fractions[n], located.has_known_series[n]});
  }
}

void Predictor::answer_by_members(const LocatedCells& located, std::size_t first,
                                  const AnswerSpans& output) const {
  std::array<double, LocatedCells::kMost> means;
  parts_->ensemble().predict({located.cells.data(), located.count}, located.ticks.data(),
                             means.data());
  for (std::size_t n = 0; n < located.count; ++n) {
    const float value = output.predictions[first + n].value = within(model_.bounds, means[n]);
    if (!member_margins_ || output.intervals.empty()) continue;
    const auto [down, up] = (*member_margins_)(located.cells[n], value);
    output.intervals[first + n] = {within(model_.bounds, double{value} + down),
                                   within(model_.bounds, double{value} + up)};
  }
}

Predictor::Pending Predictor::ask_members(const LocatedSource& source,
                                          const AnswerSpans& output) const {
  constexpr std::size_t kGrain = 1 << 13;
  const std::size_t count = output.predictions.size();
  Pending pending = {Buffer<std::uint64_t>(parts_->keys ? count : 0),
                     Buffer<std::uint32_t>(parts_->keys ? count : 0)};
  std::vector<Pending> of_tasks(divide_up(count, kGrain));
  parallel_ranges(count, kGrain, threads_, [&](std::size_t begin, std::size_t end) {
    Pending own;
    LocatedCells located{};
    for (std::size_t first = begin; first < end; first += located.count) {
      located.count = std::min(LocatedCells::kMost, end - first);
      source(first, located);
      for (std::size_t n = 0; n < located.count; ++n)
        output.predictions[first + n] = {0, located.is_known[n]};
      const std::size_t earlier = own.present;
      list_located(located, first, pending, own);
      // The correction works out the members' mean in a quicker way.
      if (!model_.correction || own.present < earlier + located.count)
        answer_by_members(located, first, output);
    }
    of_tasks[begin / kGrain] = std::move(own);
  });
  for (const Pending& own : of_tasks) {
    pending.present += own.present;
    pending.future += own.future;
    pending.between.insert(pending.between.end(), own.between.begin(), own.between.end());
  }
  return pending;
}

SeriesQueries Predictor::queries_of(const Pending& pending, bool of_future) const {
  return by_series<std::uint32_t>(
      pending.keys.size(), parts_->keys ? parts_->keys->count() : 0, threads_,
      [&](std::uint32_t n, Point<std::uint32_t>& point) {
        point = {pending.ticks[n], n};
        return (point.tick > parts_->origin) == of_future ? pending.keys[n] : kNoSeries;
      });
}

Predictor::Pending Predictor::predict_at_ticks(const LocatedSource& source, bool keeps_observed,
                                               const AnswerSpans& output) {
  Pending pending = ask_members(source, output);
  if (pending.future > 0 && parts_->count_observed() > 0)
    forecast(queries_of(pending, /*of_future=*/true), output);
  if (pending.present == 0 || !model_.correction) return pending;
  const SeriesQueries queries = queries_of(pending, /*of_future=*/false);
  pending.keys = Buffer<std::uint64_t>();
  pending.ticks = Buffer<std::uint32_t>();
  correct(queries, keeps_observed, output);
  return pending;
}

// Each lies on the line between the two slices, as `fill` would give those.
void Predictor::interpolate(const std::vector<Between>& cells, const AnswerSpans& output) {
  std::vector<Prediction> ends(2 * cells.size());
  std::vector<Interval> intervals(output.intervals.empty() ? 0 : ends.size());
  const auto locate_ends = [&](std::size_t first, LocatedCells& located) {
    for (std::size_t n = 0; n < located.count; ++n) {
      const Between& one = cells[(first + n) / 2];
      located.cells[n] = one.cell;
      located.ticks[n] = one.tick + ((first + n) % 2 == 0 ? 0 : locator_.step());
      located.has_known_series[n] = one.has_known_series;
    }
  };
  predict_at_ticks(locate_ends, /*keeps_observed=*/true, {ends, intervals});
  for (std::size_t n = 0; n < cells.size(); ++n) {
    const auto mixed = [&](const auto& at_ends, auto number) {
      return std::lerp(at_ends[2 * n].*number, at_ends[2 * n + 1].*number, cells[n].fraction);
    };
    const float value = mixed(ends, &Prediction::value);
    output.predictions[cells[n].place].value = value;
    if (intervals.empty()) continue;
    output.intervals[cells[n].place] = {std::min(value, mixed(intervals, &Interval::lower)),
                                        std::max(value, mixed(intervals, &Interval::upper))};
  }
}

std::size_t Predictor::operator()(const CellSource& source, const AnswerSpans& output) {
  const std::size_t most = cells_at_once();
  std::size_t forecasts = 0;
  for (std::size_t start = 0; start < output.predictions.size(); start += most) {
    const std::size_t count = std::min(most, output.predictions.size() - start);
    const AnswerSpans part = {
        output.predictions.subspan(start, count),
        output.intervals.empty() ? output.intervals : output.intervals.subspan(start, count)};
    const auto locate = [&](std::size_t first, LocatedCells& located) {
      source(start + first, {located.cells.data(), located.count});
      locator_(located);
    };
    const Pending done = predict_at_ticks(locate, /*keeps_observed=*/false, part);
    if (!done.between.empty()) interpolate(done.between, part);
    forecasts += done.future;
  }
  return forecasts;
}

Predictor::CellSource Predictor::listed(std::span<const Cell> cells) {
  return [cells](std::size_t first, std::span<Cell> some) {
    std::copy_n(&cells[first], some.size(), some.begin());
  };
}

double Predictor::unbounded(const Cell& cell) const {
  LocatedCells located;
  located.count = 1;
  located.cells[0] = cell;
  locator_(located);
  double mean = 0;
  parts_->ensemble().predict({located.cells.data(), 1}, located.ticks.data(), &mean);
  return mean;
}

std::vector<Prediction> Predictor::operator()(std::span<const Cell> cells) {
  std::vector<Prediction> predictions(cells.size());
  (*this)(listed(cells), {predictions});
  return predictions;
}

Buffer<Prediction> Predictor::operator()(const TensorPart& part, std::span<Interval> intervals) {
  Buffer<Prediction> predictions(part.entries.size());
  const auto read_cells = [&](std::size_t first, std::span<Cell> cells) {
    for (std::size_t n = 0; n < cells.size(); ++n)
      part.read_cell(part.entries[first + n], cells[n]);
  };
  (*this)(read_cells, {predictions, intervals});
  return predictions;
}

std::vector<Prediction> predict(const Model& model, const Queries& queries, int threads) {
  return Predictor(model, queries.labels, threads)(queries.cells);
}

}  // namespace tenfill
