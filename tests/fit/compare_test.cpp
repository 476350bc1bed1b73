#include "tenfill/compare.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "fit/planted.hpp"
#include "support/refusal.hpp"

namespace tenfill {
namespace {

TEST(Presets, AreThePapersFiveModels) {
  const auto solvers =
      std::to_array({Solver::kSgd, Solver::kMu, Solver::kNag, Solver::kNag, Solver::kNag});
  for (std::size_t n = 0; n < solvers.size(); ++n) {
    const auto [model, report] =
        train({planted()}, {.preset = static_cast<Preset>(n), .max_iterations = 30});
    EXPECT_EQ(report.options.solver, solvers[n]);
    EXPECT_EQ(factors_of(model).pairwise_rank, 20);
    EXPECT_EQ(factors_of(model).cp_rank, 0);
    EXPECT_EQ(factors_of(model).biases[0].empty(), n < 4);
    EXPECT_EQ(report.lambda == 1e-3, n < 3);
    EXPECT_EQ(std::ranges::max(report.history, {}, &HistoryPoint::momentum).momentum > 0, n >= 2);
  }
}

TEST(Compare, ScoresEachFoldAndRepeatOnThePapersScale) {
  const Tensor tensor = planted();
  const TrainOptions shared = {.rank = 2, .max_iterations = 10, .seed = 4};
  const Comparison comparison =
      compare(tensor, {.contenders = {Preset::kM2, {}}, .folds = 3, .repeats = 2, .train = shared});
  EXPECT_DOUBLE_EQ(comparison.scale,
                   5.0 / std::ranges::max(tensor.entries, {}, &Entry::value).value);
  ASSERT_EQ(comparison.results.size(), 2);
  const Comparison::Result& m2 = comparison.results[0];
  ASSERT_EQ(m2.runs.size(), 6);

  TrainOptions options = shared;
  options.preset = Preset::kM2;
  options.seed = 5;
  const Scores alone =
      train({.tensor = tensor, .valid = {4.0 / 27}, .test = {1.0 / 3}, .rotation = 1.0 / 3},
            options)
          .report.test.value();
  EXPECT_DOUBLE_EQ(m2.runs[4].rmse, comparison.scale * alone.rmse);
  EXPECT_DOUBLE_EQ(m2.runs[4].mae, comparison.scale * alone.mae);
}

TEST(Compare, TheSpreadIsTheSampleStandardDeviation) {
  Comparison::Result result = {.runs = {{.rmse = 1}, {.rmse = 2}, {.rmse = 6}}};
  EXPECT_DOUBLE_EQ(result.spread(&Comparison::Run::rmse).mean, 3);
  EXPECT_DOUBLE_EQ(result.spread(&Comparison::Run::rmse).deviation, std::sqrt(7));
  result.runs.resize(1);
  EXPECT_TRUE(std::isnan(result.spread(&Comparison::Run::rmse).deviation));
}

TEST(Compare, RefusesWhatCannotBeCompared) {
  EXPECT_TRUE(refuses([] { compare(planted(), {.folds = 0}); }, "--folds must be"));
  EXPECT_TRUE(
      refuses([] { compare(planted(), {.contenders = {Preset::kM1, Preset::kM1}}); }, "m1 twice"));
  EXPECT_TRUE(refuses([] { compare(generate({.shape = {2, 2, 1}, .entries = 4}), {}); },
                      "no test entries"));
}

}  // namespace
}  // namespace tenfill
