// Models that take in new entries.

#include <gtest/gtest.h>

#include <algorithm>

#include "fit/planted.hpp"
#include "support/refusal.hpp"
#include "tenfill/answers.hpp"
#include "tenfill/io.hpp"

namespace tenfill {
namespace {

/// The last user and the last slice are the new ones.
bool is_new(const Cell& cell) { return cell[0] >= 13 || cell[2] >= 8; }

Tensor old_part() { return part_of(planted(), std::not_fn(is_new)); }
Tensor new_part() { return part_of(planted(), is_new); }
Tensor read_case(const std::string& name) {
  return read_tensor(TENFILL_FIXTURES "/../cases/" + name);
}

TrainOptions factors_only(TrainOptions options) {
  options.factors_only = true;
  return options;
}

using Updating = WithEachSolver;
INSTANTIATE_TEST_SUITE_P(, Updating, testing::Bool(), solver_name);

TEST_P(Updating, TakesInNewIdsAndScoresOnlyTheirEntries) {
  const Model old = train({old_part()}, given()).model;
  const auto [model, report] = train({.tensor = planted(), .start = old}, {.max_iterations = 60});
  const TrainReport::Continuation& update = report.continuation.value();
  EXPECT_EQ(factors_of(model).pairwise_rank, factors_of(old).pairwise_rank);
  EXPECT_EQ(update.new_ids, (std::vector<std::size_t>{1, 0, 1}));
  EXPECT_EQ(update.kept_ids, (std::vector<std::size_t>{0, 0, 0}));
  EXPECT_EQ(update.new_entries, new_part().entries.size());
  EXPECT_FALSE(update.started_afresh);
  EXPECT_NEAR(static_cast<double>(report.entries.test),
              0.1 * static_cast<double>(update.new_entries), 40);
  EXPECT_LT(evaluate(model, planted()).rmse,
            1.03 * evaluate(train({planted()}, given()).model, planted()).rmse);

  EXPECT_FALSE(train({.tensor = planted(), .start = model}, {}).report.test);
}

TEST_P(Updating, WithoutObservationsNeverChangesWhatItKnew) {
  const Model old = train({old_part()}, factors_only(given())).model;
  // Also if some of the old entries come again, and more than half of them.
  for (const std::uint32_t first_slice : {9, 2}) {
    const Tensor added = part_of(
        planted(), [&](const Cell& cell) { return is_new(cell) || cell[2] >= first_slice; });
    const Model model = train({.tensor = added, .start = old}, {.max_iterations = 60}).model;
    const Tensor absent = part_of(
        planted(), [&](const Cell& cell) { return !is_new(cell) && cell[2] < first_slice; });
    EXPECT_EQ(evaluate(model, absent).rmse, evaluate(old, absent).rmse);
    EXPECT_EQ(model.modes[1].counts, old.modes[1].counts);
    EXPECT_LT(evaluate(model, new_part()).rmse, 0.5 * evaluate(old, new_part()).rmse);
    EXPECT_FALSE(model.observations);
  }
}

TEST_P(Updating, KeepsTheMethodOfTheModel) {
  TrainOptions options = given();
  options.loss = Loss::kAbsolute;
  const auto [old, first] = train({old_part()}, options);
  const TrainReport next =
      train({.tensor = planted(), .start = old}, {.max_iterations = 20}).report;
  EXPECT_EQ(describe(next.fitted()), describe(first.fitted()));
  EXPECT_EQ(next.options.loss, Loss::kAbsolute);
  EXPECT_NEAR(next.strengths.value_or(Strengths{})[1][2],
              first.strengths.value_or(Strengths{})[1][2], 1e-9);
}

TEST_P(Updating, AGivenToleranceCountsEvenIfItIsTheUsualOne) {
  const TrainingData data = {.tensor = planted(), .start = train({old_part()}, given()).model};
  EXPECT_EQ(train(data, {}).report.options.tolerance, 0.005);
  EXPECT_EQ(train(data, {.tolerance = 0.0005}).report.options.tolerance, 0.0005);
}

TEST_P(Updating, NewValuesReplaceAStartOfOnlyZeros) {
  const Tensor now = read_case("zero-start.new.csv");
  const Model old = train({read_case("zero-start.old.csv")}, given()).model;
  const Model model = train({.tensor = now, .start = old}, {}).model;
  TrainOptions afresh = given();
  afresh.max_iterations = TrainOptions().max_iterations;
  EXPECT_LE(evaluate(model, now).rmse, 1.1 * evaluate(train({now}, afresh).model, now).rmse);
}

TEST(Update, TheNewEntriesAloneAreAsGoodAsAFreshFitOnAll) {
  const Tensor all = planted_term(Form::kCp, 0.05);
  const double fresh = evaluate(train({all}, {}).model, all).rmse;
  for (const std::uint32_t first_new : {3, 10, 17}) {
    const Tensor old = part_of(all, [&](const Cell& cell) { return cell[2] < first_new; });
    const Tensor added = part_of(all, [&](const Cell& cell) { return cell[2] >= first_new; });
    const auto [model, report] = train({.tensor = added, .start = train({old}, {}).model}, {});
    EXPECT_EQ(report.continuation.value().started_afresh, first_new < 17);
    EXPECT_TRUE(model.observations.value().entries == all.entries);
    EXPECT_LT(evaluate(model, old).rmse, 1.1 * fresh);
    EXPECT_LT(evaluate(model, added).rmse, 1.1 * fresh);
  }
}

TEST(Update, ManySmallStepsChooseAgainAsTheDataGrow) {
  const Tensor all = generate({.shape = {4, 5, 6, 30}, .entries = 3000, .rank = 2, .noise = 0.05});
  Model model =
      train({part_of(all, [](const Cell& cell) { return cell[3] < 10; })}, automatic()).model;
  std::size_t fresh_fits = 0;
  for (std::uint32_t slice = 10; slice < 30; ++slice) {
    TrainResult result =
        train({.tensor = part_of(all, [&](const Cell& cell) { return cell[3] == slice; }),
               .start = std::move(model)},
              automatic());
    fresh_fits += result.report.continuation.value().started_afresh ? 1 : 0;
    model = std::move(result.model);
  }
  EXPECT_TRUE(fresh_fits >= 3 && fresh_fits <= 8) << fresh_fits;
  EXPECT_TRUE(model.observations.value().entries == all.entries);
  EXPECT_LT(evaluate(model, all).rmse, 1.1 * evaluate(train({all}, automatic()).model, all).rmse);
}

TEST(Update, ACellThatIsGivenAgainReplacesTheStoredValue) {
  Tensor all = planted();
  const Model old = train({all}, automatic()).model;
  Tensor again = all;
  again.entries.resize(2);
  all.entries[1].value = again.entries[1].value *= 1.01F;
  const auto [model, report] = train({.tensor = again, .start = old}, {});
  EXPECT_TRUE(model.observations.value().entries == all.entries);
  EXPECT_EQ(report.continuation.value().new_entries, 1);
}

TEST(Update, NoSettingOfTheSolverMakesAModelLoseItsEntries) {
  const TrainingData data = {.tensor = new_part(), .start = train({old_part()}, automatic()).model};
  for (const TrainOptions& options :
       std::vector<TrainOptions>{{.solver = Solver::kAls}, {.lambda = 0.01}, quick()})
    EXPECT_TRUE(train(data, options).model.observations.value().entries == planted().entries);
}

TEST(Update, AServiceThatWentDownIsNoLongerRecommended) {
  const Tensor old = read_case("drift.old.csv");
  const Tensor added = read_case("drift.new.csv");
  // The whole change, and only its first day.
  for (const Tensor& tensor :
       {added, part_of(added, [](const Cell& cell) { return cell[2] == 0; })}) {
    const Model model = train({.tensor = tensor, .start = train({old}, {}).model}, {}).model;
    const Labels slice = {{{"u0"}, model.modes[1].labels, {label_for(model, 2, "latest")}}};
    const RankedCell slowest = top(model, slice, 1, 10, false).back();
    EXPECT_EQ(slice[1][slowest.cell[1]], "s0");
    EXPECT_NEAR(slowest.prediction.value, 6.3, 0.4);
  }
}

TEST(Update, AModelWithoutObservationsSaysWhenItCannotFollow) {
  std::string warnings;
  const Model old = train({read_case("drift.old.csv")}, factors_only({})).model;
  const TrainReport report =
      train({.tensor = read_case("drift.new.csv"), .start = old},
            {.on_warning = [&](const std::string& text) { warnings += text; }})
          .report;
  EXPECT_FALSE(report.continuation.value().follows);
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "cannot follow the new entries", warnings);
}

TEST(Update, OneIdThatChangesAmongManyIsNoticed) {
  Tensor all = planted();
  const auto is_last_slice = [](const Cell& cell) { return cell[2] == 8; };
  const Model old =
      train({part_of(all, std::not_fn(is_last_slice))}, {.solver = Solver::kAls}).model;
  const auto follows = [&] {
    return train({.tensor = part_of(all, is_last_slice), .start = old}, {})
        .report.continuation.value()
        .follows;
  };
  EXPECT_TRUE(follows());
  for (Entry& entry : all.entries) entry.value *= entry.index[1] == 5 ? 3.0F : 1.0F;
  EXPECT_FALSE(follows());
}

TEST(Update, ANewIdInOtherUnitsDoesNotSpoilTheOldOnes) {
  const auto is_added = [](const Cell& cell) { return cell[1] == 0; };
  for (const float unit : {30.0F, 1000.0F}) {
    Tensor all = planted_term(Form::kCp, 0.05);
    for (Entry& entry : all.entries) entry.value *= entry.index[1] == 0 ? unit : 1;
    const Tensor before = part_of(all, std::not_fn(is_added));
    const Model old = train({before}, {}).model;
    const Model model = train({.tensor = part_of(all, is_added), .start = old}, {}).model;
    EXPECT_LT(evaluate(model, before).rmse, 1.3 * evaluate(old, before).rmse) << unit;
  }
}

TEST(Update, GivenBoundsStayAndOthersGiveWayToNewValues) {
  const Tensor stars = read_case("stars.csv");
  Tensor more = stars;
  for (Entry& entry : more.entries) entry.value += 2;
  const auto highest_after = [&](const TrainOptions& options) {
    return train({.tensor = more, .start = train({stars}, options).model}, {}).model.bounds.highest;
  };
  EXPECT_EQ(highest_after({}), 7);
  EXPECT_EQ(highest_after(factors_only({})), 7);
  EXPECT_EQ(highest_after({.bounds = Bounds{0, 6}}), 6);
}

TEST(Update, NegativeValuesMakeTheFactorsSignedOrAreRefused) {
  Tensor tensor = planted();
  for (Entry& entry : tensor.entries) entry.value -= is_new(cell_of(entry, tensor)) ? 1.0F : 0.0F;
  const TrainingData data = {.tensor = tensor, .start = train({old_part()}, quick()).model};
  EXPECT_TRUE(train(data, {}).model.members[0].tuning.is_signed);
  EXPECT_TRUE(refuses([&] { train(data, {.solver = Solver::kNag}); }, "use --solver als"));
}

TEST(Update, NagRecoversFromZeros) {
  Model start = train({planted()}, quick()).model;
  const double fitted = evaluate(start, planted()).rmse;
  for (auto& values : factors_of(start).pairwise) std::ranges::fill(values, 0.0F);
  for (auto& values : factors_of(start).biases) std::ranges::fill(values, 0.0F);
  EXPECT_LT(evaluate(train({.tensor = planted(), .start = start}, {}).model, planted()).rmse,
            1.5 * fitted);
}

TEST(Update, AnotherNumberOfIdsIsRefused) {
  const TrainingData data = {.tensor = generate({.shape = {5, 5}, .entries = 20}),
                             .start = train({planted()}, quick()).model};
  EXPECT_TRUE(refuses([&] { train(data, {}); }, "a cell has 3 ids here, and 2 are given"));
}

}  // namespace
}  // namespace tenfill
