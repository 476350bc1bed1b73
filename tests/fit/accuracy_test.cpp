// What the models and losses recover.

#include <gtest/gtest.h>

#include <algorithm>

#include "fit/planted.hpp"

namespace tenfill {
namespace {

constexpr double kNoise = 0.02;

void expect_noise_level(const Tensor& tensor, TrainOptions options) {
  options.device = {Device::Kind::kCpu};
  const auto [model, report] = train({tensor}, options);
  EXPECT_LT(report.test.value().rmse, 1.15 * kNoise) << describe(report.fitted());
  const Factors& factors = factors_of(model);
  for (const auto* arrays : {&factors.pairwise, &factors.biases, &factors.cp}) {
    for (const auto& values : *arrays)
      EXPECT_TRUE(std::ranges::all_of(values, [](float x) { return x >= 0; }));
  }
}

TEST(Accuracy, TheDefaultRecoversEitherTermToItsNoise) {
  for (const std::uint64_t seed : {1, 2}) {
    for (const Form form : {Form::kPairwise, Form::kCp})
      expect_noise_level(planted_term(form, kNoise, seed), {.max_iterations = 150});
  }
}

TEST(Accuracy, EachSolverAndPathRecoversTheThreeWayTerm) {
  const Tensor tensor = planted_term(Form::kCp, kNoise);
  for (const Solver solver : {Solver::kAls, Solver::kNag}) {
    for (const Path path : {Path::kTables, Path::kEntries}) {
      expect_noise_level(tensor, {.form = Form::kCp, .solver = solver, .rank = 3, .path = path});
    }
  }
}

TEST(Accuracy, ThePlainSolversDescendWithAThreeWayTerm) {
  for (const Solver solver : {Solver::kMu, Solver::kSgd}) {
    const TrainReport report =
        train({planted_term(Form::kCp, kNoise)},
              {.form = Form::kFull, .solver = solver, .rank = 3, .max_iterations = 100})
            .report;
    EXPECT_TRUE(std::ranges::is_sorted(report.history, std::greater(), &HistoryPoint::train_rmse));
    EXPECT_LT(report.test.value().rmse, 0.5 * report.baselines.value().mean.rmse);
  }
}

TEST(Accuracy, TheAbsoluteLossSeesThroughOutliers) {
  const Tensor clean = planted_term(Form::kCp, kNoise);
  Tensor spiked = clean;
  for (std::size_t n = 0; n < spiked.entries.size(); n += 29) spiked.entries[n].value += 10;
  for (const Solver solver : {Solver::kAls, Solver::kNag}) {
    const auto error = [&](Loss loss) {
      return evaluate(train({spiked}, {.form = Form::kCp,
                                       .solver = solver,
                                       .loss = loss,
                                       .rank = 3,
                                       .max_iterations = 150})
                          .model,
                      clean)
          .mae;
    };
    EXPECT_LT(error(Loss::kAbsolute), 0.25 * error(Loss::kSquared));
  }
}

/// Ratings around 7 with much noise, and about three for each id of the long mode.
TEST(Accuracy, RareIdsShrinkToTheMeanAndNotToZero) {
  Tensor tensor = generate({.shape = {1000, 12, 6}, .entries = 3000, .skew = 0});
  Random random(1);
  for (Entry& entry : tensor.entries) entry.value = static_cast<float>(7 + random.normal());
  const TrainReport report = train({tensor}, automatic()).report;
  EXPECT_LT(report.test.value().rmse, 1.02 * report.baselines.value().mean.rmse);
}

}  // namespace
}  // namespace tenfill
