// The training loop and the swarm, against back ends whose errors the tests dictate.

#include "fit/fit.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <set>

#include "fit/steering.hpp"
#include "fit/swarm.hpp"
#include "support/samples.hpp"

namespace tenfill {
namespace {

/// Its one parameter counts the steps taken, and a script gives the error for that count.
class ScriptedBackend final : public Backend {
 public:
  using Script = std::function<double(double steps, const Update& last)>;

  explicit ScriptedBackend(Script script) : script_(std::move(script)) {}

  std::unique_ptr<Parameters> allocate() override { return std::make_unique<Counter>(); }
  void upload(std::span<const float> /*values*/, Parameters& /*to*/) override {}
  Buffer<float> download(const Parameters& from) override { return {count(&from)}; }

  bool overlaps_trials() const override { return true; }

  std::vector<Outcome> run(std::span<const Trial> trials) override {
    std::vector<Outcome> outcomes;
    std::set<const Parameters*> taken = {trials[0][0].current, trials[0][0].previous};
    for (const Trial& trial : trials) {
      for (const Step& step : trial) {
        EXPECT_FALSE(taken.contains(step.next));
        EXPECT_EQ(count(step.previous), std::max(0.0F, count(step.current) - 1));
        static_cast<Counter*>(step.next)->steps = count(step.current) + 1;
      }
      for (const Step& step : trial) taken.insert(step.next);
      const double error = script_(count(trial.back().next), trial.back().update);
      outcomes.push_back({{error}, {error}});
    }
    round_sizes.push_back(trials.size());
    return outcomes;
  }

  std::vector<std::size_t> round_sizes;

 private:
  struct Counter : Parameters {
    float steps = 0;
  };

  static float count(const Parameters* set) { return static_cast<const Counter*>(set)->steps; }

  Script script_;
};

double falling(double steps, const Update& /*last*/) { return 1 / steps; }
double best_at_twenty(double steps, const Update& /*last*/) { return 1 + std::abs(steps - 20); }

class FitTest : public testing::Test {
 protected:
  FitResult run(const ScriptedBackend::Script& script, const Recipe& recipe,
                const FitContext& context = {}) {
    ScriptedBackend backend(script);
    FitResult result = fit(context, backend, sample.problem, {}, recipe);
    round_sizes = backend.round_sizes;
    return result;
  }

  Sample sample{{{4, 4, 4}, 1}, 1};
  std::vector<std::size_t> round_sizes;
};

TEST_F(FitTest, StopsAWindowAfterTheBestModelAndKeepsIt) {
  for (const Solver solver : {Solver::kNag, Solver::kMu}) {
    const FitResult result = run(best_at_twenty, {.solver = solver});
    EXPECT_EQ(result.parameters[0], 20);
    EXPECT_EQ(result.kept.iteration, 20);
    EXPECT_EQ(result.history.back().iteration, 20 + 30);
    EXPECT_EQ(result.stop_reason, StopReason::kConverged);
  }
}

TEST_F(FitTest, WithoutValidationKeepsTheLastModelAndDoesNotSearchLambda) {
  sample.problem.valid = {};
  const FitResult result = run(best_at_twenty, {.max_iterations = 73, .tolerance = 0});
  EXPECT_EQ(result.parameters[0], 73);
  EXPECT_EQ(result.stop_reason, StopReason::kMaxIterations);
  for (const HistoryPoint& point : result.history) {
    EXPECT_EQ(point.lambda, 1e-3);
    EXPECT_FALSE(point.valid_rmse);
  }
}

TEST_F(FitTest, GainsBelowTheToleranceDoNotCount) {
  const auto creeping = [](double steps, const Update& /*last*/) { return 1 - 1e-5 * steps; };
  EXPECT_EQ(run(creeping, {.tolerance = 1e-3}).stop_reason, StopReason::kConverged);
  EXPECT_EQ(run(creeping, {.tolerance = 1e-5}).stop_reason, StopReason::kMaxIterations);
}

TEST_F(FitTest, AnInterruptionOrTheTimeLimitEndsItAfterARound) {
  const FitResult interrupted = run(falling, {}, {.interrupted = [] { return true; }});
  EXPECT_EQ(interrupted.stop_reason, StopReason::kInterrupted);
  EXPECT_EQ(interrupted.parameters[0], 5);
  EXPECT_EQ(run(falling, {.max_seconds = 0}).stop_reason, StopReason::kMaxSeconds);
}

TEST_F(FitTest, TheWinnerRunsAloneBetweenSearches) {
  run(falling, {.particles = 7, .max_iterations = 35});
  EXPECT_EQ(round_sizes, (std::vector<std::size_t>{7, 1, 1, 1, 1, 7, 1}));
}

TEST_F(FitTest, GivenSettingsStayUnlessMomentumDiverges) {
  const auto diverges_at_ten = [](double steps, const Update& last) {
    return steps == 10 && last.momentum > 0 ? NAN : 1 / steps;
  };
  const FitResult result =
      run(diverges_at_ten, {.lambda = 0.02, .momentum = 0.9, .max_iterations = 20});
  std::vector<double> momenta;
  for (const HistoryPoint& point : result.history) {
    momenta.push_back(point.momentum);
    EXPECT_EQ(point.lambda, 0.02);
  }
  EXPECT_EQ(momenta, (std::vector{0.9, 0.0, 0.9, 0.9}));
  EXPECT_EQ(round_sizes, std::vector<std::size_t>(5, 1));
}

TEST_F(FitTest, GradientDescentHalvesARateThatDiverges) {
  std::vector<float> rates;
  const auto diverges_if_fast = [&](double steps, const Update& last) {
    rates.push_back(last.rate);
    return last.rate > 0.04 ? NAN : 1 / steps;
  };
  const FitResult result = run(diverges_if_fast, {.solver = Solver::kSgd, .max_iterations = 10});
  EXPECT_EQ(rates, (std::vector{0.1F, 0.05F, 0.025F, 0.0275F}));
  EXPECT_EQ(result.parameters[0], 10);
}

TEST(Shrinkage, AStrengthIsTheNoiseOverTheSpreadAndTheMeanFollowsTheRows) {
  const Sample sample({{4, 4, 4}, 1}, 1);
  const auto steering =
      make_shrinkage_steering(sample.problem, {}, sample.current, std::nullopt, 1);
  const std::size_t second_bias = sample.problem.geometry.stride() + 1;
  const float mean = steering->priors()[second_bias].mean;
  const auto entries = static_cast<double>(sample.train.size());
  Outcome outcome = {.train = {.weighted = 10 * entries, .weight = entries},
                     .moments = std::vector<Moments>(steering->priors().size())};
  // Offsets of 0, 0, 2 and 2 have the variance 1. After one step, a fifth of the noise counts.
  outcome.moments[second_bias].by_row = {.offset = 4, .square = 8, .uncertainty = 0.5};
  steering->learn({}, {{}, outcome, true});
  EXPECT_FLOAT_EQ(steering->priors()[second_bias].mean, mean + 1);
  EXPECT_FLOAT_EQ(steering->priors()[second_bias].strength, 2 / (1 + 2 * 0.5F / 4));
}

TEST(Swarm, FollowsAMovingOptimumWithinItsBounds) {
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    Swarm swarm(5, std::nullopt, std::nullopt, seed);
    for (const Hyperparameters best : {Hyperparameters{1e-4, 0.99}, Hyperparameters{0.1, 0.5}}) {
      double least = INFINITY;
      for (int round = 0; round < 30; ++round) {
        std::vector<double> errors;
        for (const auto [lambda, momentum] : swarm.positions()) {
          ASSERT_TRUE(lambda >= 1e-4 && lambda <= 1 && momentum >= 0 && momentum <= 0.99);
          errors.push_back(std::hypot(std::log10(lambda / best.lambda),
                                      std::log10((1 - momentum) / (1 - best.momentum))));
          least = std::min(least, errors.back());
        }
        swarm.learn(errors);
      }
      EXPECT_LT(least, 0.2) << "seed " << seed;
    }
  }
}

}  // namespace
}  // namespace tenfill
