// The choice of device on simulated machines.

#include "fit/device.hpp"

#include <gtest/gtest.h>

#include <set>

#include "cuda/blas.hpp"
#include "cuda/cuda_backend.hpp"
#include "data/labels.hpp"
#include "fit/self_check.hpp"
#include "simt/machine.hpp"
#include "support/samples.hpp"
#include "support/thread_team.hpp"
#include "tenfill/devices.hpp"
#include "tenfill/error.hpp"
#include "tenfill/generate.hpp"

namespace tenfill {
namespace {

using testing::IsSubstring;

const Geometry kSmall = {{6, 20, 5}, 4};

/// So many parameters that a GPU pays, and so few entries that the back end is quick to build.
const Geometry kWide = {{6000, 2, 2}, kMaxRank};

std::string refusal(const Problem& problem, const Recipe& recipe) {
  try {
    place_backend({1}, problem, recipe);
    return "accepted";
  } catch (const DeviceError& error) {
    return error.what();
  }
}

/// `cuda` fails with the cause, and `auto` gives it as its reason for taking the CPU.
void expect_unusable(const simt::Machine& machine, const char* cause) {
  const simt::ScopedMachine scope(machine);
  const Sample sample(kWide, 0.001);
  Recipe recipe = {.particles = 1, .device = {Device::Kind::kCuda}, .path = Path::kTables};
  EXPECT_PRED_FORMAT2(IsSubstring, cause, refusal(sample.problem, recipe));
  recipe.device = {};
  const Placement placed = place_backend({1}, sample.problem, recipe).placement;
  EXPECT_EQ(placed.device.kind, Device::Kind::kCpu);
  EXPECT_PRED_FORMAT2(IsSubstring, cause, placed.reason);
}

TEST(Devices, LargeProblemsLearnTheTrueCauseOfAnUnusableGpu) {
  expect_unusable({.driver_version = 0}, "no NVIDIA driver");
  expect_unusable({.driver_version = 11080}, "too old: it supports CUDA 11.8");
  expect_unusable({.devices = 0}, "finds no GPU");
  expect_unusable({.compute_major = 7, .compute_minor = 0}, "compute capability 7.0");
  expect_unusable({.memory_bytes = 1000000}, "bytes of GPU memory, and 1000000 are free");
}

/// Runs `test` in a new process, in which CUDA has not been used yet.
void in_a_new_process(const std::function<void()>& test) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto run = [&] {
    test();
    std::_Exit(testing::Test::HasFailure() ? 1 : 0);
  };
  EXPECT_EXIT(run(), testing::ExitedWithCode(0), "");
}

TEST(Devices, WithoutCublasOnlyTheEntryPathWorks) {
  in_a_new_process([] {
    setenv("TENFILL_CUBLAS", "libabsent.so", 1);
    expect_unusable({}, "cannot be loaded (libabsent.so");
    EXPECT_EQ(refusal(Sample(kSmall, 0.5).problem,
                      {.device = {Device::Kind::kCuda}, .path = Path::kEntries}),
              "accepted");
    EXPECT_EQ(list_devices().at(1).cublas, "");
  });
}

TEST(Devices, AnyDriverOfTheRuntimesMajorVersionWillDo) {
  const simt::ScopedMachine scope({.driver_version = CUDART_VERSION / 1000 * 1000});
  EXPECT_EQ(refusal(Sample(kSmall, 0.5).problem, {.device = {Device::Kind::kCuda}}), "accepted");
}

TEST(Devices, AChildForkedAfterCudaStartedIsToldSo) {
  cuda::select_device(0);
  GTEST_FLAG_SET(death_test_style, "fast");  // A bare fork.
  const auto child = [] {
    expect_unusable({}, "forked after CUDA had started");
    std::_Exit(testing::Test::HasFailure() ? 1 : 0);
  };
  EXPECT_EXIT(child(), testing::ExitedWithCode(0), "");
}

TEST(Devices, EachPathIsCheckedOnceInAProcess) {
  in_a_new_process([] {
    Sample sample(kSmall, 0.5);
    const auto is_checked = [&](Path path) {
      simt::reset_counters();
      place_backend({1}, sample.problem, {.device = {Device::Kind::kCuda}, .path = path});
      return simt::counters().graph_launches > 0;
    };
    for (const bool alternating : {false, true}) {
      sample.problem.alternating = alternating;
      for (const Path path : {Path::kTables, Path::kEntries}) {
        EXPECT_TRUE(is_checked(path));
        ++sample.problem.geometry.pairwise_rank;
        EXPECT_FALSE(is_checked(path));
      }
    }
  });
}

TEST(Devices, AGpuStartsAheadOnlyIfItIsLikelyToBeUsed) {
  const auto starts = [](Device::Kind kind, std::size_t entries) {
    return start_device({kind}, Path::kAuto, entries).joinable();
  };
  EXPECT_FALSE(starts(Device::Kind::kCpu, 100'000'000));
  EXPECT_FALSE(starts(Device::Kind::kAuto, 100'000));
  EXPECT_TRUE(starts(Device::Kind::kAuto, 100'000'000));
  const simt::ScopedMachine no_driver({.driver_version = 0});
  EXPECT_TRUE(starts(Device::Kind::kCuda, 0));
}

TEST(Devices, StartingAheadLeavesCublasReady) {
  in_a_new_process([] {
    const auto cublas_starts_without_memory = [] {
      const simt::ScopedMachine full({.allocations_left = 0});
      try {
        cuda::Blas::start();
        return true;
      } catch (const DeviceMemoryError&) {
        return false;
      }
    };
    EXPECT_FALSE(cublas_starts_without_memory());
    start_device({Device::Kind::kCuda}, Path::kAuto, 0).join();
    EXPECT_TRUE(cublas_starts_without_memory());
  });
}

/// Each rank has one id of the longest mode.
TrainReport train_own_row(Team& team, const TrainOptions& options) {
  Tensor tensor = {{{numbered_labels(0, team.size()), {"1"}, {"1"}}}};
  tensor.entries = {{{static_cast<std::uint32_t>(team.rank()), 0, 0}, 1}};
  return train({tensor, {0}, {0}}, options, team).report;
}

TEST(Devices, TheRanksOfAMachineTakeItsGpusInTurn) {
  const simt::ScopedMachine scope({.devices = 3});
  ThreadTeam::run(4, [](Team& team) {
    const TrainOptions options = {.max_iterations = 2, .device = {Device::Kind::kCuda, 1}};
    EXPECT_EQ(train_own_row(team, options).device, "cuda:" + std::to_string((1 + team.rank()) % 3));
  });
}

TEST(Devices, TheSearchSkipsOnlyRivalsThatDoNotFit) {
  const Sample sample(kSmall, 0.8);
  Tensor tensor = {{{numbered_labels(0, 6), numbered_labels(0, 20), numbered_labels(0, 5)}}};
  tensor.entries.assign(sample.train.begin(), sample.train.end());
  std::ranges::sort(tensor.entries, {}, &Entry::index);
  const auto with_rivals_on = [&](const simt::Machine& machine) {
    std::optional<simt::ScopedMachine> scope;
    TrainOptions options = {.max_iterations = 1, .device = {Device::Kind::kCuda}};
    options.on_candidate = [&](const Candidate& candidate) {
      scope.reset();
      if (candidate.form == Form::kCp) scope.emplace(machine);
    };
    return train({tensor}, options).report.candidates;
  };
  EXPECT_EQ(with_rivals_on({.memory_bytes = 1000}).at(1).form, Form::kPairwise);
  EXPECT_THROW(with_rivals_on({.compute_major = 6}), DeviceError);
}

TEST(Devices, AFitIsKeptIfItsRefitDoesNotFit) {
  const Tensor tensor = generate({.shape = {20, 20, 20}, .entries = 4000});
  std::string warning;
  TrainOptions options = {.solver = Solver::kMu,
                          .rank = 2,
                          .max_iterations = 1,
                          .device = {Device::Kind::kCuda},
                          .path = Path::kEntries};
  options.on_warning = [&](const std::string& text) { warning += text; };
  std::optional<TrainResult> result;
  for (std::size_t bytes = 200'000; !result; bytes += 20'000) {
    const simt::ScopedMachine scope({.memory_bytes = cuda::kUnplannedBytes + bytes});
    try {
      result = train({tensor, {0.3}, {0.3}}, options);
    } catch (const DeviceMemoryError&) {
      ASSERT_LT(bytes, 1'000'000);
    }
  }
  EXPECT_PRED_FORMAT2(IsSubstring, "too small for the refit", warning);
  options.refit = false;
  EXPECT_TRUE(result->model.members[0].factors ==
              train({tensor, {0.3}, {0.3}}, options).model.members[0].factors);
}

TEST(Devices, AFitIsKeptWhicheverAllocationOfItsRefitFails) {
  const Tensor tensor = generate({.shape = {4, 5, 6}, .entries = 100});
  for (const auto& [solver, path] :
       {std::pair{Solver::kMu, Path::kTables}, {Solver::kAls, Path::kEntries}}) {
    bool refitted = false;
    std::size_t allocations = 0;
    for (; !refitted; ++allocations) {
      std::optional<simt::ScopedMachine> scope;
      TrainOptions options = {.form = Form::kPairwise,
                              .solver = solver,
                              .weights = Weights::kEqual,
                              .rank = 2,
                              .max_iterations = 2,
                              .device = {Device::Kind::kCuda},
                              .path = path};
      options.on_progress = [&](const HistoryPoint& point) {
        if (point.iteration == 2) scope.emplace(simt::Machine{.allocations_left = allocations});
      };
      refitted = train({tensor}, options).report.refit_iterations > 0;
    }
    EXPECT_GT(allocations, 20);
  }
}

TEST(Devices, LargeProblemsGoToTheGpuAndSmallOnesDoNotStartIt) {
  const Placement large =
      place_backend({1}, Sample(kWide, 0.001).problem, {.particles = 1}).placement;
  EXPECT_EQ(device_name(large.device), "cuda:0");
  EXPECT_EQ(large.reason, "");

  simt::reset_counters();
  const Placement small = place_backend({1}, Sample(kSmall, 0.5).problem, {}).placement;
  EXPECT_EQ(device_name(small.device), "cpu");
  EXPECT_PRED_FORMAT2(IsSubstring, "too small", small.reason);
  EXPECT_EQ(simt::counters().allocations, 0);
}

TEST(Devices, ANumberChoosesTheCard) {
  const simt::ScopedMachine scope({.devices = 2});
  const Sample sample(kSmall, 0.5);
  {
    const PlacedBackend placed =
        place_backend({1}, sample.problem, {.device = {Device::Kind::kCuda, 1}});
    EXPECT_EQ(simt::bytes_in_use(0), 0);
    EXPECT_GT(simt::bytes_in_use(1), 0);
  }
  EXPECT_EQ(simt::bytes_in_use(1), 0);
  EXPECT_PRED_FORMAT2(IsSubstring, "no GPU 2",
                      refusal(sample.problem, {.device = {Device::Kind::kCuda, 2}}));
}

TEST(Devices, TheListExplainsTheMachine) {
  const std::vector<DeviceStatus> usable = list_devices();
  ASSERT_EQ(usable.size(), 2);
  EXPECT_EQ(usable[1].name, "cuda:0");
  EXPECT_EQ(usable[1].problem, "");

  const simt::ScopedMachine scope({.driver_version = 0});
  EXPECT_EQ(list_devices().at(1).problem, "no NVIDIA driver is installed");
  EXPECT_PRED_FORMAT2(IsSubstring, "libtenfill_simt", list_devices().at(1).cublas);
}

TEST(Devices, TheSelfCheckRefusesAWrongBackEnd) {
  const auto drops_an_entry = [](Problem problem) {
    problem.train = problem.train.subspan(1);
    return cuda::make_backend(problem, Path::kTables, 0, 1);
  };
  for (const StepKind kind : {StepKind::kPlain, StepKind::kGeneral, StepKind::kAlternating})
    EXPECT_FALSE(passes_self_check(drops_an_entry, kind, Path::kTables));
}

TEST(Devices, TheSelfCheckRunsEveryWidthOnSplitRows) {
  std::set<std::size_t> widths;
  const auto watch = [&](const Problem& problem) {
    constexpr std::uint32_t kShortestSegment = 256;
    if (std::ranges::max(problem.counts) > kShortestSegment)
      widths.insert(problem.geometry.stride());
    return cuda::make_backend(problem, Path::kEntries, 0, 1);
  };
  EXPECT_TRUE(passes_self_check(watch, StepKind::kAlternating, Path::kEntries));
  EXPECT_EQ(widths, (std::set<std::size_t>{16, 32, 64}));
}

}  // namespace
}  // namespace tenfill
