// Fits that are resumed from a checkpoint.

#include <gtest/gtest.h>

#include "fit/planted.hpp"
#include "support/refusal.hpp"
#include "support/temp_dir.hpp"
#include "tenfill/io.hpp"

namespace tenfill {
namespace {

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

TEST_F(Resuming, Version2Opens) {
  copy_file(std::filesystem::path(TENFILL_FIXTURES) / "checkpoint_v2.npz", options.checkpoint.path);
  const TrainResult result = train(without_held_out(three_entries()), options);
  EXPECT_EQ(result.report.resumed_at, 5);
  EXPECT_LT(evaluate(result.model, three_entries()).rmse, 0.05);
}

// It was saved late in the fit. These values would now be rescaled.
TEST_F(Resuming, Version1OfADefaultFitGoesOnWithTheValuesAsTheyAre) {
  const Tensor tensor = read_tensor(TENFILL_FIXTURES "/../cases/mixed-units.csv");
  options = {.device = {Device::Kind::kCpu}, .checkpoint = options.checkpoint};
  copy_file(std::filesystem::path(TENFILL_FIXTURES) / "checkpoint_v1_search.npz",
            options.checkpoint.path);
  const TrainReport report = train({tensor}, options).report;
  EXPECT_GT(report.resumed_at, 0);
  EXPECT_GT(report.iterations, report.resumed_at);
}

TEST_F(Resuming, Version1OfAContinuedFitOpens) {
  copy_file(std::filesystem::path(TENFILL_FIXTURES) / "checkpoint_v1_continued.npz",
            options.checkpoint.path);
  TrainingData data = without_held_out(three_entries());
  data.start = plain_of(data.tensor.labels, {.pairwise_rank = 1,
                                             .pairwise = {{{0.5F, 1}, {1, 0.25F}, {0.5F}}},
                                             .biases = {{{0.5F, 1}, {0.25F, 1}, {0.25F}}}});
  EXPECT_EQ(train(data, options).report.resumed_at, 5);
}

}  // namespace
}  // namespace tenfill
