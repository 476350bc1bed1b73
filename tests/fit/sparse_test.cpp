// The default on sparse data: draws, the pattern, and the search on a sample.

#include <gtest/gtest.h>

#include "fit/pattern.hpp"
#include "fit/planted.hpp"
#include "fit/ratings.hpp"
#include "fit/row_sample.hpp"
#include "support/temp_dir.hpp"
#include "tenfill/error.hpp"
#include "tenfill/io.hpp"

namespace tenfill {
namespace {

TrainOptions by_default() { return {.device = {Device::Kind::kCpu}}; }

const TrainResult& rated() {
  static const TrainResult result = train({made_up_ratings(1500)}, by_default());
  return result;
}

Problem problem_of_matrix(const Tensor& tensor) {
  return make_problem({TensorPart(tensor).shape()}, tensor.entries, 1);
}

TEST(SparseData, AreFittedByDrawsWhichLearnFromThePattern) {
  EXPECT_EQ(rated().report.options.solver, Solver::kBayes);
  TrainOptions least_squares = by_default();
  least_squares.solver = Solver::kAls;
  EXPECT_LT(rated().report.test.value().rmse,
            0.95 * train({made_up_ratings(1500)}, least_squares).report.test.value().rmse);
}

TEST(SparseData, GiveOneModelWhateverTheThreadsOrTheInterruptions) {
  const TempDir folder;
  TrainOptions options = by_default();
  options.threads = 3;
  options.checkpoint.path = folder / "fit";
  TrainOptions stopping = options;
  std::size_t iteration = 0;
  stopping.on_progress = [&](const HistoryPoint& point) { iteration = point.iteration; };
  stopping.interrupted = [&] { return iteration >= 19; };
  ASSERT_EQ(train({made_up_ratings(1500)}, stopping).report.stop_reason, StopReason::kInterrupted);
  const TrainResult resumed = train({made_up_ratings(1500)}, options);
  EXPECT_EQ(resumed.report.resumed_at, 19);
  EXPECT_TRUE(same_parameters(resumed.model, rated().model));
}

TEST(SparseData, GoOnWithDrawsInAnUpdateOfTheSavedModel) {
  const TempDir folder;
  save_model(rated().model, folder / "m.npz");
  const Tensor more =
      part_of(made_up_ratings(1700), [](const Cell& cell) { return cell[0] >= 1500; });
  const TrainReport report =
      train({.tensor = more, .start = load_model(folder / "m.npz")}, by_default()).report;
  EXPECT_FALSE(report.continuation.value().started_afresh);
  EXPECT_EQ(report.options.solver, Solver::kBayes);
  EXPECT_LT(report.test.value().rmse, 1.15 * rated().report.test.value().rmse);
}

TEST(SparseData, LoseLittleByManyDaysThatSayNothing) {
  Tensor dated = made_up_ratings(1500);
  dated.labels.push_back(numbered_labels(0, 2000));
  dated.schema = {.id_names = {"", "", ""}};
  dated.schema.time_mode = 2;
  for (Entry& entry : dated.entries)
    entry.index[2] = static_cast<std::uint32_t>(hash(entry.index[0], entry.index[1]) % 2000);
  EXPECT_LT(train({dated}, by_default()).report.test.value().rmse,
            1.08 * rated().report.test.value().rmse);
}

TEST(SparseData, AreRankedAlsoWhereTheyReachABound) {
  Model bounded = rated().model;
  bounded.bounds = {0, 5.5};
  Labels slice = bounded.labels();
  slice[0] = {"7"};
  const Answers ranked = rank(bounded, slice, 1, {.count = 20, .highest = true});
  EXPECT_EQ(ranked.predictions.back().value, 5.5);
  EXPECT_EQ(ranked.cells, rank(rated().model, slice, 1, {.count = 20, .highest = true}).cells);
}

TEST(SparseData, AreComparedWithTheMeanOfEachIdInTheReport) {
  TrainOptions options = by_default();
  options.diagnose = true;
  Tensor tensor = made_up_ratings(300);
  tensor.schema.id_names = {"user", "film"};
  for (Entry& entry : tensor.entries) entry.value += static_cast<float>(entry.index[1] % 5);
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "the mean for each film",
                      to_html(train({tensor}, options), ""));
}

TEST(SparseData, OfThinRowsAndLittleNoiseAreFittedByThePapersSolver) {
  const Tensor tensor = generate({.shape = {9000, 600, 20}, .entries = 25'000, .skew = 0.8});
  const TrainReport report = train({tensor}, by_default()).report;
  EXPECT_EQ(report.options.solver, Solver::kNag);
  TrainOptions least_squares = by_default();
  least_squares.solver = Solver::kAls;
  EXPECT_LT(report.test.value().rmse,
            0.97 * train({tensor}, least_squares).report.test.value().rmse);
}

TEST(Draws, TakeTinyAndConstantDataAndRefuseWhatDoesNotApply) {
  TrainOptions options = by_default();
  options.solver = Solver::kBayes;
  Tensor tensor = generate({.shape = {3, 2, 2}, .entries = 9});
  for (Entry& entry : tensor.entries) entry.value = 4;
  for (const Prediction& one :
       predict_entries(train(without_held_out(tensor), options).model, tensor))
    EXPECT_NEAR(one.value, 4, 1e-3);
  options.form = Form::kCp;
  EXPECT_THROW(validate(options), InputError);
}

TEST(Pattern, HasOrthonormalFeaturesThatShowTheGenres) {
  const Tensor tensor = made_up_ratings(1500);
  const Pattern pattern(problem_of_matrix(tensor), 2);
  const RowMatrix& films = pattern.features[1];
  ASSERT_EQ(films.width, 48);
  const std::vector<double> gram =
      inner_products(films, films.numbers.data(), films.width, Team::alone(), 1);
  for (std::size_t at = 0; at < gram.size(); ++at)
    EXPECT_NEAR(gram[at], at % (films.width + 1) == 0 ? 1 : 0, 0.05) << at;
  // The share of a genre's indicator that the features explain would be an eighth by chance.
  Buffer<float> genres(8 * films.rows, 0.0F);
  for (std::size_t film = 0; film < films.rows; ++film) genres[8 * film + film % 8] = 1;
  const std::vector<double> found = inner_products(films, genres.data(), 8, Team::alone(), 1);
  EXPECT_GT(std::inner_product(found.begin(), found.end(), found.begin(), 0.0), 0.9 * 400);
}

TEST(RowSample, KeepsWholeRowsOfTheLongestAxisOfLargeDataOnly) {
  const Tensor tensor = generate({.shape = {30'000, 300, 1}, .entries = 300'000});
  Problem whole = problem_of_matrix(tensor);
  whole.valid = tensor.entries;
  const std::optional<RowSample> sample = RowSample::of(whole, 0, 2);
  ASSERT_TRUE(sample.has_value());
  const Problem& small = sample.value().problem();
  EXPECT_NEAR(static_cast<double>(small.train.size()), 60'000, 3000);
  EXPECT_NEAR(
      static_cast<double>(small.train.size()) / static_cast<double>(small.geometry.shape[0]), 10,
      0.2);
  whole.train = whole.train.first(200'000);
  EXPECT_FALSE(RowSample::of(whole, 0, 2).has_value());
}

}  // namespace
}  // namespace tenfill
