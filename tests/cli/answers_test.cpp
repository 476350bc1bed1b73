// From a raw log to answers, and runs that are cut short.

#include <fmt/format.h>
#include <sys/resource.h>

#include <csignal>
#include <thread>

#include "cli/fixture.hpp"
#include "support/models.hpp"
#include "tenfill/io.hpp"

namespace tenfill {
namespace {

class Asking : public ProgramTest {
 protected:
  /// The prediction is the sum of the biases. Nothing was seen at 10:00.
  Asking() {
    save_model(
        plain_of(
            {{{"=ann", "bob"}, {"db", "mail", "web"}, {"2024-05-01T09:00", "2024-05-01T10:00"}}},
            {.pairwise_rank = 1,
             .pairwise = {{{0, 0}, {0, 0, 0}, {0, 0}}},
             .biases = {{{10, 20}, {3, 1, 2}, {0.5, 0.5}}},
             .counts = {{{}, {}, {6, 0}}}},
            {{"user", "service", "time"}, "ms", 3600}),
        folder / "m.npz");
    std::string log = "time,user,host,service,ms\n";
    for (int n = 0; n < 600; ++n) {
      log += fmt::format("2024-05-01 {}:{:02},<u{}>,h,s{},{}\n", n % 11, n % 60, n % 7, n % 9,
                         1 + n % 7 + n % 9);
    }
    folder.write("log.csv", log);
  }

  const std::string train =
      "train log.csv --columns user,service,time,ms --bin 1h --rank 2 --threads 1 ";
};

TEST_F(Asking, PredictMatchesColumnsAndBinsTimes) {
  folder.write("q.csv", "service;time;user\nweb;1 May 2024 9:59;=ann\nweb;2024-05-01 10:01;bob\n");
  const std::string output = output_of("predict m.npz - <q.csv");
  EXPECT_EQ(output,
            "user,service,time,prediction,known\n'=ann,web,2024-05-01T09:00,12.5,true\n"
            "bob,web,2024-05-01T10:00,22.5,false\n");
  folder.write("again.csv", output);
  EXPECT_EQ(output_of("predict m.npz again.csv"), output);
}

TEST_F(Asking, TopRanksTheFreeMode) {
  EXPECT_EQ(output_of("top m.npz user=bob time=latest -k 2"),
            "user,service,time,prediction,known\nbob,mail,2024-05-01T09:00,21.5,true\n"
            "bob,web,2024-05-01T09:00,22.5,true\n");
  EXPECT_EQ(json_of("top m.npz 2=db 'time=2024-05-01 9:30' --highest")["top"][0]["ids"][0], "bob");
  EXPECT_EQ(json_of("top m.npz user=bob service=db")["top"].size(), 1);
  EXPECT_EQ(json_of("top m.npz user=bob time=latest service=db service=web")["top"][0]["ids"][1],
            "web");
  EXPECT_TRUE(contains(run("top m.npz user=eve time=latest").err, "did not see the user eve"));
  expect_failure(2, "top m.npz user=bob", "fix one id in all but one of user, service and time");
  expect_failure(2, "top m.npz bob latest", "expected NAME=ID");
}

TEST_F(Asking, FillKeepsObservedValues) {
  folder.write("seen.csv",
               "bob,web,2024-05-01 09:10,7\nbob,web,2024-05-01 09:20,8\neve,web,2024-05-01,1\n");
  EXPECT_EQ(output_of("fill m.npz user=bob service=web --data seen.csv"),
            "user,service,time,ms,observed\nbob,web,2024-05-01T09:00,7.5,true\n"
            "bob,web,2024-05-01T10:00,22.5,false\n");
  EXPECT_TRUE(contains(run("fill m.npz --data seen.csv -o all.tns.gz").err, "left out 1 entry"));
  const Tensor all = read_tensor(folder / "all.tns.gz");
  ASSERT_EQ(all.entries.size(), 12);
  EXPECT_EQ(all.entries[10], (Entry{{1, 2, 0}, 7.5}));
  EXPECT_TRUE(
      contains(folder.read("all.tns.gz.labels.csv"), "user,1,'=ann\nuser,2,bob\nservice,1,db\n"));
  expect_failure(2, "fill m.npz --data seen.csv -o seen.csv", "would replace the input");
}

TEST_F(Asking, InfoDescribesModelsAndData) {
  EXPECT_TRUE(contains(output_of("info m.npz"), "service: db to web"));
  const std::string arguments = "info log.csv --columns user,service,time,ms --bin 1h";
  const Json data = json_of(arguments);
  EXPECT_EQ(data["shape"], Json::array({7, 9, 11}));
  EXPECT_EQ(data["entries"], 600);
  EXPECT_GT(json_of(arguments + " --rank 1000")["training_bytes"], data["training_bytes"]);
  expect_failure(2, "info log.csv", "log.csv:1: there are 5 columns");
  folder.write("cut.npz", folder.read("m.npz").substr(0, 300));
  expect_failure(2, "info cut.npz", "damaged or cut off");
}

TEST_F(Asking, TrainsFromALogAndContinuesInPlace) {
  EXPECT_EQ(json_of(train + "-o log.npz --holdout runs --report r.html")["run_length"], 2);
  const std::string page = folder.read("r.html");
  for (const char* part : {"Convergence", "Momentum", "Pair mean", "Error by time", "&#60;u"})
    EXPECT_TRUE(contains(page, part));
  EXPECT_FALSE(contains(page, "<u"));

  folder.write("new.csv", "user,service,time,ms\ncarl,s1,2024-05-01 13:30,4\n");
  const Json report = json_of("train new.csv --from log.npz -o log.npz");
  EXPECT_EQ(report["shape"], Json::array({8, 9, 14}));
  EXPECT_EQ(json_of("eval log.npz new.csv")["unknown"], 0);
  output_of(train + "-o log.npz --solver als");
  expect_failure(2, "train new.csv --from log.npz --rank 3", "keeps its rank, 2");
  expect_failure(2, train + "-o x.npz --report ./x.npz", "two outputs");
}

TEST_F(Asking, AKilledRunResumesToTheSameModel) {
  const std::string arguments = train + "--max-iters 300 --tol 0 -o ";
  output_of(arguments + "whole.npz");
  const std::string resumable = arguments + "m.npz --checkpoint state --checkpoint-seconds 0";
  const std::string older = folder.read("m.npz");
  for (int kill = 0; kill < 5; ++kill) {
    const std::string before = exists(folder / "state") ? folder.read("state") : "";
    Process process(folder, resumable);
    while (!process.has_ended() && (!exists(folder / "state") || folder.read("state") == before))
      std::this_thread::yield();
    std::this_thread::sleep_for(std::chrono::microseconds(170 * kill));
    process.send(SIGKILL);
    process.wait();
    const std::string model = folder.read("m.npz");
    EXPECT_TRUE(model == older || model == folder.read("whole.npz"));
    if (model != older) break;
    EXPECT_EQ(saved_kind(folder / "state"), "checkpoint");
  }
  output_of(resumable);
  EXPECT_TRUE(folder.read("m.npz") == folder.read("whole.npz"));
  EXPECT_FALSE(exists(folder / "state"));
}

TEST_F(Asking, AFullDiskLeavesTheOlderModelWhole) {
  const std::string older = folder.read("m.npz");
  // The program inherits a limit on the size of files, at which a write fails as on a full disk.
  rlimit limit{};
  getrlimit(RLIMIT_FSIZE, &limit);
  const rlimit small = {1000, limit.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &small);
  Process process(folder, train + "-o m.npz --checkpoint state --checkpoint-seconds 0");
  setrlimit(RLIMIT_FSIZE, &limit);
  std::signal(SIGXFSZ, handler);

  const ProcessResult outcome = process.wait();
  EXPECT_EQ(outcome.status, 1);
  EXPECT_TRUE(contains(outcome.err, "goes on without a new checkpoint"));
  EXPECT_TRUE(contains(outcome.err, "m.npz: cannot write"));
  EXPECT_TRUE(folder.read("m.npz") == older);
  EXPECT_FALSE(exists(folder / "state"));
}

TEST_F(Asking, MemoryFollowsTheNumberOfIds) {
  std::string text = "2000000000 1 1 1\n";
  for (int id = 0; id < 100'000; ++id) text += fmt::format("{0} {0} {0} 1\n", id);
  folder.write("wide.tns", text);
  const Json report = json_of("train wide.tns --rank 1 --max-iters 1 --valid none --test none");
  EXPECT_EQ(report["shape"], Json::array({100'001, 100'000, 100'000}));
  EXPECT_EQ(report["path"], "entries");  // One pair table would take 40 GB.
}

}  // namespace
}  // namespace tenfill
