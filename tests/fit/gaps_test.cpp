// The default model on data in time, from training to its answers.

#include <gtest/gtest.h>

#include "fit/planted.hpp"
#include "fit/quick_fit.hpp"
#include "support/series.hpp"
#include "support/temp_dir.hpp"
#include "tenfill/io.hpp"

namespace tenfill {
namespace {

TrainOptions few_iterations() { return {.max_iterations = 8, .device = {Device::Kind::kCpu}}; }

const Sensors& sensors() {
  static const Sensors all(8, 20);
  return all;
}

/// Trained without the cells of the mask, which are the named test.
TrainResult train_without(const Sensors::Mask& is_missing,
                          const TrainOptions& options = few_iterations()) {
  return train({.tensor = sensors().where(std::not_fn(is_missing)),
                .test = {0, sensors().where(is_missing)}},
               options);
}

std::vector<float> values_for(const Model& model, const Tensor& tensor) {
  std::vector<float> values;
  for (const Prediction prediction : predict_entries(model, tensor))
    values.push_back(prediction.value);
  return values;
}

double share_of_interpolation(const TrainReport& report) {
  return report.test.value().rmse / report.baselines.value().interpolation.value().rmse;
}

TEST(InTime, BeatsInterpolationAndItsOwnFactorsAndSurvivesItsFile) {
  const auto [model, report] = train_without(single_cells(0.3));
  EXPECT_LT(share_of_interpolation(report), 0.7);
  EXPECT_EQ(report.model.time.value().period, Sensors::kDay);
  EXPECT_GT(model.members.size(), 1);
  const Tensor missing = sensors().where(single_cells(0.3));
  EXPECT_EQ(evaluate(model, missing).rmse, report.test.value().rmse);

  const TempDir folder;
  save_model(model, folder / "m.npz");
  EXPECT_EQ(values_for(load_model_for_predictions(folder / "m.npz"), missing),
            values_for(model, missing));

  TrainOptions options = few_iterations();
  options.factors_only = true;
  const TrainResult factors = train_without(single_cells(0.3), options);
  EXPECT_FALSE(factors.model.correction);
  EXPECT_LT(report.test.value().rmse, 0.8 * factors.report.test.value().rmse);
}

TEST(InTime, OneSeedGivesOneModelWhateverTheThreadsAndTheNamedTest) {
  const Tensor missing = sensors().where(whole_days(0.2));
  TrainOptions options = few_iterations();
  options.threads = 1;
  const Model model = train_without(whole_days(0.2), options).model;
  Tensor changed = missing;
  for (Entry& entry : changed.entries) entry.value = -1e6;
  options.threads = 3;
  const Model other =
      train({.tensor = sensors().where(std::not_fn(whole_days(0.2))), .test = {0, changed}},
            options)
          .model;
  EXPECT_EQ(values_for(model, missing), values_for(other, missing));
}

TEST(InTime, PrintsTheErrorOfTheGapsThatAreReallyThere) {
  const Sensors many(20, 25);
  const Tensor given = many.where(std::not_fn(whole_days(0.25)));
  const auto [model, report] = train({given}, few_iterations());
  const double true_mae = evaluate(model, many.where(whole_days(0.25))).mae;
  EXPECT_NEAR(report.test.value().mae / true_mae, 1, 0.2);
  EXPECT_EQ(report.options.holdout, Holdout::kGaps);
  const GapScores singles = report.by_gap.at(0);
  EXPECT_EQ(singles.longest, 1);
  EXPECT_EQ(singles.share, 0);
  EXPECT_LT(singles.model.mae, 0.6 * true_mae);
}

TEST(InTime, FillsSlicesThatHaveNoEntryAndNoLabel) {
  const auto is_missing = [](const Cell& cell) { return cell[1] % 7 == 3; };
  const Tensor given = part_of(sensors().where(single_cells(1)), std::not_fn(is_missing));
  const TrainReport report =
      train({.tensor = given, .test = {0, sensors().where(is_missing)}}, few_iterations()).report;
  EXPECT_EQ(report.test.value().unknown, report.test.value().entries);
  EXPECT_LT(share_of_interpolation(report), 1.03);
}

TEST(InTime, ATimeBetweenTwoSlicesLiesOnTheLineBetweenThem) {
  const Model model = train({sensors().where(single_cells(1))}, few_iterations()).model;
  const Prediction between = predict(model, {{{{"2"}, {"100.25"}}}, {{0, 0}}}).at(0);
  EXPECT_NEAR(between.value, 0.75 * sensors()(2, 100) + 0.25 * sensors()(2, 101), 1e-4);
  EXPECT_FALSE(between.known);
}

TEST(InTime, FillsASingleSeriesOfAnyLength) {
  for (const std::size_t length : {8, 30, 600}) {
    const auto wave = [&](bool is_missing) {
      return tensor_from({length}, [&](const Cell& cell) {
        return (cell[0] % 4 == 2) == is_missing ? std::sin(cell[0] / 6.1) : NAN;
      });
    };
    EXPECT_LT(evaluate(train({wave(false)}, few_iterations()).model, wave(true)).rmse, 0.025)
        << length;
  }
}

TEST(InTime, NeedsNoValidationEntriesForItsCorrection) {
  const TrainReport report = train({sensors().where(std::not_fn(single_cells(0.3))),
                                    {0},
                                    {0, sensors().where(single_cells(0.3))}},
                                   few_iterations())
                                 .report;
  EXPECT_LT(share_of_interpolation(report), 0.7);
}

TEST(InTime, AWildValueDoesNotSpoilItsNeighbours) {
  Tensor given = sensors().where([](const Cell& cell) { return cell != Cell{3, 201}; });
  std::ranges::find(given.entries, Index{3, 200, 0}, &Entry::index)->value = 1e7;
  const Model model = train({given}, few_iterations()).model;
  EXPECT_NEAR(predict(model, {model.labels(), {{3, 201}}}).at(0).value, sensors()(3, 201), 2);
}

TEST(InTime, ASeriesThatIsUnlikeTheOthersStaysNearItsOwnValues) {
  Tensor given = sensors().where(std::not_fn(single_cells(0.3)));
  std::erase_if(given.entries,
                [](const Entry& entry) { return entry.index[0] == 1 && entry.index[1] < 450; });
  for (Entry& entry : given.entries) {
    if (entry.index[0] == 0) entry.value = 13.25;
    if (entry.index[0] == 1) entry.value += 500;
  }
  const Model model = train({given}, few_iterations()).model;
  for (std::uint32_t hour = 0; hour < 480; hour += 37) {
    const std::vector<Prediction> both = predict(model, {model.labels(), {{0, hour}, {1, hour}}});
    EXPECT_NEAR(both[0].value, 13.25, 1e-4);
    EXPECT_NEAR(both[1].value, 520, 25);
  }
}

TEST(InTime, DoesNotDependOnTheUnit) {
  for (const float unit : {1e-25F, 1e25F}) {
    TrainingData data = {.tensor = sensors().where(std::not_fn(single_cells(0.3))),
                         .test = {0, sensors().where(single_cells(0.3))}};
    for (Tensor* tensor : {&data.tensor, &data.test.given.value()}) {
      for (Entry& entry : tensor->entries) entry.value *= unit;
    }
    EXPECT_LT(share_of_interpolation(train(std::move(data), few_iterations()).report), 0.7) << unit;
  }
}

TEST(InTime, AnUpdateKeepsEveryMemberAndCorrectsTheNewSlices) {
  const Tensor given = sensors().where(std::not_fn(single_cells(0.3)));
  // The new hours lie at both ends, so that every day gets another number.
  const auto is_new = [](const Cell& cell) { return cell[1] < 30 || cell[1] >= 460; };
  const Model old = train({part_of(given, std::not_fn(is_new))}, few_iterations()).model;
  const Tensor missing = part_of(sensors().where(single_cells(0.3)), is_new);
  const auto [model, report] = train(
      {.tensor = part_of(given, is_new), .test = {0, missing}, .start = old}, few_iterations());
  EXPECT_FALSE(report.continuation.value().started_afresh);
  EXPECT_EQ(model.members.size(), old.members.size());
  EXPECT_EQ(model.correction.value().gate.second, old.correction.value().gate.second);
  EXPECT_LT(share_of_interpolation(report), 0.8);
}

TEST(WithoutOrder, HasNeitherTimelineNorCorrection) {
  const auto [model, report] = train({planted()}, automatic());
  EXPECT_FALSE(model.timeline || model.correction);
  EXPECT_EQ(report.options.holdout, Holdout::kCells);
  EXPECT_FALSE(report.baselines.value().interpolation);
}

TEST(QuickFit, TakesNagOnlyWhereThatIsLessWork) {
  const Tensor none;
  const TensorPart part(none);
  const auto solver_for = [&](const Shape& shape, std::size_t entries, bool suits_nag) {
    const Parts parts = {{},      {},         part, part, part, entries, 0, 0, Holdout::kCells,
                         nullptr, none.schema};
    return quick_fit({}, parts, {.suits_nag = suits_nag}, shape, false, 0).options.solver;
  };
  EXPECT_EQ(solver_for({140, 4500, 64}, 20'000'000, true), Solver::kNag);
  EXPECT_EQ(solver_for({140, 4500, 64}, 20'000'000, false), Solver::kAls);
  EXPECT_EQ(solver_for({10, 20, 24}, 3000, true), Solver::kAls);
}

}  // namespace
}  // namespace tenfill
