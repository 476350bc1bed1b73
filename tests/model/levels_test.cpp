// What is measured of the values: offsets, scales, wild values and bounds.

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <algorithm>

#include "model/extremes.hpp"
#include "model/rescaling.hpp"
#include "model/unseen_levels.hpp"
#include "tenfill/generate.hpp"

namespace tenfill {
namespace {

/// Every cell of 4 x 30 x 30, with values from 1 to 2.
Tensor uniform_cube() {
  Tensor tensor = generate({.shape = {4, 30, 30}, .entries = 3600});
  Random random(1);
  for (Entry& entry : tensor.entries) entry.value = static_cast<float>(random.uniform(1, 2));
  return tensor;
}

TEST(Extremes, AreTheEndsOfTheSortedValues) {
  EXPECT_TRUE(rc::check([](std::uint64_t seed) {
    Random random(seed);
    Tensor tensor;
    std::vector<double> expected(random.bits() % 3000);
    for (double& value : expected) {
      value = static_cast<double>(random.bits() % 1000);
      tensor.entries.push_back({{}, static_cast<float>(value)});
    }
    std::ranges::sort(expected);
    if (expected.size() > 402) expected.erase(expected.begin() + 201, expected.end() - 201);
    RC_ASSERT(
        std::ranges::equal(extremes_of({}, TensorPart(tensor), {}), expected, {}, &Extreme::value));
  }));
}

TEST(UnseenLevels, AddUpTheEffectsOfTheIds) {
  Rescaling step = {{.modes = {0, 1}}};
  for (std::uint32_t carrier = 0; carrier < 8; ++carrier) {
    for (std::uint32_t city = 0; city < 8; ++city) {
      if (carrier == 2 && city == 6) continue;
      step.groups.combinations.push_back({carrier, city});
      step.offsets.push_back(5.0 * carrier + 100.0 * city);
    }
  }
  step.offsets.push_back(0);
  step.scales.assign(step.offsets.size(), 3);
  const Level level = UnseenLevels(step)({2, 6});
  EXPECT_NEAR(level.offset, 610, 40);  // The mean of all is 364.
  EXPECT_NEAR(level.scale, 3, 1e-6);
}

TEST(WildEntries, AreFewFarAndScattered) {
  Tensor tensor = uniform_cube();
  const auto wild = [&] { return wild_entries({}, TensorPart(tensor), {}); };
  tensor.entries[5].value = 10;
  EXPECT_TRUE(wild().empty());
  tensor.entries[5].value = 500;
  tensor.entries[1000].value = -500;
  EXPECT_TRUE(wild() == (std::vector{tensor.entries[5], tensor.entries[1000]}));
  // With these, one id of the second mode has six of them.
  for (std::size_t n = 6; n < 11; ++n) tensor.entries[n].value = 400;
  EXPECT_TRUE(wild() == std::vector{tensor.entries[1000]});
  for (std::size_t n = 0; n < 100; ++n) tensor.entries[50 + 31 * n].value = -500;
  EXPECT_TRUE(wild().empty());
}

TEST(BoundsOf, AreWhereValuesPileUpAndElseZero) {
  Tensor tensor = uniform_cube();
  const auto bounds = [&] {
    const Bounds found = bounds_of({}, tensor.entries);
    return std::pair(found.lowest, found.highest);
  };
  EXPECT_EQ(bounds(), std::pair(0.0, kUnbounded));
  for (Entry& entry : tensor.entries) entry.value = std::min(entry.value - 1.5F, 0.25F);
  EXPECT_EQ(bounds(), std::pair(-kUnbounded, 0.25));
}

TEST(Transform, GivesEachGroupNoOffsetAndUnitSpreadWhateverItsWildValue) {
  Tensor tensor = uniform_cube();
  for (Entry& entry : tensor.entries)
    entry.value *= std::pow(100.0F, static_cast<float>(entry.index[0]));
  tensor.entries[0].value = 1e6;
  const Rescaling step = measure_step({}, TensorPart(tensor), {}, {{0}, true, true});
  for (std::size_t group = 0; group < 4; ++group) {
    EXPECT_NEAR(step.offsets[group] / std::pow(100, group), 1.5, 0.03);
    EXPECT_NEAR(step.scales[group] / std::pow(100, group), 0.289, 0.02);
  }
}

TEST(Transform, KeepsTheNumbersOfAGroupUnlessItsLevelHasChanged) {
  Tensor tensor = uniform_cube();
  const std::vector<Rescaling> old =
      measure_transform({}, TensorPart(tensor), {{{0}, false, true}});
  for (Entry& entry : tensor.entries) entry.value *= entry.index[0] == 2 ? 50.0F : 1.1F;
  const Rescaling step = extend_transform({}, TensorPart(tensor), old, false).at(0);
  EXPECT_EQ(step.scales[1], old[0].scales[1]);
  EXPECT_NEAR(step.scales[2], 50 * old[0].scales[2], 1e-3);
  EXPECT_EQ(extend_transform({}, TensorPart(tensor), old, true).at(0).scales, old[0].scales);
}

}  // namespace
}  // namespace tenfill
