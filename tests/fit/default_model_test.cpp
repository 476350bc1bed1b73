// The default model on data of any order, sign and scale.

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "data/split.hpp"
#include "fit/planted.hpp"
#include "support/refusal.hpp"
#include "tenfill/io.hpp"
#include "tenfill/kruskal.hpp"

namespace tenfill {
namespace {

Tensor case_file(const std::string& name, const ReadOptions& options = {}) {
  return read_tensor(TENFILL_FIXTURES "/../cases/" + name, options);
}

Scores recovery(const Planted& planted) {
  return evaluate(train({planted.noisy}, {}).model, planted.truth);
}

/// 30 x 30 x 20 values from about 10 to 200, of which 40% are seen, with 2% noise.
Planted positive_cube() {
  return with_share_seen(
      planted_array(
          {30, 30, 20}, [](Random& random) { return random.uniform(1.4, 4.1); },
          [](double y, Random& random) { return y * (1 + 0.02 * random.normal()); }),
      0.4);
}

Planted changed(Planted planted, const std::function<double(const Entry&)>& value_of) {
  for (Tensor* tensor : {&planted.truth, &planted.noisy}) {
    for (Entry& entry : tensor->entries) entry.value = static_cast<float>(value_of(entry));
  }
  return planted;
}

Planted signed_array(const std::vector<std::size_t>& shape, double noise) {
  return with_share_seen(
      planted_array(shape, &Random::normal,
                    [&](double y, Random& random) { return y + noise * random.normal(); }),
      0.5);
}

TEST(DefaultModel, RecoversSignedArraysOfAnyOrderToBelowTheirNoise) {
  constexpr double kDeviation = 0.15;
  const std::vector<std::vector<std::size_t>> shapes = {
      {70, 60}, {20, 18, 16}, {12, 10, 9, 8}, {8, 7, 6, 6, 5}, {3, 3, 3, 3, 3, 3, 4, 4}};
  for (const std::vector<std::size_t>& shape : shapes)
    EXPECT_LT(recovery(signed_array(shape, kDeviation)).rmse, 0.7 * kDeviation) << shape.size();
}

TEST(DefaultModel, FillsOzoneBesideAirPressure) {
  EXPECT_LT(recovery({case_file("mixed-units.truth.csv"), case_file("mixed-units.csv")}).rmse,
            0.01);
}

TEST(DefaultModel, GivesRowsOfDifferentScaleTheirOwn) {
  const std::vector<std::function<double(double)>> scales = {
      [](double row) { return row == 3 ? 1e4 : 1; }, [](double row) { return row == 3 ? 1e-4 : 1; },
      [](double row) { return std::pow(10, 9 * row / 29 - 3); }};
  for (const auto& scale_of : scales) {
    const Planted planted = changed(positive_cube(), [&](const Entry& entry) {
      return entry.value * scale_of(entry.index[0]);
    });
    const Model model = train({planted.noisy}, {}).model;
    EXPECT_LT(evaluate(model, planted.truth).mre, 0.01);
    EXPECT_LT(
        evaluate(model, part_of(planted.truth, [](const Cell& cell) { return cell[0] == 3; })).mre,
        0.01);
  }
}

TEST(DefaultModel, WithstandsAndNamesAWildValueInAnyPart) {
  const double usual = recovery(positive_cube()).rmse;
  Tensor split = positive_cube().noisy;
  const Split parts = split_entries({1}, split, {0.1, 0.1});
  for (const Entry& place : {parts.train[5], parts.valid[5], parts.test[5]}) {
    Planted planted = positive_cube();
    std::ranges::find(planted.noisy.entries, place)->value = 99999;
    const auto [model, report] = train({planted.noisy}, {});
    EXPECT_LT(evaluate(model, planted.truth).rmse, 1.3 * usual);
    ASSERT_EQ(report.wild_values.size(), 1);
    EXPECT_EQ(report.wild_values[0].value, 99999);
    EXPECT_EQ(report.wild_values[0].ids[1], split.labels[1][place.index[1]]);
  }
}

TEST(DefaultModel, WithstandsManyScatteredWildValues) {
  const double usual = recovery(positive_cube()).rmse;
  for (const std::size_t count : {3, 11, 100}) {
    Planted planted = positive_cube();
    std::vector<std::size_t> places(planted.noisy.entries.size());
    std::iota(places.begin(), places.end(), 0);
    Random(count).shuffle(std::span(places));
    for (const std::size_t place : std::span(places).first(count))
      planted.noisy.entries[place].value = 99999;
    const auto [model, report] = train({planted.noisy}, {});
    EXPECT_LT(evaluate(model, planted.truth).rmse, 1.3 * usual) << count;
    EXPECT_EQ(report.wild_values.size(), count);
    EXPECT_EQ(model.bounds.highest, kUnbounded);
  }
}

TEST(DefaultModel, IsAsGoodOnALargeOffsetAsWithout) {
  // A spread of about 0.2 with a noise of 0.02. Near 1e5, floats are 0.008 apart.
  const Planted signal = changed(signed_array({30, 30, 20}, 0.17),
                                 [](const Entry& entry) { return entry.value / 8.5; });
  const double rounding = 0.008 / std::sqrt(6);
  for (const double offset : {1e5, -1e5}) {
    EXPECT_LT(
        recovery(changed(signal, [&](const Entry& entry) { return entry.value + offset; })).rmse,
        1.2 * std::hypot(recovery(signal).rmse, rounding));
  }
}

TEST(DefaultModel, KeepsRatingsWithinTheirScale) {
  const Model model = train({case_file("stars.csv")}, {}).model;
  const Tensor all =
      generate({.shape = sizes_of(model.modes),
                .entries = model.modes[0].labels.size() * model.modes[1].labels.size() *
                           model.modes[2].labels.size()});
  const std::vector<Prediction> predictions = predict_entries(model, {model.labels(), all.entries});
  const auto [lowest, highest] = std::ranges::minmax(predictions, {}, &Prediction::value);
  EXPECT_GE(lowest.value, 1);
  EXPECT_EQ(highest.value, 5);
}

TEST(DefaultModel, TakesSmallNegativeValuesAsDataButNoMark) {
  EXPECT_TRUE(refuses([] { case_file("sentinel-and-negatives.csv"); }, "csv:4: the value -999"));
  const Tensor tensor = case_file("sentinel-and-negatives.csv", {.missing = -999});
  EXPECT_LT(predict_entries(train(without_held_out(tensor), {}).model, tensor).at(1).value, 2);
  EXPECT_EQ(tensor.entries.at(1).value, -0.3F);
}

/// Each series has a level of its own, which no few factors explain.
Tensor random_series() {
  Tensor tensor = generate({.shape = {150, 150, 12}, .entries = 60'000});
  for (Entry& entry : tensor.entries)
    entry.value = static_cast<float>(to_unit(hash(entry.index[0], entry.index[1])));
  return tensor;
}

TEST(DefaultModel, IsNeverClearlyWorseThanABaselineAndAnyOtherSaysSo) {
  std::string warnings;
  TrainOptions options = {.rank = 4,
                          .on_warning = [&](const std::string& text) { warnings += text; }};
  const auto [model, report] = train({random_series()}, options);
  EXPECT_LT(report.test.value().rmse, 1.02 * report.baselines.value().pair_mean.rmse);
  EXPECT_LT(evaluate(model, random_series()).rmse, 1e-3);
  EXPECT_EQ(warnings, "");

  options.solver = Solver::kAls;
  train({random_series()}, options);
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "worse than the pair-mean baseline", warnings);
}

TEST(DefaultModel, TestEntriesDecideNeitherViewNorSignsNorBounds) {
  Tensor tensor = case_file("mixed-units.csv");
  const TrainOptions options = {.refit = false, .holdout = Holdout::kCells};
  const auto [model, report] = train({tensor}, options);
  const Split split = split_entries({1}, tensor, {0.1, 0.1});
  for (Entry& entry : split.test) entry.value = -1e6;
  undo_split(split, 1);
  Model other = train({tensor}, options).model;
  // A saved model corrects from all entries, but nothing that it has learnt may differ.
  other.observations = model.observations;
  if (other.correction) other.correction->wild = model.correction.value().wild;
  EXPECT_TRUE(std::ranges::equal(predict_entries(model, tensor), predict_entries(other, tensor), {},
                                 &Prediction::value, &Prediction::value));
}

TEST(PlainModel, HasAtMostThreeIdsAndSignsOnlyUnderAls) {
  const Planted matrix = signed_array({70, 60}, 0.1);
  const Model model = train({matrix.noisy}, {.solver = Solver::kAls}).model;
  EXPECT_TRUE(model.is_plain());
  EXPECT_LT(evaluate(model, matrix.truth).rmse, 0.1);
  for (const Solver solver : {Solver::kNag, Solver::kMu, Solver::kSgd})
    EXPECT_TRUE(refuses([&] { train({matrix.noisy}, {.solver = solver}); }, "negative values"));
  EXPECT_TRUE(refuses([] { train({signed_array({3, 3, 3, 3}, 0).noisy}, {.form = Form::kCp}); },
                      "at most 3 ids"));
}

TEST(PlainModel, OfADefaultOneIsItsFactorsOnlyIfTheyAreAllOfIt) {
  const Model simple = train({planted()}, automatic()).model;
  EXPECT_TRUE(plain_model(simple).is_plain());
  EXPECT_TRUE(same_parameters(plain_model(simple), simple));

  const Tensor stars = case_file("stars.csv");
  Model bounded = train({stars}, {}).model;
  EXPECT_THROW(to_kruskal(bounded), InputError);
  EXPECT_TRUE(plain_model(bounded).is_plain());
  EXPECT_LT(evaluate(plain_model(bounded), stars).rmse, 1.3 * evaluate(bounded, stars).rmse);
  bounded.observations.reset();
  EXPECT_TRUE(refuses([&] { plain_model(bounded); }, "train with --solver als"));
}

TEST(EmptySlices, TakeTheMeanRowAndAreNotKnown) {
  Tensor tensor = planted();
  tensor.labels[2].emplace_back("99");
  const Model model = train({tensor}, quick()).model;
  const auto predictions =
      predict(model, {{{{"1"}, {"1"}, {"99", "100"}}}, {{0, 0, 0}, {0, 0, 1}}});
  EXPECT_FALSE(predictions[0].known);
  EXPECT_EQ(predictions[0].value, predictions[1].value);
  const auto& biases = factors_of(model).biases[2];
  EXPECT_NEAR(biases.back(), std::accumulate(biases.begin(), biases.end() - 1, 0.0) / 9, 1e-6);
}

}  // namespace
}  // namespace tenfill
