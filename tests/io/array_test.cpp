#include <gtest/gtest.h>

#include <cmath>

#include "io/byte_source.hpp"
#include "io/npy.hpp"
#include "io/zip_archive.hpp"
#include "support/refusal.hpp"
#include "support/temp_dir.hpp"
#include "tenfill/io.hpp"
#include "tenfill/limits.hpp"

namespace tenfill {
namespace {

TEST(DenseArray, KeepsEmptySlices) {
  const TempDir dir;
  const Tensor tensor =
      read_tensor(dir.write("a", encode_numbers<double>({2, 1, 2}, {NAN, NAN, 0, 2.5})));
  EXPECT_EQ(tensor.labels, (Labels{{{"0", "1"}, {"0"}, {"0", "1"}}}));
  EXPECT_EQ(tensor.entries, (Buffer<Entry>{{{1, 0, 0}, 0}, {{1, 0, 1}, 2.5}}));
}

TEST(DenseArray, NamesWhatIsWrong) {
  const TempDir dir;
  const std::string good = encode_numbers<float>({1, 1, 2}, {1, 2});
  const std::vector<ZipMember> two = {{"x.npy", good}, {"y.npy", good}};
  for (const auto& bad : std::vector<std::pair<std::string, std::string>>{
           {encode_numbers<float>({1, 1, 2}, {1, -1}),
            "at [0, 0, 1] of the array, the value -1 is negative"},
           {encode_numbers<double>({1, 1, 1}, {1e39}), "is not finite as a float32"},
           {encode_numbers<float>({1, 1, 1}, {NAN}), "every value is missing"},
           {encode_numbers<float>({}, {1}), "1 to 8"},
           {encode_header("<c8", {1, 1, 1}), "neither a float nor an integer"},
           {encode_header("<f4", {1000000000, 1000000000, 1000000000}), "too large"},
           {encode_header("<f4", {100000, 100000, 100000}), "is cut off"},
           {good.substr(0, good.size() - 1), "is cut off"},
           {good + "more", "more values than its shape"},
           {pack_zip(two), "with --array: x, y"}}) {
    EXPECT_TRUE(refuses([&] { read_tensor(dir.write("a", bad.first)); }, bad.second));
  }
}

TEST(Unpacking, StopsOnlyAtAHugeSizeAndRatio) {
  EXPECT_EQ(why_not_unpack(1, kFreeUnpackedBytes), "");
  EXPECT_EQ(why_not_unpack(kFreeUnpackedBytes, 100 * kFreeUnpackedBytes), "");

  // A member that states 4 GB, in its local header and in the directory.
  const TempDir dir;
  const std::vector<ZipMember> members = {{"x.npy", encode_numbers<float>({1, 1, 1}, {1})}};
  std::string zip = pack_zip(members);
  zip[25] = zip[zip.find("PK\1\2") + 27] = '\xf0';
  EXPECT_TRUE(refuses([&] { read_tensor(dir.write("a", zip)); }, "unpacks to over 1 GiB"));
}

}  // namespace
}  // namespace tenfill
