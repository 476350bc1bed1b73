// Every command on data that have other than three ids, or signs, and on the default model.

#include <fmt/format.h>

#include <algorithm>

#include "cli/fixture.hpp"

namespace tenfill {
namespace {

using AnyShape = ProgramTest;

std::size_t lines_in(const std::string& text) { return std::ranges::count(text, '\n'); }

TEST_F(AnyShape, EveryCommandTakesOneToEightIds) {
  std::string shape = "7";
  std::string fixed;
  std::size_t cells = 7;
  for (std::size_t modes = 1; modes <= 8; ++modes) {
    SCOPED_TRACE(shape);
    output_of(fmt::format("generate -o d.tns --shape {} --density 1", shape));
    EXPECT_EQ(json_of("info d.tns")["shape"].size(), modes);
    const Json report = json_of("train d.tns -o m.npz --report r.html --max-iters 20");
    EXPECT_EQ(report["columns"].size(), modes + 1);
    EXPECT_EQ(json_of("info m.npz")["observations"], cells);
    EXPECT_EQ(json_of("eval m.npz d.tns")["unknown"], 0);
    EXPECT_EQ(lines_in(output_of("predict m.npz d.tns")), cells + 1);
    EXPECT_EQ(lines_in(output_of("top m.npz" + fixed)), 7 + 1);
    EXPECT_EQ(lines_in(output_of("fill m.npz" + fixed)), 7 + 1);
    output_of("fill m.npz -o full.npy");
    EXPECT_EQ(json_of("info full.npy")["values"], json_of("info d.tns")["values"]);
    EXPECT_EQ(json_of("train d.tns --from m.npz -o m.npz")["continuation"]["new_entries"], 0);
    EXPECT_EQ(run("export m.npz -o m.ktensor").status, modes <= 3 ? 0 : 2);
    shape += "x2";
    fixed += fmt::format(" {}=2", modes + 1);
    cells *= 2;
  }
}

class DefaultFile : public ProgramTest {
 protected:
  DefaultFile() {
    std::string text = "room,day,degrees\n";
    for (int n = 0; n < 400; ++n)
      text +=
          fmt::format("r{},{},{}\n", n / 20, n % 20, n == 21 ? 99999 : (n / 20 - 5) * (n % 20 - 8));
    std::filesystem::permissions(folder.write("d.csv", text), std::filesystem::perms{0600});
  }

  std::filesystem::perms permissions_of(const std::string& name) const {
    return status(folder / name).permissions();
  }
};

TEST_F(DefaultFile, SaysThatItHoldsTheDataAndIsAsPrivateAsThey) {
  const std::string summary = output_of("train d.csv -o m.npz");
  for (const char* part : {"Columns  ids: room and day; value: degrees",
                           "Holds    the data, 400 entries", "Wild     99999 at r1, 1", ", signed"})
    EXPECT_TRUE(contains(summary, part));
  EXPECT_TRUE(contains(output_of("info m.npz"), "Holds    the data"));
  EXPECT_EQ(permissions_of("m.npz"), permissions_of("d.csv"));
  EXPECT_TRUE(contains(output_of("fill m.npz room=r1 day=1"), "r1,1,99999"));

  EXPECT_FALSE(contains(output_of("train d.csv -o f.npz --factors-only"), "Holds"));
  EXPECT_FALSE(contains(folder.read("f.npz"), "observed"));
  EXPECT_FALSE(contains(folder.read("f.npz"), "correction/"));
  EXPECT_TRUE(contains(output_of("predict f.npz d.csv"), "r0,1,3"));
}

TEST_F(DefaultFile, KeepsToGivenBoundsAndIsExportedOnlyAsANewFit) {
  output_of("train d.csv -o m.npz --bounds -10,");
  EXPECT_TRUE(contains(output_of("top m.npz room=r19 -k 1"), ",-10,true"));
  EXPECT_TRUE(contains(run("export m.npz -o plain.npz").err, "a plain one was made"));
  EXPECT_EQ(json_of("info plain.npz")["plain"], true);

  output_of("train d.csv -o f.npz --bounds -10,10 --factors-only");
  expect_failure(2, "export f.npz -o f.ktensor", "f.npz: the model is more than its factors");
  expect_failure(2, "train d.csv --bounds 5,1", "--bounds must be the lowest value and then");
  expect_failure(2, "train d.csv --solver nag", "negative values, which --solver nag cannot fit");
}

}  // namespace
}  // namespace tenfill
