// tenfill-mpi under mpirun, on this machine alone.

#include <fmt/format.h>

#include <chrono>
#include <csignal>
#include <thread>

#include "cli/fixture.hpp"
#include "io/model_archive.hpp"

namespace tenfill {
namespace {

class Mpi : public ProgramTest {
 protected:
  Mpi() { output_of("generate -o data.tns --shape 30x200x12 --entries 12000"); }

  /// The settings are Open MPI's, and other kinds ignore them. MPI itself leaks memory.
  static std::string job(int ranks, const std::string& program = TENFILL_MPI_PROGRAM) {
    return fmt::format(
        "env OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 "
        "OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader "
        "OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_hwloc_base_binding_policy=none "
        "OMPI_MCA_orte_tmpdir_base=\"$PWD\" ASAN_OPTIONS=detect_leaks=0 MPIEXEC_TIMEOUT=120 "
        "'{}' </dev/null -n {} {}",
        TENFILL_MPIEXEC, ranks, program);
  }

  Json report_of(const std::string& command, const std::string& arguments) const {
    const ProcessResult result = Process(folder, arguments + " --json", command).wait();
    EXPECT_EQ(result.status, 0) << result.err;
    return Json::parse(result.out);
  }

  void expect_one_message(int ranks, const std::string& arguments, const std::string& cause) const {
    const ProcessResult result = Process(folder, arguments, job(ranks)).wait();
    EXPECT_EQ(result.status, 2);
    EXPECT_EQ(result.out, "");
    EXPECT_TRUE(contains(result.err, cause));
    EXPECT_EQ(result.err.find("tenfill: "), result.err.rfind("tenfill: ")) << result.err;
  }

  static void expect_same_rmse(const Json& got, const Json& expected, double share) {
    const double rmse = expected["test"]["rmse"];
    EXPECT_NEAR(got["test"]["rmse"], rmse, share * rmse);
  }
};

TEST_F(Mpi, AnMpiWithoutThreadsIsRefused) {
  const std::string program =
      fmt::format("env ASAN_OPTIONS=verify_asan_link_order=0 LD_PRELOAD='{}' '{}'",
                  TENFILL_MPI_WITHOUT_THREADS, TENFILL_MPI_PROGRAM);
  const ProcessResult result = Process(folder, "train data.tns", job(1, program)).wait();
  EXPECT_EQ(result.status, 1);
  EXPECT_TRUE(contains(result.err, "use one that provides MPI_THREAD_FUNNELED"));
}

TEST_F(Mpi, OneToFourRanksScoreAsOneProcess) {
  for (const auto& [options, share] :
       {std::pair{"--solver mu --max-iters 50", 1e-4}, {"--max-iters 12", 1e-2}}) {
    const std::string command = fmt::format("train data.tns -o model.npz {}", options);
    const Json alone = json_of(command);
    const double fit = json_of("eval model.npz data.tns")["rmse"];
    for (int ranks = 1; ranks <= 4; ++ranks) {
      remove(folder / "model.npz");
      const Json shared = report_of(job(ranks), command);
      expect_same_rmse(shared, alone, share);
      EXPECT_EQ(shared["entries"], alone["entries"]);
      EXPECT_NEAR(json_of("eval model.npz data.tns")["rmse"], fit, share * fit);
    }
  }
}

TEST_F(Mpi, ARankMayHaveNoEntries) {
  output_of("generate -o tiny.tns --shape 3x3x3 --density 1");
  for (const auto& [options, share] : {std::pair{"--solver mu", 1e-4}, {"", 1e-2}}) {
    const std::string command = fmt::format("train tiny.tns -o model.npz {}", options);
    const Json shared = report_of(job(4), command);
    EXPECT_EQ(shared["sharing"]["ranks"][3]["entries"], 0);
    expect_same_rmse(shared, json_of(command), share);
  }
}

#ifdef TENFILL_MPI_EMULATED
TEST_F(Mpi, TwoRanksOnTheEmulatedGpu) {
  output_of("generate -o small.tns --shape 8x20x6 --entries 500");
  for (const auto& [options, share] :
       {std::pair{"--solver mu --max-iters 10", 1e-4}, {"--max-iters 2 --factors-only", 1e-2}}) {
    const std::string command = fmt::format("train small.tns -o model.npz {}", options);
    const Json shared = report_of(job(2, TENFILL_MPI_EMULATED), command + " --device cuda");
    EXPECT_EQ(shared["device"], "cuda:0");
    expect_same_rmse(shared, json_of(command), share);
  }
}
#endif

TEST_F(Mpi, PrintsOneSummaryAndWritesTheReport) {
  const std::string out =
      Process(folder, "train data.tns --solver mu --report fit.html", job(2)).wait().out;
  EXPECT_TRUE(contains(out, "Ranks    2 of "));
  EXPECT_EQ(out.find("Saved the model"), out.rfind("Saved the model to data.npz"));
  EXPECT_TRUE(contains(folder.read("fit.html"), "</html>"));
}

TEST_F(Mpi, AFolderOfWidePartsComesBackAsOneTable) {
  create_directory(folder / "parts");
  folder.write("parts/1.csv", "t,a,b\n1,1.50,2.0\n2,2.50,\n");
  folder.write("parts/2.csv", "t,a,b\n3,3.50,4.0\n");
  EXPECT_EQ(report_of(job(3), "train parts")["files"], 2);
  const std::string filled = output_of("fill parts.npz");
  EXPECT_TRUE(filled.starts_with("t,a,b\n1,1.50,2.0\n2,2.50,") &&
              filled.ends_with("\n3,3.50,4.0\n"));
}

TEST_F(Mpi, EveryFailureIsOneMessage) {
  folder.write("bad.tns", folder.read("data.tns") + "1 2 3 oops\n");
  expect_one_message(3, "train bad.tns", "tenfill: bad.tns:12001: ");
  expect_one_message(2, "train data.tns --rang 3", "see 'tenfill-mpi train --help'");
  expect_one_message(2, "train data.tns -o absent/model.npz", "its folder does not exist");
  // The last rank alone is given a file that does not exist.
  expect_one_message(2,
                     fmt::format("train data.tns : -n 1 {} train absent.tns", TENFILL_MPI_PROGRAM),
                     "tenfill: rank 2: absent.tns: No such file");
}

TEST_F(Mpi, AKilledRankLosesOnlyTheWorkSinceTheCheckpoint) {
  using namespace std::chrono_literals;
  const std::string command =
      "train data.tns -o model.npz --solver mu --tol 0 --max-iters 1000000 --checkpoint fit.npz";
  // The shell that starts a rank leaves its number, which the rank then has.
  folder.write("rank.sh", fmt::format("echo $$ >pid\nexec '{}' \"$@\"\n", TENFILL_MPI_PROGRAM));
  Process killed(folder, command + " --checkpoint-seconds 0.02", job(3, "sh rank.sh"));
  while (!exists(folder / "fit.npz") && !killed.has_ended()) std::this_thread::sleep_for(5ms);
  ASSERT_FALSE(killed.has_ended()) << killed.wait().err;
  kill(std::stoi(folder.read("pid")), SIGKILL);
  EXPECT_NE(killed.wait().status, 0);

  const std::size_t saved = ModelReader(folder / "fit.npz").read<double>("history", 2).shape[0];
  const Json resumed = report_of(job(2), command + " --max-seconds 0");
  EXPECT_EQ(resumed["resumed_at"], saved);
  EXPECT_FALSE(exists(folder / "fit.npz"));
  expect_same_rmse(
      resumed,
      json_of(fmt::format("train data.tns -o model.npz --solver mu --tol 0 --max-iters {}", saved)),
      1e-4);
}

}  // namespace
}  // namespace tenfill
