#include "correction/device_check.hpp"

#include <cmath>

#include "correction/corrector.hpp"
#include "data/random.hpp"

namespace tenfill {
namespace {

class WavyBase final : public Base {
 public:
  Level level_of(const Cell& /*series*/) const override { return {}; }

  void write_rows(std::span<const LevelledSeries> series, std::span<float> rows) const override {
    const std::size_t ticks = rows.size() / series.size();
    for (std::size_t at = 0; at < rows.size(); ++at) rows[at] = of(series[at / ticks], at % ticks);
  }

  void write_at(const LevelledSeries& series, std::span<const std::uint32_t> ticks,
                float* to) const override {
    for (const std::uint32_t tick : ticks) *to++ = of(series, tick);
  }

 private:
  static float of(const LevelledSeries& series, std::size_t tick) {
    return 1 + std::sin(static_cast<float>(tick + series.ids[1])) / 2;
  }
};

Layout layout_of(const CheckedSheets& sheets) {
  using enum Direction::Kind;
  const std::vector<std::size_t> sizes = {sheets.panels, sheets.rows, sheets.days * sheets.slots};
  Correction correction = {.series_along = 2,
                           .panel_modes = {1},
                           .directions = {{kMode, 1}},
                           .looks_beside = sheets.has_time,
                           .solver_steps = sheets.solver_steps};
  if (!sheets.has_time) return {sizes, std::nullopt, correction};
  Timeline timeline = order_of(sizes, std::nullopt, correction);
  timeline.period = sheets.slots;
  correction.directions.insert(correction.directions.end(), {{kDays}, {kSlots}});
  return {sizes, timeline, correction};
}

Gate random_gate(const GateShape& shape, std::size_t hidden, Random& random) {
  Gate gate = {hidden, std::vector<float>(hidden * shape.inputs),
               std::vector<float>((shape.proposals + 1) * (hidden + 1))};
  for (std::vector<float>* layer : {&gate.first, &gate.second}) {
    for (float& weight : *layer) weight = static_cast<float>(random.uniform(-0.1, 0.1));
  }
  return gate;
}

}  // namespace

float difference_to_cpu(const std::shared_ptr<const CorrectionDevice>& device,
                        const CheckedSheets& sheets) {
  const Layout layout = layout_of(sheets);
  const std::size_t cells = layout.keys.count() * layout.ticks;
  const auto tick_of = [&](std::uint32_t n) {
    return static_cast<std::uint32_t>(n % layout.ticks);
  };
  // The second series has no value at all.
  const SeriesValues values =
      by_series<float>(cells, layout.keys.count(), 1, [&](std::uint32_t n, TimedValue& point) {
        point = {tick_of(n),
                 static_cast<float>(to_unit(hash(1, n)) + to_unit(hash(2, tick_of(n))))};
        const std::uint64_t key = n / layout.ticks;
        return key != 1 && to_unit(hash(3, n)) < sheets.density ? key : kNoSeries;
      });
  const SeriesQueries queries = by_series<std::uint32_t>(
      cells, layout.keys.count(), 1, [&](std::uint32_t n, Point<std::uint32_t>& point) {
        point = {tick_of(n), n};
        return n / layout.ticks;
      });
  const WavyBase base;
  const Corrector corrector({1}, layout, values, base);
  Random random(1);
  const Gate gate = random_gate(layout.sources.gate_shape(), sheets.hidden, random);

  const auto numbers_from = [&](const Context& context) {
    std::vector<std::vector<float>> numbers(cells);
    const auto append = [&](const Batch& batch, std::span<const Lanes> rows) {
      for (std::size_t n = 0; n < batch.count; ++n) {
        for (const Lanes& row : rows) numbers[batch.cells[n].query.payload].push_back(row[n]);
      }
    };
    corrector.for_batches(queries, context, [&](const Batch& batch) {
      append(batch, batch.proposals);
      append(batch, batch.inputs);
    });
    const auto append_outputs = [&](Batch& batch) {
      const auto [correction, log_spread, size] = weigh(gate, batch);
      append(batch, std::array{correction, log_spread, size});
    };
    corrector.for_batches(queries, context, append_outputs, &gate);
    return numbers;
  };
  const auto expected = numbers_from({.threads = 1});
  const auto got = numbers_from({.threads = 2, .device = device});
  float most = 0;
  for (std::size_t cell = 0; cell < cells; ++cell) {
    if (got[cell].size() != expected[cell].size()) return INFINITY;
    for (std::size_t n = 0; n < got[cell].size(); ++n) {
      if (!std::isfinite(got[cell][n])) return INFINITY;
      most = std::max(most, std::abs(got[cell][n] - expected[cell][n]));
    }
  }
  return most;
}

}  // namespace tenfill
