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
  for (const auto& [planted_form, other] :
       {std::pair{Form::kCp, Form::kPairwise}, {Form::kPairwise, Form::kCp}}) {
    const TrainReport report = train({planted_term(planted_form, 0.02)}, automatic()).report;
    const auto first_error_of = [&](Form form) {
      const auto found = std::ranges::find(report.candidates, form, &Candidate::form);
      return found != report.candidates.end() ? found->valid_error : NAN;
    };
    EXPECT_LT(first_error_of(planted_form), first_error_of(other));
    EXPECT_NE(report.options.form, other);
  }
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
  const std::vector<Candidate> of_rank = briefly({.rank = 3}).candidates;
  const std::vector<Candidate> of_form = briefly({.form = Form::kCp}).candidates;
  ASSERT_GE(of_rank.size(), 4);
  ASSERT_EQ(of_form.size(), 2);
  for (const Candidate& candidate : of_rank) EXPECT_EQ(candidate.rank, 3);
  for (const Candidate& candidate : of_form) {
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
  for (const auto& shape : std::vector<std::vector<std::size_t>>{
           {1}, {5}, {1, 1}, {1, 1, 1}, {1, 2, 9}, {4, 5, 3}, {2, 1, 2, 1, 3}}) {
    Tensor tensor = generate(
        {.shape = shape,
         .entries = std::reduce(shape.begin(), shape.end(), std::size_t{1}, std::multiplies())});
    for (Entry& entry : tensor.entries) entry.value = 3;
    EXPECT_LT(evaluate(train({tensor}, automatic()).model, tensor).rmse, 0.01);
  }
}

}  // namespace
}  // namespace tenfill
