#include <gtest/gtest.h>

#include "fit/planted.hpp"
#include "support/series.hpp"
#include "tenfill/error.hpp"

namespace tenfill {
namespace {

constexpr std::size_t kKnownHours = 20 * Sensors::kDay;

TrainOptions brief() { return {.max_iterations = 6, .device = {Device::Kind::kCpu}}; }

Model model_from(Tensor tensor, const TrainOptions& options = brief()) {
  return train({.tensor = std::move(tensor), .test = {0}}, options).model;
}

const Sensors& station() {
  static const Sensors all(12, 22);
  return all;
}

/// It has labels for two days after its last entries.
const Model& past_model() {
  static const Model model = model_from(station().where(
      [](const Cell& cell) { return cell[1] < kKnownHours && !single_cells(0.1)(cell); }));
  return model;
}

std::size_t number_at(const Answers& answers, std::size_t n, std::size_t mode) {
  return std::stoul(answers.labels[mode][answers.cells[n][mode]]);
}

TEST(Forecast, IsWhatPredictGivesAndGrowsLessSure) {
  const Answers answers = forecast(past_model(), 30, 0.9);
  ASSERT_EQ(answers.cells.size(), 12 * 30);
  EXPECT_EQ(answers.labels[1].front(), std::to_string(kKnownHours));
  EXPECT_EQ(answers.unknown, 0);
  const std::vector<Prediction> predicted =
      predict(past_model(), {answers.labels, {answers.cells[47]}}, 1);
  EXPECT_EQ(predicted[0].value, answers.predictions[47].value);

  std::array<double, 30> widths{};
  for (std::size_t n = 0; n < answers.cells.size(); ++n)
    widths[n % 30] += answers.intervals[n].upper - answers.intervals[n].lower;
  EXPECT_GT(widths[5], 1.3 * widths[0]);
  EXPECT_GT(widths[29], 1.3 * widths[0]);
  const Answers far = answer(past_model(), {{{{"0"}, {"600", "6000"}}}, {{0, 0}, {0, 1}}}, 0.9);
  EXPECT_GT(far.intervals[1].upper - far.intervals[1].lower,
            2 * (far.intervals[0].upper - far.intervals[0].lower));
  EXPECT_NEAR(far.predictions[1].value, 20, 8);
}

TEST(Forecast, BeatsTheLastAndTheSeasonalValueOnAFutureThatIsHeldOut) {
  TrainOptions options = brief();
  options.holdout = Holdout::kFuture;
  options.run_length = 12;
  const Tensor all = station().where([](const Cell& /*cell*/) { return true; });
  const TrainReport report = train({all}, options).report;
  EXPECT_EQ(report.entries.test, 12 * 12);
  EXPECT_LT(report.test.value().rmse, report.baselines.value().last_value.value().rmse);
  EXPECT_LT(report.test.value().rmse, report.baselines.value().seasonal.value().rmse);
  ASSERT_EQ(report.by_gap.size(), 4);
  EXPECT_EQ(report.by_gap.front().entries, 12);

  // Forecasts that had seen the future would follow it up.
  Tensor lifted = all;
  for (Entry& entry : lifted.entries)
    entry.value += entry.index[1] + 12 >= all.labels[1].size() ? 100.0F : 0.0F;
  EXPECT_NEAR(train({lifted}, options).report.test.value().mae, 100, 3);
}

TEST(Forecast, FollowsATrendWithASeasonInASingleSeries) {
  const auto truth = [](std::size_t tick) {
    return 1000 + 0.5 * static_cast<double>(tick) +
           30 * std::sin(2 * std::numbers::pi * static_cast<double>(tick) / 12);
  };
  Random random(1);
  const Answers answers =
      forecast(model_from(tensor_from(
                   {600}, [&](const Cell& cell) { return truth(cell[0]) + random.normal(); })),
               24);
  for (std::size_t n = 0; n < 24; ++n)
    EXPECT_NEAR(answers.predictions[n].value, truth(600 + n), 4) << n;
}

TEST(Forecast, KeepsAConstantAndTheBounds) {
  Random random(1);
  const Model model = model_from(tensor_from({3, 200}, [&](const Cell& cell) {
    return cell[0] == 0 ? 7 : std::max(0.0, 100 - 0.5 * cell[1] + random.normal());
  }));
  const Answers answers = forecast(model, 40, 0.9);
  for (std::size_t n = 0; n < answers.cells.size(); ++n) {
    EXPECT_GE(answers.intervals[n].lower, 0);
    EXPECT_TRUE(number_at(answers, n, 0) != 0 || std::abs(answers.predictions[n].value - 7) < 0.1)
        << answers.predictions[n].value;
  }
}

TEST(Forecast, GoesOnWithinTheLastDayOfATimeThatCameFolded) {
  Tensor folded = tensor_from({12, 21, Sensors::kDay}, [](const Cell& cell) {
    const std::size_t hour = cell[1] * Sensors::kDay + cell[2];
    return hour < kKnownHours + 22 ? station()(cell[0], hour) : NAN;
  });
  folded.schema.time_mode = 1;
  const Answers answers = forecast(model_from(folded), 3);
  std::vector<std::size_t> hours(3);
  for (std::size_t n = 0; n < hours.size(); ++n) {
    hours[n] = number_at(answers, n, 1) * Sensors::kDay + number_at(answers, n, 2);
    EXPECT_NEAR(answers.predictions[n].value, station()(0, hours[n]), 5);
  }
  EXPECT_EQ(hours, (std::vector{kKnownHours + 22, kKnownHours + 23, kKnownHours + 24}));
}

TEST(Forecast, TakesTheLatestRowsOfAModelWithoutData) {
  TrainOptions options = brief();
  options.factors_only = true;
  const Model model = model_from(
      tensor_from({8, 100},
                  [](const Cell& cell) { return (1 + cell[0]) * (cell[1] < 70 ? 1 : 5); }),
      options);
  EXPECT_NEAR(predict(model, {{{{"1"}, {"100"}}}, {{0, 0}}})[0].value, 10, 1);
  EXPECT_THROW(forecast(model, 1), InputError);
}

TEST(Forecast, DoesNotDependOnTheThreads) {
  const Answers one = forecast(past_model(), 2, 0.9, 1);
  const Answers three = forecast(past_model(), 2, 0.9, 3);
  for (std::size_t n = 0; n < one.cells.size(); ++n) {
    ASSERT_EQ(one.predictions[n].value, three.predictions[n].value);
    ASSERT_EQ(one.intervals[n].upper, three.intervals[n].upper);
  }
}

}  // namespace
}  // namespace tenfill
