#include <sys/stat.h>

#include <csignal>
#include <fstream>
#include <thread>

#include "cli/fixture.hpp"
#include "tenfill/generate.hpp"
#include "tenfill/io.hpp"
#include "tenfill/names.hpp"

namespace tenfill {
namespace {

class Train : public ProgramTest {
 protected:
  void SetUp() override {
    write_tensor(generate({.shape = {20, 30, 8}, .entries = 4000}), folder / "data.tns");
    // Its second mode has ids that data.tns lacks.
    write_tensor(generate({.shape = {20, 33, 8}, .entries = 300, .seed = 1}), folder / "other.tns");
  }

  const std::string quick = "train data.tns --device cpu --threads 1 --rank 3 --max-iters 20 ";
  const std::string endless =
      "train data.tns --device cpu --threads 1 --max-iters 1e9 --tol 0 -o model.npz ";
};

TEST_F(Train, JsonHasTheDocumentedKeys) {
  const ProcessResult outcome = run(quick + "--model auto --solver auto --json");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(outcome.err, "");
  const Json flat = Json::parse(outcome.out).flatten();
  for (const char* key : {"/entries/train",
                          "/entries/valid",
                          "/entries/test",
                          "/iterations",
                          "/seconds/read",
                          "/seconds/prepare",
                          "/seconds/fit",
                          "/seconds/total",
                          "/valid/rmse",
                          "/valid/mae",
                          "/valid/nmae",
                          "/valid/mre",
                          "/valid/npre",
                          "/test/rmse",
                          "/baselines/mean/rmse",
                          "/baselines/mean/mae",
                          "/baselines/pair_mean/rmse",
                          "/baselines/pair_mean/mae",
                          "/history/0/iteration",
                          "/history/0/seconds",
                          "/history/0/train_rmse",
                          "/history/0/valid_rmse",
                          "/history/0/valid_mae",
                          "/history/0/lambda",
                          "/history/0/momentum"}) {
    EXPECT_TRUE(flat.value(key, Json()).is_number()) << key;
  }
  EXPECT_EQ(flat.at("/shape/1"), 30);
  EXPECT_EQ(flat.at("/model"), name_of(load_model(folder / "data.npz").members[0].factors.form()));
  EXPECT_EQ(flat.at("/solver"), "als");
  EXPECT_EQ(flat.at("/candidates/1/model"), "cp");
  EXPECT_EQ(flat.at("/device"), "cpu");
  EXPECT_EQ(flat.at("/output"), "data.npz");
}

TEST_F(Train, OptionsReachTheReportAndTheModel) {
  const Json json = json_of(quick +
                            "--no-bias --extrapolation velocity --lambda 0.25 --momentum 0.5 "
                            "--particles 2 --tol 0 --max-seconds 1000 --no-refit --path entries "
                            "--seed 18446744073709551615");
  EXPECT_EQ(json.at("settings"), Json::parse(R"({
    "preset": null,
    "rank": 3, "bias": false, "extrapolation": "velocity", "lambda": 0.25, "momentum": 0.5,
    "particles": 2, "max_iterations": 20, "tolerance": 0, "max_seconds": 1000, "refit": false,
    "seed": 18446744073709551615})"));
  EXPECT_EQ(json.at("path"), "entries");
  EXPECT_EQ(json.at("stop_reason"), "max_iterations");
  const Json meta = Json::parse(load_model(folder / "data.npz").meta);
  EXPECT_EQ(meta.at("settings"), json.at("settings"));
  EXPECT_EQ(meta.at("test"), json.at("test"));
  EXPECT_EQ(json_of(quick + "--solver mu").at("solver"), "mu");
  EXPECT_EQ(json_of(quick + "--preset m1").at("solver"), "sgd");
  EXPECT_EQ(json_of(quick + "--model cp --loss absolute").at("loss"), "absolute");
  EXPECT_EQ(json_of(quick + "--weights level").at("weights"), "level");
}

TEST_F(Train, SummaryTellsWhatHappened) {
  folder.write("data.tns", folder.read("data.tns") + "99 1 1 NA\n98 1 1 2\n98 1 1 4\n");
  const std::string summary = output_of(quick + "--test other.tns");
  for (const char* part : {"Validation ", "Test ", "mean baseline", "pair-mean baseline", "cpu",
                           "1 record without a value", "1 repeat of a cell", "unseen in training",
                           "before the refit", "Saved the model to data.npz"}) {
    EXPECT_TRUE(contains(summary, part));
  }
  EXPECT_FALSE(contains(output_of(quick + "--no-refit"), "refit"));
}

TEST_F(Train, SharesAreNormalisedAndUnusedOnesTrain) {
  const auto expect_entries = [&](const std::string& options, double valid, double test) {
    const Json entries = json_of(quick + options).at("entries");
    EXPECT_NEAR(entries.at("valid"), valid, 0.15 * valid) << options;
    EXPECT_NEAR(entries.at("test"), test, 0.15 * test) << options;
    return entries.at("train").get<int>() + entries.at("valid").get<int>();
  };
  expect_entries("", 400, 400);
  expect_entries("--split 5/1/2", 500, 1000);
  EXPECT_EQ(expect_entries("--split 2/1/1 --test none", 1000, 0), 4000);
  EXPECT_EQ(expect_entries("--split 2/1/1 --test other.tns", 1000, 300), 4000);
}

TEST_F(Train, PrintedTestScoresAreThoseOfTheSavedModel) {
  const Json test = json_of(quick + "--test other.tns").at("test");
  EXPECT_GT(test.at("unknown"), 0);
  EXPECT_EQ(json_of("eval data.npz other.tns"), test);
}

TEST_F(Train, WithNothingHeldOutScoresAreNull) {
  const Json json = json_of(quick + "--valid none --test none");
  for (const char* key : {"valid", "test", "baselines"}) EXPECT_EQ(json.at(key), nullptr) << key;
}

TEST_F(Train, WarnsOfScoringTheTrainingData) {
  EXPECT_TRUE(contains(run(quick + "--test ./data.tns").err, "is also the training data"));
}

TEST_F(Train, OneLineGivesAModelOfThatValue) {
  folder.write("one.tns", "1 1 1 5\n");
  EXPECT_TRUE(contains(output_of("train one.tns"), "nothing could be held out"));
  EXPECT_LT(json_of("eval one.npz one.tns").at("mae"), 0.05);
}

TEST_F(Train, NeverReplacesAFileUnasked) {
  folder.write("data.npz", "older");
  create_directory(folder / "data-2.npz");
  EXPECT_EQ(json_of(quick).at("output"), "data-3.npz");
  EXPECT_EQ(json_of(quick).at("output"), "data-4.npz");
  EXPECT_EQ(folder.read("data.npz"), "older");
  EXPECT_TRUE(folder.read("data-3.npz") == folder.read("data-4.npz"));  // One seed, one file.
}

TEST_F(Train, NamesTheModelAfterTheDataInTheCurrentFolder) {
  create_directories(folder / "runs");
  create_directories(folder / "may.v2.npz");
  write_tensor(read_tensor(folder / "other.tns"), folder / "runs/may.v2.tns.gz");
  EXPECT_EQ(json_of("train runs/may.v2.tns.gz --max-iters 1").at("output"), "may.v2-2.npz");
  EXPECT_EQ(saved_kind(folder / "may.v2-2.npz"), "tensor");
}

TEST_F(Train, RefusesAnInputAsItsOutput) {
  const std::string before = folder.read("other.tns");
  create_symlink(folder / "other.tns", folder / "link");
  expect_failure(2, "train other.tns -o ./other.tns", "would replace the input");
  expect_failure(2, "train - -o other.tns <other.tns", "would replace the input");
  expect_failure(2, quick + "--valid other.tns -o link", "would replace the input");
  expect_failure(2, quick + "--test link -o other.tns", "would replace the input");
  EXPECT_EQ(folder.read("other.tns"), before);
}

TEST_F(Train, BadInputLeavesAnOlderModelUntouched) {
  output_of(quick + "-o model.npz");
  const std::string older = folder.read("model.npz");
  for (const std::string line : {"1 2 3", "1 2 3 inf", "1 2 3 1e39", "1 2 3 -1"}) {
    folder.write("bad.tns", "1 1 1 5\n" + line + "\n");
    expect_failure(2, "train bad.tns -o model.npz", "bad.tns:2");
  }
  expect_failure(2, quick + "--test bad.tns -o model.npz", "--missing -1");
  expect_failure(2, "train absent.tns -o model.npz", "absent.tns");
  EXPECT_EQ(folder.read("model.npz"), older);
  EXPECT_EQ(json_of("train bad.tns --missing -1").at("entries").at("missing"), 1);
}

TEST_F(Train, ChecksSettingsAndOutputBeforeReading) {
  for (const std::string setting : {"rank -1",
                                    "rank 0",
                                    "rank 2.5",
                                    "rank 1025",
                                    "rank 1e30",
                                    "lambda nan",
                                    "lambda -0.1",
                                    "lambda 1e999",
                                    "lambda 0,5",
                                    "momentum inf",
                                    "momentum 7",
                                    "particles 0",
                                    "max-iters -5",
                                    "tol -1",
                                    "max-seconds nan",
                                    "threads 4294967297",
                                    "seed 18446744073709551616",
                                    "zone Mars/Olympus",
                                    "encoding x",
                                    "merge max",
                                    "ids name",
                                    "split 80/20",
                                    "split 0/1/1",
                                    "split 8/-1/1",
                                    "split 1e308/1e308/1",
                                    "device gpu",
                                    "device cuda:-1",
                                    "model tucker",
                                    "loss huber",
                                    "preset m6",
                                    "solver lbfgs",
                                    "path x",
                                    "extrapolation x",
                                    "valid ''"}) {
    expect_failure(2, "train absent.tns --" + setting, setting.substr(0, setting.find(' ')));
  }
  expect_failure(2, "train absent.tns -o nowhere/model.npz", "nowhere");
}

TEST_F(Train, AMissingGpuExitsWith1) {
  const ProcessResult outcome = run("train data.tns --device cuda:999");
  EXPECT_EQ(outcome.status, 1) << outcome.err;
  EXPECT_FALSE(exists(folder / "data.npz"));
}

TEST_F(Train, AnInterruptKeepsTheBestModel) {
  for (const int signal : {SIGINT, SIGTERM}) {
    const Terminal terminal;
    Process process(folder, endless + "--test other.tns --no-refit --json 2>" + terminal.path());
    ASSERT_TRUE(contains(terminal.read_until("validation"), "Iteration "));
    process.send(signal);
    const ProcessResult outcome = process.wait();
    ASSERT_EQ(outcome.status, 128 + signal);
    const Json json = Json::parse(outcome.out);
    EXPECT_EQ(json.at("stop_reason"), "interrupted");
    EXPECT_EQ(json_of("eval model.npz other.tns"), json.at("test"));
    remove(folder / "model.npz");
  }
}

TEST_F(Train, AnInterruptLeavesAFinishedModelAndItsReport) {
  output_of(quick + "-o model.npz --report page.html");
  const std::string finished = folder.read("model.npz") + folder.read("page.html");
  const Terminal terminal;
  Process process(folder, endless + "--report page.html --json 2>" + terminal.path());
  ASSERT_TRUE(contains(terminal.read_until("validation"), "Iteration "));
  process.send(SIGTERM);
  const ProcessResult outcome = process.wait();
  EXPECT_EQ(outcome.status, 128 + SIGTERM);
  EXPECT_EQ(folder.read("model.npz") + folder.read("page.html"), finished);
  EXPECT_EQ(Json::parse(outcome.out).at("output"), "model.partial.npz");
  EXPECT_EQ(json_of("info model.partial.npz").at("meta").at("stop_reason"), "interrupted");
}

TEST_F(Train, AnInterruptWhileReadingEndsTheProgram) {
  ASSERT_EQ(mkfifo((folder / "pipe").c_str(), 0600), 0);
  Process process(folder, "train pipe -o model.npz");
  const std::ofstream pipe(folder / "pipe");  // Opens once the program has begun to read.
  process.send(SIGINT);
  EXPECT_EQ(process.wait().status, -SIGINT);
  EXPECT_FALSE(exists(folder / "model.npz"));
}

TEST_F(Train, ASecondInterruptEndsTheProgram) {
  // Saving to a pipe that nobody reads blocks, so the program cannot end by itself.
  ASSERT_EQ(mkfifo((folder / "model.npz").c_str(), 0600), 0);
  const Terminal terminal;
  Process process(folder, endless + "2>" + terminal.path());
  ASSERT_TRUE(contains(terminal.read_until("validation"), "Iteration "));
  while (!process.has_ended()) {
    process.send(SIGINT);
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  EXPECT_EQ(process.wait().status, -SIGINT);
}

}  // namespace
}  // namespace tenfill
