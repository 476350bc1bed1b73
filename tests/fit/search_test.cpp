// What the options imply, and what is chosen on validation.

#include <gtest/gtest.h>

#include <algorithm>

#include "fit/planted.hpp"

namespace tenfill {
namespace {

TrainReport briefly(TrainOptions options, TrainingData data = {planted()}) {
  options.max_iterations = 5;
  return train(std::move(data), options).report;
}

TEST(Search, FindsTheTermThatWasPlanted) {
  EXPECT_NE(train({planted_term(Form::kCp, 0.02)}, automatic()).model.cp_rank, 0);
  EXPECT_NE(train({planted_term(Form::kPairwise, 0.02)}, automatic()).model.rank, 0);
}

TEST(Search, TheWinnerIsTheBestCandidateAndGoesOnFromItsProbe) {
  TrainOptions options = automatic();
  options.weights = Weights::kEqual;
  const auto [model, report] = train({planted()}, options);
  const auto winner = std::ranges::find(report.candidates, describe(report.fitted()), describe);
  ASSERT_NE(winner, report.candidates.end());
  for (const Candidate& candidate : report.candidates)
    EXPECT_LT(winner->valid_error, 1.002 * candidate.valid_error);
  EXPECT_TRUE(std::ranges::is_sorted(report.history, {}, &HistoryPoint::seconds));

  const TrainResult named = train({planted()}, report.options);
  EXPECT_TRUE(named.report.candidates.empty());
  EXPECT_TRUE(same_parameters(model, named.model));
}

TEST(Search, WhatIsGivenIsNotSearched) {
  for (const Candidate& candidate : briefly({.rank = 3}).candidates) EXPECT_EQ(candidate.rank, 3);
  for (const Candidate& candidate : briefly({.form = Form::kCp}).candidates) {
    EXPECT_EQ(std::pair(candidate.form, candidate.rank), std::pair(Form::kCp, kDefaultRank));
  }
  for (const HistoryPoint& point : briefly({.solver = Solver::kAls, .lambda = 0.25}).history)
    EXPECT_EQ(point.lambda, 0.25);
}

TEST(Search, ThePapersSettingsImplyItsModelAndSolver) {
  for (const TrainOptions& options :
       std::vector<TrainOptions>{{.solver = Solver::kNag},
                                 {.lambda = 0.01},
                                 {.momentum = 0.5},
                                 {.particles = 2},
                                 {.extrapolation = Extrapolation::kClipped}}) {
    const TrainReport report = briefly(options);
    EXPECT_EQ(describe(report.fitted()), "pairwise, rank 20, nag");
    EXPECT_TRUE(report.candidates.empty());
  }
}

TEST(Search, WithoutValidationTakesTheFullModel) {
  const TrainReport report = briefly({}, without_held_out(planted()));
  EXPECT_EQ(describe(report.fitted()), "full, rank 7, als");
  EXPECT_TRUE(report.candidates.empty());
}

TEST(Search, AnInterruptionOrTheTimeLimitEndsIt) {
  const TrainReport interrupted = briefly({.interrupted = [] { return true; }});
  EXPECT_EQ(interrupted.stop_reason, StopReason::kInterrupted);
  EXPECT_EQ(interrupted.candidates.size(), 1);
  const TrainReport late = briefly({.max_seconds = 0});
  EXPECT_EQ(late.stop_reason, StopReason::kMaxSeconds);
  EXPECT_EQ(late.iterations, 1);
}

TEST(Search, TinyAndConstantTensorsComeOutRight) {
  for (const Shape& shape : {Shape{1, 1, 1}, Shape{1, 2, 9}, Shape{4, 5, 3}}) {
    Tensor tensor = generate({.shape = shape, .entries = shape[0] * shape[1] * shape[2]});
    for (Entry& entry : tensor.entries) entry.value = 3;
    EXPECT_LT(evaluate(train({tensor}, automatic()).model, tensor).rmse, 0.01);
  }
}

}  // namespace
}  // namespace tenfill
