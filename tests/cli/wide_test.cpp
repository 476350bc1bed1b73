// Table in, same table out.

#include <fmt/format.h>

#include <regex>

#include "cli/fixture.hpp"
#include "support/series.hpp"

namespace tenfill {
namespace {

class Wide : public ProgramTest {
 protected:
  /// Whether `filled` is `table`, with a number in the place of each `@`.
  static testing::AssertionResult is_filled(const std::string& filled, const std::string& table) {
    const std::string literal = std::regex_replace(table, std::regex(R"([.+|()\\])"), R"(\$&)");
    const std::regex pattern(std::regex_replace(literal, std::regex("@"), R"(-?\d+([.,]\d+)?)"));
    if (std::regex_match(filled, pattern)) return testing::AssertionSuccess();
    return testing::AssertionFailure() << filled << "\nis not\n" << table;
  }

  void write(const std::string& name, const std::string& table, const std::string& gap = "") const {
    folder.write(name, std::regex_replace(table, std::regex("@"), gap));
  }

  std::string filled(const std::string& options = "") const {
    output_of("train t -o m.npz " + options);
    return output_of("fill m.npz");
  }

  const std::string plain =
      "Time,web2,web10,0042\n"
      "2024-01-01 03:00,12.50,@,1234.56789012345\n"
      "2024-01-01 01:00,@,3.10,1200.0\n"
      "2024-01-01 02:00,@,@,@\n"
      "2024-01-01 04:00,13,3.3,1.2e3\n";
};

TEST_F(Wide, AnEmptySeriesAfterTheTimeIsNoClock) {
  const std::string table =
      "time,a,b,c\n2024-01-01,@,1.5,2.25\n2024-01-02,@,@,2.5\n2024-01-03,@,1.75,2.75\n";
  write("t", table);
  EXPECT_TRUE(is_filled(filled(), table));
}

TEST_F(Wide, ASeriesThatEndsEarlyIsNoClock) {
  const std::string table =
      "time,a,b\n2024-01-01 00:00,30.03,2.25\n2024-01-01 01:00,@,2.5\n2024-01-01 02:00,@,2.75\n"
      "2024-01-01 03:00,@,2.25\n";
  write("t", table);
  EXPECT_TRUE(is_filled(filled(), table));
}

TEST_F(Wide, OnlyTheGapsChange) {
  for (const auto& [table, gap, options] : std::vector<std::array<std::string, 3>>{
           {plain, "", ""},
           {plain, "NA", ""},
           {plain, "-999", "--missing -999"},
           {plain, "no data", "--missing 'No data'"},
           {"\xef\xbb\xbfReport;;\r\n\r\nZeit;a;b\r\n13.01.2024;1,5;@\r\n14.01.2024;@;1.200,"
            "5\r\nSumme;1,5;1.200,5",
            "", ""},
           {"\"\",\"day\",\"a\",\"b\"\n\"1\",\"1/13/24\",\"@\",2.5\n# "
            "note\n\"2\",\"1/14/24\",\"4\",@\n",
            "NA", ""},
           {",a,b,c\n0,1.5,@,2\n1,@,2.5,3\n2,1.5,2.5,@\n", "", ""},
           {",1001,1002\n2024-01-01,1,@\n2024-01-02,@,2\n2024-01-03,3,2\n", "", ""},
           {"month\ta\tb\nDec-23\t@\t1\nJan-24\t2\t@\n", "", ""},
           {"a,when,b\n1,W9,@\n@,W10,2\n", "", "--wide --time when"},
           {"date,clock,a,b\n2024-03-01,01.00.00,1,@\n2024-03-01,02.00.00,@,2\n", "",
            "--time date+clock"},
           {"t,a,b\n2024-10-27 01:00,1.5,@\n2024-10-27 01:00,@,2\n", "", "--wide"},
           {"a,b,day\n1.5,@,2024-01-01\n@,2.5,2024-01-02\n", "", ""},
           {"t,a,note,b,more\n1,1,\"x, \"\"y\"\"\",@,\n2,@,,2,z\n", "", "--wide"},
           {"t;a;b\n2024-01-01;1\u00a0200,5;@\n2024-01-02;@;2 300\n", "", ""},
           {",0,1\n2024-01-01,1.5,@\n2024-01-02,@,2\n2024-01-03,3,2\n", "", ""},
           {"Date,Time,a,b\n2024-01-01,00:00,1.5,@\n2024-01-01,01:00,1.6,2\n", "", ""},
           {"time,a,b\n,degC,hPa\n2024-01-01,1.5,@\n2024-01-02,@,2\n", "", ""},
           {"t,a,b\n2024-01-01,1.5,@\n2024-01-02,@,2\n2024-01-03,1,2\nMax,1.5,2\n", "", ""},
           {"week,a,b\nW1,@,@\nW2,1.5,2\nW3,2.5,3\n", "", ""},
           {"1,5,@,7\n2,@,@,6\n", "", "--wide"},
           {"1,5,@\n2,@,6\n", "", "--wide"},
           {"t,only\n1,5\n2,@\n", "", "--wide"}}) {
    SCOPED_TRACE(table);
    write("t", table, gap);
    EXPECT_TRUE(is_filled(filled(options), table));
  }
}

TEST_F(Wide, IsRecognisedOnlyWhereThatIsClear) {
  const auto is_wide = [&](const std::string& text) {
    folder.write("t", text);
    return json_of("info t").at("wide").get<bool>();
  };
  EXPECT_FALSE(is_wide("day,store,item,qty\n2024-01-01,1,7,5\n2024-01-02,1,7,6\n"));
  EXPECT_FALSE(is_wide("day,depth,degrees\n2024-01-01,0.5,5\n2024-01-01,1.5,6\n"));
  EXPECT_FALSE(is_wide("1 0.5 0.25 3\n2 1.5 0.75 4\n"));
  folder.write("t", "day,a,b,c\n2024-01-01,1,7,5\n2024-01-02,2,9,6\n");
  expect_failure(
      2, "info t",
      "pass --wide if they are, or else name the ids and the value with --columns day,a,b,c");
  EXPECT_FALSE(json_of("info t --bin 1w").at("wide"));
  folder.write("t", "site,2021,2022,2023\nx,1.5,2,3\ny,2.5,3,4\n");
  expect_failure(2, "info t", "transpose it");
  folder.write("t", "t,a,a\n2024-01-01,1.5,2\n2024-01-02,2.5,3\n");
  expect_failure(2, "info t", "two series are named \"a\"");

  std::string counts = "t,a,b,c,d\n";
  std::string sorted_by_store = counts;
  for (int hour = 0; hour < 500; ++hour) {
    const auto row = [&](int time) {
      return fmt::format("2024-01-{:02} {:02}:00,{},3,{},4\n", 1 + time / 24, time % 24, hour / 250,
                         hour % 7);
    };
    counts += row(hour);
    sorted_by_store += row(hour % 250);
  }
  EXPECT_TRUE(is_wide(counts));
  folder.write("t", sorted_by_store);
  expect_failure(2, "info t", "its times repeat");
}

TEST_F(Wide, NeitherIdsNorMeasurementsPassAsTheOther) {
  std::string sites = "time,site,a,b\n";
  std::string versions = "time,version,ms\n";
  std::string stores = "day,store,sales\n";
  std::string zoned = "time,a,b\n";
  for (int row = 0; row < 28; ++row) {
    const std::string day = fmt::format("2024-02-{:02}", 1 + row);
    sites += fmt::format("{},x,{}.5,{}\n", day, row * row % 29, row);
    versions += fmt::format("{},{},{}.5\n", day, row % 2 == 0 ? "3.1" : "3.2", row);
    stores += fmt::format("{},{},{}\n", day, 101 + row % 5, row);
    zoned += fmt::format("{} {:02}:00 CET,{}.5,1\n", day, row % 24, row * row % 29);
  }
  for (const std::string& unclear : {sites, versions, stores}) {
    folder.write("t", unclear);
    expect_failure(2, "info t", "pass --wide");
    EXPECT_TRUE(json_of("info t --wide").at("wide"));
  }
  folder.write("t", zoned);
  EXPECT_TRUE(json_of("info t").at("wide"));
}

TEST_F(Wide, FillReplacesItsOwnOutputAndNotTheData) {
  write("t", plain, "-999");
  filled("--missing -999");
  expect_failure(2, "fill m.npz -o t", "it is not replaced");
  folder.write("april", "Time,web2,web10,0042\n2023-04-01 01:00,1,2,3\n");
  expect_failure(2, "fill m.npz -o april", "it is not replaced");
  expect_failure(2, "fill m.npz -o out.tsv", "which is no tab");
  for (int again = 0; again < 2; ++again) output_of("fill m.npz -o out.csv");
}

TEST_F(Wide, WithoutItsTextAModelStillGivesTheShape) {
  write("t", plain);
  const std::string shape =
      "Time,web2,web10,0042\n2024-01-01T01:00,@,@,@\n2024-01-01T02:00,@,@,@\n"
      "2024-01-01T03:00,@,@,@\n2024-01-01T04:00,@,@,@\n";
  for (const char* options : {"--factors-only", "--solver als"}) {
    EXPECT_TRUE(is_filled(filled(options), shape));
    EXPECT_EQ(folder.read("m.npz").find("1234.567"), std::string::npos);
    EXPECT_TRUE(is_filled(output_of("fill m.npz --data t"), plain));
  }
  EXPECT_TRUE(is_filled(filled("--bin 2h"),
                        "Time,web2,web10,0042\n2024-01-01,@,3.1,1200\n"
                        "2024-01-01T02:00,12.5,@,@\n2024-01-01T04:00,13,3.3,1200\n"));
  EXPECT_EQ(output_of("fill m.npz series=web10 Time=latest"), "Time,web10\n2024-01-01T04:00,3.3\n");
}

TEST_F(Wide, AColumnThatIsLeftOutStaysOutOfTheModel) {
  const std::string table = "t,name,a,b\n1,secret,1.5,@\n2,secret,@,2.5\n";
  write("t", table);
  EXPECT_TRUE(is_filled(filled("--wide --columns t,a,b"), "t,a,b\n1,1.5,@\n2,@,2.5\n"));
  EXPECT_EQ(folder.read("m.npz").find("secret"), std::string::npos);
}

TEST_F(Wide, AnUpdateAddsItsRowsAndReplacesThoseOfTheSameTime) {
  write("t", "day,b,a\n1/13/24,1.50,@\n1/14/24,@,2.0\n1/15/24,3.0,4.0");
  filled();
  write("more", "day,b,a\n1/16/24,@,6.0\n1/14/24,2.50,@\n");
  output_of("train more --from m.npz -o m.npz");
  EXPECT_TRUE(
      is_filled(output_of("fill m.npz"),
                "day,b,a\n1/13/24,1.50,@\n1/14/24,2.50,2\n1/15/24,3.0,4.0\n1/16/24,@,6.0\n"));
  write("more", "day,c,a\n1/16/24,7,@\n");
  output_of("train more --from m.npz -o m.npz");
  EXPECT_TRUE(is_filled(output_of("fill m.npz day=latest"), "day,b,a,c\n2024-01-16,@,6,7\n"));
}

TEST_F(Wide, LaterFilesMayBeWideOrLong) {
  write("t", plain);
  folder.write("long", "series,Time,value\nweb2,2024-01-01T02:00,12\n");
  EXPECT_EQ(json_of("train t --test long -o m.npz").at("test").at("entries"), 1);
  EXPECT_EQ(json_of("eval m.npz t").at("entries"), 7);
  EXPECT_TRUE(contains(output_of("predict m.npz long"), "series,Time,prediction,known\nweb2,"));
}

TEST_F(Wide, PartsAreOneTable) {
  write("a", "t,x,y\n1,1.50,@\n2,@,2.50");
  write("b", "t,x,y\n3,@,1.0\n");
  output_of("train a b -o m.npz");
  EXPECT_TRUE(is_filled(output_of("fill m.npz"), "t,x,y\n1,1.50,@\n2,@,2.50\n3,@,1.0\n"));
}

TEST_F(Wide, TextStaysText) {
  write("t", "t,=1+1,\"a\x1b,\"\"\"\n1,-1.5,@\n2,@,-2.5\n3,2,-3\n");
  EXPECT_TRUE(is_filled(filled(), "t,'=1+1,\"a\\x1b,\"\"\"\n1,-1.5,@\n2,@,-2.5\n3,2,-3\n"));
}

class WideGaps : public ProgramTest {
 protected:
  /// Six sensors by the hour, with lost days and cells. `rows` says in which order the hours come.
  void write_table(const std::string& name, const std::vector<std::uint32_t>& rows) const {
    const Sensors sensors(6, 12);
    std::string text = "time,a,b,c,d,e,f\n";
    for (const std::uint32_t hour : rows) {
      text += fmt::format("2024-03-{:02} {:02}:00", 1 + hour / 24, hour % 24);
      for (Cell cell = {0, hour}; cell[0] < 6; ++cell[0])
        text += whole_days(0.1)(cell) || single_cells(0.1)(cell)
                    ? ","
                    : fmt::format(",{:.3f}", sensors(cell[0], hour));
      text += '\n';
    }
    folder.write(name, text);
  }
};

TEST_F(WideGaps, AreScoredByLengthAndFilledAlikeForAnyOrderOfTheRows) {
  std::vector<std::uint32_t> hours(288);
  std::iota(hours.begin(), hours.end(), 0);
  write_table("t.csv", hours);
  Random(1).shuffle(std::span(hours));
  write_table("shuffled.csv", hours);
  const std::string summary = output_of("train t.csv --max-iters 5 -o m.npz");
  for (const char* part : {"Held out pieces like the data's own gaps", "with a period of 24 slices",
                           "  interpolation", "  last value", "MAE by gap", "  1 slice"})
    EXPECT_TRUE(contains(summary, part));
  EXPECT_TRUE(contains(output_of("info m.npz"), "corrected from the observed"));

  const Json flat = json_of("train shuffled.csv --max-iters 5 -o s.npz").flatten();
  for (const char* key :
       {"/baselines/interpolation/rmse", "/baselines/last_value/mae", "/by_gap/0/mae",
        "/by_gap/0/share_of_missing", "/time/period", "/members/1/rank", "/seconds/correction"})
    EXPECT_TRUE(flat.value(key, Json()).is_number()) << key;
  output_of("fill m.npz -o m.npy");
  output_of("fill s.npz -o s.npy");
  EXPECT_TRUE(folder.read("m.npy") == folder.read("s.npy"));
}

}  // namespace
}  // namespace tenfill
