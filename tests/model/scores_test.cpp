#include "model/scores.hpp"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <string>

#include "data/random.hpp"
#include "model/baselines.hpp"
#include "support/models.hpp"
#include "tenfill/error.hpp"

namespace tenfill {
namespace {

/// Rank 2 with ids {1, 2} x {1, 2} x {5}.
Model small_model() {
  return plain_of({{{"1", "2"}, {"1", "2"}, {"5"}}},
                  {.pairwise_rank = 2,
                   .pairwise = {{{1, 2, 3, 4}, {0, 1, 2, 1}, {1, 0}}},
                   .biases = {{{10, 20}, {100, 300}, {1000}}}});
}

Prediction predict_one(const Model& model, const char* i, const char* j, const char* k) {
  return predict(model, {.labels = {{{i}, {j}, {k}}}, .cells = {Cell{}}}).at(0);
}

TEST(Predict, FollowsTheFormula) {
  Model model = small_model();
  EXPECT_EQ(predict_one(model, "2", "2", "5").value, 10 + 3 + 2 + 1320);
  EXPECT_TRUE(predict_one(model, "2", "2", "5").known);
  factors_of(model).biases = {};
  EXPECT_EQ(predict_one(model, "2", "2", "5").value, 10 + 3 + 2);
}

TEST(Predict, GivesAnUnknownIdTheMeanRow) {
  const Prediction prediction = predict_one(small_model(), "7", "2", "5");  // U = (2, 3), a = 15
  EXPECT_EQ(prediction.value, 7 + 2 + 2 + 1315);
  EXPECT_FALSE(prediction.known);
  EXPECT_EQ(predict_one(small_model(), "7", "7", "7").value, 5 + 2 + 1 + 1215);
}

TEST(Predict, IsFiniteAndWithinTheBounds) {
  Model model = small_model();
  auto& factors = factors_of(model).pairwise;
  factors[0][0] = factors[1][0] = 1e30F;
  EXPECT_EQ(predict_one(model, "1", "1", "5").value, std::numeric_limits<float>::max());
  factors[0][0] = -1e30F;
  EXPECT_EQ(predict_one(model, "1", "1", "5").value, std::numeric_limits<float>::lowest());
  model.bounds = {1, 5};
  EXPECT_EQ(predict_one(model, "1", "1", "5").value, 1);
  EXPECT_EQ(predict_one(model, "2", "2", "5").value, 5);
}

TEST(Predict, IsTheMeanOfTheMembersThroughTheirViews) {
  Model model = small_model();
  Member other = model.members[0];
  other.view.transform = {{{{1}}, {0, 65, -1}, {1, 2, 3}}};
  model.members.push_back(other);
  EXPECT_EQ(predict_one(model, "2", "2", "5").value, (1335 + 65 + 2 * 1335) / 2);
  EXPECT_EQ(predict_one(model, "7", "7", "7").value, (1223 - 1 + 3 * 1223) / 2.0);
}

TEST(Predict, RefusesAModelWhoseSizesDisagree) {
  Model model = small_model();
  factors_of(model).pairwise[1].pop_back();
  EXPECT_THROW(predict_one(model, "1", "1", "5"), InputError);
}

/// Scores the constant `prediction` on `values`.
Scores score_constant(float prediction, const std::vector<float>& values) {
  const Tensor tensor = {{{{"1"}, {"1"}, {"1"}}}};
  const Model model = plain_of(
      tensor.labels,
      {.pairwise_rank = 1, .pairwise = {{{0}, {0}, {0}}}, .biases = {{{prediction}, {0}, {0}}}});
  std::vector<Entry> entries(values.size());
  for (std::size_t n = 0; n < values.size(); ++n) entries[n].value = values[n];
  return score({1}, model, {tensor, entries});
}

TEST(Score, MatchesAWorkedExampleAtAnyScale) {
  for (const float unit : {1.0F, 0x1p100F, 0x1p-100F}) {
    // The errors are 4, 3, 2, 0 and 4; the relative ones, sorted, 0, 0.5, 1 and 3.
    const Scores scores = score_constant(4 * unit, {0, unit, 2 * unit, 4 * unit, 8 * unit});
    EXPECT_DOUBLE_EQ(scores.rmse, 3.0 * unit);
    EXPECT_DOUBLE_EQ(scores.mae, 2.6 * unit);
    EXPECT_DOUBLE_EQ(scores.nmae, 13.0 / 15);
    EXPECT_DOUBLE_EQ(scores.mre, 0.75);
    EXPECT_DOUBLE_EQ(scores.npre, 2.4);
  }
}

TEST(Score, KeepsARelativeErrorBeyondTheRangeOfFloat) {
  EXPECT_DOUBLE_EQ(score_constant(0x1p100F, {0x1p-100F}).mre, 0x1p200);
}

TEST(Score, HasNoRelativeScoresForZeros) {
  const Scores scores = score_constant(1, {0, 0});
  EXPECT_EQ(scores.rmse, 1);
  EXPECT_TRUE(std::isnan(scores.nmae));
  EXPECT_TRUE(std::isnan(scores.mre));
  EXPECT_TRUE(std::isnan(scores.npre));
}

/// About `density` of the cells, over most of the ids below `shape`. A tenth of the values are 0.
Tensor random_tensor(const Shape& shape, double density, double scale, Random& random) {
  Tensor tensor;
  tensor.labels.resize(kAxes);
  for (std::size_t mode = 0; mode < kAxes; ++mode) {
    for (std::size_t id = 0; id < shape[mode]; ++id) {
      if (id == 0 || random.uniform() < 0.8) tensor.labels[mode].push_back(std::to_string(id));
    }
  }
  const Shape rows = TensorPart(tensor).shape();
  for (std::size_t cell = 0; cell < rows[0] * rows[1] * rows[2]; ++cell) {
    if (cell != 0 && random.uniform() >= density) continue;
    const bool zero = cell != 0 && random.uniform() < 0.1;
    tensor.entries.push_back({{static_cast<std::uint32_t>(cell / rows[2] / rows[1]),
                               static_cast<std::uint32_t>(cell / rows[2] % rows[1]),
                               static_cast<std::uint32_t>(cell % rows[2])},
                              zero ? 0 : static_cast<float>(scale * random.uniform(0.1, 9))});
  }
  return tensor;
}

/// A training tensor, a model of its ids, and held-out entries whose ids partly differ.
struct Case {
  Case(const Shape& shape, std::size_t rank, double density, double scale, Random random)
      : train(random_tensor(shape, density, scale, random)),
        held_out(random_tensor(shape, density, scale, random)),
        model(plain_of(train.labels, {.pairwise_rank = rank})) {
    for (std::size_t mode = 0; mode < kAxes; ++mode) {
      factors_of(model).pairwise[mode].resize(model.modes[mode].labels.size() * rank);
      factors_of(model).biases[mode].resize(model.modes[mode].labels.size());
      for (float& x : factors_of(model).pairwise[mode])
        x = static_cast<float>(std::sqrt(scale) * random.uniform());
      for (float& x : factors_of(model).biases[mode])
        x = static_cast<float>(scale * random.uniform());
    }
  }

  Baselines baselines(int threads) const {
    return score_baselines({threads}, {}, TensorPart(train), TensorPart(held_out));
  }

  Tensor train;
  Tensor held_out;
  Model model;
};

Case random_case() {
  const auto size = rc::gen::inRange<std::size_t>(1, 12);
  return {{*size, *size, *size},
          *rc::gen::inRange<std::size_t>(1, 34),
          *rc::gen::element(0.05, 0.5, 1.0),
          *rc::gen::element(1e-30, 1.0, 1e30),
          Random(*rc::gen::arbitrary<std::uint64_t>())};
}

/// An id's factors and then its bias: the mean over its own row or, if it has none, over all rows.
std::vector<double> plain_row(const Model& model, std::size_t mode, const std::string& id) {
  const auto& labels = model.modes[mode].labels;
  const bool known = std::count(labels.begin(), labels.end(), id) == 1;
  const double weight = known ? 1 : 1 / static_cast<double>(labels.size());
  std::vector<double> result(factors_of(model).pairwise_rank + 1);
  for (std::size_t row = 0; row < labels.size(); ++row) {
    if (known && labels[row] != id) continue;
    for (std::size_t r = 0; r < factors_of(model).pairwise_rank; ++r) {
      result[r] +=
          weight * factors_of(model).pairwise[mode][row * factors_of(model).pairwise_rank + r];
    }
    result.back() += weight * factors_of(model).biases[mode][row];
  }
  return result;
}

double plain_prediction(const Model& model, const Labels& labels, const Cell& index) {
  const auto u = plain_row(model, 0, labels[0][index[0]]);
  const auto v = plain_row(model, 1, labels[1][index[1]]);
  const auto w = plain_row(model, 2, labels[2][index[2]]);
  double sum = u.back() + v.back() + w.back();
  for (std::size_t r = 0; r < factors_of(model).pairwise_rank; ++r)
    sum += u[r] * v[r] + u[r] * w[r] + v[r] * w[r];
  return sum;
}

double plain_percentile(std::vector<double> values, double fraction) {
  std::ranges::sort(values);
  const double position = fraction * static_cast<double>(values.size() - 1);
  const double low = values[static_cast<std::size_t>(std::floor(position))];
  const double high = values[static_cast<std::size_t>(std::ceil(position))];
  return low + (high - low) * (position - std::floor(position));
}

Scores plain_scores(const Tensor& tensor, const std::vector<double>& predictions) {
  double squared = 0;
  double absolute = 0;
  double values = 0;
  std::vector<double> relative;
  for (std::size_t n = 0; n < predictions.size(); ++n) {
    const double value = tensor.entries[n].value;
    const double error = std::abs(predictions[n] - value);
    squared += error * error;
    absolute += error;
    values += value;
    if (value > 0) relative.push_back(error / value);
  }
  const auto count = static_cast<double>(predictions.size());
  return {.rmse = std::sqrt(squared / count),
          .mae = absolute / count,
          .nmae = absolute / values,
          .mre = plain_percentile(relative, 0.5),
          .npre = plain_percentile(relative, 0.9)};
}

bool is_close(double actual, double expected, double tolerance = 1e-11) {
  return std::abs(actual - expected) <= tolerance * expected;
}

void check_model(const Case& c) {
  Queries queries{.labels = c.held_out.labels};
  for (const Entry& entry : c.held_out.entries) queries.cells.push_back(cell_of(entry, c.held_out));
  std::vector<double> values;
  std::size_t unknown = 0;
  for (const Prediction& prediction : predict(c.model, queries)) {
    const double expected = plain_prediction(c.model, queries.labels, queries.cells[values.size()]);
    RC_ASSERT(is_close(prediction.value, expected, 1e-6));
    values.push_back(prediction.value);
    unknown += prediction.known ? 0 : 1;
  }
  const Scores expected = plain_scores(c.held_out, values);
  const Scores scores = evaluate(c.model, c.held_out);
  RC_ASSERT(scores.entries == c.held_out.entries.size() && scores.unknown == unknown);
  for (const auto score :
       {&Scores::rmse, &Scores::mae, &Scores::nmae, &Scores::mre, &Scores::npre}) {
    RC_ASSERT(is_close(scores.*score, expected.*score));
  }
}

void check_baselines(const Case& c) {
  const auto pair_of = [](const Tensor& tensor, const Entry& entry) {
    return tensor.labels[0][entry.index[0]] + ' ' + tensor.labels[1][entry.index[1]];
  };
  std::map<std::string, std::pair<double, double>> sums;
  double mean = 0;
  for (const Entry& entry : c.train.entries) {
    sums[pair_of(c.train, entry)].first += entry.value;
    sums[pair_of(c.train, entry)].second += 1;
    mean += entry.value / static_cast<double>(c.train.entries.size());
  }
  std::vector<double> pair_means;
  for (const Entry& entry : c.held_out.entries) {
    const auto [sum, count] = sums[pair_of(c.held_out, entry)];
    pair_means.push_back(count > 0 ? sum / count : mean);
  }
  const Scores of_mean = plain_scores(c.held_out, std::vector(pair_means.size(), mean));
  const Scores of_pairs = plain_scores(c.held_out, pair_means);
  const Baselines baselines = c.baselines(0);
  RC_ASSERT(is_close(baselines.mean.rmse, of_mean.rmse));
  RC_ASSERT(is_close(baselines.mean.mae, of_mean.mae));
  RC_ASSERT(is_close(baselines.pair_mean.rmse, of_pairs.rmse));
  RC_ASSERT(is_close(baselines.pair_mean.mae, of_pairs.mae));
}

TEST(Score, MatchesPlainLoops) {
  EXPECT_TRUE(rc::check([] { check_model(random_case()); }));
}

TEST(Baselines, MatchPlainLoops) {
  EXPECT_TRUE(rc::check([] { check_baselines(random_case()); }));
}

/// Large enough for several parallel tasks, whose bounds fall inside pairs.
Case large_case() { return {{60, 70, 70}, 3, 0.5, 1, Random(1)}; }

TEST(Score, MatchesPlainLoopsAcrossTasks) {
  const Case c = large_case();
  ASSERT_GT(c.held_out.entries.size(), 1 << 16);
  EXPECT_NO_THROW(check_model(c));  // RC_ASSERT fails by throwing.
  EXPECT_NO_THROW(check_baselines(c));
}

TEST(Score, IsTheSameForAnyNumberOfThreads) {
  const Case c = large_case();
  const auto results = [&](int threads) {
    const Scores s = evaluate(c.model, c.held_out, threads);
    const Baselines b = c.baselines(threads);
    return std::array{s.rmse, s.mae, s.nmae, s.mre, s.npre, b.mean.rmse, b.pair_mean.rmse};
  };
  EXPECT_EQ(results(1), results(3));
}

}  // namespace
}  // namespace tenfill
