// A file that several ranks read gives what it gives one process.

#include <fmt/format.h>
#include <gtest/gtest.h>
#include <zlib.h>

#include <cmath>
#include <numeric>

#include "data/deal.hpp"
#include "data/labels.hpp"
#include "data/random.hpp"
#include "io/npy.hpp"
#include "io/zip_archive.hpp"
#include "support/refusal.hpp"
#include "support/temp_dir.hpp"
#include "support/thread_team.hpp"
#include "tenfill/io.hpp"

namespace tenfill {
namespace {

class TeamReading : public testing::Test {
 protected:
  std::filesystem::path gzipped(const std::string& text) const {
    gzFile file = gzopen((dir / "data.gz").c_str(), "wb1");
    gzwrite(file, text.data(), static_cast<unsigned>(text.size()));
    gzclose(file);
    return dir / "data.gz";
  }

  static void expect_alike(const std::filesystem::path& path, std::size_t ranks,
                           const ReadOptions& options = {}) {
    SCOPED_TRACE(testing::Message() << ranks << " ranks");
    const Tensor whole = read_tensor(path, options);
    Buffer<Entry> entries;
    ThreadTeam::run(ranks, [&](Team& team) {
      const Tensor part = read_tensor(path, options, team);
      EXPECT_EQ(part.labels, whole.labels);
      EXPECT_EQ(part.schema, whole.schema);
      EXPECT_EQ(part.missing, whole.missing);
      EXPECT_EQ(part.merged, whole.merged);
      EXPECT_TRUE(std::ranges::is_sorted(part.entries, {}, &Entry::index));
      entries.insert(entries.end(), part.entries.begin(), part.entries.end());
    });
    std::ranges::sort(entries, {}, &Entry::index);
    EXPECT_TRUE(entries == whole.entries);
  }

  /// The message of one process holds `cause`, and is that of every team.
  static void expect_same_refusal(const std::filesystem::path& path, const std::string& cause) {
    for (const std::size_t ranks : {1, 2, 5}) {
      const auto read = [&] {
        ThreadTeam::run(ranks, [&](Team& team) { read_tensor(path, {}, team); });
      };
      EXPECT_TRUE(refuses(read, cause)) << ranks << " ranks";
    }
  }

  /// Several chunks for each rank.
  static std::string long_table() {
    std::string text = "a title\nuser,service,time,ms\n";
    for (int n = 0; n < kLongRows; ++n)
      text += fmt::format("user-with-a-long-name-{},{},{},{}\n", n % 997, n % 89, n % 7, n % 13);
    return text;
  }

  static constexpr int kLongRows = 40000;
  TempDir dir;
};

TEST_F(TeamReading, RandomTablesAreCutAnywhere) {
  Random random(5);
  const auto any = [&](std::initializer_list<const char*> choices) {
    return std::data(choices)[random.bits() % choices.size()];
  };
  for (int n = 0; n < 60; ++n) {
    const std::string end = any({"\n", "\r\n", "\r"});
    std::string text = "user,service,day,ms" + end + "ann,1,13/01/2011,1";
    for (std::size_t rows = random.bits() % 25; rows > 0; --rows) {
      text += end + any({"", "", "", "# a comment\n", "\n"});
      text += fmt::format(
          "{},{},{},{}",
          any({"ann", "7", "07", "\"two\nlines\"", "\"x\nbob,1,01/02/2011,5\ny\"", R"("a ""b""")"}),
          random.bits() % 9, any({"01/02/2011", "02/01/2011", "2011-02-01"}),
          any({"1", "2.5", "0", "", "NA"}));
    }
    text += any({"", "\n"});
    SCOPED_TRACE(text);
    expect_alike(dir.write("data.csv", text), 2 + random.bits() % 6);
  }
}

TEST_F(TeamReading, LongFilesPlainAndGzipped) {
  expect_alike(dir.write("data.csv", long_table()), 2, {.threads = 3});
  expect_alike(gzipped(long_table()), 3);
}

TEST_F(TeamReading, DeclaredShapesAndBins) {
  expect_alike(dir.write("a", "sptensor\n3\n4 2 2\n3\n1 1 1 1\n2 2 1 2\n4 1 2 3\n"), 4);
  expect_alike(
      dir.write("b", "a,b,2024-01-01 00:10,1\na,b,2024-01-01 00:20,3\nc,b,2024-01-01 05:00,2\n"), 3,
      {.bin_seconds = 3600});
}

TEST_F(TeamReading, Arrays) {
  std::vector<double> values(40 * 31 * 29);
  for (std::size_t n = 0; n < values.size(); ++n)
    values[n] = n % 5 == 0 ? double{NAN} : static_cast<double>(n % 101);
  std::string npy = encode_numbers({40, 31, 29}, values);
  expect_alike(dir.write("a.npy", npy), 3);
  expect_alike(gzipped(npy), 2);
  expect_alike(dir.write("a.npz", pack_zip(std::vector<ZipMember>{{"x.npy", npy}})), 4);
  expect_alike(dir.write("tiny.npy", encode_numbers<float>({1, 2, 1}, {1, 2})), 3);
  expect_same_refusal(dir.write("a.npy", npy.substr(0, npy.size() / 3)), "is cut off");
  expect_alike(dir.write("a.npy", npy.replace(npy.find("False"), 5, "True ")), 3);

  values.back() = values[values.size() / 2] = -1;
  expect_same_refusal(dir.write("a.npy", encode_numbers({40, 31, 29}, values)),
                      "at [20, 0, 0] of the array, the value -1");
}

TEST_F(TeamReading, TheFirstBadLineIsNamedWhoeverReadsIt) {
  const std::string cause = fmt::format(":{}: expected 4 fields", kLongRows + 5);
  const std::string text = long_table() + "\"two\nlines\",1,1,1\n1,2\n";
  expect_same_refusal(dir.write("data.csv", text), cause);
  expect_same_refusal(gzipped(text), cause);
  expect_same_refusal(dir.write("data.csv", text + long_table()), cause);
  expect_same_refusal(gzipped(text + long_table()), cause);
  expect_same_refusal(dir.write("data.csv", "1,1,1,1\n1,1,2,1\n\"1,1,3,1\n1,1,4,1\n1,1,5,1\n"),
                      ":3: a quote is not closed");
}

TEST_F(TeamReading, IdsThatContradictAcrossRanksAreNamedByLine) {
  std::string text = "1,1,13/01/2011,1\n";
  for (int n = 0; n < 20; ++n) text += "1,1,01/01/2011,1\n";
  expect_same_refusal(dir.write("data.csv", text + "1,1,01/13/2011,1\n"),
                      R"(:22: the date "01/13/2011" has the month first, but "13/01/2011" on )");
}

TEST_F(TeamReading, RefusesWhatNotAllCanRead) {
  expect_same_refusal(dir.write("empty", ""), "the file is empty");
  expect_same_refusal(dir / "absent", "No such file");
  const auto read = [](const auto& path_of) {
    return [=] { ThreadTeam::run(2, [&](Team& team) { read_tensor(path_of(team), {}, team); }); };
  };
  EXPECT_TRUE(refuses(read([](Team&) { return "-"; }), "cannot read from a pipe"));
  const std::array files = {dir.write("a", "1 1 1 1\n"), dir.write("b", "1 1 1 12\n")};
  EXPECT_TRUE(refuses(read([&](Team& team) { return files[team.rank()]; }), "the same file"));
}

TEST(Dealing, BalancesEntriesAndRowsThoughTheFirstIdsAreTheBusiest) {
  constexpr std::uint32_t kRows = 4000;
  ThreadTeam::run(4, [](Team& team) {
    Tensor tensor = {
        {{numbered_labels(0, 2000), numbered_labels(0, kRows), numbered_labels(0, 1)}}};
    for (std::uint32_t j = 0; team.leads() && j < kRows; ++j) {
      for (std::uint32_t i = 0; i < 2000 / std::pow(j + 1, 0.7); ++i)
        tensor.entries.push_back({{i, j, 0}, 1});
    }
    const auto all = static_cast<double>(total(team, tensor.entries.size()));
    const Shard shard = deal_out({1, team}, tensor);
    EXPECT_EQ(shard.axis(), 1);
    EXPECT_NEAR(static_cast<double>(tensor.entries.size()), all / 4, 0.02 * all / 4);
    EXPECT_NEAR(static_cast<double>(shard.own_rows()), kRows / 4.0, 0.1 * kRows / 4);
  });
}

}  // namespace
}  // namespace tenfill
