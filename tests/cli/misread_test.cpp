// Files that are easy to misread, in tests/cases. Each is read rightly, or is refused with advice
// that reads it.

#include <fmt/format.h>

#include <regex>
#include <set>

#include "cli/fixture.hpp"

namespace tenfill {
namespace {

class Misread : public ProgramTest {
 protected:
  using Lines = std::set<std::string>;

  Misread() { create_directory_symlink(TENFILL_CASES, folder / "in"); }

  /// Trains m.npz on a case. Returns the lines that `fill` marks as observed, without that mark.
  Lines observed(const std::string& arguments) const {
    output_of("train -o m.npz in/" + arguments);
    std::istringstream text(output_of("fill m.npz"));
    Lines lines;
    for (std::string line; std::getline(text, line);) {
      if (line.ends_with(",true")) lines.insert(line.substr(0, line.size() - 5));
    }
    return lines;
  }

  /// The case is refused at that place. Returns what is observed under the first advice.
  Lines observed_as_advised(const std::string& name, const std::string& place) const {
    const ProcessResult refusal = run("train in/" + name);
    EXPECT_EQ(refusal.status, 2);
    EXPECT_TRUE(contains(refusal.err, name + place));
    std::smatch advice;
    EXPECT_TRUE(
        std::regex_search(refusal.err, advice, std::regex(R"(--\w+ ("[^"]*"|[\w+,-]*\w))")));
    return observed(name + ' ' + advice.str());
  }

  /// The last id of the cell that `top` lists first.
  std::string latest(const std::string& name, const std::string& fixed) const {
    output_of("train -o m.npz " + name);
    return json_of("top m.npz 3=latest " + fixed).at("top").at(0).at("ids").at(2);
  }

  Json roles(const std::string& arguments) const {
    Json list;
    const Json report = json_of("train -o m.npz in/" + arguments);
    for (const Json& column : report.at("columns")) list.push_back(column.at("role"));
    return list;
  }
};

TEST_F(Misread, IdsComeBackAsTheyWereWritten) {
  EXPECT_EQ(observed("versions-quoted.csv"), (Lines{"a,3.1,1,10", "a,3.10,1,90", "a,3.9.2,1,20"}));
  EXPECT_EQ(observed("versions-like-dates.csv"),
            (Lines{"a,10.15.17,1,10", "a,10.14.16,1,99", "b,12.11.10,1,3", "b,11.12.13,1,3"}));
  EXPECT_EQ(observed("hashes.csv"), (Lines{"0e1234,g,1,3", "0e5678,g,1,30", "12e345,g,1,2",
                                           "00501,g,1,4", "4fa9c1,g,1,5"}));
  folder.write("q", "501,g,1.0\n0,g,1\n0e5678,g,1\n");
  EXPECT_TRUE(
      std::regex_search(output_of("predict m.npz q"),
                        std::regex("\n501,g,1.0,.*,true\n0,g,1,.*,false\n0e5678,.*,true\n")));
}

TEST_F(Misread, TwoSpellingsOfANumberAreNotMergedUnasked) {
  EXPECT_EQ(observed_as_advised("versions.csv", ":3: the ids 1.1 and 1.10").size(), 5);
  EXPECT_EQ(observed_as_advised("postcodes.csv", ":2: the ids 02134 and 2134"),
            (Lines{"a,02134,1,10", "a,2134,1,99", "b,00501,1,3", "b,10001,1,3"}));
  EXPECT_EQ(observed("postcodes.csv --ids value"),
            (Lines{"a,2134,1,54.5", "b,501,1,3", "b,10001,1,3"}));
}

TEST_F(Misread, AnUpdateDoesNotMergeThemEither) {
  folder.write("old", "v,day,ms\n1.1,1,5\n1.2,1,6\n");
  folder.write("new", "v,day,ms\n1.10,2,7\n");
  output_of("train old -o m.npz");
  EXPECT_TRUE(contains(run("eval m.npz new").err, "1.10 is taken as the model's 1.1"));
  expect_failure(2, "train new --from m.npz", "the ids 1.1 and 1.10 are one number");
  EXPECT_EQ(json_of("train new --from m.npz --ids text").at("shape"), Json({3, 2}));
  EXPECT_EQ(json_of("train new --from m.npz --ids value").at("shape"), Json({2, 2}));
}

TEST_F(Misread, NumbersAreBinnedAsTheTimesThatTheyAre) {
  const Lines august = {"a,wind,2020-08-13,1.5", "a,wind,2020-08-14,3", "a,wind,2020-08-15,4"};
  EXPECT_EQ(observed("compact-hour.csv --bin 1d"), august);
  EXPECT_EQ(observed("compact-minute.csv --bin 1d"), august);
  EXPECT_TRUE(
      observed("compact-hour.csv --bin 1d --dates unix").begin()->starts_with("a,wind,2034"));
  EXPECT_EQ(observed("microseconds.csv --bin 1m"),
            (Lines{"/a,duration,2023-11-14T22:13,120.5", "/a,duration,2023-11-14T22:14,99"}));
}

TEST_F(Misread, DaysFollowTheClockAsWrittenOrTheZone) {
  EXPECT_EQ(observed("local-days.csv --bin 1d"),
            (Lines{"a,no2,2024-03-01,10", "a,no2,2024-03-02,50", "a,no2,2024-03-03,90"}));
  EXPECT_EQ(
      observed("clock-change.csv --bin 1d"),
      (Lines{"a,s,2024-03-30,5", "a,s,2024-03-31,50", "a,s,2024-04-01,700", "a,s,2024-04-02,7"}));
  EXPECT_EQ(observed("clock-change.csv --bin 1d --zone Europe/London").size(), 4);
  EXPECT_EQ(
      observed("local-days.csv --bin 1d --zone America/New_York").count("a,no2,2024-02-29,10"), 1);
  folder.write("q", "a,no2,2024-03-01T04:59Z\n");
  EXPECT_TRUE(contains(output_of("predict m.npz q"), "a,no2,2024-02-29,"));
}

TEST_F(Misread, TheLatestIsTheLastInTime) {
  EXPECT_EQ(latest("in/weeks.csv", "user=a"), "W52");
  EXPECT_EQ(latest("in/months.csv", "user=a"), "Dec-24");
  EXPECT_EQ(latest("in/dotted-clock.csv", "var=co"), "2024-02-01T18:00");
  expect_failure(2, "top m.npz site=latest var=co", "have no order in time");
}

TEST_F(Misread, ATimeIsNotTakenAsTheValue) {
  EXPECT_EQ(observed_as_advised("rating-before-time.csv", ":1: the last column holds times")
                .count("1,11,1600090000,3.5"),
            1);
  EXPECT_EQ(observed_as_advised("double-colon.dat", ":1:").count("1,11,1600090000,3"), 1);
}

TEST_F(Misread, EverySummaryNamesTheRoleOfEachColumn) {
  const std::string chosen = "rating-before-time.csv --columns userId,movieId,rating";
  EXPECT_EQ(roles(chosen), Json({"id", "id", "value", "ignored"}));
  const std::string line = "Columns  ids: userId and movieId; value: rating; not used: timestamp\n";
  for (const char* command : {"train in/", "info in/", "eval m.npz in/"})
    EXPECT_TRUE(contains(output_of(command + chosen), line));
  EXPECT_EQ(roles("wide.csv"), Json({"time", "series", "series", "series"}));
  EXPECT_EQ(roles("r-three-columns.txt"), Json({"row_name", "id", "id", "value"}));
}

TEST_F(Misread, RowNamesAreSkipped) {
  EXPECT_EQ(observed("r-three-columns.txt"), (Lines{"1,10,4", "1,11,5", "2,10,3"}));
  const Lines four = {"a,no2,1,4.5", "a,o3,2,5.5", "b,no2,3,6.5"};
  EXPECT_EQ(observed("r-four-columns.txt"), four);
  EXPECT_EQ(observed("r-four-columns.txt --columns site,var,day,val"), four);
}

TEST_F(Misread, ARowOfFullWidthIsData) {
  EXPECT_EQ(observed("hash-first.csv"),
            (Lines{"\"#1 store\",s,1,5", "\"# 2\",s,2,5", "b,s,1,50", "\"#N/A\",s,1,6"}));
  folder.write("q", "# user,service,time\n#1 store,s,1\n# a note\n# 2,s,2\nb,s,1\n");
  for (const auto& [queries, rows] : {std::pair{"in/hash-first.csv", 4}, {"q", 3}})
    EXPECT_EQ(std::ranges::count(output_of(std::string("predict m.npz ") + queries), '\n'),
              rows + 1);
}

TEST_F(Misread, APointThatMayGroupThousandsIsRefused) {
  EXPECT_EQ(observed_as_advised("thousands.csv", ":3:").count("A,y,2024-02-01,1200"), 1);
}

TEST_F(Misread, NeitherAHeaderNorATotalBecomesAnEntry) {
  for (const char* name : {"year-in-header.csv", "numbered-header.csv", "totals.csv"})
    EXPECT_EQ(observed(name).size(), 3) << name;
  EXPECT_TRUE(contains(run("train in/year-in-header.csv").err, "line 1 is taken as the header"));
  EXPECT_TRUE(contains(output_of("train in/totals.csv"), "Skipped  1 row of totals"));
  folder.write("sub",
               "u,s,t,v\na,x,1,1\na,y,2,2\nb,x,1,4\na,Total,Total,3\nb Total,,,4\nb,Total,1,4\n");
  EXPECT_EQ(json_of("info sub").at("skipped").at("totals"), 2);
  EXPECT_TRUE(contains(run("info sub").err, "\"Total\" is read as an id of s"));
  folder.write("numbers", "0,1,2,3\n5,6,7,8\n");
  expect_failure(2, "info numbers", "numbers:1: this line may be a header or a record");
  EXPECT_EQ(json_of("info numbers --header yes").at("entries"), 1);
  EXPECT_EQ(json_of("info numbers --header no").at("entries"), 2);
}

TEST_F(Misread, AMarkMatchesAsPeopleKnowItOrIsReported) {
  const Json info = json_of("info in/fill-value.npy --missing 9.96921e+36 --missing -999");
  EXPECT_EQ(info.at("missing"), 3);
  EXPECT_LT(info.at("values").at("max"), 100);
  EXPECT_EQ(info.at("cautions"),
            Json({"no value matches \"-999\", which was to mark missing cells"}));
  folder.write("nines", "1,5\n2,9999\n3,9999\n4,7\n5,9999\n");
  expect_failure(2, "info nines", "pass --missing 9999");
  EXPECT_EQ(json_of("info nines --signed").at("entries"), 5);
  EXPECT_EQ(observed_as_advised("word-for-missing.csv", ":3:"), Lines{"a,pm25,1,4.1"});
}

TEST_F(Misread, SlicesWithoutAValueAreFilled) {
  for (const auto& [name, cells] : {std::pair{"outage.csv", 36}, {"zero-base.tns", 27}}) {
    observed(name);
    EXPECT_EQ(std::ranges::count(output_of("fill m.npz"), '\n'), cells + 1);
  }
  EXPECT_TRUE(contains(output_of("fill m.npz"), "\n0,0,0,"));
}

TEST_F(Misread, RepeatsMayBeAddedUp) {
  EXPECT_EQ(observed("sales.csv --bin 1d --merge sum"),
            (Lines{"A,x,2024-05-01,3", "A,y,2024-05-01,1"}));
  EXPECT_TRUE(contains(output_of("eval m.npz in/sales.csv"), "added up"));
  folder.write("later", "A,x,2024-05-01 12:00,1\n");
  EXPECT_TRUE(contains(run("train later --from m.npz").err, "replaced, and not added to: 1"));
}

TEST_F(Misread, RawTimesAreRefusedWithALengthThatSuits) {
  std::string text = "user,time,ms\n";
  for (int row = 0; row < 2000; ++row)
    text += fmt::format("u{},{},{}\n", row * 7 % 10, 1'700'000'000 + 251 * row + row * row % 97,
                        1 + row % 3);
  folder.write("log", text);
  expect_failure(2, "train log", "log: time has 2,000 distinct times for 2,000 entries");
  expect_failure(2, "train log --solver nag", "--bin 1h");
  EXPECT_EQ(json_of("train log --bin 1h").at("shape"), Json({10, 140}));
  output_of("train log --time none");
}

TEST_F(Misread, OtherSpellingsAreReadWithAnOption) {
  EXPECT_EQ(observed_as_advised("empty-id.csv", ":3:").count(",vus,1700000000,5"), 1);
  EXPECT_EQ(observed_as_advised("utf16.txt", ":1:"), (Lines{"ann,mail,1,1.5", "ann,web,2,3"}));
  EXPECT_EQ(observed_as_advised("cp1252.csv", ":2:").count("José,mail,1,10"), 1);
  EXPECT_EQ(observed_as_advised("date-and-clock.csv", ":1:"),
            (Lines{"a,no2,2024-03-01T01:00,1", "a,no2,2024-03-02T01:00,2"}));
  EXPECT_EQ(json_of("eval m.npz in/date-and-clock.csv").at("unknown"), 0);
  folder.write("q", "a,no2,2024-03-01,01:00\n");
  expect_failure(2, "predict m.npz q", "--time 3+4");
  EXPECT_TRUE(contains(output_of("predict m.npz q --time 3+4"), ",true"));
}

TEST_F(Misread, EmptySlicesCostNoMoreThanTheEntries) {
  const Json stray = json_of("train in/stray-1970.csv --bin 1h");
  EXPECT_EQ(stray.at("shape"), Json({5, 4, 314}));
  EXPECT_TRUE(contains(stray.at("cautions").at(0), "1970-01-01"));
  EXPECT_EQ(json_of("train in/empty-slices.tns").at("shape"), Json({2, 2, 2}));
}

TEST_F(Misread, AClassifierFindsAThresholdUnlessItsRadiusIsGiven) {
  EXPECT_GE(json_of("hinge train in/threshold.svm -o h.npz").at("train_accuracy"), 0.99);
  EXPECT_GE(json_of("hinge predict h.npz in/threshold.svm").at("accuracy"), 0.99);
  EXPECT_EQ(json_of("hinge train in/threshold.svm --radius 8").at("intercept"), 0);
  EXPECT_EQ(json_of("hinge train in/space-after-colon.svm").at("values"), 4);

  folder.write("from-0",
               std::regex_replace(folder.read("in/threshold.svm"), std::regex(" 1:"), " 0:"));
  expect_failure(2, "hinge predict h.npz from-0", "from-0: the rows have a feature 0");
  EXPECT_GE(json_of("hinge predict h.npz from-0 --shift 1").at("accuracy"), 0.99);
  expect_failure(2, "hinge train from-0 --test in/threshold.svm", "--shift -1");
}

}  // namespace
}  // namespace tenfill
