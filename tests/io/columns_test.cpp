#include <fmt/format.h>
#include <gtest/gtest.h>
#include <sys/stat.h>
#include <zlib.h>

#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "io/chunk_reader.hpp"
#include "support/refusal.hpp"
#include "support/temp_dir.hpp"
#include "tenfill/io.hpp"
#include "tenfill/limits.hpp"

namespace tenfill {
namespace {

using namespace std::string_literals;
using Cases = std::vector<std::pair<std::string, std::string>>;

/// Lines of 16 bytes each, in sorted order.
std::string many_lines(int count) {
  std::string text;
  for (int line = 0; line < count; ++line) text += fmt::format("{} 1 2 3.25\n", 100'000 + line);
  return text;
}

class Columns : public testing::Test {
 protected:
  Tensor read(std::string_view text, const ReadOptions& options = {}) const {
    return read_tensor(dir.write("t.tns", text), options);
  }

  std::string text_of(const Tensor& tensor) const {
    write_tensor(tensor, dir / "out.tns");
    return dir.read("out.tns");
  }

  std::string gzip(std::string_view text, const char* mode = "wb") const {
    gzFile file = gzopen((dir / "member.gz").c_str(), mode);
    gzwrite(file, text.data(), static_cast<unsigned>(text.size()));
    gzclose(file);
    return dir.read("member.gz");
  }

  testing::AssertionResult refused(std::string_view text, std::string_view message,
                                   const ReadOptions& options = {}) const {
    return refuses([&] { read(text, options); }, "t.tns:"s.append(message));
  }

  TempDir dir;
};

TEST_F(Columns, ReadsLabelsAndSortedEntries) {
  const Tensor tensor = read("2000000000 0 10 0\n1 -3 9 4.18\n1 0 9 7\n");
  EXPECT_EQ(tensor.labels, (Labels{{{"1", "2000000000"}, {"-3", "0"}, {"9", "10"}}}));
  EXPECT_EQ(tensor.entries, (Buffer<Entry>{{{0, 0, 0}, 4.18F}, {{0, 1, 0}, 7}, {{1, 1, 1}, 0}}));
  EXPECT_EQ(tensor.missing + tensor.merged, 0);
}

TEST_F(Columns, ReadsEveryOrdinaryFormAlike) {
  for (const char* text : {
           "1 2 3 5\n7 2 3 0.5",
           "1\t2\t3\t5\r\n7\t2\t3\t0.5\r\n",
           "1 2 3 5\r7 2 3 0.5\r",
           "\xef\xbb\xbf# ids, value\n\n  1  2\t 3   5 \t\n \n7 2 3 0.5 # slow, again\n\n",
           "+1 2.0 03 +5\n007 2 3 .5\n",
           "1e0 2 3 5.\n7.000000000000000000e+00 2 3 5.000000000000000000e-01\n",
           "1,2,3,5\n,,,\n7, 2, 3, 0.5,\n",
       }) {
    EXPECT_EQ(text_of(read(text, {.ids = Ids::kValue})), "1 2 3 5\n7 2 3 0.5\n") << text;
  }
}

TEST_F(Columns, KeepsHugeAndFractionalIdsApart) {
  const std::string text =
      "-1 1 1 1\n1 1 1 2\n1.5 1 1 3\n4294967297 1 1 4\n18446744073709551617 1 1 5\n";
  EXPECT_EQ(text_of(read(text)), text);
}

TEST_F(Columns, AveragesRepeatedCells) {
  const Tensor tensor = read("1 1 1 9\n2 1 1 1\n01 1 1 2\n1.0 1 1 4\n", {.ids = Ids::kValue});
  EXPECT_EQ(text_of(tensor), "1 1 1 5\n2 1 1 1\n");
  EXPECT_EQ(tensor.merged, 2);
}

TEST_F(Columns, ReadsTheEndsOfTheFloatRange) {
  EXPECT_EQ(text_of(read("1 1 1 -0.0\n2 1 1 1e-999\n3 1 1 1e-45\n4 1 1 3.4028235e38\n")),
            "1 1 1 0\n2 1 1 0\n3 1 1 1e-45\n4 1 1 3.4028235e+38\n");
}

TEST_F(Columns, CountsMissingValuesAndKeepsTheirIds) {
  const Tensor tensor = read("1,1,1,5\n2,2,2,\r\n3,3,3,NA\n4,4,4,nan\n5,5,5,NaN\n6,6,6, \n");
  EXPECT_EQ(sizes_of(tensor.labels), (std::vector<std::size_t>{6, 6, 6}));
  EXPECT_EQ(tensor.missing, 5);
  EXPECT_EQ(read("1\t1\t1\t5\n2\t2\t2\t\r\n").missing, 1);
}

TEST_F(Columns, DropsExactlyTheValueNamedAsMissing) {
  EXPECT_EQ(read("1 1 1 5\n2 1 1 -1\n3 1 1 -1.000\n", {.missing = -1}).missing, 2);
  EXPECT_EQ(text_of(read("1 1 1 5\n2 1 1 0\n", {.missing = 0})), "1 1 1 5\n");
  EXPECT_EQ(text_of(read("1 1 1 5\n2 1 1 1e39\n", {.missing = 1e39})), "1 1 1 5\n");
  EXPECT_EQ(text_of(read("1 1 1 1e8\n2 1 1 99999999\n", {.missing = 99999999})), "1 1 1 1e+08\n");
  EXPECT_TRUE(refused("1 1 1 -2\n2 1 1 5\n", "1: the value -2 is negative", {.missing = -1}));
}

TEST_F(Columns, NamesTheLineAndTheCause) {
  const Cases cases = {
      {"1 1 1 -1", "the value -1 is negative"},
      {"1 1 1 inf", R"(the value "inf" is not finite)"},
      {"1 1 1 1e39", "the value 1e39 is too large"},
      {"1 1 1 5#2", R"(the value "5#2" is not a number)"},
      {"1 1 1 +-5", R"(the value "+-5" is not a number)"},
      {"1 1 1 4ms", R"(the value "4ms" is not a number)"},
      {"1 1 1 4,500", R"(the comma in the value "4,500" may mark decimals or thousands)"},
      {"1 1 1 \x1b[2J", R"(the value "\x1b[2J" is not a number)"},
      {"1 1 1", "expected 4 fields (3 ids and a value), found 3"},
      {"1 1 1 ", "expected 4 fields (3 ids and a value), found 3"},
      {"1 1 1 1 1", "expected 4 fields (3 ids and a value), found 5"},
      {"1 \"\" 1 1", "an id is empty"},
      {"1 \"a 1 1", "a quote is not closed"},
      {"user service time value", R"(the value "value" is not a number)"},
      {"1;1;1;1", "expected 4 fields (3 ids and a value), found 1"},
      {"caf\xe9 1 1 1", R"(the id "caf\xe9" is not UTF-8 text)"},
      {std::string(kMaxIdBytes + 1, 'x') + " 1 1 1", "the id \"xxx"},
      {"1 1 1 0." + std::string(kMaxLineBytes, '1'), "the line is longer than 1 MiB"}};
  for (const auto& [line, cause] : cases) {
    EXPECT_TRUE(refused("# note\r\n\r\n2 2 2 2\r\n" + line + "\n3 3 3 3\n", "4: " + cause));
  }
}

TEST_F(Columns, RefusesWhatIsNoData) {
  EXPECT_TRUE(refused("", " no entries: the file is empty"));
  EXPECT_TRUE(refused("# note\n\n", " no entries: the file is empty or only comments"));
  EXPECT_TRUE(refused("1 1 1 NA\n", " no entries: every value is missing"));
  EXPECT_TRUE(refused("\xff\xfe\x31\0 \0"s, "1: the file is binary, or text that is not UTF-8"));
  EXPECT_TRUE(refused("\x89PNG\r\n\x1a\n\0\0"s, "1: the file is binary"));
  EXPECT_TRUE(refused(std::string(2 * kChunkBytes, '\0'), "1: the file is binary"));
  EXPECT_TRUE(refuses([&] { read_tensor(TempDir().path()); }, ": the folder has no files"));
  EXPECT_TRUE(refuses([&] { read_tensor(dir / "absent"); }, "absent: No such file"));
}

TEST_F(Columns, ReportsTheEarliestBadLineWithAnyThreads) {
  // The first bad line ends a chunk, so the thread with the next chunk finds its own sooner.
  const std::string text =
      many_lines(2 * kChunkBytes / 16 - 1) + "1 1 1 inf\n" + "x y z bad line\n";
  for (const int threads : {1, 2, 7}) {
    EXPECT_TRUE(refused(text + text, "32768: the value \"inf\"", {.threads = threads}));
  }
}

TEST_F(Columns, CountsACrLfAtTheEndOfAChunkOnce) {
  const std::string text = many_lines(kChunkBytes / 16 - 1) + "200000 1 2 3.25\r\n1 1 1\n";
  ASSERT_EQ(text[kChunkBytes - 1], '\r');
  EXPECT_TRUE(refused(text, "16385: expected 4 fields"));
}

TEST_F(Columns, ReadsGzipMembersCutAnywhere) {
  const std::string text = many_lines(40'000);
  EXPECT_EQ(text_of(read(gzip(text.substr(0, 1001)) + gzip("") + gzip(text.substr(1001)))), text);
}

TEST_F(Columns, RefusesAGzipThatIsCutOffOrDamaged) {
  const std::string member = gzip("1 1 1 5\n2 2 2 6.25\n");
  for (std::size_t size = 2; size < member.size(); ++size) {
    EXPECT_TRUE(refuses([&] { read(member.substr(0, size)); }, "the gzip data is cut off"));
  }
  EXPECT_TRUE(refused(member + member[0], "3: the gzip data is cut off"));
  EXPECT_TRUE(refused(member + 'x' + member.substr(1), "3: the gzip data is damaged"));

  std::string stored = gzip(many_lines(100'000), "wb0");
  stored[stored.find("100001") + 11] = 'x';
  EXPECT_TRUE(refused(stored, "2: the gzip data is damaged", {.threads = 1}));
  EXPECT_TRUE(refused(gzip("1 1 1\n" + many_lines(100'000)), "1: expected 4 fields"));
}

TEST_F(Columns, ReadsAPipe) {
  const std::string text = many_lines(40'000);
  ASSERT_EQ(mkfifo((dir / "pipe").c_str(), 0600), 0);
  for (const std::string& bytes : {text, gzip(text)}) {
    const std::jthread writer([&] { dir.write("pipe", bytes); });
    EXPECT_EQ(text_of(read_tensor(dir / "pipe", {.threads = 3})), text);
  }
}

TEST_F(Columns, WritesGzipThatZlibReads) {
  const std::string text = many_lines(150'000);
  write_tensor(read(text), dir / "out.tns.gz", 1);
  std::string unpacked(text.size() + 1, '\0');
  gzFile file = gzopen((dir / "out.tns.gz").c_str(), "rb");
  EXPECT_EQ(gzdirect(file), 0);
  unpacked.resize(gzfread(unpacked.data(), 1, unpacked.size(), file));
  EXPECT_EQ(gzclose(file), Z_OK);
  EXPECT_TRUE(unpacked == text);
}

TEST_F(Columns, KeepsTheOrderAndTheRepeatsOfQueries) {
  const Queries queries =
      read_queries(dir.write("q", "9 1 1\n2 1 1 -1\n9.0 1 1 NA\n2\t1\t1\t\n9 1 1"));
  EXPECT_EQ(queries.labels, (Labels{{{"2", "9", "9.0"}, {"1"}, {"1"}}}));
  EXPECT_EQ(queries.cells,
            (std::vector<Cell>{{1, 0, 0}, {0, 0, 0}, {2, 0, 0}, {0, 0, 0}, {1, 0, 0}}));

  const Queries many = read_queries(dir.write("q", many_lines(90'000)), {.threads = 4});
  ASSERT_EQ(many.cells.size(), 90'000);
  for (std::size_t line = 0; line < many.cells.size(); ++line) ASSERT_EQ(many.cells[line][0], line);
}

TEST_F(Columns, RefusesQueriesWhoseIdsAreUnclear) {
  const Cases cases = {{"1 2\n", "q:1: expected 3 fields"},
                       {"1 2 3 4 5\n", "q:1: there are 5 columns"},
                       {"1\t\t3\t4\n", "q:1: an id is empty"}};
  for (const auto& bad : cases) {
    EXPECT_TRUE(refuses([&] { read_queries(dir.write("q", bad.first)); }, bad.second));
  }
}

}  // namespace
}  // namespace tenfill
