#include "correction/calibration.hpp"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include "correction/low_end.hpp"
#include "data/random.hpp"
#include "tenfill/error.hpp"

namespace tenfill {
namespace {

TEST(Calibration, GivesEachClassItsOwnQuantiles) {
  Random random(1);
  std::vector<Miss> misses(40'000);
  for (std::size_t n = 0; n < misses.size(); ++n) {
    const float deviation = n % 2 == 0 ? 1 : 10;
    misses[n] = {deviation, static_cast<float>(deviation * random.normal())};
  }
  const Calibration calibration = calibrate(misses);
  for (const auto& [level, reach] : {std::pair{0.5, 0.674}, {0.9, 1.645}, {0.99, 2.576}}) {
    for (const float deviation : {1.0F, 10.0F}) {
      const auto [lower, upper] = Margins(calibration, level)(deviation);
      EXPECT_NEAR(-lower / deviation, reach, 0.1);
      EXPECT_NEAR(upper / deviation, reach, 0.1);
    }
  }
}

TEST(Calibration, HasMarginsThatHoldZeroAndGrowWithTheLevel) {
  EXPECT_TRUE(rc::check([](const std::vector<std::int16_t>& errors) {
    RC_PRE(!errors.empty());
    std::vector<Miss> misses(errors.size());
    for (std::size_t n = 0; n < errors.size(); ++n) misses[n].error = errors[n];
    const Calibration calibration = calibrate(misses);
    Interval narrower = {0, 0};
    for (const double level : {0.01, 0.5, 0.9, 0.999, 0.9999999}) {
      const Interval margins = Margins(calibration, level)(0);
      RC_ASSERT(margins.lower <= narrower.lower && margins.upper >= narrower.upper);
      narrower = margins;
    }
  }));
}

TEST(Calibration, RefusesALevelOutOfRangeAndHavingNoErrors) {
  const Calibration calibration = calibrate({{0, 1}});
  for (const double level : {0.0, 1.0, 90.0, double{NAN}})
    EXPECT_THROW(Margins(calibration, level), InputError);
  EXPECT_THROW(Margins(calibrate({}), 0.9), InputError);
}

TEST(LowEnd, KeepsTheOrderOfEstimatesAndLeavesHighOnes) {
  for (const float level : {0.01F, 0.3F, 7.0F}) {
    float last = 0;
    for (int step = -100; step < 300; ++step) {
      const float kept = at_low_end(static_cast<float>(step) / 100, level, 1);
      ASSERT_GE(kept, last);
      last = kept;
    }
    EXPECT_EQ(at_low_end(1.5F, level, 1), 1.5F);
  }
  EXPECT_LT(at_low_end(0.1F, 0.018F, 1), at_low_end(-0.2F, 0.084F, 1));
}

TEST(LowEnd, IsChosenOnlyWhereNoiseDrownsTheSmallValues) {
  const auto low_end_for = [](double spread_of_logs, float shift) {
    Random random(1);
    std::vector<LowEndCase> cases(20'000);
    for (LowEndCase& one : cases) {
      const auto level = static_cast<float>(std::exp(spread_of_logs * random.normal()));
      const auto value = static_cast<float>(level * std::exp(0.3 * random.normal()));
      one = {value + shift, static_cast<float>(level + 0.3 * random.normal()) + shift,
             level + shift};
    }
    return choose_low_end(cases);
  };
  EXPECT_GT(low_end_for(2, 0), 0);
  EXPECT_EQ(low_end_for(2, -1), 0);
  EXPECT_EQ(low_end_for(0.1, 5), 0);
}

}  // namespace
}  // namespace tenfill
