// A run that several ranks share gives what it gives one process.

#include <gtest/gtest.h>

#include "fit/planted.hpp"
#include "fit/ratings.hpp"
#include "fit/train_in_team.hpp"
#include "support/refusal.hpp"
#include "support/series.hpp"
#include "support/temp_dir.hpp"

namespace tenfill {
namespace {

void expect_near(double got, double expected, double share = 1e-4) {
  // An error is a difference of floats near 1, however small it is.
  EXPECT_NEAR(got, expected, share * (expected + 0.01));
}

void expect_same_scores(const std::optional<Scores>& got, const std::optional<Scores>& expected) {
  ASSERT_EQ(got.has_value(), expected.has_value());
  if (!got || !expected) return;
  EXPECT_EQ(got->entries, expected->entries);
  EXPECT_EQ(got->unknown, expected->unknown);
  for (const auto score : {&Scores::rmse, &Scores::mae, &Scores::nmae})
    expect_near((*got).*score, (*expected).*score);
  for (const auto score : {&Scores::mre, &Scores::npre})
    expect_near((*got).*score, (*expected).*score, 2e-3);
}

void expect_same_run(const TrainResult& got, const TrainResult& expected, const Tensor& tensor) {
  EXPECT_EQ(describe(got.report.fitted()), describe(expected.report.fitted()));
  EXPECT_EQ(got.report.shape, expected.report.shape);
  EXPECT_EQ(got.report.entries.train, expected.report.entries.train);
  EXPECT_EQ(got.report.iterations, expected.report.iterations);
  expect_near(got.report.history.back().train_rmse, expected.report.history.back().train_rmse,
              1e-3);
  expect_same_scores(got.report.valid, expected.report.valid);
  expect_same_scores(got.report.test, expected.report.test);
  const Baselines baselines = got.report.baselines.value_or(Baselines{});
  expect_near(baselines.mean.rmse, expected.report.baselines.value_or(Baselines{}).mean.rmse, 1e-9);
  expect_near(baselines.pair_mean.mae,
              expected.report.baselines.value_or(Baselines{}).pair_mean.mae, 1e-9);
  EXPECT_EQ(got.model.labels(), expected.model.labels());
  EXPECT_EQ(factors_of(got.model).counts, factors_of(expected.model).counts);
  EXPECT_TRUE(got.model.observations.value_or(Observations()).entries ==
              expected.model.observations.value_or(Observations()).entries);
  EXPECT_EQ(got.report.wild_values.size(), expected.report.wild_values.size());
  expect_same_scores(evaluate(got.model, tensor), evaluate(expected.model, tensor));
}

TrainOptions briefly(Solver solver) {
  return {.solver = solver, .rank = 3, .max_iterations = 10, .device = {Device::Kind::kCpu}};
}

Tensor longest_in(std::size_t mode, std::uint64_t seed = 1) {
  std::vector<std::size_t> shape = {9, 11, 8};
  shape[mode] = 40;
  return generate({.shape = shape, .entries = 1500, .rank = 2, .noise = 0.1, .seed = seed});
}

TEST(TeamTraining, EverySolverModeAndHoldout) {
  std::size_t n = 0;
  for (const Solver solver :
       {Solver::kMu, Solver::kNag, Solver::kSgd, Solver::kAls, Solver::kAuto}) {
    for (std::size_t mode = 0; mode < kAxes; ++mode, ++n) {
      TrainOptions options = briefly(solver);
      options.holdout = static_cast<Holdout>((n + n / 3) % 3);
      if (n % 4 == 3) options.loss = Loss::kAbsolute;
      if (n % 2 == 1) options.form = Form::kFull;
      SCOPED_TRACE(n);
      const Tensor tensor = longest_in(mode);
      const TrainResult shared = train_in_team(2 + n % 3, {tensor}, options);
      EXPECT_EQ(shared.report.teamwork.value_or(TrainReport::Teamwork{kAxes}).axis, mode);
      expect_same_run(shared, train({tensor}, options), tensor);
    }
  }
}

TEST(TeamTraining, RanksWithoutEntries) {
  const Tensor tensor = generate({.shape = {3, 3, 3}, .entries = 25, .skew = 0});
  for (const Solver solver : {Solver::kMu, Solver::kAls}) {
    const TrainResult shared = train_in_team(5, {tensor}, briefly(solver));
    EXPECT_EQ(shared.report.teamwork.value_or(TrainReport::Teamwork{}).ranks.at(4).entries, 0);
    expect_same_run(shared, train({tensor}, briefly(solver)), tensor);
  }
}

TEST(TeamTraining, GivenEntriesWithUnknownIdsAndTheirDiagnostics) {
  for (std::size_t mode = 0; mode < kAxes; ++mode) {
    Tensor test = longest_in(mode, 2);
    for (auto& labels : test.labels) labels.back() = "unseen";
    TrainingData data = {longest_in(mode), {.given = longest_in(mode, 3)}, {.given = test}};
    std::erase_if(data.tensor.entries, [&](const Entry& entry) { return entry.index[mode] == 5; });
    TrainOptions options = briefly(Solver::kMu);
    options.diagnose = true;
    const TrainResult shared = train_in_team(3, data, options);
    const TrainResult alone = train(data, options);
    expect_same_run(shared, alone, test);
    EXPECT_EQ(shared.report.diagnostics.sample.size(), test.entries.size());
    for (std::size_t by = 0; by < kAxes; ++by) {
      EXPECT_TRUE(std::ranges::equal(
          shared.report.diagnostics.ids[by], alone.report.diagnostics.ids[by],
          [](const auto& a, const auto& b) {
            return a.entries == b.entries && !(std::abs(a.rmse - b.rmse) > 1e-4 * b.rmse);
          }));
    }
  }
}

TEST(TeamTraining, ContinuesAModel) {
  for (const Solver solver : {Solver::kMu, Solver::kAls}) {
    Tensor before = longest_in(1);
    Tensor added = before;
    std::erase_if(before.entries, [](const Entry& entry) { return entry.index[1] >= 30; });
    std::erase_if(added.entries, [](const Entry& entry) { return entry.index[1] < 25; });
    before.labels[1].resize(30);
    const TrainingData data = {.tensor = added, .start = train({before}, briefly(solver)).model};
    const TrainResult shared = train_in_team(3, data, briefly(solver));
    const TrainResult alone = train(data, briefly(solver));
    expect_same_run(shared, alone, longest_in(1));
    EXPECT_EQ(shared.model.meta.substr(shared.model.meta.find("\"continuation"), 60),
              alone.model.meta.substr(alone.model.meta.find("\"continuation"), 60));
  }
}

TEST(TeamTraining, EveryNumberOfModesWithSignsScalesAndAWildValue) {
  const std::vector<std::vector<std::size_t>> shapes = {
      {300}, {30, 40}, {9, 20, 8}, {5, 9, 6, 7}, {4, 5, 4, 3, 6}};
  for (const std::vector<std::size_t>& shape : shapes) {
    SCOPED_TRACE(shape.size());
    Tensor tensor =
        with_share_seen(
            planted_array(shape, &Random::normal,
                          [](double y, Random& random) { return y + 0.3 * random.normal(); }),
            0.8)
            .noisy;
    for (Entry& entry : tensor.entries) entry.value *= cell_of(entry, tensor)[1] == 2 ? 1e4F : 1;
    tensor.entries[7].value = 1e9;
    tensor.schema.is_timeless = true;
    TrainOptions options = briefly(Solver::kAuto);
    options.factors_only = true;
    const TrainResult alone = train({tensor}, options);
    EXPECT_EQ(alone.report.model.members[0].transform.empty(), shape.size() == 1);
    EXPECT_EQ(alone.report.wild_values.size(), 1);
    const TrainResult shared = train_in_team(3, {tensor}, options);
    tensor.entries.erase(tensor.entries.begin() + 7);
    expect_same_run(shared, alone, tensor);
  }
}

TEST(TeamTraining, AddsToTheEntriesThatAModelHolds) {
  const Tensor all = generate({.shape = {6, 5, 7, 20}, .entries = 3000, .rank = 2});
  for (const std::uint32_t first_new : {10, 19}) {
    const Tensor old = part_of(all, [&](const Cell& cell) { return cell[3] < first_new; });
    const TrainingData data = {
        .tensor = part_of(all, [&](const Cell& cell) { return cell[3] >= first_new - 1; }),
        .start = train({old}, briefly(Solver::kAuto)).model};
    const TrainResult shared = train_in_team(3, data, briefly(Solver::kAuto));
    expect_same_run(shared, train(data, briefly(Solver::kAuto)), all);
    EXPECT_EQ(shared.report.continuation.value().started_afresh, first_new == 10);
    EXPECT_EQ(shared.report.observations, all.entries.size());
  }
}

TEST(TeamTraining, AFailureOnOneRankEndsAll) {
  const OptionsOf failing = [](Team& team) {
    TrainOptions options = briefly(Solver::kMu);
    options.on_progress = [&](const HistoryPoint& point) {
      if (team.rank() == 2 && point.iteration == 4) throw InputError("rank 2 gives up");
    };
    return options;
  };
  EXPECT_TRUE(refuses([&] { train_in_team(3, {longest_in(0)}, failing); }, "rank 2 gives up"));
}

TEST(TeamTraining, AllRanksRecoverFromWhatOneOfThemMeets) {
  ThreadTeam::run(3, [](Team& team) {
    const auto work = [&] {
      if (team.rank() == 1) throw DeviceMemoryError("too little");
      if (team.rank() == 2) throw InputError("later");
    };
    try {
      together(team, work);
      ADD_FAILURE();
    } catch (const DeviceMemoryError& error) {
      EXPECT_STREQ(error.what(), "rank 1: too little");
    }
  });
}

/// Only the last rank is interrupted, when it is asked for the given time.
OptionsOf interrupted_at(int asking, const TrainOptions& given) {
  return [=](Team& team) {
    TrainOptions options = given;
    options.interrupted = [&team, left = std::make_shared<int>(asking)] {
      return team.rank() + 1 == team.size() && --*left <= 0;
    };
    return options;
  };
}

TEST(TeamTraining, ResumesWithAnotherNumberOfRanks) {
  const TempDir dir;
  const Tensor tensor = longest_in(1);
  for (const bool continues : {false, true}) {
    TrainingData data = {tensor};
    if (continues) data.start = train({longest_in(1, 2)}, briefly(Solver::kMu)).model;
    TrainOptions options = briefly(Solver::kMu);
    const TrainResult whole = train(data, options);
    options.checkpoint.path = dir / (continues ? "continued" : "fresh");
    EXPECT_EQ(train_in_team(3, data, interrupted_at(4, options)).report.stop_reason,
              StopReason::kInterrupted);
    for (const std::size_t ranks : {1, 2, 4}) {
      const TrainResult resumed = train_in_team(ranks, data, options);
      EXPECT_EQ(resumed.report.resumed_at, 4);
      expect_same_run(resumed, whole, tensor);
    }
  }
}

TEST(TeamTraining, ResumesWithRanksWithoutEntries) {
  const TempDir dir;
  const Tensor tensor = generate({.shape = {3, 3, 3}, .entries = 25, .skew = 0});
  TrainOptions options = briefly(Solver::kMu);
  const TrainResult whole = train({tensor}, options);
  options.checkpoint.path = dir / "fit";
  train_in_team(4, {tensor}, interrupted_at(3, options));
  const TrainResult resumed = train_in_team(5, {tensor}, options);
  EXPECT_EQ(resumed.report.resumed_at, 3);
  expect_same_run(resumed, whole, tensor);
}

TEST(TeamTraining, ResumesASearch) {
  const TempDir dir;
  TrainOptions options = briefly(Solver::kAuto);
  const TrainResult whole = train({longest_in(2)}, options);
  options.checkpoint.path = dir / "fit";
  train_in_team(2, {longest_in(2)}, interrupted_at(25, options));
  const TrainResult resumed = train_in_team(3, {longest_in(2)}, options);
  EXPECT_GT(resumed.report.resumed_at, 0);
  expect_same_run(resumed, whole, longest_in(2));
}

TEST(TeamTraining, GoesOnIfACheckpointCannotBeWritten) {
  TrainOptions options = briefly(Solver::kMu);
  const TrainResult whole = train({longest_in(0)}, options);
  const TempDir dir;
  options.checkpoint = {.path = dir / "absent" / "fit", .seconds = 0};
  int warnings = 0;
  options.on_warning = [&](const std::string& text) {
    warnings += text.find("checkpoint") != std::string::npos ? 1 : 0;
  };
  expect_same_run(train_in_team(2, {longest_in(0)}, options), whole, longest_in(0));
  EXPECT_EQ(warnings, 1);
}

/// Each rank has noise of its own, so the models are only alike.
TEST(TeamTraining, DrawsAsWellAsOneProcess) {
  const TrainOptions options = {.device = {Device::Kind::kCpu}};
  const double alone = train({made_up_ratings(1500)}, options).report.test.value().rmse;
  const TrainReport report = train_in_team(3, {made_up_ratings(1500)}, options).report;
  EXPECT_EQ(report.options.solver, Solver::kBayes);
  expect_near(report.test.value().rmse, alone, 0.02);
}

}  // namespace
}  // namespace tenfill
