// The rank that is chosen for a CP model, and the components that a model is exported as.

#include <gtest/gtest.h>

#include "fit/planted.hpp"
#include "tenfill/kruskal.hpp"

namespace tenfill {
namespace {

double value_of(const Kruskal& kruskal, const Cell& cell) {
  double sum = 0;
  for (std::size_t r = 0; r < kruskal.rank; ++r) {
    double product = kruskal.weights[r];
    for (std::size_t mode = 0; mode < kruskal.factors.size(); ++mode)
      product *= kruskal.factors[mode][cell[mode] * kruskal.rank + r];
    sum += product;
  }
  return sum;
}

void expect_normal_and_exact(const Model& model, const Tensor& tensor) {
  const Kruskal kruskal = to_kruskal(model);
  EXPECT_TRUE(std::ranges::is_sorted(kruskal.weights, std::greater()));
  EXPECT_GT(kruskal.weights.back(), 0);
  for (const std::vector<float>& matrix : kruskal.factors) {
    std::vector<double> squares(kruskal.rank);
    for (std::size_t at = 0; at < matrix.size(); ++at)
      squares[at % kruskal.rank] += matrix[at] * matrix[at];
    for (const double sum : squares) EXPECT_NEAR(sum, 1, 1e-5);
  }
  const std::vector<Prediction> predictions = predict_entries(model, tensor);
  for (std::size_t n = 0; n < predictions.size(); n += 7)
    EXPECT_NEAR(value_of(kruskal, cell_of(tensor.entries[n], tensor)), predictions[n].value, 1e-4);
}

TEST(Components, AreAsManyAsWerePlantedIfTheRankIsChosen) {
  for (std::uint64_t seed = 0; seed < 4; ++seed) {
    const double noise = seed % 2 == 0 ? 0.02 : 0;
    const Planted array = planted_array(
        {14, 12, 10}, [&](Random& random) { return seed < 2 ? random.uniform() : random.normal(); },
        [&](double value, Random& random) { return value * (1 + noise * random.normal()); }, seed);
    const auto [model, report] = train(
        {array.noisy},
        {.form = Form::kCp, .bias = false, .device = {Device::Kind::kCpu}, .chooses_rank = true});
    EXPECT_EQ(to_kruskal(model).rank, 3) << seed;
    EXPECT_GE(report.candidates.size(), 5);
    expect_normal_and_exact(model, array.noisy);
  }
}

TEST(Components, OfSignedBiasesDoNotCancelEachOther) {
  const Planted array = planted_array({14, 12, 10}, &Random::normal,
                                      [](double value, Random& /*random*/) { return value; });
  Model model = train({array.noisy}, {.form = Form::kCp, .rank = 3}).model;
  for (float& bias : model.members[0].factors.biases[0]) bias += 5;
  for (float& bias : model.members[0].factors.biases[2]) bias -= 5;
  const Kruskal kruskal = to_kruskal(model);
  EXPECT_EQ(std::ranges::count_if(kruskal.weights, [](double weight) { return weight > 5; }), 3);
  expect_normal_and_exact(model, array.noisy);
}

TEST(Components, OfEveryTermAreNormalisedSortedAndAlive) {
  const Tensor tensor = planted();
  Model model =
      train({tensor}, {.form = Form::kFull, .solver = Solver::kMu, .rank = 2, .max_iterations = 10})
          .model;
  EXPECT_EQ(to_kruskal(model).rank, 2 + 3 * 2 + 3);
  std::vector<float>& three_way = model.members[0].factors.cp[1];
  for (std::size_t at = 0; at < three_way.size(); at += 2) three_way[at] = 0;
  EXPECT_EQ(to_kruskal(model).rank, 1 + 3 * 2 + 3);
  expect_normal_and_exact(model, tensor);
}

}  // namespace
}  // namespace tenfill
