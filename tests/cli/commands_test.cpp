#include <algorithm>
#include <sstream>

#include "cli/fixture.hpp"
#include "support/models.hpp"
#include "tenfill/io.hpp"
#include "tenfill/text.hpp"

namespace tenfill {
namespace {

class Commands : public ProgramTest {
 protected:
  /// A model of rank 1 in which (1, 10, 5) is 11 and (1, 20, 5) is 19.
  void SetUp() override {
    save_model(plain_of({{{"1"}, {"10", "20"}, {"5"}}},
                        {.pairwise_rank = 1, .pairwise = {{{1}, {2, 4}, {3}}}}),
               folder / "model.npz");
  }
};

TEST_F(Commands, VersionGoesToStandardOutput) {
  EXPECT_EQ(output_of("--version"), "tenfill " TENFILL_VERSION "\n");
}

TEST_F(Commands, HelpFitsOnAScreenAndHasAnExample) {
  for (const std::string command :
       {"", "train", "eval", "predict", "top", "fill", "info", "generate", "devices", "hinge",
        "hinge train", "hinge predict", "hinge compare"}) {
    const std::string help = output_of(command + " --help");
    EXPECT_TRUE(contains(help.substr(help.find("Example:")), "tenfill " + command));
    EXPECT_LE(std::count(help.begin(), help.end(), '\n'), 24) << help;
    std::istringstream lines(help);
    for (std::string line; std::getline(lines, line);) EXPECT_LE(line.size(), 80) << line;
  }
}

TEST_F(Commands, BadUsageExitsWith2) {
  expect_failure(2, "", "Usage");
  expect_failure(2, "trian", "trian");
  expect_failure(2, "train", "DATA");
  expect_failure(2, "predict model.npz a b", "tenfill predict --help");
  expect_failure(2, "devices --rank 3", "--rank");
}

TEST_F(Commands, AFailedWriteToStandardOutputExitsWith1) {
  folder.write("data.tns", "1 10 5 11\n");
  for (const std::string command :
       {"--version", "--help", "predict model.npz data.tns", "eval model.npz data.tns --json"}) {
    expect_failure(1, command + " >/dev/full", "cannot write to standard output");
  }
}

TEST_F(Commands, PredictKeepsTheOrderAndFlagsUnknownIds) {
  folder.write("cells.txt", "1 20 5\n1 15 5\n1 10.0 5\n1 20 5\n");
  const ProcessResult outcome = run("predict model.npz cells.txt");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.out,
            "id_0,id_1,id_2,prediction,known\n"
            "1,20,5,19,true\n1,15,5,15,false\n1,10.0,5,11,true\n1,20,5,19,true\n");
  EXPECT_TRUE(contains(outcome.err, "1 of 4 queries had an unknown id"));
}

TEST_F(Commands, PredictPrintsEveryRowOfALongList) {
  std::string cells;
  std::string expected = "id_0,id_1,id_2,prediction,known\n";
  for (int n = 0; n < 10'000; ++n) {
    cells += "1 10 5\n1 20 5\n";
    expected += "1,10,5,11,true\n1,20,5,19,true\n";
  }
  folder.write("cells.txt", cells);
  const ProcessResult outcome = run("predict model.npz cells.txt");
  EXPECT_TRUE(outcome.out == expected);
  EXPECT_EQ(outcome.err, "");
}

TEST_F(Commands, PredictTakesAModelWithNamesAsIds) {
  save_model(plain_of({{{"1", "=1+1", "a,b"}, {"1"}, {"1"}}},
                      {.pairwise_rank = 1, .pairwise = {{{1, 2, 6}, {1}, {0}}}}),
             folder / "named.npz");
  folder.write("cells.txt", "1 1 1\n2 1 1\n");
  EXPECT_TRUE(contains(output_of("predict named.npz cells.txt"), "1,1,1,1,true\n2,1,1,3,false\n"));
}

TEST_F(Commands, EvalPrintsTheScoresAndCounts) {
  folder.write("data.tns", "1 10 5 7\n1 10 5 9\n1 15 5 12\n1 20 5 -1\n");  // Both errors are 3.
  const Json json = json_of("eval model.npz data.tns --missing -1");
  EXPECT_DOUBLE_EQ(json.at("npre"), 0.25 + 0.9 * 0.125);
  EXPECT_EQ(json, (Json{{"rmse", 3},
                        {"mae", 3},
                        {"nmae", 0.3},
                        {"mre", 0.3125},
                        {"npre", json.at("npre")},
                        {"entries", 2},
                        {"unknown", 1},
                        {"missing", 1},
                        {"merged", 1}}));
  const std::string summary = output_of("eval model.npz data.tns --missing -1");
  for (const char* part : {"3.0000", "0.31250", "1 record without", "1 repeat of", "1 entry of"}) {
    EXPECT_TRUE(contains(summary, part));
  }
}

TEST_F(Commands, EvalWritesUndefinedScoresAsNull) {
  folder.write("zeros.tns", "1 10 5 0\n");
  EXPECT_EQ(json_of("eval model.npz zeros.tns").at("mre"), nullptr);
}

TEST_F(Commands, EvalNamesAFileThatIsNoModel) {
  folder.write("data.tns", "1 10 5 0\n");
  expect_failure(2, "eval data.tns model.npz", "data.tns");
}

TEST_F(Commands, GenerateWritesTheRequestedEntries) {
  const auto entries = [&](const std::string& options) {
    output_of("generate -o made.tns.gz --shape 10x20x5 " + options);
    return read_tensor(folder / "made.tns.gz").entries;
  };
  EXPECT_EQ(entries("").size(), 500);
  EXPECT_EQ(entries("--entries 1e2").size(), 100);
  EXPECT_EQ(entries("--entries 010").size(), 10);
  EXPECT_EQ(entries("--density 0.29").size(), 290);
  EXPECT_EQ(entries("--density 1").size(), 1000);
  const auto plain = entries("");
  EXPECT_TRUE(entries("--threads 3") == plain);
  for (const char* option : {"--seed 1", "--rank 2", "--noise 0", "--skew 1"}) {
    EXPECT_FALSE(entries(option) == plain) << option;
  }
}

TEST_F(Commands, GenerateRefusesBadRequests) {
  expect_failure(2, "generate", "--output");
  expect_failure(2, "generate -o absent/made.tns", "absent");
  expect_failure(2, "generate -o made.tns --shape 2x2x2x2x2x2x2x2x2", "from 1 to 8, not 9");
  expect_failure(2, "generate -o made.tns --shape 10x0x2", "at least 1");
  expect_failure(2, "generate -o made.tns --shape 2x2x2 --entries 9", "8 cells");
  expect_failure(2, "generate -o made.tns --entries 9 --density 0.1", "not both");
  expect_failure(2, "generate -o made.tns --density 1.5", "at most 1");
  expect_failure(2, "generate -o made.tns --density 1e-12", "too few");
  EXPECT_FALSE(exists(folder / "made.tns"));
}

TEST_F(Commands, DevicesListsTheCpuAndAccountsForCuda) {
  const Json devices = json_of("devices").at("devices");
  ASSERT_GE(devices.size(), 2);
  EXPECT_EQ(devices[0].at("name"), "cpu");
  EXPECT_EQ(devices[0].at("usable"), true);
  EXPECT_EQ(devices[1].at("usable"), devices[1].at("problem").is_null());
  EXPECT_TRUE(contains(output_of("devices"), "\ncuda"));
}

TEST_F(Commands, MessagesEscapeControlCodes) {
  const ProcessResult outcome = run("eval model.npz 'red\x1b[31m\xc2\x9b.tns'");
  EXPECT_TRUE(contains(outcome.err, R"(red\x1b[31m\xc2\x9b.tns)"));
}

TEST(CsvField, KeepsIdsTextAndLeavesNumbersAlone) {
  for (const char* id : {"12", "-3.5", "-1e400", "Zürich", "<script>"}) {
    EXPECT_EQ(csv_field(id), id);
  }
  EXPECT_EQ(csv_field("=1+1"), "'=1+1");
  EXPECT_EQ(csv_field("-1+1"), "'-1+1");
  EXPECT_EQ(csv_field("-inf"), "'-inf");
  EXPECT_EQ(csv_field("'a"), "''a");
  EXPECT_EQ(csv_field("a,\"b\""), R"("a,""b""")");
  EXPECT_EQ(csv_field("a\x1b\n"), R"(a\x1b\x0a)");
}

}  // namespace
}  // namespace tenfill
