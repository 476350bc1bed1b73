#include "model/gap_scores.hpp"

#include <gtest/gtest.h>

#include "model/gap_weights.hpp"
#include "model/modes.hpp"
#include "support/series.hpp"

namespace tenfill {
namespace {

TEST(GapScores, AreThoseWorkedOutByHand) {
  const std::vector<double> seen = {NAN, 2, NAN, 6, NAN, NAN, NAN, 10};
  const Tensor observed = tensor_from({8}, [&](const Cell& cell) { return seen[cell[0]]; });
  const Tensor held_out =
      tensor_from({8}, [](const Cell& cell) { return cell[0] % 2 == 0 && cell[0] < 6 ? 5 : NAN; });
  const Timeline timeline = timeline_of(observed.labels, 0).value();
  const std::vector<Prediction> predictions = {{5, true}, {4, true}, {8, true}};
  const Locator locator(make_model(observed.labels, {}, {}), held_out.labels, timeline);
  const SeriesKeys keys({8}, timeline);
  const SeriesValues values = values_by_series(TensorPart(observed), timeline, keys, 1);
  const auto [model, baselines, by_gap, guesses] =
      score_in_time({1}, {keys, values}, timeline, TensorPart(held_out), predictions, nullptr,
                    /*tests_forecasts=*/false, locator);
  EXPECT_DOUBLE_EQ(model.mae, (0 + 1 + 3) / 3.0);
  EXPECT_DOUBLE_EQ(baselines.pair_mean.mae, 1);
  EXPECT_DOUBLE_EQ(baselines.interpolation.value().mae, (3 + 1 + 2) / 3.0);
  EXPECT_DOUBLE_EQ(baselines.last_value.value().mae, (3 + 3 + 1) / 3.0);
  ASSERT_EQ(by_gap.size(), 2);
  EXPECT_EQ(by_gap[0].entries, 2);
  EXPECT_EQ(std::pair(by_gap[1].shortest, by_gap[1].longest),
            std::pair(std::size_t{2}, std::size_t{3}));
  EXPECT_DOUBLE_EQ(by_gap[1].model.mae, 3);
}

TEST(GapWeights, GiveEachClassTheShareThatItHasOfTheMissingCells) {
  Random random(1);
  std::vector<Guess> held_out(3000);
  for (Guess& guess : held_out)
    guess = {.gap_class = static_cast<std::uint8_t>(random.bits() % 2 * 4),
             .swing_class = static_cast<std::uint8_t>(15 + random.bits() % 2)};
  std::vector<double> gap_shares(kGapClasses);
  std::vector<double> swing_shares(kSwingClasses);
  gap_shares[0] = 0.1;
  gap_shares[4] = 0.6;
  gap_shares[6] = 0.3;  // None was held out, so the nearest class stands in.
  swing_shares[15] = 0.25;
  swing_shares[16] = 0.75;
  const Buffer<float> weights =
      weigh_like_the_missing(Team::alone(), held_out, gap_shares, swing_shares);
  double of_singles = 0;
  double of_quiet = 0;
  for (std::size_t n = 0; n < held_out.size(); ++n) {
    of_singles += held_out[n].gap_class == 0 ? weights[n] : 0;
    of_quiet += held_out[n].swing_class == 15 ? weights[n] : 0;
  }
  EXPECT_NEAR(of_singles, 0.1, 1e-3);
  EXPECT_NEAR(of_quiet, 0.25, 1e-3);
}

}  // namespace
}  // namespace tenfill
