// The paper's model, loss and update.

#include <algorithm>

#include "conformance/suite.hpp"

namespace tenfill {
namespace {

TEST_P(Conformance, AnyAxisMayBeTheLongOrTheShortOne) {
  Shape shape = {3, 33, 65};
  do {
    expect_conforms(GetParam(), Sample({shape, 5}, 0.1));
  } while (std::ranges::next_permutation(shape).found);
}

TEST_P(Conformance, AwkwardShapes) {
  for (const Shape& shape : {Shape{1, 1, 1}, Shape{1, 1, 130}, Shape{2, 64, 1}, Shape{9, 9, 9}}) {
    expect_conforms(GetParam(), Sample({shape, 3}, 0.9));
  }
}

TEST_P(Conformance, AllModesSpanSeveralTiles) {
  expect_conforms(GetParam(), Sample({{70, 131, 67}, 20}, 0.004));
}

TEST_P(Conformance, AwkwardRanks) {
  for (const std::size_t rank : {1, 6, 7, 8, 15, 20, 23, 31, 33, 40, 70, 130, 300}) {
    expect_conforms(GetParam(), Sample({{4, 7, 3}, rank}, 0.6));
  }
  expect_conforms(GetParam(), Sample({{2, 3, 2}, kMaxRank}, 0.9));
}

TEST_P(Conformance, LongRows) { expect_conforms(GetParam(), Sample({{2, 150, 40}, 9}, 0.9)); }

TEST_P(Conformance, RowsWithoutEntriesStay) {
  const Sample sample({{200, 90, 40}, 4}, 0.0001);
  const auto empty_row = std::ranges::find(sample.problem.counts, 0U);
  ASSERT_NE(empty_row, sample.problem.counts.end());
  const auto at = (empty_row - sample.problem.counts.begin()) * sample.problem.geometry.stride();
  const auto results = run_trials(*GetParam().make(sample.problem, 1), sample, {{.floor = 5}});
  EXPECT_EQ(results[0].parameters[at], sample.current[at]);
  expect_conforms(GetParam(), sample);
}

TEST_P(Conformance, FrozenRowsStay) {
  Sample sample({{6, 20, 5}, 4}, 0.5);
  sample.problem.frozen.assign(sample.problem.geometry.rows(), false);
  sample.problem.frozen[0] = sample.problem.frozen[9] = true;
  const auto results = run_trials(*GetParam().make(sample.problem, 1), sample, {{.floor = 5}});
  EXPECT_EQ(results[0].parameters[0], sample.current[0]);
  expect_conforms(GetParam(), sample);
}

TEST_P(Conformance, WithoutBiases) {
  expect_conforms(GetParam(), Sample({{6, 20, 5}, 7, false}, 0.5), {kDamped}, 2);
}

TEST_P(Conformance, WithoutValidationEntries) {
  Sample sample({{6, 20, 5}, 4}, 0.5);
  sample.problem.valid = {};
  expect_conforms(GetParam(), sample);
}

TEST_P(Conformance, EveryKindOfUpdateInOneRound) {
  std::vector<Update> updates = {{},
                                 {.lambda = 0.3F},
                                 {.root = 2, .floor = 0.2F},
                                 {.root = 3},
                                 {.lambda = 0.1F, .rate = 0.05F}};
  for (const auto kind : {Extrapolation::kGeometric, Extrapolation::kClipped,
                          Extrapolation::kVelocity, Extrapolation::kProjected}) {
    updates.push_back(kDamped);
    updates.back().extrapolation = kind;
  }
  expect_conforms(GetParam(), Sample({{9, 14, 5}, 6}, 0.5), updates, 3);
}

TEST_P(Conformance, ValuesOfAnyMagnitude) {
  for (const float factor : {0.0F, 1e-30F, 1e30F}) {
    Sample sample({{5, 12, 4}, 3}, 0.7);
    for (Entry& entry : sample.train) entry.value *= factor;
    for (Entry& entry : sample.valid) entry.value *= factor;
    sample.problem = make_problem(sample.problem.geometry, sample.train, 1);
    sample.problem.valid = sample.valid;
    expect_conforms(GetParam(), sample);
  }
}

TEST_P(Conformance, ZerosInTheStartRecover) {
  Sample sample({{5, 12, 4}, 3}, 0.9);
  std::ranges::fill(sample.current, 0.0F);
  std::ranges::fill(sample.previous, 0.0F);
  const auto results = run_trials(*GetParam().make(sample.problem, 1), sample, {kDamped}, 2);
  EXPECT_GT(results[0].parameters[0], 10 * kDamped.floor);
  expect_conforms(GetParam(), sample, {kDamped}, 2);
}

TEST_P(Conformance, RandomProblems) {
  Random random(7);
  for (int n = 0; n < 8; ++n) {
    const auto draw = [&](std::size_t most) { return 1 + random.bits() % most; };
    const Geometry geometry = {{draw(40), draw(40), draw(40)}, draw(26), draw(4) > 1};
    expect_conforms(GetParam(), Sample(geometry, random.uniform(0.01, 0.15), random.bits()));
  }
}

TEST_P(Conformance, ResultsRepeatWhateverTheWorkers) {
  const Sample sample({{10, 140, 9}, 5}, 0.3);
  const std::vector<Update> updates = {kDamped, {.lambda = 0.01F}, kDamped};
  const auto alone = run_trials(*GetParam().make(sample.problem, 1), sample, updates, 2);
  const auto backend = GetParam().make(sample.problem, 3);
  for (int repeat = 0; repeat < 2; ++repeat) {
    const auto together = run_trials(*backend, sample, updates, 2);
    for (std::size_t n = 0; n < updates.size(); ++n) expect_identical(together[n], alone[n]);
    expect_identical(together[0], together[2]);
  }
}

/// Large enough for many tasks, and for sums that ride along or need a pass of their own.
TEST_P(Conformance, LargeProblems) {
  for (const auto& [shape, density] :
       {std::pair{Shape{30, 4500, 12}, 0.03}, std::pair{Shape{2600, 3, 3000}, 0.0012}}) {
    const Sample sample({shape, 20}, density);
    expect_conforms(GetParam(), sample);
    expect_identical(run_trials(*GetParam().make(sample.problem, 1), sample, {kDamped})[0],
                     run_trials(*GetParam().make(sample.problem, 5), sample, {kDamped})[0]);
  }
}

}  // namespace

}  // namespace tenfill
