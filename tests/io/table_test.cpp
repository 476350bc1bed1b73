// Tables as people save them: headers, names, dates and local spellings.

#include <fmt/format.h>
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <numeric>
#include "data/dates.hpp"
#include "data/random.hpp"

#include "data/cells.hpp"
#include "support/refusal.hpp"

#include "support/temp_dir.hpp"
#include "tenfill/io.hpp"
#include "tenfill/text.hpp"

namespace tenfill {
namespace {

using Texts = std::vector<std::string>;
using Refusals = std::vector<std::pair<std::string, std::string>>;

class Tables : public testing::Test {
 protected:
  Tensor read(std::string_view text, const ReadOptions& options = {}) const {
    return read_tensor(dir.write("t", text), options);
  }

  std::string cells(std::string_view text, const ReadOptions& options = {}) const {
    const Tensor tensor = read(text, options);
    std::string result;
    for (const auto& [index, value] : tensor.entries) {
      result += fmt::format("{}|{}|{}={} ", tensor.labels[0][index[0]], tensor.labels[1][index[1]],
                            tensor.labels[2][index[2]], value);
    }
    return result;
  }

  /// The labels that a third column gives.
  Texts times(const Texts& spellings, const ReadOptions& options = {}) const {
    std::string text;
    for (const std::string& spelling : spellings) text += "a;b;" + spelling + ";1\n";
    return read(text, options).labels[2];
  }

  void expect_refused(const Refusals& cases, const ReadOptions& options = {}) const {
    for (const auto& bad : cases)
      EXPECT_TRUE(refuses([&] { read(bad.first, options); }, bad.second));
  }

  TempDir dir;
};

TEST_F(Tables, EverySpellingGivesTheSameCells) {
  for (const char* text : {
           "ann,New York,2011-01-31,1234.5\nbob,Köln,2011-02-01,7\n",
           "user,city,day,ms\nbob,Köln,2011-02-01,7\nann,New York,2011-01-31,1234.5",
           "\xef\xbb\xbfuser;city;day;ms\r\nann;New "
           "York;31.01.2011;1.234,5\r\nbob;Köln;01.02.2011;7\r\n",
           "Report, May 2011,,\n\nuser,city,day,ms\n,,,\nann,New "
           "York,1/31/11,\"1,234.5\"\nbob,Köln,2/1/11,7\n",
           "Response times\nann\tNew York\t31 Jan 2011\t1234,5\nbob\tKöln\tFebruary 1, 2011\t7\n",
           "sep=|\nuser|city|day|ms\nann | New York | 2011/1/31 | 1234.5\nbob|Köln|2011/2/1|7e0\n",
           "\"\",\"u\",\"c\",\"d\",\"ms\"\n\"1\",\"ann\",\"New "
           "York\",2011-01-31,1234.5\n\"2\",\"bob\",\"Köln\",2011-02-01,7\n",
           "#user,city,day,ms\nann,New York,2011-01-31,1234.5,,\n# "
           "bob, in full, is not here, yet\nbob,Köln,2011-02-01,7,,\n",
           "u,c,d,ms\nann,New York,2011-01-31T00:00Z,1234.5\nu,c,d,ms\nbob,Köln,2011-02-01 "
           "01:00+01:00,7\n",
           "user city day ms\nann \"New York\" 2011-01-31 1234.5\nbob   Köln 2011-02-01 7 # late\n",
       }) {
    EXPECT_EQ(cells(text), "ann|New York|2011-01-31=1234.5 bob|Köln|2011-02-01=7 ") << text;
  }
}

TEST_F(Tables, ColumnsAreChosenByNameOrPosition) {
  const std::string text =
      "title,with,five,full,fields\nms,note,Day,user,city\n3,\"a\nb\",9,ann,x\n";
  EXPECT_EQ(cells(text, {.columns = {"user", "city", "day", "ms"}}), "ann|x|9=3 ");
  EXPECT_EQ(read(text, {.columns = {"user", "5", "day", "1"}}).schema,
            (Schema{{"user", "city", "Day"}, "ms"}));
  EXPECT_EQ(cells("3 - 9 ann x\n", {.columns = {"4", "5", "3", "1"}}), "ann|x|9=3 ");
  expect_refused(
      {{"a,b,c,d,e\n1,2,3,4,5\n",
        R"(t:1: there are 5 columns; choose the ids and the value with --columns, by name or position)"}});
  expect_refused({{"a,b,x,d\n1,2,3,4\n", R"(t:1: there is no column named "c")"},
                  {"1,2,3,4\n", "there is no header"},
                  {"a,b,c,d,c\n1,2,3,4,5\n", "several columns are named"}},
                 {.columns = {"a", "b", "c", "d"}});
  expect_refused({{"1,2,3,4\n", "there is no column 9"}}, {.columns = {"1", "2", "3", "9"}});
  expect_refused({{"1,2,3,4\n", "one column twice"}}, {.columns = {"1", "2", "3", "3"}});
}

TEST_F(Tables, NoRecordIsMistakenForATitleOrAHeader) {
  EXPECT_EQ(read("a,b,c,NA\nd,e,f,1\n").missing, 1);
  EXPECT_EQ(read("p,host,ms\n50,a,1\n90,a,2\nmax,a,3\n").entries.size(), 3);
  EXPECT_EQ(cells("#tag,b,c,1\nNA,b,c,2\n"), "#tag|b|c=1 NA|b|c=2 ");
  expect_refused(
      {{"a,b,c\nd,e,f,1\ng,h,i,2\n", "t:1: expected 4 fields"},
       {"1 1 1 1\n2,2,2,2\n3,3,3,3\n", "t:1: expected 4 fields"},
       {"1 1 1 x\n2 2 2 2\n", "t:1: the value \"x\""},
       {"u,s,t,v\n", "only a header"},
       {"u,s,t,v\na,\"x\ny\",c,1\nd,,,1\n", "t:4: an id is empty, in column 2"},
       {"u,s,t,v\na,b,c,1\nd,e,f,1,5\n", "t:3: expected 4 fields"},
       {"u,s,t,v\na,b,c,1\nd,\"e\"e,f,1\n", "t:3: the quoted field \"e\" is followed by"}});
}

TEST_F(Tables, ACommaIsReadOnlyWhereTheFileSettlesIt) {
  EXPECT_EQ(cells("a;b;c;1,234\na;b;d;0,5\n"), "a|b|c=1.234 a|b|d=0.5 ");
  EXPECT_EQ(cells("a;b;c;1,234\na;b;d;0.5\n"), "a|b|c=1234 a|b|d=0.5 ");
  EXPECT_EQ(cells("a;b;1,50;1.234\na;b;2;0,5\n"), "a|b|1.50=1234 a|b|2=0.5 ");
  EXPECT_EQ(cells("a;b;c;1'234.5\na;b;d;12\u202f345\n"), "a|b|c=1234.5 a|b|d=12345 ");
  EXPECT_EQ(cells("a;b;c;1,234\n", {.decimal_mark = ','}), "a|b|c=1.234 ");
  expect_refused(
      {{"a;b;c;7\na;b;d;1,234\n", "t:2: the comma in the value \"1,234\" may mark"},
       {"a;b;c;0,5\na;b;d;0.5\n", "t:2: the value \"0.5\" does not fit the file's decimal comma"}});
}

TEST_F(Tables, WhatShowsOnlyLateIsNotMisread) {
  std::string text;
  for (int row = 0; row < 20000; ++row) text += "a.example;b;31.01.2011;7;\n";
  expect_refused({{text + "a;b;31.01.2011;1,234;\n", "t:20001: the comma in the value"}});
  EXPECT_EQ(
      read(text + "c;b;31.01.2011;8;note\n", {.columns = {"1", "2", "3", "4"}}).entries.size(), 2);
}

TEST_F(Tables, DatesCompareByValue) {
  EXPECT_EQ(times({"2011-03-04 14:05", "3/4/2011 2:05:00 PM", "Fri, 04 Mar 2011 15:05:00 +0100",
                   "04/Mar/2011:07:05:00 -0700", "4-Mar-11 14:05", "2011-03-04T14:05:00.000Z",
                   "12/31/1999 12:00 am", "2011-03-04T14:05:00.250"}),
            (Texts{"1999-12-31", "2011-03-04T14:05", "2011-03-04T14:05:00.25"}));
  EXPECT_EQ(times({"Feb 2011", "January-2011"}), (Texts{"2011-01-01", "2011-02-01"}));
  EXPECT_EQ(times({"9:00", "10:30:00", "09:00"}), (Texts{"09:00", "10:30"}));
  EXPECT_EQ(times({"b", "10", "1.2.10", "9", "01/02/2011", "1e999"}),
            (Texts{"9", "10", "01/02/2011", "1.2.10", "1e999", "b"}));
  EXPECT_EQ(times({"01/02/2011"}, {.dates = DateOrder::kDayFirst}), Texts{"2011-02-01"});
  EXPECT_EQ(times({"01/02/2011"}, {.like = Schema{.dates = DateOrder::kMonthFirst}}),
            Texts{"2011-01-02"});
  EXPECT_EQ(times({"01/02/2011"}, {.dates = DateOrder::kNone}), Texts{"01/02/2011"});
  expect_refused(
      {{"a,b,1/1/2011,1\na,b,01/02/2011,1\n",
        "t:2: the date \"01/02/2011\" may have the day or the month first"},
       {"a,b,13/1/2011,1\na,b,1/13/2011,1\n",
        R"(t:2: the date "1/13/2011" has the month first, but "13/1/2011" on )"},
       {"a,b,2011-02-28,1\na,b,2011-02-29,1\n", "t:2: the id \"2011-02-29\" is no valid date"}});
}

TEST_F(Tables, BinsKeepTheirEmptySlices) {
  const ReadOptions quarters = {.bin_seconds = parse_duration("15m")};
  EXPECT_EQ(times({"2011-01-31 23:44:59.9", "2/1/2011 0:01", "1/31/2011 23:30", "1296518460",
                   "1296518460000.5"},
                  quarters),
            (Texts{"2011-01-31T23:30", "2011-01-31T23:45", "2011-02-01"}));
  EXPECT_EQ(times({"20110109", "2011-01-10"}, {.bin_seconds = parse_duration("1w")}),
            (Texts{"2011-01-03", "2011-01-10"}));
  expect_refused({{"a,b,17,1\n", "t:1: the id \"17\" cannot be binned"}}, quarters);
  for (const char* text : {"15", "m", "0m", "1.5h", "1M", "99999999999999999999s"}) {
    EXPECT_TRUE(refuses([&] { parse_duration(text); }, "as in 15m"));
  }
}

RC_GTEST_PROP(Dates, ALabelReadsBackAndSortsAsItsTime, (std::uint64_t seed)) {
  Random random(seed);
  const auto draw = [&] { return static_cast<std::int64_t>(random.uniform(-5e10, 2e11)); };
  const std::int64_t first = draw() / 60 * 60;
  const std::int64_t second = random.uniform() < 0.5 ? draw() : first + 1;
  RC_ASSERT(to_moment(*parse_stamp(date_label(second)), DateOrder::kAuto)->seconds == second);
  RC_ASSERT((date_label(first) < date_label(second)) == (first < second));
}

TEST_F(Tables, ADeclaredShapeKeepsItsEmptySlices) {
  EXPECT_EQ(read("sptensor\n3\n2 1 3\n1\n1 1 2 5\n").labels,
            (Labels{{{"1", "2"}, {"1"}, {"1", "2", "3"}}}));
  EXPECT_EQ(read("// GenTen\nsptensor\n3\n2 1 1\n1\n0 0 0 5\n").labels,
            (Labels{{{"0", "1"}, {"0"}, {"0"}}}));
  EXPECT_EQ(cells("sptensor indices-start-at-one\n3\n2 2 2\n1\n2 1 2 5\n"), "2|1|2=5 ");
  EXPECT_EQ(TensorPart(read("3\n4\t5\t6\n1\t1\t2\t5\n")).shape(), (Shape{4, 5, 6}));
  expect_refused(
      {{"sptensor\n3\n2 2 2\n2\n1 1 1 5\n", "declares 2 entries, and there are 1"},
       {"3\n2 2 2\n1 1 1 5\n1 3 1 5\n", "t:4: the id \"3\" is outside the declared size of 2"},
       {"3\n2 2 2\n0 2 1 5\n", "t:2: the ids count from 0"},
       {"sptensor\n9\n2 2 2 2 2 2 2 2 2\n1\n", "t:2: the tensor has 9 modes"},
       {"sptensor\n3\n2 2\n", "t:3: expected the 3 sizes"}});
}

TEST_F(Tables, HaveOneToEightIds) {
  const auto sizes = [&](std::string_view text, const ReadOptions& options = {}) {
    return sizes_of(read(text, options).labels);
  };
  using Sizes = std::vector<std::size_t>;
  EXPECT_EQ(sizes("hour,degrees\n1,-2.5\n2,-1\n3,4\n"), Sizes{3});
  EXPECT_EQ(sizes("ann,jaws,4\nbob,jaws,5\n"), (Sizes{2, 1}));
  EXPECT_EQ(sizes("1 1 1 1 1 1 1 2 0.5\n2 1 1 1 1 1 1 1 3\n"), (Sizes{2, 1, 1, 1, 1, 1, 1, 2}));
  EXPECT_EQ(sizes("sptensor\n4\n2 3 4 5\n1\n1 1 1 1 5\n"), (Sizes{2, 3, 4, 5}));
  EXPECT_EQ(sizes("a,b,c,d,value\nx,y,z,1,2\nx,y,z,2,2\n"), (Sizes{1, 1, 1, 2}));
  EXPECT_EQ(sizes("a,b,c,d,ms\nx,y,z,1,2\nx,y,z,2,2\n", {.columns = {"d", "a", "b", "c", "ms"}}),
            (Sizes{2, 1, 1, 1}));
}

TEST_F(Tables, TheOrderOfTheRowsOfManyIdsDoesNotMatter) {
  std::vector<std::string> rows;
  Random random(1);
  for (int n = 0; n < 500; ++n) {
    for (int mode = 0; mode < 5; ++mode)
      (mode == 0 ? rows.emplace_back() : rows.back()) += std::to_string(random.bits() % 3) + ' ';
    rows.back() += std::to_string(n) + '\n';
  }
  const Tensor tensor = read(std::accumulate(rows.begin(), rows.end(), std::string()));
  EXPECT_GT(tensor.merged, 200);
  EXPECT_TRUE(std::ranges::is_sorted(tensor.entries, {},
                                     [&](const Entry& entry) { return cell_of(entry, tensor); }));
  random.shuffle(std::span(rows));
  const Tensor shuffled = read(std::accumulate(rows.begin(), rows.end(), std::string()));
  EXPECT_TRUE(shuffled.entries == tensor.entries && shuffled.prefixes == tensor.prefixes);
}

TEST_F(Tables, NegativeValuesAreDataUnlessTheyLookLikeAMark) {
  const std::string signs = "1,4\n2,-0.3\n3,-1\n4,2\n";
  EXPECT_TRUE(read(signs).schema.is_signed);
  EXPECT_TRUE(read("1,4\n2,\u22120.3\n3,\u22121\n4,2\n").entries == read(signs).entries);
  EXPECT_TRUE(read("1;4\n2;\u22120,3\n3;\u22121\n4;2\n").entries == read(signs).entries);
  expect_refused({{"1,4\n2,-1\n3,-1\n",
                   "t:2: the value -1 is negative, and no other value is; if it marks a missing "
                   "cell, pass --missing -1, and if it is data, pass --signed"},
                  {signs + "5,-999\n", "t:5: the value -999"}});
  EXPECT_EQ(read(signs + "5,-999\n", {.missing = -999}).missing, 1);
  EXPECT_EQ(read(signs + "5,-999\n", {.is_signed = true}).entries.size(), 5);
  EXPECT_EQ(read("1,4\n2,-1\n", {.like = read(signs).schema}).entries.size(), 2);
}

TEST_F(Tables, QueriesAreMatchedByName) {
  const ReadOptions like = {.like = Schema{{"user", "city", "shift"}, "ms"}};
  const auto ids = [&](std::string_view text) {
    return read_queries(dir.write("q", text), like).labels;
  };
  EXPECT_EQ(ids("note,SHIFT,city,user\nx,late,rome,ann\n"),
            (Labels{{{"ann"}, {"rome"}, {"late"}}}));
  EXPECT_EQ(ids("user,city,shift\nann,rome,late\n7,80,late\n8,443,late\n")[0].size(), 3);
  EXPECT_EQ(ids("ann,rome,late\nbob,rome,late\n")[0], (Texts{"ann", "bob"}));
  EXPECT_TRUE(
      refuses([&] { ids("user,town,shift\nann,rome,late\n"); }, "no column named \"city\""));
  EXPECT_TRUE(refuses([&] { ids("a,b,c\nann,rome,1\n"); }, "no column named \"user\""));
  EXPECT_EQ(cells("shift,x,ms,city,user\nlate,1,2,rome,ann\n", like), "ann|rome|late=2 ");
}

TEST_F(Tables, QuotedLineEndsSurviveChunks) {
  std::string text = "u,s,t,note,v\n";
  for (int row = 0; row < 20000; ++row)
    text += fmt::format("{},5\" x,1,\"one\n\"\"two\"\",\n3,4,5,6,7\",2\n", row);
  const ReadOptions options = {.threads = 3, .columns = {"u", "s", "t", "v"}};
  EXPECT_EQ(TensorPart(read(text, options)).shape(), (Shape{20000, 1, 1}));
  expect_refused({{text + "1,1,1,,x\n", "t:60002: the value"}}, options);
}

TEST_F(Tables, CellsBeyond2To32StayDistinct) {
  std::string text;
  for (int id = 0; id < 2048; ++id) text += fmt::format("{0} {0} {0} 1\n", id);
  const Tensor tensor = read(text + "1024 0 0 2\n");  // Its linear index is 2^32, or 0 in 32 bits.
  EXPECT_EQ(tensor.entries.size(), 2049);
}

RC_GTEST_PROP(CsvField, ReadsBackAsTheSameId, (std::uint64_t seed)) {
  constexpr auto kParts =
      std::to_array<std::string_view>({"=", "+", "-", "@", "'", "\"", ",", ";", "|", "#", "\x1b",
                                       "\n", "\t", "\xc2\x9b", "é", "x y", "<", "\\"});
  Random random(seed);
  std::string id;
  for (std::uint64_t n = 1 + random.bits() % 4; n > 0; --n)
    id += kParts[random.bits() % kParts.size()];
  const std::string field = csv_field(id);
  RC_ASSERT(field == printable(field) && field.find_first_of("=+-@") != 0U);
  const TempDir dir;
  RC_ASSERT(read_tensor(dir.write("t", "u,s,t,v\n" + field + ",1,1,1\n")).labels[0] == Texts{id});
}

}  // namespace
}  // namespace tenfill
