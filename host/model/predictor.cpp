#include "model/predictor.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "model/check.hpp"
#include "model/local_predictor.hpp"
#include "model/modes.hpp"
#include "tenfill/error.hpp"

namespace tenfill {
namespace {

std::optional<Timeline> checked_order(const Model& model) {
  check_sizes(model);
  if (!model.correction) return model.timeline;
  return order_of(sizes_of(model.modes), model.timeline, *model.correction);
}

std::vector<bool> modes_with_unknown(const IdMap& to_model) {
  std::vector<bool> has_unknown(to_model.ids.size());
  for (std::size_t mode = 0; mode < has_unknown.size(); ++mode)
    has_unknown[mode] = !is_known(to_model.ids[mode]);
  return has_unknown;
}

/// Writes the keys and the ticks of the cells, with kNoSeries for those that cannot be corrected.
/// Returns whether all can.
bool list_corrected(const LocatedCells& located, const SeriesKeys& of_series, std::uint64_t* keys,
                    std::uint32_t* ticks) {
  bool can_all = true;
  for (std::size_t n = 0; n < located.count; ++n) {
    const bool can = located.has_known_series[n] && located.ticks[n] != kNoTick;
    keys[n] = can ? of_series.key_of(located.cells[n]) : kNoSeries;
    ticks[n] = located.ticks[n];
    can_all = can_all && can;
  }
  return can_all;
}

}  // namespace

Predictor::Predictor(const Model& model, const Labels& labels, int threads,
                     const std::optional<TensorPart>& observed)
    : model_(model),
      threads_(threads),
      order_(checked_order(model)),
      locator_(model, labels, order_),
      ensemble_(model.members, sizes_of(model.modes), modes_with_unknown(locator_.to_model()),
                order_) {
  if (!model.correction) return;
  if (!observed && !model.observations)
    throw InputError("the model's correction needs its observations, which were not loaded");
  const Labels own = observed ? Labels() : model.labels();
  local_ = std::make_unique<LocalPredictor>(
      model.members, sizes_of(model.modes), model.timeline, *model.correction,
      observed ? *observed : TensorPart(own, *model.observations), threads);
}

Predictor::~Predictor() = default;

std::optional<KeyedValues> Predictor::observed() const {
  if (!local_) return std::nullopt;
  return KeyedValues{local_->layout.keys, local_->values};
}

std::size_t Predictor::cells_at_once() const {
  constexpr std::size_t kLeast = 1 << 20;
  constexpr std::size_t kMost = std::size_t{1} << 31;
  return std::clamp(local_ ? 2 * local_->values.points.size() : 0, kLeast, kMost);
}

float Predictor::bounded(double value) const {
  constexpr double kLargestFloat = std::numeric_limits<float>::max();
  const double lowest = std::clamp(model_.bounds.lowest, -kLargestFloat, kLargestFloat);
  const double highest = std::clamp(model_.bounds.highest, -kLargestFloat, kLargestFloat);
  return static_cast<float>(value > lowest ? std::min(value, highest) : lowest);
}

void Predictor::correct(const SeriesQueries& queries, bool keeps_observed,
                        std::span<Prediction> predictions) const {
  local_->corrector.for_batches(queries, threads_, [&](Batch& batch) {
    const Weighed weighed(model_.correction->gate, local_->layout.sources, batch);
    for (std::size_t n = 0; n < batch.count; ++n) {
      const auto& [key, query, level, observed, range] = batch.cells[n];
      double value = batch.evidence.base[n];
      if (std::isfinite(weighed.correction[n])) value += weighed.correction[n];
      if (model_.correction->gate.keeps_to_range)
        value = std::clamp<double>(value, range.lowest, range.highest);
      if (keeps_observed && !std::isnan(observed)) value = observed;
      predictions[query.payload].value = bounded(level.to_data(value));
    }
  });
}

std::vector<Predictor::Between> Predictor::predict_at_ticks(
    const LocatedSource& source, bool keeps_observed, std::span<Prediction> predictions) const {
  constexpr std::size_t kGrain = 1 << 13;
  Buffer<std::uint64_t> keys(local_ ? predictions.size() : 0);
  Buffer<std::uint32_t> ticks(keys.size());
  std::vector<std::vector<Between>> between(divide_up(predictions.size(), kGrain));
  parallel_ranges(predictions.size(), kGrain, threads_, [&](std::size_t begin, std::size_t end) {
    LocatedCells located{};
    std::array<double, LocatedCells::kMost> means{};
    for (std::size_t first = begin; first < end; first += located.count) {
      located.count = std::min(LocatedCells::kMost, end - first);
      source(first, located);
      if (!local_ || !list_corrected(located, local_->layout.keys, &keys[first], &ticks[first]))
        ensemble_.predict({located.cells.data(), located.count}, located.ticks.data(),
                          means.data());
      for (std::size_t n = 0; n < located.count; ++n) {
        predictions[first + n] = {bounded(means[n]), located.is_known[n]};
        if (located.fractions[n] == 0 || located.ticks[n] == kNoTick) continue;
        between[begin / kGrain].push_back({first + n, located.cells[n], located.ticks[n],
                                           located.fractions[n], located.has_known_series[n]});
      }
    }
  });
  if (local_) {
    const SeriesQueries queries =
        by_series<std::uint32_t>(keys.size(), local_->layout.keys.count(), threads_,
                                 [&](std::uint32_t n, Point<std::uint32_t>& point) {
                                   point = {ticks[n], n};
                                   return keys[n];
                                 });
    keys = Buffer<std::uint64_t>();
    ticks = Buffer<std::uint32_t>();
    correct(queries, keeps_observed, predictions);
  }
  std::vector<Between> all;
  for (const std::vector<Between>& some : between) all.insert(all.end(), some.begin(), some.end());
  return all;
}

// Each lies on the line between the two slices, as `fill` would give those.
void Predictor::interpolate(const std::vector<Between>& cells,
                            std::span<Prediction> predictions) const {
  std::vector<Prediction> ends(2 * cells.size());
  const auto locate_ends = [&](std::size_t first, LocatedCells& located) {
    for (std::size_t n = 0; n < located.count; ++n) {
      const Between& one = cells[(first + n) / 2];
      located.cells[n] = one.cell;
      located.ticks[n] = one.tick + ((first + n) % 2 == 0 ? 0 : locator_.step());
      located.has_known_series[n] = one.has_known_series;
    }
  };
  predict_at_ticks(locate_ends, /*keeps_observed=*/true, ends);
  for (std::size_t n = 0; n < cells.size(); ++n)
    predictions[cells[n].place].value =
        std::lerp(ends[2 * n].value, ends[2 * n + 1].value, cells[n].fraction);
}

void Predictor::operator()(const CellSource& source, std::span<Prediction> predictions) const {
  const std::size_t most = cells_at_once();
  for (std::size_t start = 0; start < predictions.size(); start += most) {
    const std::span part = predictions.subspan(start, std::min(most, predictions.size() - start));
    const auto locate = [&](std::size_t first, LocatedCells& located) {
      source(start + first, {located.cells.data(), located.count});
      locator_(located);
    };
    const std::vector<Between> between = predict_at_ticks(locate, /*keeps_observed=*/false, part);
    if (!between.empty()) interpolate(between, part);
  }
}

std::vector<Prediction> Predictor::operator()(std::span<const Cell> cells) const {
  std::vector<Prediction> predictions(cells.size());
  (*this)([&](std::size_t first,
              std::span<Cell> some) { std::copy_n(&cells[first], some.size(), some.begin()); },
          predictions);
  return predictions;
}

Buffer<Prediction> Predictor::operator()(const TensorPart& part) const {
  Buffer<Prediction> predictions(part.entries.size());
  const auto read_cells = [&](std::size_t first, std::span<Cell> cells) {
    for (std::size_t n = 0; n < cells.size(); ++n)
      part.read_cell(part.entries[first + n], cells[n]);
  };
  (*this)(read_cells, predictions);
  return predictions;
}

std::vector<Prediction> predict(const Model& model, const Queries& queries, int threads) {
  return Predictor(model, queries.labels, threads)(queries.cells);
}

}  // namespace tenfill
