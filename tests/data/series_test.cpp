// Time: its order and period, the series along it, and their gaps.

#include "support/series.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <map>

#include "data/find_timeline.hpp"
#include "data/split.hpp"

namespace tenfill {
namespace {

using testing::ElementsAre;

std::optional<Timeline> timeline_in(const Tensor& tensor) {
  return find_timeline({1}, TensorPart(tensor), tensor.schema);
}

TEST(Timeline, HasATickForEachSliceThatIsAbsentToo) {
  EXPECT_THAT(timeline_of({{{"10", "20", "30", "60", "70"}}}, 0).value().ticks,
              ElementsAre(0, 1, 2, 5, 6));
  EXPECT_THAT(timeline_of({{{"W10", "W11", "W8", "W9"}}}, 0).value().ticks,
              ElementsAre(2, 3, 0, 1));
  EXPECT_THAT(
      timeline_of({{{"2024-01-01", "2024-02-01", "2024-03-01", "2024-05-01"}}}, 0).value().ticks,
      ElementsAre(0, 1, 2, 4));
  EXPECT_FALSE(timeline_of({{{"ann", "bob"}}}, 0));
}

TEST(Timeline, OfHoursHasDaysThatBeginAtMidnight) {
  const Timeline timeline =
      timeline_of(
          {{{"2024-01-01T05:00", "2024-01-01T06:00", "2024-01-01T07:00", "2024-01-05T00:00"}}}, 0)
          .value();
  EXPECT_EQ(timeline.period, 24);
  EXPECT_THAT(timeline.ticks, ElementsAre(5, 6, 7, 96));
}

TEST(Timeline, DrawsAStrayEarlyTimeClose) {
  Labels labels = {{numbered_labels(5000, 100)}};
  labels[0].insert(labels[0].begin(), "0");
  EXPECT_EQ(count_ticks(timeline_of(labels, 0).value()), 101);
  labels[0][0] = "4900";
  EXPECT_EQ(count_ticks(timeline_of(labels, 0).value()), 200);
}

TEST(Timeline, StaysShortHoweverFarOneTimeLies) {
  EXPECT_LT(count_ticks(timeline_of({{{"1", "2", "3", "4", "1000000000000"}}}, 0).value()), 30'000);
}

TEST(Timeline, PlacesOtherTimesBetweenAndAfterItsOwn) {
  const Labels labels = {{{"10", "20", "30", "60"}}};
  EXPECT_THAT(TimeFinder(timeline_of(labels, 0).value(), labels[0])({"15", "50", "5", "61", "92"}),
              ElementsAre(0.5, testing::DoubleEq(4), testing::IsNan(), 6, 8));
}

TEST(FindTimeline, FindsTheModeAndThePeriodWhereverTheTimeIs) {
  const Sensors sensors(6, 30);
  const Timeline last = timeline_in(sensors.where(single_cells(0.7))).value();
  EXPECT_EQ(std::pair(last.mode, last.period), std::pair(std::size_t{1}, Sensors::kDay));
  const Timeline first = timeline_in(tensor_from({720, 6}, [&](const Cell& cell) {
                           return sensors(cell[1], cell[0]);
                         })).value();
  EXPECT_EQ(std::pair(first.mode, first.period), std::pair(std::size_t{0}, Sensors::kDay));
}

TEST(FindTimeline, RecognisesDaysAndSlotsButNotVariablesAndTimes) {
  const Sensors sensors(12, 90);
  const Timeline folded = timeline_in(tensor_from({12, 90, 24}, [&](const Cell& cell) {
                            return sensors(cell[0], 24 * cell[1] + cell[2]);
                          })).value();
  EXPECT_EQ(folded.mode, 1);
  EXPECT_EQ(folded.slot_mode, 2);
  const Timeline unfolded =
      timeline_in(tensor_from({3, 4, 720}, [&](const Cell& cell) {
        return sensors(4 * cell[0] + cell[1], cell[2]) * std::pow(10, cell[1]);
      })).value();
  EXPECT_EQ(unfolded.mode, 2);
  EXPECT_FALSE(unfolded.slot_mode);
}

TEST(FindTimeline, SeldomTakesTheChanceOrderOfIdsForTime) {
  int found = 0;
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    const auto factor = [&](const Cell& cell, std::size_t mode) {
      return 1 + to_unit(hash(hash(seed, mode), cell[mode]));
    };
    found += timeline_in(tensor_from({8, 20, 12},
                                     [&](const Cell& cell) {
                                       return factor(cell, 0) * factor(cell, 1) * factor(cell, 2);
                                     }))
                 ? 1
                 : 0;
  }
  EXPECT_LE(found, 1);
}

TEST(FindTimeline, ObeysTheSchema) {
  Tensor tensor = Sensors(6, 10).where(single_cells(1));
  tensor.schema.time_mode = 0;
  EXPECT_EQ(timeline_in(tensor).value().mode, 0);
  tensor.schema = {.is_timeless = true};
  EXPECT_FALSE(timeline_in(tensor));
}

TEST(SeriesValues, HaveEveryEntryInOrderOfTimeForAnyLayout) {
  EXPECT_TRUE(rc::check([](std::uint64_t seed) {
    Random random(seed);
    std::vector<std::size_t> shape(1 + random.bits() % 4);
    for (std::size_t& size : shape) size = 2 + random.bits() % 6;
    const double density = random.uniform(0.1, 1);
    Tensor tensor = tensor_from(shape, [&](const Cell& cell) {
      return cell == Cell{} || random.uniform() < density ? random.normal() : NAN;
    });
    Timeline timeline = timeline_of(tensor.labels, random.bits() % shape.size()).value();
    if (seed % 2 == 0) random.shuffle(std::span(timeline.ticks));
    if (seed % 3 == 0) split_entries({1}, tensor, {0.3, 0, seed});
    const SeriesKeys keys(shape, timeline);

    std::map<std::pair<std::uint64_t, std::uint32_t>, float> expected;
    for (const Entry& entry : tensor.entries)
      expected[{keys.key_of(cell_of(entry, tensor)), tick_of(timeline, cell_of(entry, tensor))}] =
          entry.value;
    const SeriesValues values = values_by_series(TensorPart(tensor), timeline, keys, 2);
    std::vector<decltype(expected)::value_type> got;
    for (const SeriesRange& series : values.series) {
      for (const auto [tick, value] : values.points_of(series))
        got.push_back({{series.key, tick}, value});
    }
    RC_ASSERT(std::ranges::equal(got, expected));
  }));
}

GapProfile gaps_in(const Tensor& tensor) {
  return profile_gaps({1}, TensorPart(tensor), timeline_in(tensor).value()).value();
}

TEST(Gaps, AreClassedByLengthAndClosedHoursAreNone) {
  const GapProfile profile = gaps_in(Sensors(10, 40).where([](const Cell& cell) {
    const bool is_closed = cell[1] % 24 < 6;
    return !is_closed && (cell[1] / 24 + cell[0]) % 5 != 2;
  }));
  EXPECT_EQ(profile.open.period(), 18);
  EXPECT_NEAR(profile.by_class[4], 1, 1e-9);  // From 16 to 31 ticks.
}

TEST(Gaps, AreHeldOutInTheirOwnShapeWhateverTheValues) {
  Tensor tensor = Sensors(30, 40).where(std::not_fn(whole_days(0.3)));
  const GapProfile profile = gaps_in(tensor);
  const auto held_out_cells = [&](Tensor copy) {
    const Split split =
        split_entries({2}, copy, {.test_share = 0.1, .holdout = Holdout::kGaps, .gaps = &profile});
    std::vector<Index> cells(split.test.size());
    std::ranges::transform(split.test, cells.begin(), &Entry::index);
    return cells;
  };
  const std::vector<Index> cells = held_out_cells(tensor);
  std::map<Index, std::size_t> of_days;
  for (const auto [sensor, hour, none] : cells) ++of_days[{sensor, hour / 24}];
  const auto whole =
      static_cast<double>(std::ranges::count(of_days, 24, &decltype(of_days)::value_type::second));
  EXPECT_NEAR(static_cast<double>(cells.size()) / static_cast<double>(tensor.entries.size()), 0.1,
              0.025);
  EXPECT_NEAR(24 * whole / static_cast<double>(cells.size()), 0.7, 0.1);

  for (Entry& entry : tensor.entries) entry.value = 1;
  EXPECT_EQ(held_out_cells(tensor), cells);
}

}  // namespace
}  // namespace tenfill
