// The three-way term, weights and alternating steps.

#include <algorithm>

#include "alternating.hpp"
#include "conformance/suite.hpp"
#include "plan.hpp"

namespace tenfill {
namespace {

constexpr Update kClipped = clipped_update(/*root=*/3);

void expect_both_steps_conform(const Subject& subject, Sample& sample) {
  for (const bool alternating : {false, true}) {
    sample.problem.alternating = alternating;
    if (!sample.problem.is_plain()) expect_conforms(subject, sample, {kClipped});
  }
}

void expect_both_steps_conform(const Subject& subject, const Geometry& geometry, double density,
                               std::uint64_t seed = 1) {
  Sample sample(geometry, density, seed);
  expect_both_steps_conform(subject, sample);
}

/// Leaves every third row of the longest axis with a few entries, and one with none.
void thin_out(Sample& sample) {
  const Geometry geometry = sample.problem.geometry;
  const std::size_t axis = geometry.axes_by_length()[0];
  std::erase_if(sample.train, [&](const Entry& entry) {
    return entry.index[axis] == 1 || (entry.index[axis] % 3 == 0 && sample.random.uniform() < 0.8);
  });
  sample.problem = make_problem(geometry, sample.train, 1);
  sample.problem.valid = sample.valid;
}

TEST_P(Conformance, ThreeWayTermWithAnyAxisTheLongOne) {
  Shape shape = {2, 5, 9};
  do {
    expect_both_steps_conform(GetParam(), {shape, 2, true, 3}, 0.6);
  } while (std::ranges::next_permutation(shape).found);
}

TEST_P(Conformance, EveryFormAtAwkwardRanks) {
  const auto ranks = std::to_array<std::pair<std::size_t, std::size_t>>({{0, 1},
                                                                         {1, 0},
                                                                         {7, 8},
                                                                         {8, 7},
                                                                         {0, 20},
                                                                         {20, 0},
                                                                         {15, 15},
                                                                         {20, 20},
                                                                         {31, 31},
                                                                         {0, 63},
                                                                         {70, 9},
                                                                         {3, 140}});
  for (const auto& [rank, cp_rank] : ranks) {
    expect_both_steps_conform(GetParam(), {{3, 4, 2}, rank, rank != 20, cp_rank}, 0.7);
  }
}

TEST_P(Conformance, ThreeWayTermInAwkwardShapes) {
  for (const Shape& shape : {Shape{1, 1, 1}, Shape{1, 1, 70}, Shape{6, 131, 7}}) {
    expect_both_steps_conform(GetParam(), {shape, 1, true, 2}, 0.4);
  }
}

TEST_P(Conformance, DenseSparseEmptyAndFrozenRowsTogether) {
  Sample sample({{5, 14, 6}, 3, true, 4}, 0.8);
  thin_out(sample);
  sample.problem.frozen.assign(sample.problem.geometry.rows(), false);
  for (const std::size_t row : {0, 8, 9, 22}) sample.problem.frozen[row] = true;
  const RowsByDensity rows(sample.problem);
  ASSERT_TRUE(rows.sparse_part(sample.problem).has_value());
  ASSERT_GT(std::ranges::max(rows.dense_counts()), 0);
  expect_both_steps_conform(GetParam(), sample);
}

TEST_P(Conformance, SignedValuesAndParameters) {
  for (const std::size_t rank : {2, 12, 40}) {
    Sample sample({{5, 14, 6}, rank, true, rank, /*is_signed=*/true}, 0.8);
    for (Entry& entry : sample.train) entry.value -= 20;
    for (Entry& entry : sample.valid) entry.value -= 20;
    thin_out(sample);
    for (std::size_t at = 0; at < sample.current.size(); at += 3) sample.current[at] *= -1;
    sample.problem.alternating = true;
    const Update update = {.extrapolation = Extrapolation::kProjected, .momentum = 0.5F};
    expect_conforms(GetParam(), sample, {update});
    const auto backend = GetParam().make(sample.problem, 1);
    EXPECT_LT(std::ranges::min(run_trials(*backend, sample, {update})[0].parameters), -0.1);
  }
}

TEST_P(Conformance, DrawsAroundCentres) {
  for (const std::size_t rank : {7, 15, 31, 70}) {
    Sample sample({{5, 19, 6}, rank, true, 0, /*is_signed=*/rank != 31}, 0.7);
    thin_out(sample);
    sample.problem.alternating = true;
    const std::vector<Update> still = {{.extrapolation = Extrapolation::kProjected}};
    const TrialResult solved = run_trials(*GetParam().make(sample.problem, 1), sample, still)[0];
    sample.problem.draws = true;
    expect_conforms(GetParam(), sample, {still[0], still[0]});
    const TrialResult drawn = run_trials(*GetParam().make(sample.problem, 1), sample, still)[0];
    EXPECT_NE(drawn.parameters[0], solved.parameters[0]);
  }
}

TEST_P(Conformance, ZerosInAnAlternatingStart) {
  Sample sample({{4, 6, 3}, 2, true, 2}, 0.9);
  std::ranges::fill(sample.current, 0.0F);
  sample.problem.valid = {};
  expect_both_steps_conform(GetParam(), sample);
}

TEST_P(Conformance, SeveralThreeWayTrialsOfSeveralSteps) {
  expect_conforms(GetParam(), Sample({{5, 8, 4}, 2, true, 3}, 0.6),
                  {kClipped, {.root = 3}, {.rate = 0.05F}}, 3);
}

TEST_P(Conformance, WeightsOnTheEntryPath) {
  for (const Weighting weighting : {Weighting::kLevel, Weighting::kAbsolute}) {
    Sample sample({{2, 20, 17}, 3, true, weighting == Weighting::kLevel ? 30U : 0U}, 0.95);
    sample.problem.weighting = weighting;
    ASSERT_EQ(settle_path(sample.problem, GetParam().path), Path::kEntries);
    if (GetParam().path == Path::kEntries) expect_both_steps_conform(GetParam(), sample);
  }
}

/// Rows on either side of every length at which a kernel takes another turn.
TEST_P(Conformance, RowsOfAwkwardLengthsAtEveryWidth) {
  constexpr auto kLengths = std::to_array<std::uint32_t>({1, 4, 7, 9, 17, 32, 33, 65, 256, 257});
  for (const std::size_t rank : {7, 11, 15, 23}) {
    Sample sample({{kLengths.size(), 18, 20}, rank, true, rank}, 1);
    std::array<std::uint32_t, kLengths.size()> counts{};
    std::erase_if(sample.train, [&](const Entry& entry) {
      return ++counts[entry.index[0]] > kLengths[entry.index[0]];
    });
    sample.problem = make_problem(sample.problem.geometry, sample.train, 1);
    ASSERT_TRUE(
        std::ranges::equal(std::span(sample.problem.counts).first(kLengths.size()), kLengths));
    expect_both_steps_conform(GetParam(), sample);
  }
}

/// Their entries still count in the errors.
TEST_P(Conformance, FrozenLongRowsInAnyAxis) {
  Shape shape = {20, 19, 2};
  for (std::size_t axis = 0; axis < kAxes; ++axis) {
    std::ranges::rotate(shape, shape.end() - 1);
    Sample sample({shape, 2, true, 2}, 1);
    sample.problem.frozen.assign(sample.problem.geometry.rows(), false);
    sample.problem.frozen[sample.problem.geometry.first_row(axis)] = true;
    expect_both_steps_conform(GetParam(), sample);
  }
}

/// A GPU replays a graph in place of a later trial.
TEST_P(Conformance, ATrialGivesTheSameEachTime) {
  for (const auto& [cp_rank, alternating] : {std::pair{0U, false}, {3U, false}, {3U, true}}) {
    Sample sample({{5, 8, 4}, 2, true, cp_rank}, 0.6);
    sample.problem.alternating = alternating;
    const auto backend = GetParam().make(sample.problem, 1);
    const TrialResult first = run_trials(*backend, sample, {kClipped})[0];
    const auto later = run_trials(*backend, sample, {kDamped, kClipped});
    expect_identical(later[1], first);
    EXPECT_FALSE(later[0].parameters == first.parameters);
  }
}

TEST_P(Conformance, RandomGeneralProblems) {
  Random random(11);
  for (int n = 0; n < 5; ++n) {
    const auto draw = [&](std::size_t most) { return 1 + random.bits() % most; };
    const Geometry geometry = {{draw(12), draw(12), draw(12)}, draw(12) - 1, draw(4) > 1, draw(12)};
    expect_both_steps_conform(GetParam(), geometry, random.uniform(0.1, 0.7), random.bits());
  }
}

/// So many rows that a part of the moments takes several batches.
TEST_P(Conformance, LargeNumberOfRows) {
  Sample sample({{3, 35000, 2}, 0, true, 63}, 0.002);
  sample.problem.alternating = true;
  expect_conforms(GetParam(), sample, {kClipped});
}

/// Large enough for many tasks, and for rows in several segments.
TEST_P(Conformance, LargeGeneralProblems) {
  Sample sample({{2, 330, 30}, 2, true, 3}, 0.8);
  thin_out(sample);
  for (const bool alternating : {false, true}) {
    sample.problem.alternating = alternating;
    expect_conforms(GetParam(), sample, {kClipped});
    expect_identical(run_trials(*GetParam().make(sample.problem, 1), sample, {kClipped})[0],
                     run_trials(*GetParam().make(sample.problem, 5), sample, {kClipped})[0]);
  }
}

}  // namespace
}  // namespace tenfill
