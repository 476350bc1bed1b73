#include "conformance/suite.hpp"

#include <cmath>

#include "reference/reference_backend.hpp"

namespace tenfill {
namespace {

constexpr double kTolerance = 5e-5;

std::vector<Prior> draw_priors(const Geometry& geometry) {
  Random random(3);
  const auto draw = [&](double low, double high) {
    return static_cast<float>(random.uniform(low, high));
  };
  std::vector<Prior> priors(kAxes * geometry.stride());
  for (std::size_t at = 0; at < priors.size(); ++at) {
    if (!geometry.is_live(at % geometry.stride())) continue;
    priors[at] = {draw(0, 0.5), draw(0.2, 2), draw(0, 0.02), draw(0, 0.005)};
  }
  return priors;
}

void expect_close(const Errors& got, const Errors& expected, bool with_weights) {
  EXPECT_NEAR(got.squared, expected.squared, 4 * kTolerance * expected.squared);
  EXPECT_NEAR(got.absolute, expected.absolute, 4 * kTolerance * expected.absolute);
  if (!with_weights) return;
  EXPECT_NEAR(got.weighted, expected.weighted, 4 * kTolerance * expected.weighted);
  EXPECT_NEAR(got.weight, expected.weight, 4 * kTolerance * expected.weight);
}

/// `terms` bounds how many rows or entries the sums are over.
void expect_close(const Moments::Sums& got, const Moments::Sums& expected, std::size_t terms) {
  const double slack = kTolerance * static_cast<double>(terms);
  EXPECT_NEAR(got.offset, expected.offset, slack);
  EXPECT_NEAR(got.square, expected.square, slack);
  EXPECT_NEAR(got.uncertainty, expected.uncertainty, 20 * kTolerance * expected.uncertainty);
}

void expect_close(const TrialResult& got, const TrialResult& expected, const Problem& problem,
                  bool by_differences) {
  ASSERT_EQ(got.parameters.size(), expected.parameters.size());
  for (std::size_t at = 0; at < got.parameters.size(); ++at) {
    // A product has a relative error, and a difference an absolute one.
    const double size = std::abs(expected.parameters[at]) + (by_differences ? 1.0 : 0.0);
    ASSERT_NEAR(got.parameters[at], expected.parameters[at], kTolerance * size)
        << "row " << at / problem.geometry.stride() << ", column "
        << at % problem.geometry.stride();
    ASSERT_GE(got.parameters[at], problem.geometry.lowest());
  }
  const auto& [train, valid, moments] = expected.outcome;
  if (problem.is_plain()) {
    EXPECT_NEAR(got.outcome.train.squared, train.squared,
                kTolerance * (train.squared + problem.sum_of_squares));
  } else {
    expect_close(got.outcome.train, train, /*with_weights=*/true);
  }
  expect_close(got.outcome.valid, valid, /*with_weights=*/false);
  ASSERT_EQ(got.outcome.moments.size(), moments.size());
  for (std::size_t at = 0; at < moments.size(); ++at) {
    expect_close(got.outcome.moments[at].by_row, moments[at].by_row, problem.geometry.rows());
    expect_close(got.outcome.moments[at].by_entry, moments[at].by_entry, problem.train.size());
  }
}

}  // namespace

std::vector<TrialResult> run_trials(Backend& backend, const Sample& sample,
                                    const std::vector<Update>& updates, std::size_t steps) {
  std::vector<std::unique_ptr<Parameters>> sets;
  const auto new_set = [&] { return sets.emplace_back(backend.allocate()).get(); };
  backend.upload(sample.current, *new_set());
  backend.upload(sample.previous, *new_set());
  const std::vector<Prior> priors = draw_priors(sample.problem.geometry);
  std::vector<Trial> trials;
  for (const Update& update : updates) {
    const std::array outputs = {new_set(), new_set()};
    Trial trial = {{sets[0].get(), sets[1].get(), outputs[0], update, priors}};
    for (std::size_t n = 1; n < steps; ++n) {
      trial.push_back({trial.back().next, trial.back().current, outputs[n % 2], update});
    }
    if (sample.problem.draws) {
      trial[0].centres = sets[1].get();  // Any numbers will do.
      trial[0].mean = outputs[1];
      trial[0].draw = {-0.3F, 7, 0.4F};
    }
    trials.push_back(trial);
  }
  const std::vector<Outcome> outcomes = backend.run(trials);
  std::vector<TrialResult> results;
  results.reserve(trials.size());
  for (std::size_t n = 0; n < trials.size(); ++n) {
    results.push_back({backend.download(*trials[n].back().next), outcomes[n]});
    if (const Parameters* mean = trials[n].back().mean)
      std::ranges::copy(backend.download(*mean), std::back_inserter(results.back().parameters));
  }
  return results;
}

void expect_conforms(const Subject& subject, const Sample& sample,
                     const std::vector<Update>& updates, std::size_t steps) {
  const Problem& problem = sample.problem;
  SCOPED_TRACE(testing::Message() << testing::PrintToString(problem.geometry.shape) << ", ranks "
                                  << problem.geometry.pairwise_rank << " and "
                                  << problem.geometry.cp_rank << ", weighting "
                                  << static_cast<int>(problem.weighting)
                                  << (problem.alternating ? ", alternating" : ""));
  const auto got = run_trials(*subject.make(problem, 2), sample, updates, steps);
  const auto expected =
      run_trials(*reference::make_backend(problem, subject.path), sample, updates, steps);
  for (std::size_t n = 0; n < updates.size(); ++n) {
    expect_close(got[n], expected[n], problem, problem.alternating || updates[n].rate > 0);
  }
}

void expect_identical(const TrialResult& a, const TrialResult& b) {
  EXPECT_TRUE(a.parameters == b.parameters);
  EXPECT_EQ(a.outcome.train.squared, b.outcome.train.squared);
  EXPECT_EQ(a.outcome.valid.squared, b.outcome.valid.squared);
  EXPECT_TRUE(std::ranges::equal(a.outcome.moments, b.outcome.moments,
                                 [](const Moments& x, const Moments& y) {
                                   return x.by_row.square == y.by_row.square &&
                                          x.by_entry.uncertainty == y.by_entry.uncertainty;
                                 }));
}

}  // namespace tenfill
