// Several files as one table, and files that are packed, in another encoding or of another format.

#include <bzlib.h>
#include <fmt/format.h>
#include <gtest/gtest.h>
#include <lzma.h>
#include <rapidcheck/gtest.h>
#include <zlib.h>
#include <zstd.h>

#include "data/random.hpp"
#include "io/unicode.hpp"
#include "io/zip_archive.hpp"
#include "support/refusal.hpp"
#include "support/temp_dir.hpp"
#include "support/thread_team.hpp"
#include "tenfill/io.hpp"

namespace tenfill {
namespace {

std::string as_zstd(std::string text) {
  std::string packed(ZSTD_compressBound(text.size()), '\0');
  packed.resize(ZSTD_compress(packed.data(), packed.size(), text.data(), text.size(), 1));
  return packed;
}

std::string as_bzip2(std::string text) {
  std::string packed(2 * text.size() + 1000, '\0');
  auto size = static_cast<unsigned>(packed.size());
  BZ2_bzBuffToBuffCompress(packed.data(), &size, text.data(), static_cast<unsigned>(text.size()), 1,
                           0, 0);
  return packed.substr(0, size);
}

std::string as_xz(std::string text) {
  std::string packed(lzma_stream_buffer_bound(text.size()), '\0');
  std::size_t size = 0;
  const lzma_ret status = lzma_easy_buffer_encode(
      0, LZMA_CHECK_CRC32, nullptr, reinterpret_cast<std::uint8_t*>(text.data()), text.size(),
      reinterpret_cast<std::uint8_t*>(packed.data()), &size, packed.size());
  return packed.substr(0, status == LZMA_OK ? size : 0);
}

std::string some_rows(int first, int count) {
  std::string text;
  for (int row = first; row < first + count; ++row)
    text += fmt::format("é{},{},{}\n", row % 101, row, row % 7);
  return text;
}

class Parts : public testing::Test {
 protected:
  Tensor read(std::string_view bytes, const ReadOptions& options = {}) const {
    return read_tensor(dir.write("t", bytes), options);
  }

  static bool are_alike(const Tensor& a, const Tensor& b) {
    return a.labels == b.labels && a.entries == b.entries && a.schema == b.schema;
  }

  TempDir dir;
  const std::string text = "user,day,ms\n" + some_rows(0, 30'000);
};

TEST_F(Parts, PackedFilesAreReadWholeOrRefused) {
  const Tensor plain = read(text);
  for (const auto& [format, pack] :
       {std::pair{"zstd", &as_zstd}, {"bzip2", &as_bzip2}, {"xz", &as_xz}}) {
    SCOPED_TRACE(format);
    const std::string first = pack(text.substr(0, 1001));
    const std::string second = pack(text.substr(1001));
    EXPECT_TRUE(are_alike(read(first + second), plain));
    for (const std::string& broken : {first + second.substr(0, second.size() - 2),
                                      first + 'x' + second.substr(1), first.substr(0, 20)}) {
      EXPECT_TRUE(refuses([&] { read(broken); }, fmt::format("the {} data is damaged", format)));
    }
    EXPECT_TRUE(refuses([&] { read(pack("")); }, "no entries"));
  }
}

TEST_F(Parts, GzipMayBePaddedWithZeros) {
  gzFile file = gzopen((dir / "member").c_str(), "wb1");
  gzwrite(file, text.data(), static_cast<unsigned>(text.size()));
  gzclose(file);
  EXPECT_TRUE(are_alike(read(dir.read("member") + std::string(100'000, '\0')), read(text)));
}

TEST_F(Parts, ANamedEncodingIsRead) {
  for (const char* encoding : {"UTF-16", "cp1252", "GB18030"}) {
    const std::string bytes = Recoder("UTF-8", encoding)(text).value();
    EXPECT_TRUE(refuses([&] { read(bytes); }, "--encoding"));
    EXPECT_TRUE(are_alike(read(as_zstd(bytes), {.encoding = encoding}), read(text))) << encoding;
  }
  EXPECT_TRUE(refuses([&] { read("a,1\n\x81,2\n", {.encoding = "cp1252"}); },
                      "t:2: the text is not cp1252"));
}

TEST_F(Parts, OtherFormatsAreNamedWithAWayIn) {
  const std::vector<ZipMember> sheet = {{"[Content_Types].xml", "<Types/>"}};
  EXPECT_TRUE(refuses([&] { read(pack_zip(sheet)); }, "a spreadsheet; save the sheet as CSV"));
  EXPECT_TRUE(refuses([&] { read("PAR1\x15\x04"); }, "pandas.read_parquet"));
  EXPECT_TRUE(refuses([&] { read("MATLAB 5.0 MAT-file, Platform"); }, "scipy.io.loadmat"));
}

TEST_F(Parts, TheToolboxsDenseTextRunsThroughTheFirstIndexFirst) {
  const Tensor tensor = read("tensor\n2\n2 3\n1\n2\nNaN\n4\n5\n6.0e+00\n");
  EXPECT_EQ(tensor.labels, (Labels{{{"1", "2"}, {"1", "2", "3"}}}));
  EXPECT_EQ(tensor.entries,
            (Buffer<Entry>{
                {{0, 0, 0}, 1}, {{0, 2, 0}, 5}, {{1, 0, 0}, 2}, {{1, 1, 0}, 4}, {{1, 2, 0}, 6}}));
  EXPECT_TRUE(refuses([&] { read("tensor\n1\n2\n1\n"); }, "the tensor is cut off"));
  EXPECT_TRUE(
      refuses([&] { read("tensor\n1\n2\n1\nx\n"); }, "t:5: the tensor has the value \"x\""));
}

TEST_F(Parts, MayEachHaveTheirOwnHeaderOrNone) {
  const TempDir parts;
  parts.write("0", "");
  parts.write("1", "user,day,ms\n");
  parts.write("2", "user,day,ms\nann,13/01/2024,1.5\n");
  parts.write("3", as_zstd("ms;DAY;user\n2,5;02/01/2024;bob\n"));
  parts.write("4", "eve,03/01/2024,3\n");
  parts.write("_SUCCESS", "done");
  parts.write(".4.crc", "\1");
  EXPECT_TRUE(
      are_alike(read_tensor(parts.path()),
                read("user,day,ms\nann,13/01/2024,1.5\nbob,02/01/2024,2.5\neve,03/01/2024,3\n")));

  const auto refused_with = [&](std::string_view bytes, std::string_view cause) {
    parts.write("5", bytes);
    return refuses([&] { read_tensor(parts.path()); }, cause);
  };
  EXPECT_TRUE(
      refused_with("user,when,ms\nx,04/01/2024,1\n", "5:1: there is no column named \"day\""));
  EXPECT_TRUE(refused_with("x,04/01/2024,1\nx,01/13/2024,1\n", "5:2: the date \"01/13/2024\""));
  EXPECT_TRUE(refused_with("x,04/01/2024,1\nx,04/01/2024,-1\n", "5:2: the value -1"));
  EXPECT_TRUE(
      refused_with("user,day,shift,ms\nx,04/01/2024,a,1\n", "5:1: this part has more columns"));
  const std::vector<std::filesystem::path> twice = {parts.path(), parts / "2"};
  EXPECT_TRUE(refuses([&] { read_tensor(twice); }, "2: the file is given twice"));
}

TEST_F(Parts, ALaterOneIsNotMisreadByTheRulesOfTheFirst) {
  const auto values_of = [&](std::string_view first, std::string_view second) {
    const Tensor tensor = read_tensor(std::vector{dir.write("a", first), dir.write("b", second)});
    std::vector<float> values(tensor.entries.size());
    std::ranges::transform(tensor.entries, values.begin(), &Entry::value);
    return values;
  };
  EXPECT_EQ(values_of("u;v\na;1,5\n", "u,v\nb,8.625\n"), (std::vector{1.5F, 8.625F}));
  EXPECT_EQ(values_of("1,1,1,2\n", "guest,1,1,4\n2,1,1,3\n"), (std::vector{2.0F, 3.0F, 4.0F}));
  EXPECT_TRUE(refuses([&] { values_of("t,x,y\n1,1.5,2\n2,2.5,3\n", "t,x,y\n3,1,-\n"); },
                      "b:2: the value \"-\""));
}

TEST_F(Parts, AModelIsAsPrivateAsItsMostPrivatePart) {
  const std::vector files = {dir.write("a", "1,2\n"), dir.write("b", "2,3\n")};
  permissions(files[1], std::filesystem::perms{0600});
  EXPECT_EQ(read_tensor(files).readers, std::filesystem::perms::owner_all);
}

RC_GTEST_PROP(PartsOfATable, GiveTheWholeOnAnyThreadsAndRanks, (std::uint64_t seed)) {
  Random random(seed);
  const TempDir whole;
  const TempDir parts;
  const bool is_wide = random.bits() % 2 == 0;
  const std::string header = is_wide ? "t,a,b\n" : "user,day,ms\n";
  std::string all = header;
  for (int part = 0, row = 0, count = static_cast<int>(1 + random.bits() % 9); part < count;
       ++part) {
    std::string rows;
    for (std::uint64_t n = 2 + random.bits() % 20; n > 0; --n, ++row)
      rows += is_wide ? fmt::format("{},{}.5,\n", row, row) : some_rows(row % 30, 1);
    all += rows;
    rows.insert(0, part == 0 || random.bits() % 2 == 0 ? header : "");
    parts.write(std::to_string(part), random.bits() % 3 == 0 ? as_zstd(rows) : rows);
  }
  const ReadOptions options = {.threads = static_cast<int>(1 + random.bits() % 3),
                               .merge = Merge::kSum};
  const Tensor expected = read_tensor(whole.write("t", all), options);
  RC_ASSERT(expected.schema.is_wide() == is_wide);
  std::vector<Tensor> shares(1 + random.bits() % 4);
  ThreadTeam::run(shares.size(), [&](Team& team) {
    shares[team.rank()] = read_tensor(parts.path(), options, team);
  });
  Buffer<Entry> entries;
  for (const Tensor& share : shares) {
    RC_ASSERT(share.labels == expected.labels && share.schema == expected.schema);
    entries.insert(entries.end(), share.entries.begin(), share.entries.end());
  }
  std::ranges::sort(entries, {}, &Entry::index);
  RC_ASSERT(entries == expected.entries && shares[0].wide_text.bytes == expected.wide_text.bytes);
}

}  // namespace
}  // namespace tenfill
