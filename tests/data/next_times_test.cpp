#include "data/next_times.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "data/dates.hpp"
#include "data/timeline.hpp"
#include "tenfill/error.hpp"

namespace tenfill {
namespace {

using testing::ElementsAre;

std::vector<std::string> two_after(const std::vector<std::string>& labels,
                                   std::vector<std::uint32_t> counts = {}) {
  return next_times(timeline_of({{labels}}, 0).value(), {labels, std::move(counts)}, 2);
}

TEST(NextTimes, GoOnAsTheLabelsAreSpelt) {
  EXPECT_THAT(two_after({"8", "9"}), ElementsAre("10", "11"));
  EXPECT_THAT(two_after({"-30", "-20", "-10"}), ElementsAre("0", "10"));
  EXPECT_THAT(two_after({"0.1", "0.2", "0.3"}), ElementsAre("0.4", "0.5"));
  EXPECT_THAT(two_after({"007", "008"}), ElementsAre("009", "010"));
  EXPECT_THAT(two_after({"t10", "t8", "t9"}), ElementsAre("t11", "t12"));
  EXPECT_THAT(two_after({"2024-02-28T22:00", "2024-02-28T23:00"}),
              ElementsAre("2024-02-29", "2024-02-29T01:00"));
  EXPECT_THAT(two_after({"20231230", "20231231"}), ElementsAre("20240101", "20240102"));
  EXPECT_THAT(two_after({"1700000000000", "1700000060000"}),
              ElementsAre("1700000120000", "1700000180000"));
}

TEST(NextTimes, FollowTheCalendar) {
  EXPECT_THAT(two_after({"2023-11-01", "2023-12-01", "2024-01-01"}),
              ElementsAre("2024-02-01", "2024-03-01"));
  EXPECT_THAT(two_after({"2023-12-31", "2024-01-31", "2024-02-29"}),
              ElementsAre("2024-03-31", "2024-04-30"));
  EXPECT_THAT(two_after({"2023-04-01", "2023-07-01", "2023-10-01"}),
              ElementsAre("2024-01-01", "2024-04-01"));
  EXPECT_THAT(two_after({"2021-01-01", "2022-01-01", "2023-01-01", "2024-01-01"}),
              ElementsAre("2025-01-01", "2026-01-01"));
  EXPECT_THAT(two_after({"2024-01-01", "2024-01-31", "2024-03-01", "2024-03-31"}),
              ElementsAre("2024-04-30", "2024-05-30"));
}

TEST(NextTimes, TurnTheYearInNamesOfMonthsQuartersAndWeeks) {
  EXPECT_THAT(two_after({"2022-10", "2022-11"}), ElementsAre("2022-12", "2023-01"));
  EXPECT_THAT(two_after({"202211", "202212"}), ElementsAre("202301", "202302"));
  EXPECT_THAT(two_after({"2023Q2", "2023Q3"}), ElementsAre("2023Q4", "2024Q1"));
  EXPECT_THAT(two_after({"2020-W51", "2020-W52"}), ElementsAre("2020-W53", "2021-W01"));
  EXPECT_THAT(two_after({"2023-W51", "2023-W52"}), ElementsAre("2024-W01", "2024-W02"));
  EXPECT_THAT(timeline_of({{{"2022-11", "2022-12", "2023-01", "2023-03"}}}, 0).value().ticks,
              ElementsAre(0, 1, 2, 4));
}

TEST(NextTimes, BeginAfterTheLastEntriesAndSkipClosedDays) {
  EXPECT_THAT(two_after({"1", "2", "3", "4"}, {5, 5, 0, 0}), ElementsAre("3", "4"));
  constexpr std::int64_t kMonday = 19723;  // 2024-01-01
  std::vector<std::string> weekdays;
  for (std::int64_t day = 0; day < 28; ++day) {
    if (day % 7 < 5) weekdays.push_back(date_label((kMonday + day) * kDaySeconds));
  }
  EXPECT_THAT(two_after(weekdays), ElementsAre("2024-01-29", "2024-01-30"));
  std::vector<std::string> hours;
  for (std::int64_t hour = 0; hour < std::int64_t{28} * 24; ++hour) {
    if (hour / 24 % 7 < 5 && hour % 24 >= 9 && hour % 24 < 17)
      hours.push_back(date_label(kMonday * kDaySeconds + 3600 * hour));
  }
  EXPECT_THAT(two_after(hours), ElementsAre("2024-01-29T09:00", "2024-01-29T10:00"));
}

TEST(NextTimes, AreRefusedWhereCountingWouldMislead) {
  EXPECT_THROW(two_after({"Dec-24", "Feb-25", "Jan-25"}), InputError);
}

}  // namespace
}  // namespace tenfill
