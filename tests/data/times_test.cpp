#include <fmt/format.h>
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <algorithm>

#include "data/clock.hpp"
#include "data/random.hpp"
#include "data/spellings.hpp"
#include "data/time_order.hpp"

namespace tenfill {
namespace {

using Spellings = std::vector<std::string>;

TEST(TimeKeys, RiseWithTime) {
  for (const Spellings& labels : std::vector<Spellings>{
           {"-1", "007", "1e1"},
           {"W1", "W9", "W10", "w52"},
           {"week 9", "week 10"},
           {"2023-W52", "2024-W1", "2024-W10"},
           {"Q4 2023", "Q1 2024"},
           {"2023-12", "2024-01"},
           {"Dec-99", "Jan-00"},
           {"Nov-23", "Dec-23", "Jan-24"},
           {"Jan-30", "Jan-31", "Feb-01"},
           {"30-Jan", "31-Jan", "1-Feb"},
           {"February", "March", "December"},
           {"t1899", "t2024", "t2100"},
           {"12/31/2023", "1/2/2024"},
           {"9:00", "10:00"},
           {"-1 days +23:00:00", "0:30:00", "1 day, 2:00:00", "9 days", "10 days 00:00:00.5"}}) {
    const std::vector<double> keys = time_keys(labels).value_or(std::vector<double>(2));
    EXPECT_EQ(std::ranges::adjacent_find(keys, std::greater_equal()), keys.end()) << labels[0];
  }
}

TEST(TimeKeys, AreAbsentWhereNamesHaveNoOrder) {
  for (const Spellings& labels : std::vector<Spellings>{{"early", "late"},
                                                        {"Mon", "Tue"},
                                                        {"1", "x"},
                                                        {"W1", "Q2"},
                                                        {"Q4-23", "Q1-24"},
                                                        {"1.25h", "1.5h"},
                                                        {"1/2/2024", "2/1/2024"}}) {
    EXPECT_FALSE(time_keys(labels)) << labels[0];
  }
}

TEST(Clocks, KeepTheHourThatRepeatsUnlessAZoneIsNamed) {
  const Moment summer = parse_iso_moment("2024-10-27T01:30+01:00", false).value();
  const Moment winter = parse_iso_moment("2024-10-27T01:30Z", false).value();
  Clock utc("", 3600);
  EXPECT_EQ(utc(winter) - utc(summer), 3600);
  Clock london("Europe/London", 3600);
  EXPECT_EQ(date_label(london(summer)), "2024-10-27T01:00");
  EXPECT_EQ(date_label(london(winter)), "2024-10-27T01:00");
}

RC_GTEST_PROP(Times, AreOneMomentInEverySpelling, (std::uint64_t seed)) {
  Random random(seed);
  const auto seconds = static_cast<std::int64_t>(random.uniform(2e8, 4e9)) / 60 * 60 + 7;
  for (const std::int64_t ticks : {1, 1000, 1'000'000, 1'000'000'000})
    RC_ASSERT(numeric_moment(seconds * ticks + ticks / 2, DateOrder::kUnix).value().seconds ==
              seconds);

  const std::string iso = date_label(seconds);
  std::string digits = iso;
  std::erase_if(digits, [](char c) { return c < '0' || c > '9'; });
  for (const auto& [length, unit] : {std::pair{8, 86400}, {10, 3600}, {12, 60}, {14, 1}}) {
    RC_ASSERT(
        numeric_moment(std::stoll(digits.substr(0, length)), DateOrder::kCompact).value().seconds ==
        seconds / unit * unit);
  }
  const auto by_stamp = [](const std::string& text) {
    return to_moment(parse_stamp(text).value(), DateOrder::kAuto).value().in_utc();
  };
  RC_ASSERT(by_stamp(digits.insert(8, "T")) == seconds);
  for (const char* ending : {"", "Z", ".000+05:30", " -0800", " UTC"}) {
    const std::optional<Moment> quick = parse_iso_moment(iso + ending, false);
    RC_ASSERT(!quick || quick->in_utc() == by_stamp(iso + ending));
  }
  RC_ASSERT(parse_iso_moment(iso + "+05:30", false).value().in_utc() == seconds - 19800);
}

RC_GTEST_PROP(NumbersAsIds, SortAndMatchByValue, (std::uint64_t seed)) {
  Random random(seed);
  const auto draw = [&] {
    return static_cast<double>(static_cast<int>(random.bits() % 41) - 20) / 8;
  };
  const double first = draw();
  const double second = draw();
  const std::string a = fmt::format("{:+.4e}", first);
  const std::string b = fmt::format("{:08.3f}", second);
  RC_ASSERT(first == second || label_less(a, b) == (first < second));
  RC_ASSERT((find_ids({a}, {b, "x"}, Ids::kAuto)[0] == 0) == (first == second));
  RC_ASSERT(find_ids({a}, {b}, Ids::kText)[0] == kUnknownRow);
  RC_ASSERT(find_ids({a}, {fmt::format("{:.5f}", first), fmt::format("{:.6f}", first)},
                     Ids::kAuto)[0] == kUnknownRow);
}

}  // namespace
}  // namespace tenfill
