// Whole runs of the library on small tensors.

#include "tenfill/train.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <string>

#include "data/canonical.hpp"
#include "data/split.hpp"
#include "fit/planted.hpp"
#include "tenfill/error.hpp"
#include "tenfill/generate.hpp"

namespace tenfill {
namespace {

using Training = WithEachSolver;
INSTANTIATE_TEST_SUITE_P(, Training, testing::Bool(), solver_name);

TEST(Train, RecoversAPlantedModel) {
  for (const auto extrapolation : {Extrapolation::kGeometric, Extrapolation::kClipped}) {
    TrainOptions options = quick();
    options.extrapolation = extrapolation;
    options.max_iterations = 400;
    const TrainReport report = train({planted(0)}, options).report;
    EXPECT_LT(report.test.value().rmse, 0.02 * report.baselines.value().mean.rmse);
  }
}

TEST(Train, EveryVariantBeatsThePairMeanWithNonNegativeParameters) {
  std::vector<TrainOptions> variants(5, quick());
  variants[0].solver = variants[1].solver = Solver::kMu;
  variants[1].bias = variants[2].bias = false;
  variants[3].extrapolation = Extrapolation::kVelocity;
  variants[4].momentum = 1;
  for (TrainOptions& options : variants) {
    options.max_iterations = 150;
    const auto [model, report] = train({planted()}, options);
    EXPECT_LT(report.test.value().rmse, report.baselines.value().pair_mean.rmse);
    EXPECT_EQ(factors_of(model).biases[0].empty(), !options.bias);
    for (const auto& factors : factors_of(model).pairwise) EXPECT_GE(std::ranges::min(factors), 0);
  }
}

TEST_P(Training, OneSeedGivesOneModelWhateverTheThreads) {
  for (const Path path : {Path::kTables, Path::kEntries}) {
    TrainOptions options = given();
    options.path = path;
    options.threads = 1;
    const Model model = train({planted()}, options).model;
    options.threads = 3;
    EXPECT_TRUE(same_parameters(model, train({planted()}, options).model));
    options.seed = 1;
    EXPECT_FALSE(same_parameters(model, train({planted()}, options).model));
  }
}

TEST_P(Training, PredictionsScaleWithTheData) {
  const Tensor tensor = planted();
  const auto expected = predict_entries(train({tensor}, given()).model, tensor);
  for (const float factor : {1e-30F, 1e-6F, 1e6F, 1e30F}) {
    Tensor scaled = tensor;
    for (Entry& entry : scaled.entries) entry.value *= factor;
    const auto got = predict_entries(train({scaled}, given()).model, tensor);
    for (std::size_t n = 0; n < got.size(); ++n) {
      ASSERT_NEAR(got[n].value / factor, expected[n].value, 1e-3 * expected[n].value) << factor;
    }
  }
}

TEST_P(Training, ZeroIsAnObservationAndAbsenceIsNot) {
  Tensor zero = planted();
  Tensor absent = zero;
  zero.entries.back().value = 0;
  absent.entries.pop_back();
  EXPECT_LT(predict_entries(train(without_held_out(zero), given()).model, zero).back().value,
            predict_entries(train(without_held_out(absent), given()).model, zero).back().value);
}

TEST_P(Training, OnlyZerosPredictZero) {
  Tensor tensor = planted();
  for (Entry& entry : tensor.entries) entry.value = 0;
  const TrainResult result = train({tensor}, given());
  EXPECT_EQ(result.report.test.value().rmse, 0);
  EXPECT_EQ(evaluate(result.model, tensor).rmse, 0);
}

TEST_P(Training, AUserOfOnlyZerosStaysFiniteAndLow) {
  Tensor tensor = planted();
  for (Entry& entry : tensor.entries) entry.value *= entry.index[0] == 0 ? 0.0F : 1.0F;
  const auto predictions = predict_entries(train({tensor}, given()).model, tensor);
  std::array<double, 2> sums{};
  for (std::size_t n = 0; n < predictions.size(); ++n) {
    if (tensor.entries[n].index[0] < 2) sums[tensor.entries[n].index[0]] += predictions[n].value;
  }
  EXPECT_LT(sums[0], 0.25 * sums[1]);
}

TEST_P(Training, TestEntriesInfluenceNothingThatIsScored) {
  TrainOptions options = given();
  options.refit = false;
  Tensor altered = planted();
  const std::size_t tests = split_entries({1}, altered, {0.1, 0.1, options.seed}).test.size();
  for (Entry& entry : std::span(altered.entries).last(tests)) entry.value = 1000;
  sort_and_merge(altered, 1);

  const TrainResult original = train({planted()}, options);
  const TrainResult changed = train({altered}, options);
  EXPECT_TRUE(same_parameters(original.model, changed.model));
  EXPECT_GT(changed.report.test.value().rmse, 900);
}

TEST_P(Training, GivenEntriesNeverTrainAndAreScoredAsTheSavedModelIs) {
  const Tensor other = planted(0.05, 2);
  const TrainResult result = train({planted(), {}, {.given = other}}, given());
  EXPECT_EQ(result.report.test.value().rmse, evaluate(result.model, other).rmse);
  EXPECT_TRUE(same_parameters(result.model, train({planted(), {}, {0}}, given()).model));
}

TEST_P(Training, TheRefitTakesInIdsThatWereOnlyHeldOut) {
  const Tensor tensor = generate({.shape = {900, 10, 5}, .entries = 1500});
  TrainOptions options = given();
  const TrainResult refitted = train({tensor}, options);
  options.refit = false;
  const TrainResult scored = train({tensor}, options);
  EXPECT_GT(evaluate(scored.model, tensor).unknown, 0);
  EXPECT_EQ(evaluate(refitted.model, tensor).unknown, 0);
  EXPECT_LT(evaluate(refitted.model, tensor).rmse, evaluate(scored.model, tensor).rmse);
  EXPECT_EQ(refitted.report.test.value().rmse, scored.report.test.value().rmse);
}

TEST_P(Training, TheKeptModelHasTheLeastValidationErrorOfTheHistory) {
  const TrainReport report = train({planted(0.5)}, given()).report;
  const double least =
      std::ranges::min(report.history, {}, &HistoryPoint::valid_rmse).valid_rmse.value();
  EXPECT_NEAR(report.valid.value().rmse, least, 1e-5 * least);
}

TEST(Train, AModelBeyondTheMemoryIsRefusedWithItsSize) {
  constexpr std::uint32_t kIds = 300'000;
  Tensor tensor;
  for (std::uint32_t n = 0; n < kIds; ++n) tensor.entries.push_back({{n, n, n}, 1});
  tensor.labels.assign(kAxes, std::vector<std::string>(kIds, "1"));
  TrainOptions options = quick();
  options.path = Path::kTables;
  try {
    train(without_held_out(std::move(tensor)), options);
    FAIL() << "accepted";
  } catch (const InputError& error) {
    EXPECT_PRED_FORMAT2(testing::IsSubstring, "bytes of memory", error.what());
  }
}

TEST(Train, SettingsOutOfRangeAreRefused) {
  for (const TrainOptions& options : std::vector<TrainOptions>{
           {.rank = 0},
           {.rank = kMaxRank + 1},
           {.lambda = NAN},
           {.momentum = 1.5},
           {.solver = Solver::kMu, .momentum = 0.5},
           {.particles = 0},
           {.solver = Solver::kSgd, .momentum = 0.5},
           {.solver = Solver::kAls, .particles = 3},
           {.solver = Solver::kAls, .extrapolation = Extrapolation::kGeometric},
           {.loss = Loss::kAbsolute, .path = Path::kTables},
           {.preset = Preset::kM5, .bias = false},
           {.preset = Preset::kM1, .solver = Solver::kNag},
           {.preset = Preset::kM4, .form = Form::kCp},
           {.max_iterations = 0}}) {
    EXPECT_THROW(train({planted()}, options), InputError);
  }
  EXPECT_THROW(train({planted(), {0.5}, {0.5}}, quick()), InputError);
  EXPECT_THROW(train({}, quick()), InputError);
}

bool is_sorted(std::span<const Entry> entries) {
  return std::ranges::is_sorted(entries, {}, &Entry::index);
}

TEST(Split, KeepsEveryEntryInSortedPartsOfTheAskedShares) {
  for (std::uint64_t seed = 0; seed < 10; ++seed) {
    const Tensor original = planted(0.1, seed);
    Tensor tensor = original;
    const Split split = split_entries({1 + static_cast<int>(seed % 4)}, tensor, {0.1, 0.3, seed});
    EXPECT_NEAR(static_cast<double>(split.valid.size()), 500, 100);
    EXPECT_NEAR(static_cast<double>(split.test.size()), 1500, 150);
    EXPECT_TRUE(is_sorted(split.train) && is_sorted(split.valid) && is_sorted(split.test));
    undo_split(split, 1 + static_cast<int>(seed % 5));
    EXPECT_TRUE(tensor.entries == original.entries);
  }
}

TEST(Split, IsUndoneWhateverTheSizesOfItsParts) {
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    const Tensor original = generate({.shape = {3, 3, 3}, .entries = 1 + seed % 9, .seed = seed});
    Tensor tensor = original;
    undo_split(split_entries({1}, tensor, {0.3, 0.3, seed}), 1 + static_cast<int>(seed % 7));
    ASSERT_TRUE(tensor.entries == original.entries) << seed;
  }
}

TEST(Split, ACellKeepsItsPartWhenOthersComeOrGo) {
  Tensor all = planted();
  Tensor half = all;
  half.entries.erase(half.entries.begin(), half.entries.begin() + 2500);
  const Split whole = split_entries({2}, all, {0.1, 0.1, 3});
  const Split part = split_entries({1}, half, {0.1, 0.1, 3});
  EXPECT_TRUE(std::ranges::equal(part.test, whole.test.last(part.test.size())));
}

TEST(Split, RotatedFoldsTestEveryEntryOnce) {
  Tensor tested = {planted().labels};
  for (int fold = 0; fold < 4; ++fold) {
    Tensor tensor = planted();
    const Split split = split_entries(
        {1}, tensor, {.valid_share = 0.2, .test_share = 0.25, .rotation = 0.25 * fold});
    tested.entries.insert(tested.entries.end(), split.test.begin(), split.test.end());
  }
  sort_and_merge(tested, 1);
  EXPECT_EQ(tested.merged, 0);
  EXPECT_TRUE(tested.entries == planted().entries);
}

TEST(Split, HoldsOutWholePairsOrRuns) {
  for (const Holdout holdout : {Holdout::kPairs, Holdout::kRuns}) {
    Tensor tensor = generate({.shape = {20, 20, 30}, .entries = 12000});
    const Split split = split_entries({2}, tensor, {0, 0.3, 1, holdout, 5});
    EXPECT_NEAR(static_cast<double>(split.test.size()), 3600, 700);
    for (std::size_t first = 0, end = 1; first < split.test.size(); first = end++) {
      const Index start = split.test[first].index;
      const auto follows = [&] {
        return split.test[end].index ==
               Index{start[0], start[1], start[2] + static_cast<std::uint32_t>(end - first)};
      };
      while (end < split.test.size() && follows()) ++end;
      if (holdout == Holdout::kPairs) {
        ASSERT_EQ(end - first, 30);
      } else if (start[2] > 0 && start[2] + end - first < 30) {
        ASSERT_EQ((end - first) % 5, 0);
      }
    }
  }
}

}  // namespace
}  // namespace tenfill
