#include <fcntl.h>
#include <gtest/gtest.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include <cmath>
#include <csignal>
#include <set>
#include <thread>

#include "io/descriptor.hpp"
#include "io/npy.hpp"
#include "io/zip_member.hpp"
#include "support/models.hpp"
#include "support/refusal.hpp"
#include "support/temp_dir.hpp"
#include "tenfill/io.hpp"

namespace tenfill {
namespace {

namespace fs = std::filesystem;
using Names = std::set<std::string>;

/// The content of the two fixtures.
Model small_model() {
  Model model = plain_of({{{"-1", "7"}, {"0", "1.5", "2000000000"}, {"42"}}},
                         {.pairwise_rank = 2,
                          .pairwise = {{{1, 2, 3, 4}, {0.5, 0, 1.5, 2.5, 3.5, 4.5}, {0.25, 0.125}}},
                          .biases = {{{10, 20}, {30, 40, 50}, {60}}}});
  model.meta = R"({"model":"pairwise","note":"é"})";
  return model;
}

bool same(const Model& a, const Model& b) {
  return a.labels() == b.labels() && factors_of(a) == factors_of(b) && a.meta == b.meta;
}

std::string floats(const ArrayShape& shape, const std::vector<float>& items) {
  return encode_numbers<float>(shape, items);
}

std::string strings(const ArrayShape& shape, const std::vector<std::string>& items) {
  return encode_strings(shape, items);
}

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  return text.replace(text.find(from), from.size(), to);
}

class ModelFile : public testing::Test {
 protected:
  Names files() const {
    Names names;
    for (const fs::path& file : fs::directory_iterator(dir.path())) names.insert(file.filename());
    return names;
  }

  /// Loads the fixture with one array replaced or added, or removed if `bytes` is empty.
  testing::AssertionResult refused_with(const std::string& array, const std::string& bytes,
                                        const std::string& cause) const {
    const ZipReader zip(fixture);
    std::vector<ZipMember> members;
    for (const std::string name :
         {"U", "V", "W", "a", "b", "c", "labels_0", "labels_1", "labels_2", "meta"}) {
      if (name != array) members.push_back({name + ".npy", member_of(zip, name + ".npy")});
    }
    if (!bytes.empty()) members.push_back({array + ".npy", bytes});
    return refuses([&] { load_model(dir.write("m.npz", pack_zip(members))); }, cause);
  }

  TempDir dir;
  const fs::path path = dir / "m.npz";
  const fs::path fixture = TENFILL_FIXTURES "/model_v1.npz";
  const Model model = small_model();
};

TEST_F(ModelFile, LoadsVersion1) { EXPECT_TRUE(same(load_model(fixture), model)); }

// Saved by numpy.savez_compressed, with U and V in Fortran order.
TEST_F(ModelFile, LoadsWhatNumPySavedAgain) {
  EXPECT_TRUE(same(load_model(TENFILL_FIXTURES "/model_v1_numpy.npz"), model));
}

TEST_F(ModelFile, SavesTheSameArraysAsVersion1AndNoTimeOfDay) {
  Model as_released = model;
  as_released.schema = load_model(fixture).schema;
  save_model(as_released, path);
  for (const char* name : {"V.npy", "b.npy", "labels_1.npy", "meta.npy"}) {
    EXPECT_EQ(ZipReader(path).read(name), ZipReader(fixture).read(name)) << name;
  }
  constexpr std::size_t kTimeAndDateAt = 10;
  EXPECT_EQ(dir.read("m.npz").substr(kTimeAndDateAt, 4), std::string("\0\0\x21\0", 4));
}

TEST_F(ModelFile, KeepsAnyTextAndLeavesOutAbsentBiases) {
  Model plain = model;
  plain.modes[1].labels = {"", "東京 🙂 Ā", "<script>\x1b"};
  factors_of(plain).biases = {};
  save_model(plain, path);
  EXPECT_TRUE(same(load_model(path), plain));
  EXPECT_FALSE(ZipReader(path).has("a.npy"));
}

TEST_F(ModelFile, KeepsAThreeWayTermWithOrWithoutThePairwiseOne) {
  Model full = model;
  factors_of(full).cp_rank = 1;
  factors_of(full).cp = {{{1, 2}, {3, 4, 5}, {6}}};
  EXPECT_TRUE(same(load_model(TENFILL_FIXTURES "/model_v1_full.npz"), full));
  save_model(full, path);
  EXPECT_TRUE(same(load_model(path), full));

  factors_of(full).pairwise_rank = 0;
  factors_of(full).pairwise = {};
  save_model(full, path);
  EXPECT_TRUE(same(load_model(path), full));
  EXPECT_FALSE(ZipReader(path).has("U.npy"));
  factors_of(full).cp[1][0] = -1;
  EXPECT_TRUE(refuses([&] { save_model(full, path); }, "B holds a negative value"));
}

TEST_F(ModelFile, RefusesInvalidArrays) {
  const std::string u = floats({2, 2}, {1, 2, 3, 4});
  EXPECT_TRUE(refused_with("U", "", "m.npz: the array U is absent"));
  EXPECT_TRUE(refused_with("b", "", "the array b is absent"));
  EXPECT_TRUE(refused_with("U", "no array at all", "U has no valid .npy header"));
  EXPECT_TRUE(refused_with("U", replaced(u, "<f4", "<f8"), R"(U has the type "<f8", not float32)"));
  EXPECT_TRUE(refused_with("U", u + "more", "U has 20 bytes, which do not fit its shape (2, 2)"));
  EXPECT_TRUE(refused_with("U", floats({1UL << 62, 1}, {}), "do not fit its shape"));
  EXPECT_TRUE(refused_with("U", floats({4}, {1, 2, 3, 4}), "must be 2-dimensional"));
  EXPECT_TRUE(refused_with("V", floats({2, 3}, {1, 2, 3, 4, 5, 6}), "shape (2, 3), not (3, 2)"));
  EXPECT_TRUE(refused_with("W", floats({1, 2}, {1, NAN}), "W holds a value that is not finite"));
  EXPECT_TRUE(refused_with("c", floats({1}, {-1}), "c holds a negative value"));
  EXPECT_TRUE(refused_with("c", floats({2}, {1, 1}), "c has 2 values where 1 are needed"));
  EXPECT_TRUE(refused_with("labels_0", strings({2}, {"7", "7"}), R"(repeats the id "7")"));
  EXPECT_TRUE(refused_with("labels_0", floats({2}, {1, 2}), R"(type "<f4", not str)"));
  EXPECT_TRUE(refused_with("A", u, "the array B is absent"));
}

TEST_F(ModelFile, RefusesOtherFormats) {
  EXPECT_TRUE(refused_with("meta", "", "not a tenfill model"));
  EXPECT_TRUE(refused_with("meta", strings({}, {"{}"}), "not a tenfill model"));
  EXPECT_TRUE(refused_with("meta", strings({}, {"{"}), "meta is not a JSON object"));
  EXPECT_TRUE(refused_with("meta", strings({}, {std::string(9999, '[')}), "nested too deeply"));
  EXPECT_TRUE(refused_with("meta", strings({}, {R"({"format_version":3})"}), "3 is newer"));
  EXPECT_TRUE(refuses([&] { load_model(dir.write("t", "1 1 1 5\n")); }, "t: not a tenfill model"));
  EXPECT_TRUE(refuses([&] { load_model(dir.write("t", "")); }, "t: not a tenfill model"));
  EXPECT_TRUE(refuses([&] { load_model(dir.path()); }, "a folder, not a file"));
  EXPECT_TRUE(refuses([&] { load_model(dir / "absent"); }, "absent: No such file"));
}

TEST_F(ModelFile, NoDamagedByteChangesTheModelUnnoticed) {
  save_model(model, path);
  const std::string good = dir.read("m.npz");
  EXPECT_TRUE(refuses([&] { load_model(dir.write("cut", good.substr(0, 999))); }, "cut off"));
  std::size_t refusals = 0;
  std::fstream file(path, std::ios::in | std::ios::out | std::ios::binary);
  for (std::streamoff at = 0; at < std::ssize(good); ++at) {
    file.seekp(at).put(static_cast<char>(good[at] ^ (1 << at % 8))).flush();
    try {
      EXPECT_TRUE(same(load_model(path), model)) << "byte " << at;
    } catch (const InputError&) {
      ++refusals;
    }
    file.seekp(at).put(good[at]);
  }
  EXPECT_GT(refusals, good.size() / 2);
}

TEST_F(ModelFile, AFailedSaveLeavesTheOldFileAndNoOther) {
  save_model(model, path);
  const std::string old = dir.read("m.npz");
  Model diverged = model;
  factors_of(diverged).pairwise[0][0] = INFINITY;
  EXPECT_TRUE(refuses([&] { save_model(diverged, path); }, "U holds a value that is not finite"));

  rlimit limit{};
  getrlimit(RLIMIT_FSIZE, &limit);
  const rlimit full_disk = {1000, limit.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &full_disk);
  EXPECT_THROW(save_model(model, path), std::system_error);
  EXPECT_THROW(save_model_as_new(model, dir / "m"), std::system_error);
  setrlimit(RLIMIT_FSIZE, &limit);
  std::signal(SIGXFSZ, handler);

  EXPECT_EQ(dir.read("m.npz"), old);
  EXPECT_EQ(files(), Names{"m.npz"});
}

TEST_F(ModelFile, ANewFileFollowsTheUmaskAndAnOldOneKeepsItsPermissions) {
  const mode_t old_mask = umask(027);
  save_model(model, path);
  umask(old_mask);
  EXPECT_EQ(fs::status(path).permissions(), fs::perms{0640});
  fs::permissions(path, fs::perms{0600});
  save_model(model, path);
  EXPECT_EQ(fs::status(path).permissions(), fs::perms{0600});
}

TEST_F(ModelFile, FollowsASymbolicLink) {
  fs::create_symlink("m.npz", dir / "link");
  save_model(model, dir / "link");
  dir.write("m.npz", "");
  save_model(model, dir / "link");
  EXPECT_TRUE(fs::is_symlink(dir / "link"));
  EXPECT_TRUE(same(load_model(path), model));
}

TEST_F(ModelFile, WritesIntoAPipeOrAnOpenDescriptor) {
  save_model(model, path);
  ASSERT_EQ(mkfifo((dir / "pipe").c_str(), 0600), 0);
  check_writable(dir / "pipe");
  const Descriptor pipe(open((dir / "pipe").c_str(), O_RDONLY | O_NONBLOCK));
  save_model(model, dir / "pipe");
  std::string bytes(4096, '\0');
  EXPECT_EQ(read(pipe.get(), bytes.data(), bytes.size()), fs::file_size(path));
  EXPECT_TRUE(fs::is_fifo(dir / "pipe"));

  const Descriptor log(open(dir.write("log", "old").c_str(), O_WRONLY | O_APPEND));
  save_model(model, "/dev/fd/" + std::to_string(log.get()));
  EXPECT_TRUE(dir.read("log") == "old" + dir.read("m.npz"));
}

TEST_F(ModelFile, SavingAsNewNeverReplacesEvenInARace) {
  dir.write("m.npz", "old");
  fs::create_symlink("absent", dir / "m-2.npz");
  EXPECT_EQ(save_model_as_new(model, dir / "m"), dir / "m-3.npz");
  std::vector<std::jthread> savers(4);
  for (auto& saver : savers) saver = std::jthread([&] { save_model_as_new(model, dir / "m"); });
  savers.clear();
  EXPECT_EQ(files(),
            (Names{"m.npz", "m-2.npz", "m-3.npz", "m-4.npz", "m-5.npz", "m-6.npz", "m-7.npz"}));
  EXPECT_EQ(dir.read("m.npz"), "old");
  EXPECT_TRUE(same(load_model(dir / "m-7.npz"), model));
}

TEST_F(ModelFile, CheckWritableNamesTheCauseAndChangesNothing) {
  check_writable(dir / "new.npz");
  check_writable(dir.write("m.npz", "old"));
  EXPECT_EQ(files(), Names{"m.npz"});
  EXPECT_EQ(dir.read("m.npz"), "old");

  fs::create_symlink("loop", dir / "loop");
  EXPECT_TRUE(refuses([&] { check_writable(dir / "loop"); }, "loop: cannot write"));
  EXPECT_TRUE(refuses([&] { check_writable(dir / "no/m.npz"); }, "its folder does not exist"));
  EXPECT_TRUE(refuses([&] { check_writable(dir / "no/"); }, "its folder does not exist"));
  EXPECT_TRUE(refuses([&] { check_writable(dir.path()); }, "it is a folder"));
  EXPECT_TRUE(refuses([&] { check_writable(dir / std::string(300, 'x')); }, "name too long"));
  EXPECT_TRUE(refuses([&] { check_writable(""); }, "is empty"));
}

TEST_F(ModelFile, Version1WithNamesBinsAndCountsOpens) {
  const Model named = load_model(TENFILL_FIXTURES "/model_v1_named.npz");
  EXPECT_EQ(named.labels(),
            (Labels{{{"ann", "bob"}, {"web"}, {"2024-05-13", "2024-05-14", "2024-05-15"}}}));
  EXPECT_EQ(named.schema, (Schema{.id_names = {"user", "service", "time"},
                                  .value_name = "ms",
                                  .bin_seconds = 86400,
                                  .dates = DateOrder::kDayFirst,
                                  .time_mode = 2,
                                  .zone = "UTC",
                                  .ids = Ids::kValue}));
  EXPECT_EQ(named.modes[2].counts, (std::vector<std::uint32_t>{1, 0, 1}));
}

}  // namespace
}  // namespace tenfill
