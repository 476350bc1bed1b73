// Intervals, anomalies and rankings, from training to the answers.

#include <gtest/gtest.h>

#include <future>

#include <map>
#include <set>

#include "fit/planted.hpp"
#include "support/series.hpp"
#include "support/temp_dir.hpp"
#include "tenfill/error.hpp"
#include "tenfill/io.hpp"

namespace tenfill {
namespace {

TrainOptions short_run() { return {.max_iterations = 8, .device = {Device::Kind::kCpu}}; }

const Sensors& readings() {
  static const Sensors all(20, 40);
  return all;
}

Answers answers_for(const Model& model, const Tensor& tensor, double level) {
  return answer(model, to_queries(tensor), level);
}

double coverage_of(const Model& model, const Tensor& truth, double level) {
  const Answers answers = answers_for(model, truth, level);
  double within = 0;
  for (std::size_t n = 0; n < answers.cells.size(); ++n) {
    const auto [lower, upper] = answers.intervals[n];
    const float prediction = answers.predictions[n].value;
    EXPECT_TRUE(lower <= prediction && prediction <= upper);
    within += lower <= truth.entries[n].value && truth.entries[n].value <= upper ? 1 : 0;
  }
  return within / static_cast<double>(answers.cells.size());
}

TEST(Intervals, HoldTheirShareOfTheGapsAndSurviveTheFile) {
  const auto is_missing = [](const Cell& cell) {
    return single_cells(0.15)(cell) || whole_days(0.1)(cell);
  };
  const Tensor truth = readings().where(is_missing);
  const Model model = train({readings().where(std::not_fn(is_missing))}, short_run()).model;
  for (const double level : {0.5, 0.9}) EXPECT_NEAR(coverage_of(model, truth, level), level, 0.07);
  const TempDir folder;
  save_model(model, folder / "m.npz");
  EXPECT_EQ(coverage_of(load_model(folder / "m.npz"), truth, 0.9), coverage_of(model, truth, 0.9));
}

TEST(Intervals, OfAPlainModelHoldTheirShareAndWidenForAnUnknownId) {
  const Tensor all = generate({.shape = {40, 60, 12}, .entries = 20'000, .noise = 0.2});
  const Model model = train({part_of(all, std::not_fn(single_cells(0.2)))},
                            {.solver = Solver::kAls, .rank = 5, .device = {Device::Kind::kCpu}})
                          .model;
  EXPECT_NEAR(coverage_of(model, part_of(all, single_cells(0.2)), 0.9), 0.9, 0.04);
  const Answers two =
      answer(model, {{{{"1", "nobody"}, {"1"}, {"1"}}}, {{0, 0, 0}, {1, 0, 0}}}, 0.9);
  const auto share = [&](std::size_t n) {
    return (two.intervals[n].upper - two.intervals[n].lower) / two.predictions[n].value;
  };
  EXPECT_GT(share(1), share(0));
  EXPECT_EQ(two.unknown, 1);
}

TEST(Intervals, KeepTheSignOfASeriesAmongSignedOnes) {
  const auto value_of = [](const Cell& cell) {
    const double swing = readings()(cell[0], cell[1]) - 20;
    return cell[0] == 0 ? std::max(swing - 2, 0.0) : swing;
  };
  const Tensor all = tensor_from({6, 900}, value_of);
  const Model model = train({part_of(all, std::not_fn(single_cells(0.3)))}, short_run()).model;
  const Answers answers = answers_for(model, part_of(all, single_cells(0.3)), 0.9);
  std::array<float, 6> lowest{};
  for (std::size_t n = 0; n < answers.cells.size(); ++n)
    lowest[answers.cells[n][0]] = std::min(lowest[answers.cells[n][0]], answers.intervals[n].lower);
  EXPECT_EQ(lowest[0], 0);
  EXPECT_LT(lowest[1], 0);
}

TEST(Intervals, AreRefusedWithoutValidation) {
  const Model model = train(without_held_out(planted()), quick()).model;
  EXPECT_THROW(answers_for(model, planted(), 0.9), InputError);
}

TEST(Anomalies, AreJudgedWithoutThemselvesAndSpareTheirNeighbours) {
  // The first two follow each other, and the last is so far out that the fit ignores it.
  const std::map<Cell, float> faults = {
      {{3, 500}, 9}, {{3, 501}, 9}, {{11, 77}, -8}, {{17, 300}, 1e5}};
  Tensor tensor = readings().where(std::not_fn(single_cells(0.001)));
  for (Entry& entry : tensor.entries) {
    if (const auto fault = faults.find(cell_of(entry, tensor)); fault != faults.end())
      entry.value += fault->second;
  }
  const auto [expected, values, scores] =
      anomalies(train({tensor}, short_run()).model, {.count = 5});
  for (std::size_t n = 0; n < faults.size(); ++n) {
    const Cell& cell = expected.cells[n];
    ASSERT_TRUE(faults.contains(cell)) << cell[0] << ' ' << cell[1];
    EXPECT_NEAR(expected.predictions[n].value, readings()(cell[0], cell[1]), 1.5);
  }
  EXPECT_TRUE(std::ranges::is_sorted(scores, std::greater()));
  EXPECT_LT(scores[4], 4);
}

TEST(Anomalies, AreFoundThoughTheFactorsOfSmallDataLearntThem) {
  Tensor tensor = Sensors(6, 12).where(std::not_fn(single_cells(0.3)));
  const float truth = tensor.entries[500].value;
  tensor.entries[500].value *= 3;
  const auto [expected, values, scores] =
      anomalies(train({tensor}, {.device = {Device::Kind::kCpu}}).model, {.count = 1});
  EXPECT_EQ(values[0], 3 * truth);
  EXPECT_NEAR(expected.predictions[0].value, truth, 3);
}

TEST(Anomalies, AmongOtherEntriesAreJudgedByTheirPredictions) {
  const Model model = train({readings().where(std::not_fn(single_cells(0.1)))}, short_run()).model;
  Tensor others = readings().where(single_cells(0.1));
  others.entries[99].value += 6;
  const auto [expected, values, scores] = anomalies(model, others, {.count = 1});
  EXPECT_EQ(values, std::vector{others.entries[99].value});
  EXPECT_EQ(expected.predictions[0].value, predict_entries(model, others)[99].value);
}

/// Response times from 10 ms to 10 s that hold steady, but for time-outs of 20 s.
double latency(const Cell& cell) {
  Random random(CellHash()(cell));
  const double usual =
      0.01 * std::pow(300, to_unit(mix(cell[1] + 1))) * (1 + 2 * to_unit(hash(cell[0], cell[1])));
  return random.uniform() < 0.01 * usual ? 20 : usual * std::exp(0.1 * random.normal());
}

TEST(Ranking, PicksWellAtTheFastEndForEveryUserAtOnce) {
  const std::vector<std::size_t> shape = {20, 200, 40};
  const Tensor seen = tensor_from(shape, [](const Cell& cell) {
    return single_cells(0.3)(cell) ? latency({cell[0], cell[1], cell[2], 1}) : NAN;
  });
  Tensor timed = seen;
  timed.schema.time_mode = 2;
  const Model model = train({timed}, short_run()).model;
  // Series that are steady until they time out must not each get a scale of their own.
  EXPECT_LT(evaluate(model, tensor_from({20, 200, 2}, latency)).mae, 1);
  for (const std::string time : {"20", "40"}) {
    Labels slice = model.labels();
    slice[2] = {time};
    const Answers best = rank(model, slice, 1, {.count = 1});
    ASSERT_EQ(best.cells.size(), shape[0]);
    std::vector<double> picked(shape[0]);
    std::ranges::transform(best.cells, picked.begin(), latency);
    std::ranges::sort(picked);
    EXPECT_LT(picked[picked.size() * 3 / 4], 0.02) << time;
  }
}

TEST(Ranking, LeavesOutObservedCellsOrInTheFutureObservedSeries) {
  // Only user 0 never called service 2, and service 1 is missing at time 5.
  const Tensor tensor = tensor_from({4, 3, 30}, [](const Cell& cell) {
    const bool is_missing = (cell[0] == 0 && cell[1] == 2) || (cell[1] == 1 && cell[2] == 5);
    return is_missing ? NAN : 1 + cell[1] + std::sin(cell[2] / 5.0);
  });
  const Model model = train({tensor}, short_run()).model;
  const auto unseen = [&](const std::string& user, const std::string& time) {
    const Answers answers =
        rank(model, {{{user}, model.modes[1].labels, {time}}}, 1, {.only_unseen = true});
    std::set<std::size_t> services;
    for (const Cell& cell : answers.cells) services.insert(cell[1]);
    return services;
  };
  EXPECT_EQ(unseen("0", "5"), (std::set<std::size_t>{1, 2}));
  EXPECT_EQ(unseen("0", "30"), std::set<std::size_t>{2});
  EXPECT_TRUE(unseen("1", "6").empty());
  EXPECT_EQ(unseen("nobody", "6").size(), 3);
}

TEST(ReadyModel, GivesManyThreadsTheAnswersOfTheModel) {
  const Model model = train({Sensors(6, 12).where(single_cells(0.8))}, {.max_iterations = 5}).model;
  const Queries queries = {{{{"2", "2.0", "unknown"}, {"7", "7.5", "300"}}},
                           {{0, 0}, {1, 1}, {2, 0}, {0, 2}}};
  const auto values_from = [&](const ReadyModel& ready) {
    std::vector<float> values;
    for (const Prediction& one : answer(ready, queries, 0.9, 1).predictions)
      values.push_back(one.value);
    return values;
  };
  const ReadyModel kept(model);
  std::vector<std::future<std::vector<float>>> asked(4);
  for (auto& one : asked) one = std::async(std::launch::async, values_from, kept);
  for (auto& one : asked) EXPECT_EQ(one.get(), values_from(model));
}

}  // namespace
}  // namespace tenfill
