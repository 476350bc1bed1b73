// Holds the kernels of the correction to the reference, with every instruction set.

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <hwy/targets.h>

#include "correction/corrector.hpp"
#include "correction/fixed_base.hpp"
#include "correction/reference.hpp"
#include "support/series.hpp"

namespace tenfill {
namespace {

using Numbers = ReferenceCorrection::Array;
using Results = std::vector<ReferenceCorrection::Result>;

/// Random data for the reference, and the same as the kernels take them.
struct Scene {
  Scene(const ReferenceCorrection::Sizes& own_sizes, double density, std::uint64_t seed)
      : sizes(own_sizes),
        shape{static_cast<std::size_t>(sizes.panels), static_cast<std::size_t>(sizes.rows),
              static_cast<std::size_t>(sizes.ticks())} {
    Random random(seed);
    double drift = 0;
    observed = tensor_from(shape, [&](const Cell& cell) {
      drift = 0.8 * drift + random.normal();
      bases.push_back(1 + std::sin(cell[2]) + cell[1]);
      // One series has no value at all.
      const bool is_seen = random.uniform() < density && (cell[0] != 1 || cell[1] != 0);
      const double shared = 3 * to_unit(hash(cell[1], cell[2])) + to_unit(hash(cell[0], cell[2]));
      return values.emplace_back(is_seen ? static_cast<float>(bases.back() + drift + shared) : NAN);
    });
    timeline = timeline_of(observed.labels, 2).value();
    timeline.period = sizes.slots;
  }

  /// In the order of the cells for which `is_asked` holds.
  Results propose(const Sensors::Mask& is_asked, int threads) const {
    using enum Direction::Kind;
    const Layout layout(shape, timeline,
                        {.panel_modes = {1},
                         .directions = {{kMode, 1}, {kDays}, {kSlots}},
                         .looks_beside = true,
                         .solver_steps = 30});
    const SeriesValues by_series = values_by_series(TensorPart(observed), timeline, layout.keys, 1);
    const FixedBase base([&](const Cell& ids, std::size_t tick) {
      return bases[(ids[0] * shape[1] + ids[1]) * shape[2] + tick];
    });
    const Tensor asked =
        tensor_from(shape, [&](const Cell& cell) { return is_asked(cell) ? 0 : NAN; });
    Results results(asked.entries.size());
    const auto keep = [&](const Batch& batch) {
      for (std::size_t n = 0; n < batch.count; ++n) {
        auto& [proposals, inputs] = results[batch.cells[n].query.payload];
        for (const Lanes& lanes : batch.proposals) proposals.push_back(lanes[n]);
        for (const Lanes& lanes : batch.inputs) inputs.push_back(lanes[n]);
      }
    };
    Corrector({threads}, layout, by_series, base)
        .for_batches(places_by_series(TensorPart(asked), timeline, layout.keys, 1), {threads},
                     keep);
    return results;
  }

  ReferenceCorrection::Sizes sizes;
  std::vector<std::size_t> shape;
  Numbers values, bases;
  Tensor observed;
  Timeline timeline;
};

void expect_the_reference(const Scene& scene, double asked_share) {
  const ReferenceCorrection reference(scene.sizes, scene.values, scene.bases);
  const Sensors::Mask is_asked = single_cells(asked_share);
  Results expected;
  int place = 0;
  tensor_from(scene.shape, [&](const Cell& cell) {
    if (is_asked(cell)) expected.push_back(reference.at(place));
    return ++place;
  });
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    const Results got = scene.propose(is_asked, 2);
    hwy::SetSupportedTargetsForTest(0);
    for (std::size_t n = 0; n < got.size(); ++n) {
      const auto is_near = testing::DoubleNear(3e-3);
      ASSERT_THAT(got[n].proposals, testing::Pointwise(is_near, expected[n].proposals))
          << hwy::TargetName(target) << ' ' << n;
      ASSERT_THAT(got[n].inputs, testing::Pointwise(is_near, expected[n].inputs))
          << hwy::TargetName(target) << ' ' << n;
    }
  }
}

TEST(Proposals, AreThoseOfTheReferenceOnAwkwardSizes) {
  for (std::uint64_t seed = 0; seed < 6; ++seed) {
    Random random(seed);
    const auto size = [&](int least, int most) {
      return least + static_cast<int>(random.bits() % (most - least + 1));
    };
    const ReferenceCorrection::Sizes sizes = {size(2, 6), size(2, 5), size(2, 11), size(2, 9)};
    expect_the_reference({sizes, random.uniform(0.3, 0.95), seed}, 0.2);
  }
}

TEST(Proposals, AreThoseOfTheReferenceOnLongSeriesWithManyDays) {
  expect_the_reference({{2, 2, 41, 36}, 0.9, 1}, 0.005);
}

TEST(Proposals, DependNeitherOnWhatElseIsAskedNorOnTheThreads) {
  // With a panel that is wholly empty, the others are loaded as they are needed, and not all at
  // once.
  Scene scene({12, 3, 9, 7}, 0.7, 1);
  std::erase_if(scene.observed.entries, [](const Entry& entry) { return entry.index[0] == 10; });
  const Results all = scene.propose(single_cells(1), 2);
  for (const std::uint32_t panel : {0, 5, 10}) {
    const Results one =
        scene.propose([&](const Cell& cell) { return cell == Cell{panel, 2, 17}; }, 1);
    const auto& [proposals, inputs] = all[(panel * 3 + 2) * 63 + 17];
    EXPECT_EQ(one.at(0).proposals, proposals);
    EXPECT_EQ(one.at(0).inputs, inputs);
  }
}

TEST(QuickFunctions, AreCloseToTheExactOnes) {
  for (int step = -600; step <= 600; ++step) {
    const float x = static_cast<float>(step) / 9.7F;
    EXPECT_NEAR(quick_exp2(x) / std::exp2(x), 1, 2e-5);
    EXPECT_NEAR(quick_log2(std::exp2(x)), x, 2e-5);
  }
}

}  // namespace
}  // namespace tenfill
