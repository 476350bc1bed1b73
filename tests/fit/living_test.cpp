// Models that are continued, and fits that are resumed.

#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>

#include "fit/planted.hpp"
#include "support/refusal.hpp"
#include "support/temp_dir.hpp"
#include "tenfill/io.hpp"

namespace tenfill {
namespace {

/// The last two users and the last slice are the new ones.
Tensor old_or_new_part(bool new_part) {
  Tensor tensor = planted();
  std::erase_if(tensor.entries, [&](const Entry& entry) {
    return (entry.index[0] >= 12 || entry.index[2] >= 8) != new_part;
  });
  if (!new_part) {
    tensor.labels[0].resize(12);
    tensor.labels[2].resize(8);
  }
  return tensor;
}

using Continuing = WithEachSolver;
INSTANTIATE_TEST_SUITE_P(, Continuing, testing::Bool(), solver_name);

TEST_P(Continuing, TakesInNewIdsAndScoresOnlyTheirEntries) {
  const Model old = train({old_or_new_part(false)}, given()).model;
  const auto [model, report] = train({.tensor = planted(), .start = old}, {.max_iterations = 60});
  EXPECT_EQ(model.rank, old.rank);
  EXPECT_EQ(report.continuation->new_ids, (Shape{2, 0, 1}));
  EXPECT_EQ(report.continuation->kept_ids, Shape{});
  EXPECT_NEAR(static_cast<double>(report.entries.test),
              0.1 * static_cast<double>(old_or_new_part(true).entries.size()), 40);
  EXPECT_LT(evaluate(model, planted()).rmse,
            1.03 * evaluate(train({planted()}, given()).model, planted()).rmse);

  EXPECT_FALSE(train({.tensor = planted(), .start = model}, given()).report.test);
}

TEST_P(Continuing, OnTheNewEntriesAloneForgetsNothing) {
  const Tensor before = old_or_new_part(false);
  const Tensor added = old_or_new_part(true);
  const Model old = train({before}, given()).model;
  const Model model = train({.tensor = added, .start = old}, {.max_iterations = 60}).model;
  EXPECT_EQ(evaluate(model, before).rmse, evaluate(old, before).rmse);
  EXPECT_EQ(model.counts[1], old.counts[1]);
  EXPECT_LT(evaluate(model, added).rmse, 0.5 * evaluate(old, added).rmse);
}

TEST(ContinuingByNag, RecoversFromZeros) {
  Model start = train({planted()}, quick()).model;
  const double fitted = evaluate(start, planted()).rmse;
  for (auto& values : start.factors) std::ranges::fill(values, 0.0F);
  for (auto& values : start.biases) std::ranges::fill(values, 0.0F);
  EXPECT_LT(evaluate(train({.tensor = planted(), .start = start}, {}).model, planted()).rmse,
            1.5 * fitted);
}

TEST_P(Continuing, KeepsTheMethodOfTheModel) {
  TrainOptions options = given();
  options.loss = Loss::kAbsolute;
  const auto [old, first] = train({old_or_new_part(false)}, options);
  const TrainReport next = train({.tensor = planted(), .start = old}, {.max_iterations = 5}).report;
  EXPECT_EQ(describe(next.fitted()), describe(first.fitted()));
  EXPECT_EQ(next.options.loss, Loss::kAbsolute);
  EXPECT_NEAR(next.strengths.value_or(Strengths{})[1][2],
              first.strengths.value_or(Strengths{})[1][2], 1e-9);
}

TEST(EmptySlices, TakeTheMeanRowAndAreNotKnown) {
  Tensor tensor = planted();
  tensor.labels[2].emplace_back("99");
  const TempDir dir;
  save_model(train({tensor}, quick()).model, dir / "m.npz");
  const Model model = load_model(dir / "m.npz");
  const auto predictions =
      predict(model, {{{{"1"}, {"1"}, {"99", "100"}}}, {{0, 0, 0}, {0, 0, 1}}});
  EXPECT_FALSE(predictions[0].known);
  EXPECT_EQ(predictions[0].value, predictions[1].value);
  const auto& biases = model.biases[2];
  EXPECT_NEAR(biases.back(), std::accumulate(biases.begin(), biases.end() - 1, 0.0) / 9, 1e-6);
}

class Resuming : public testing::Test {
 protected:
  Resuming() { options.checkpoint.path = dir / "fit"; }

  TrainResult interrupted_after(int rounds) const {
    TrainOptions stopping = options;
    stopping.interrupted = [&] { return --rounds <= 0; };
    return train({planted()}, stopping);
  }

  TempDir dir;
  TrainOptions options = quick();
};

TEST_F(Resuming, EndsWithTheModelOfAnUninterruptedFit) {
  const TrainResult whole = train({planted()}, quick());
  for (const int rounds : {1, 2, 7, 12, 13}) {
    ASSERT_EQ(interrupted_after(rounds).report.stop_reason, StopReason::kInterrupted);
    const TrainResult resumed = train({planted()}, options);
    EXPECT_EQ(resumed.report.resumed_at,
              rounds <= 12 ? 5 * rounds : 0);  // The 13th is the refit's.
    EXPECT_TRUE(same_parameters(resumed.model, whole.model)) << rounds;
    EXPECT_EQ(resumed.model.meta, whole.model.meta);
    remove(options.checkpoint.path);
  }
}

TEST_F(Resuming, EndsAlikeForEverySolverAndLoss) {
  for (const Solver solver : {Solver::kAuto, Solver::kSgd, Solver::kMu}) {
    options.solver = solver;
    options.form = solver == Solver::kAuto ? Form::kAuto : Form::kFull;
    options.loss = solver == Solver::kSgd ? Loss::kSquared : Loss::kAbsolute;
    options.tolerance = 0;
    TrainOptions stopping = options;
    std::size_t iteration = 0;
    stopping.on_progress = [&](const HistoryPoint& point) { iteration = point.iteration; };
    stopping.interrupted = [&] { return iteration >= 30; };
    ASSERT_EQ(train({planted()}, stopping).report.stop_reason, StopReason::kInterrupted);
    const TrainResult resumed = train({planted()}, options);
    EXPECT_EQ(resumed.report.resumed_at, 30);
    remove(options.checkpoint.path);
    const TrainResult whole = train({planted()}, options);
    EXPECT_TRUE(same_parameters(resumed.model, whole.model));
    EXPECT_EQ(resumed.report.history[3].valid_mae, whole.report.history[3].valid_mae);
  }
}

TEST_F(Resuming, TriesNoCandidateTwiceButTheOneThatWasCutShort) {
  const TrainResult whole = train({planted()}, automatic());
  options = automatic();
  options.checkpoint.path = dir / "fit";
  std::size_t tried = 0;
  options.on_candidate = [&](const Candidate& /*candidate*/) { ++tried; };
  for (std::size_t last = 2; last <= whole.report.candidates.size(); last += 2) {
    TrainOptions stopping = options;
    stopping.interrupted = [&] { return tried == last; };
    tried = 0;
    ASSERT_EQ(train({planted()}, stopping).report.stop_reason, StopReason::kInterrupted);
    const TrainResult resumed = train({planted()}, options);
    EXPECT_EQ(tried, whole.report.candidates.size() + 1);
    EXPECT_TRUE(same_parameters(resumed.model, whole.model)) << last;
    EXPECT_EQ(resumed.model.meta, whole.model.meta);
    remove(options.checkpoint.path);
  }
}

TEST_F(Resuming, RefusesADamagedSet) {
  interrupted_after(2);
  std::string bytes = dir.read("fit");
  bytes[bytes.find("previous.npy") + 500] ^= 1;
  dir.write("fit", bytes);
  EXPECT_TRUE(refuses([&] { train({planted()}, options); }, "the array previous is damaged"));
}

TEST_F(Resuming, RefusesWhatIsNotItsOwnAndLeavesItAlone) {
  interrupted_after(2);
  const std::string bytes = dir.read("fit");
  EXPECT_TRUE(
      refuses([&] { train({planted(0.06)}, options); }, "belongs to other data or settings"));
  options.seed = 1;
  EXPECT_TRUE(refuses([&] { train({planted()}, options); }, "belongs to other data or settings"));
  EXPECT_TRUE(dir.read("fit") == bytes);
  dir.write("fit", bytes.substr(0, bytes.size() / 2));
  EXPECT_TRUE(refuses([&] { train({planted()}, options); }, "damaged or cut off"));
}

TEST_F(Resuming, AnAutomaticCheckpointIsOnlyForLongFits) {
  options.checkpoint.automatic = true;
  EXPECT_EQ(interrupted_after(2).report.checkpoint, "");
  options.checkpoint.seconds = 0;
  EXPECT_EQ(interrupted_after(2).report.checkpoint.extension(), ".checkpoint");
  EXPECT_EQ(train({planted(0.06)}, options).report.resumed_at, 0);
  EXPECT_EQ(train({planted()}, options).report.resumed_at, 10);
}

Tensor three_entries() {
  return {{{{"1", "2"}, {"1", "2"}, {"1"}}}, {{{0, 0, 0}, 1}, {{0, 1, 0}, 2}, {{1, 0, 0}, 3}}};
}

// Each of these files was saved after one round.

TEST_F(Resuming, Version1Opens) {
  copy_file(std::filesystem::path(TENFILL_FIXTURES) / "checkpoint_v1.npz", options.checkpoint.path);
  const TrainResult result = train(without_held_out(three_entries()), options);
  EXPECT_EQ(result.report.resumed_at, 5);
  EXPECT_LT(evaluate(result.model, three_entries()).rmse, 0.05);
}

TEST_F(Resuming, Version1OfAContinuedFitOpens) {
  copy_file(std::filesystem::path(TENFILL_FIXTURES) / "checkpoint_v1_continued.npz",
            options.checkpoint.path);
  TrainingData data = without_held_out(three_entries());
  data.start = {.labels = data.tensor.labels,
                .rank = 1,
                .factors = {{{0.5F, 1}, {1, 0.25F}, {0.5F}}},
                .biases = {{{0.5F, 1}, {0.25F, 1}, {0.25F}}}};
  EXPECT_EQ(train(data, options).report.resumed_at, 5);
}

}  // namespace
}  // namespace tenfill
