// No slip of the hand costs a file, and no input costs far more than its size.

#include <fmt/format.h>

#include <csignal>
#include <thread>

#include "cli/fixture.hpp"

namespace tenfill {
namespace {

class LostWork : public ProgramTest {
 protected:
  LostWork() {
    output_of("generate -o data.tns --shape 8x9x5");
    output_of("train data.tns -o model.npz --report page.html");
    folder.write("log.csv", "a,b,c,v\n1,1,1,5\n");
    folder.write("rows.svm", "1 1:1\n-1 1:-1\n");
  }

  bool has_temporary_file() const {
    return std::ranges::any_of(std::filesystem::directory_iterator(folder.path()),
                               [](const auto& file) { return file.path().extension() == ".tmp"; });
  }
};

TEST_F(LostWork, AnOutputReplacesOnlyAFileOfItsOwnKind) {
  const std::string before = folder.read("log.csv") + folder.read("model.npz");
  output_of("train data.tns -o other.npz");
  folder.write("raw.txt", "1 1 1 5\n");
  for (const char* command :
       {"train -o log.csv data.tns", "train data.tns --report log.csv",
        "train data.tns --report model.npz", "compare data.tns --report log.csv",
        "export model.npz -o log.csv", "hinge train rows.svm -o log.csv",
        "hinge train rows.svm -o model.npz", "hinge compare rows.svm --report log.csv",
        "fill other.npz -o page.html", "fill other.npz -o log.csv", "fill other.npz -o data.tns",
        "fill other.npz -o raw.txt", "generate -o log.csv", "generate -o page.html"}) {
    expect_failure(2, command, "so it is not replaced");
  }
  expect_failure(2, "train data.tns --checkpoint log.csv", "log.csv");
  EXPECT_EQ(folder.read("log.csv") + folder.read("model.npz"), before);

  folder.write("empty", "");
  output_of("train data.tns -o empty --report page.html");
  for (int again = 0; again < 2; ++again) {
    for (const char* command :
         {"fill model.npz -o x.npy", "fill model.npz -o x.csv.gz", "export model.npz -o x"})
      output_of(command);
  }
}

TEST_F(LostWork, ANameNeverPromisesAnotherFormat) {
  for (const std::string name : {"x.parquet", "x.XLSX", "x.npz", "x.csv.zst", "x.json.gz"}) {
    expect_failure(2, "fill model.npz -o " + name, "cannot be written as");
    EXPECT_FALSE(exists(folder / name));
  }
  output_of("fill model.npz -o x.tsv");
  EXPECT_TRUE(folder.read("x.tsv").starts_with("id_0\tid_1\tid_2\tvalue\tobserved\n1\t1\t1\t"));
}

TEST_F(LostWork, ADashIsStandardOutput) {
  EXPECT_EQ(output_of("fill model.npz -o -"), output_of("fill model.npz"));
  EXPECT_EQ(output_of("generate -o - --shape 8x9x5"), folder.read("data.tns"));
  EXPECT_TRUE(output_of("export model.npz -o -").starts_with("ktensor\n"));
  expect_failure(2, "train data.tns -o -", "name a file");
  EXPECT_FALSE(exists(folder / "-"));
}

TEST_F(LostWork, AnInterruptedFillLeavesNoTemporaryFile) {
  output_of("generate -o big.tns --shape 2000x2000x2000 --entries 6000");
  output_of("train big.tns -o big.npz --rank 1");
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    Process process(folder, "fill big.npz --threads 1 -o big.csv.gz");
    const auto is_writing = [&] {
      return std::ranges::any_of(
          std::filesystem::directory_iterator(folder.path()), [](const auto& file) {
            std::error_code gone;
            return file.path().extension() == ".tmp" && file.file_size(gone) > 0 && !gone;
          });
    };
    while (!is_writing() && !process.has_ended()) std::this_thread::yield();
    process.send(signal);
    EXPECT_EQ(process.wait().status, -signal);
    EXPECT_FALSE(has_temporary_file() || exists(folder / "big.csv.gz"));
  }
}

TEST_F(LostWork, OneLongIdDoesNotPadAllOthers) {
  const std::string longest(2000, 'x');
  std::string text = longest + ",s,1,5\n";
  for (int id = 0; id < 3000; ++id) text += fmt::format("u{},s,{},{}\n", id, id % 2, 1 + id % 5);
  folder.write("ids.csv", text);
  folder.write("q", longest + ",s,1\n");
  for (const std::string kind : {"", "--solver nag"}) {
    output_of("train ids.csv --rank 2 --max-iters 2 --no-refit --split 1/0/0 -o model.npz " + kind);
    EXPECT_LT(file_size(folder / "model.npz"), 300'000);
    EXPECT_TRUE(output_of("predict model.npz q").ends_with(",true\n"));
  }
}

// A sanitizer maps terabytes at its start.
#ifndef __SANITIZE_ADDRESS__
TEST_F(LostWork, ARankBeyondTheProcessLimitIsRefusedWithItsBytes) {
  output_of("generate -o big.tns --shape 50000x50000x50000 --entries 100000");
  const ProcessResult outcome = Process(folder, "train big.tns --rank 1000 --threads 1",
                                        "prlimit --as=1000000000 '" TENFILL_PROGRAM "'")
                                    .wait();
  EXPECT_EQ(outcome.status, 2);
  EXPECT_TRUE(contains(outcome.err, "training at --rank 1000 needs at least"));
}
#endif

}  // namespace
}  // namespace tenfill
