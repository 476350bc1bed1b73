#include <hwy/targets.h>

#include <vector>

#include "conformance/suite.hpp"
#include "cpu/cpu_backend.hpp"
#include "support/samples.hpp"

namespace tenfill {
namespace {

/// Both paths with each instruction set that this processor has.
std::vector<Subject> subjects() {
  std::vector<Subject> list;
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    for (const Path path : {Path::kTables, Path::kEntries}) {
      list.push_back(
          {std::string(path == Path::kTables ? "Tables" : "Entries") + hwy::TargetName(target),
           path, [=](const Problem& problem, int threads) {
             hwy::SetSupportedTargetsForTest(target);
             EXPECT_EQ(cpu::instruction_set(), hwy::TargetName(target));
             return cpu::make_backend(problem, path, threads);
           }});
    }
  }
  return list;
}

INSTANTIATE_TEST_SUITE_P(Cpu, Conformance, testing::ValuesIn(subjects()),
                         testing::PrintToStringParamName());

/// Both long axes exceed two slabs, in the pass that has a rider and in the one that has none.
TEST(CpuEntries, SlabsOfLongModesAddUp) {
  const Subject entries = {"Entries", Path::kEntries, [](const Problem& problem, int threads) {
                             return cpu::make_backend(problem, Path::kEntries, threads);
                           }};
  expect_conforms(entries, Sample({{3200, 3300, 1}, kMaxRank}, 0.009), {kDamped}, 2);
}

constexpr double kAmpleMemory = 1e12;

TEST(CpuPlan, ChoosesTablesForDenseDataAndEntriesForSparse) {
  const Geometry geometry = {{60, 300, 40}, 20};
  EXPECT_EQ(cpu::plan(Sample(geometry, 0.5).problem, Path::kAuto, 3, kAmpleMemory).path,
            Path::kTables);
  EXPECT_EQ(cpu::plan(Sample(geometry, 0.002).problem, Path::kAuto, 3, kAmpleMemory).path,
            Path::kEntries);
}

TEST(CpuPlan, LeavesTheFasterPathIfItDoesNotFit) {
  const Cost fast_and_large = {.bytes = 100, .seconds = 1};
  const Cost slow_and_small = {.bytes = 10, .seconds = 5};
  EXPECT_EQ(choose_plan(Path::kAuto, fast_and_large, slow_and_small, 100).path, Path::kTables);
  EXPECT_EQ(choose_plan(Path::kAuto, fast_and_large, slow_and_small, 99).path, Path::kEntries);
  EXPECT_EQ(choose_plan(Path::kTables, fast_and_large, slow_and_small, 99).path, Path::kTables);
}

}  // namespace
}  // namespace tenfill
