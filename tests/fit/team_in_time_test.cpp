// On data in time, several ranks give the same kind of model as one process.

#include <gtest/gtest.h>

#include "data/find_timeline.hpp"
#include "fit/planted.hpp"
#include "fit/train_in_team.hpp"
#include "support/refusal.hpp"
#include "support/series.hpp"
#include "support/temp_dir.hpp"
#include "tenfill/io.hpp"

namespace tenfill {
namespace {

TrainOptions quick_default() {
  return {.rank = 3, .max_iterations = 6, .device = {Device::Kind::kCpu}, .threads = 1};
}

Tensor with_lost_days() {
  return Sensors(6, 20).where(
      [](const Cell& cell) { return single_cells(0.9)(cell) && whole_days(0.9)(cell); });
}

/// Sites along a road, each with three variables. There are too many sites for one panel.
Tensor along_a_road() {
  const Sensors drifts(1100, 1);
  Random random(1);
  return tensor_from({1100, 3, 12}, [&](const Cell& cell) {
    const double value = drifts(cell[0] / 4, cell[2]) + cell[1] + 0.1 * random.normal();
    return single_cells(0.8)(cell) ? value : NAN;
  });
}

void expect_same_kind(const TrainResult& shared, const TrainResult& alone) {
  ASSERT_TRUE(shared.model.correction && alone.model.correction);
  EXPECT_EQ(shared.model.timeline, alone.model.timeline);
  EXPECT_EQ(shared.model.correction.value().directions, alone.model.correction.value().directions);
  EXPECT_EQ(shared.model.members.size(), alone.model.members.size());
  EXPECT_TRUE(shared.model.observations.value().entries ==
              alone.model.observations.value().entries);
  const Scores expected = alone.report.test.value();
  EXPECT_EQ(shared.report.test.value().entries, expected.entries);
  EXPECT_NEAR(shared.report.test.value().rmse, expected.rmse, 0.04 * expected.rmse);
  const double last_value = alone.report.baselines.value().last_value.value().rmse;
  EXPECT_NEAR(shared.report.baselines.value().last_value.value().rmse, last_value,
              1e-5 * last_value);
}

TEST(TeamInTime, HoldsOutTheSameGapsAndCorrectsAsWell) {
  for (const Tensor& tensor : {with_lost_days(), along_a_road()}) {
    const TrainResult alone = train({tensor}, quick_default());
    EXPECT_EQ(alone.report.options.holdout, Holdout::kGaps);
    expect_same_kind(train_in_team(3, {tensor}, quick_default()), alone);
  }
}

TEST(TeamInTime, TakesASingleSeriesAndAHeldOutFuture) {
  const Tensor single = Sensors(1, 60).where(single_cells(0.8));
  expect_same_kind(train_in_team(2, {single}, quick_default()), train({single}, quick_default()));
  TrainOptions options = quick_default();
  options.holdout = Holdout::kFuture;
  const TrainReport shared = train_in_team(2, {with_lost_days()}, options).report;
  const TrainReport alone = train({with_lost_days()}, options).report;
  EXPECT_EQ(shared.test.value().entries, alone.test.value().entries);
  EXPECT_NEAR(shared.test.value().rmse, alone.test.value().rmse, 0.03 * alone.test.value().rmse);
}

/// A rank sees only its own series and copies of those around them, and that must be enough.
TEST(TeamInTime, ScoresNamedEntriesAsTheSavedModelDoes) {
  for (const Tensor& tensor : {with_lost_days(), along_a_road()}) {
    // The last two slices are forecast.
    const auto is_given = [&](const Cell& cell) {
      return CellHash()(cell) % 8 != 0 &&
             cell[tensor.labels.size() - 1] + 2 < tensor.labels.back().size();
    };
    const Tensor test = part_of(tensor, std::not_fn(is_given));
    const auto [model, report] = train_in_team(
        4, {.tensor = part_of(tensor, is_given), .test = {.given = test}}, quick_default());
    ASSERT_TRUE(model.correction);
    EXPECT_NEAR(report.test.value().rmse, evaluate(model, test).rmse,
                1e-4 * report.test.value().rmse);
  }
}

TEST(TeamInTime, KeepsTheCorrectionInAnUpdate) {
  const Tensor all = with_lost_days();
  const auto is_old = [](const Cell& cell) { return cell[1] < 450; };
  const TrainingData data = {.tensor = part_of(all, std::not_fn(is_old)),
                             .start = train({part_of(all, is_old)}, quick_default()).model};
  const TrainResult shared = train_in_team(2, data, quick_default());
  EXPECT_FALSE(shared.report.continuation.value().started_afresh);
  expect_same_kind(shared, train(data, quick_default()));
}

TEST(TeamInTime, ResumesWithAnotherNumberOfRanks) {
  const TempDir dir;
  TrainOptions options = quick_default();
  options.checkpoint.path = dir / "fit";
  const OptionsOf stopping = [&](Team& /*team*/) {
    TrainOptions own = options;
    own.interrupted = [left = std::make_shared<int>(3)] { return --*left <= 0; };
    return own;
  };
  ASSERT_EQ(train_in_team(3, {with_lost_days()}, stopping).report.stop_reason,
            StopReason::kInterrupted);
  const TrainResult resumed = train_in_team(2, {with_lost_days()}, options);
  EXPECT_GT(resumed.report.resumed_at, 0);
  expect_same_kind(resumed, train({with_lost_days()}, quick_default()));
}

TEST(TeamInTime, LeavesOutMembersThatWereCutShort) {
  const OptionsOf stopping = [&](Team& /*team*/) {
    TrainOptions own = quick_default();
    own.interrupted = [left = std::make_shared<int>(9)] { return --*left <= 0; };
    return own;
  };
  const auto [model, report] = train_in_team(2, {with_lost_days()}, stopping);
  EXPECT_EQ(report.stop_reason, StopReason::kInterrupted);
  EXPECT_EQ(report.iterations, 6);
  EXPECT_EQ(model.members.size(), 1);
}

TEST(TeamInTime, FindsTheTimeAndItsPeriodInASampleOfLargeData) {
  const Tensor tensor = Sensors(2200, 40).where([](const Cell& /*cell*/) { return true; });
  ThreadTeam::run(2, [&](Team& team) {
    const Tensor own = share_of({tensor}, team).tensor;
    const Timeline timeline = find_timeline({1, team}, TensorPart(own), own.schema).value();
    EXPECT_EQ(timeline.mode, 1);
    EXPECT_EQ(timeline.period, Sensors::kDay);
  });
}

TEST(TeamSaving, WritesAllEntriesThoughNoRankHasThem) {
  const TempDir dir;
  for (const std::vector<std::size_t>& shape :
       std::vector<std::vector<std::size_t>>{{300}, {20, 400}, {9, 30, 8}, {4, 5, 6, 7}}) {
    Tensor tensor = generate({.shape = shape, .entries = 250});
    tensor.schema.is_timeless = true;
    ThreadTeam::run(3, [&](Team& team) {
      const Model model = train(share_of({tensor}, team), quick_default(), team).model;
      save_model(model, dir / "m.npz", team);
      if (shape.size() == 1) return;  // A single series stays whole.
      EXPECT_LT(model.observations.value().entries.size(), 125);
      EXPECT_TRUE(refuses([&] { save_model(model, dir / "part.npz"); }, "whole team"));
      EXPECT_TRUE(refuses([&] { evaluate(model, tensor); }, "other ranks"));
    });
    const Observations loaded = load_model(dir / "m.npz").observations.value();
    EXPECT_TRUE(loaded.entries == tensor.entries);
    EXPECT_EQ(loaded.prefixes, tensor.prefixes);
  }
}

}  // namespace
}  // namespace tenfill
