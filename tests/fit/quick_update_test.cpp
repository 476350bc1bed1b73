#include <gtest/gtest.h>

#include <numeric>

#include "fit/planted.hpp"
#include "support/series.hpp"
#include "support/temp_dir.hpp"
#include "tenfill/io.hpp"

namespace tenfill {
namespace {

constexpr std::uint32_t kOldHours = 50 * Sensors::kDay;

TrainOptions on_the_cpu() { return {.device = {Device::Kind::kCpu}}; }

const Sensors& network() {
  static const Sensors all(50, 51);
  return all;
}

/// Those hours, with labels for them alone. A tenth of the cells is never given.
Tensor hours_of(std::uint32_t first, std::uint32_t end, bool are_hidden = false) {
  Tensor tensor = network().where([&](const Cell& cell) {
    return cell[1] >= first && cell[1] < end && single_cells(0.1)(cell) == are_hidden;
  });
  keep_used_ids(tensor, sizes_of(tensor.labels),
                [](std::size_t /*mode*/, std::size_t id) { return std::to_string(id); });
  return tensor;
}

Model fitted_until(std::uint32_t end) {
  return train({hours_of(0, end)}, {.max_iterations = 6, .device = {Device::Kind::kCpu}}).model;
}

const Model& old_model() {
  static const Model model = fitted_until(kOldHours);
  return model;
}

TEST(QuickUpdate, OfEachHourIsAsGoodAsAFreshFitAndMovesOnlyTheRowsOfTime) {
  Model model = old_model();
  for (std::uint32_t hour = kOldHours; hour < kOldHours + 24; ++hour) {
    TrainResult result =
        train({.tensor = hours_of(hour, hour + 1), .start = std::move(model)}, on_the_cpu());
    ASSERT_TRUE(result.report.continuation.value().is_quick) << hour;
    model = std::move(result.model);
  }
  const TempDir folder;
  save_model(model, folder / "m.npz");
  model = load_model(folder / "m.npz");
  EXPECT_EQ(model.observations.value().entries, hours_of(0, kOldHours + 24).entries);
  EXPECT_EQ(model.members.front().factors.cp[0], old_model().members.front().factors.cp[0]);
  EXPECT_EQ(forecast(model, 1, 0.9).labels[1].front(), std::to_string(kOldHours + 24));
  const Tensor hidden = hours_of(kOldHours, kOldHours + 24, /*are_hidden=*/true);
  EXPECT_LT(evaluate(model, hidden).rmse,
            1.1 * evaluate(fitted_until(kOldHours + 24), hidden).rmse);
}

TEST(QuickUpdate, IsTheSameWhateverTheThreadsAndTheNamedTest) {
  const Tensor hidden = hours_of(kOldHours, kOldHours + 3, /*are_hidden=*/true);
  TrainOptions options = on_the_cpu();
  options.threads = 1;
  const TrainResult plain = train_from(old_model(), {hours_of(kOldHours, kOldHours + 3)}, options);
  EXPECT_FALSE(plain.report.test);
  options.threads = 3;
  const TrainResult scored = train_from(
      old_model(), {.tensor = hours_of(kOldHours, kOldHours + 3), .test = {0, hidden}}, options);
  EXPECT_EQ(scored.report.test.value().rmse, evaluate(plain.model, hidden).rmse);
}

TEST(QuickUpdate, ReplacesOldCellsLearnsNewSeriesAndIgnoresAWildValue) {
  Tensor added = {.labels = {{{"0", "new"}, numbered_labels(kOldHours - 100, 100)}}};
  added.schema.id_names.resize(2);
  added.entries = {{{0, 10, 0}, 21}, {{0, 50, 0}, 1e9}};
  for (std::uint32_t hour = 0; hour < 100; hour += 2)
    added.entries.push_back(
        {{1, hour, 0}, static_cast<float>(network()(1, kOldHours - 100 + hour))});
  const auto [model, report] = train_from(old_model(), {added}, on_the_cpu());
  EXPECT_TRUE(report.continuation.value().is_quick);
  ASSERT_EQ(report.wild_values.size(), 1);
  const std::vector<Prediction> beside = predict(model, {added.labels, {{0, 51}, {1, 51}}});
  EXPECT_NEAR(beside[0].value, network()(0, kOldHours - 49), 3);
  EXPECT_NEAR(beside[1].value, network()(1, kOldHours - 49), 3);
  EXPECT_EQ(anomalies(model, {.count = 1}).values, std::vector{1e9F});
}

TEST(QuickUpdate, MovesAllRowsOnceEnoughEntriesHaveNotReachedThem) {
  Model behind = old_model();
  for (std::uint32_t& count : behind.members.front().factors.counts[0]) count -= count / 5;
  const auto [model, report] =
      train_from(behind, {hours_of(kOldHours, kOldHours + 1)}, on_the_cpu());
  EXPECT_TRUE(report.continuation.value().is_quick);
  const Factors& factors = model.members.front().factors;
  EXPECT_NE(factors.cp[0], behind.members.front().factors.cp[0]);
  EXPECT_EQ(std::reduce(factors.counts[0].begin(), factors.counts[0].end()), report.observations);
}

TEST(QuickUpdate, FollowsSeriesThatChangeTheirLevel) {
  constexpr float kJump = 60;
  const auto with_jump = [](Tensor tensor) {
    for (Entry& entry : tensor.entries)
      entry.value += std::stoi(tensor.labels[0][entry.index[0]]) < 5 ? kJump : 0;
    return tensor;
  };
  Model model = old_model();
  for (std::uint32_t hour = kOldHours; hour < kOldHours + 24; hour += 4) {
    model = train({.tensor = with_jump(hours_of(hour, hour + 4)), .start = std::move(model)},
                  on_the_cpu())
                .model;
  }
  const Tensor hidden = with_jump(hours_of(kOldHours + 4, kOldHours + 24, /*are_hidden=*/true));
  // A tenth of the series jumped, so a model that missed it would err by a tenth of the jump.
  EXPECT_LT(evaluate(model, hidden).mae, kJump / 40);
}

TEST(QuickUpdate, GivesWayWhenARefitIsDueOrMoreIsAskedFor) {
  const auto update = [](const Model& model, const TrainOptions& options) {
    return train_from(model, {hours_of(kOldHours, kOldHours + 1)}, options)
        .report.continuation.value();
  };
  const TrainOptions told = {.max_iterations = 2, .device = {Device::Kind::kCpu}};
  EXPECT_FALSE(update(old_model(), told).is_quick);
  Model grown = old_model();
  grown.members.front().tuning.chosen_on = grown.observations.value().entries.size() * 2 / 5;
  EXPECT_TRUE(update(grown, on_the_cpu()).started_afresh);
}

}  // namespace
}  // namespace tenfill
