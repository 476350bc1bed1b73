// What a fit allocates on the GPU, and what it moves to and from it.

#include <gtest/gtest.h>

#include "cuda/blas.hpp"
#include "cuda/cuda_backend.hpp"
#include "fit/fit.hpp"
#include "simt/machine.hpp"
#include "support/samples.hpp"

namespace tenfill {
namespace {

const Geometry kFewRows = {{6, 20, 5}, 4};

void expect_plan_covers_memory(const Problem& problem, std::size_t streams) {
  for (const Path path : {Path::kTables, Path::kEntries}) {
    const Plan plan = cuda::plan(problem, path, 0, streams, 1);
    const simt::ScopedMachine exact({.memory_bytes = static_cast<std::size_t>(plan.cost.bytes)});
    const auto backend = cuda::make_backend(problem, path, 0, streams);
    const auto set = backend->allocate();
    constexpr double kAllowanceBytes = 1 << 19;
    EXPECT_GT(static_cast<double>(simt::bytes_in_use()), (plan.cost.bytes - kAllowanceBytes) / 3);
  }
}

TEST(Traffic, ThePlanCoversTheMemoryInUse) {
  expect_plan_covers_memory(Sample({{40, 70, 9}, 12}, 0.05).problem, 2);
  Sample general({{3, 70, 9}, 5, true, 6}, 0.8);
  expect_plan_covers_memory(general.problem, 2);
  general.problem.alternating = true;
  expect_plan_covers_memory(general.problem, 1);
}

TEST(Traffic, FromHopperOnCublasGetsALargerWorkspace) {
  EXPECT_EQ(cuda::Blas::workspace_bytes(), 4 << 20);
  const simt::ScopedMachine hopper({.compute_major = 9, .compute_minor = 0});
  EXPECT_EQ(cuda::Blas::workspace_bytes(), 32 << 20);
}

TEST(Traffic, OnlyAProbeThatWinsIsDownloaded) {
  Sample sample({{60, 20, 5}, 7}, 0.1);
  sample.problem.alternating = true;
  const std::size_t set_bytes = sample.current.size() * sizeof(float);
  for (const bool wins : {false, true}) {
    const auto backend = cuda::make_backend(sample.problem, Path::kEntries, 0, 1);
    const ProbeRules rules = {.is_enough = [](auto /*errors*/) { return true; },
                              .wins =
                                  [&](const auto&... /*probe*/) {
                                    simt::reset_counters();
                                    return wins;
                                  }};
    const Probe result =
        probe({}, *backend, sample.problem, {sample.current}, {.solver = Solver::kAls}, rules);
    EXPECT_EQ(result.snapshot.has_value(), wins);
    EXPECT_EQ(simt::counters().bytes_to_host, wins ? 3 * set_bytes : 0);
  }
}

TEST(Traffic, CandidatesShareTheirLayout) {
  Sample sample(kFewRows, 0.5);
  sample.problem.alternating = true;
  sample.problem.layouts = std::make_shared<LayoutCache>();
  cuda::make_backend(sample.problem, Path::kEntries, 0, 1);
  simt::reset_counters();
  sample.problem.geometry.cp_rank = 9;
  cuda::make_backend(sample.problem, Path::kEntries, 0, 1);
  EXPECT_EQ(simt::counters().thrust_calls, 0);
}

TEST(Traffic, AnAlternatingStepIsOneGraphAndMovesOnlyItsPriorsAndMoments) {
  Sample sample({{6, 20, 5}, 2, true, 2}, 0.3);
  sample.problem.alternating = true;
  for (const Path path : {Path::kTables, Path::kEntries}) {
    simt::Counters last;
    const FitContext context = {.on_progress = [&](const auto& /*point*/) {
      last = simt::counters();
      simt::reset_counters();
    }};
    fit(context, *cuda::make_backend(sample.problem, path, 0, 1), sample.problem, {sample.current},
        {.solver = Solver::kAls, .extrapolation = Extrapolation::kProjected, .max_iterations = 2});
    const std::size_t columns = kAxes * sample.problem.geometry.stride();
    EXPECT_EQ(last.graph_launches, 1);
    EXPECT_EQ(last.allocations, 0);
    EXPECT_EQ(last.bytes_to_host, 2 * sizeof(Errors) + columns * sizeof(Moments));
    EXPECT_LE(last.bytes_to_device, sizeof(Step) + columns * sizeof(Prior));
  }
}

TEST(Traffic, RoundsAllocateNothingAndMoveOnlyScalars) {
  const Sample sample(kFewRows, 0.2);
  for (const Path path : {Path::kTables, Path::kEntries}) {
    std::vector<simt::Counters> rounds;
    const Recipe recipe = {.solver = Solver::kNag, .particles = 3, .max_iterations = 10};
    const FitContext context = {.on_progress = [&](const auto& /*point*/) {
      rounds.push_back(simt::counters());
      simt::reset_counters();
    }};
    const auto backend = cuda::make_backend(sample.problem, path, 0, 3);
    simt::reset_counters();
    fit(context, *backend, sample.problem, {sample.current}, recipe);
    ASSERT_EQ(rounds.size(), 2);
    EXPECT_EQ(rounds[0].allocations, parameter_sets(recipe, true));
    EXPECT_EQ(rounds[0].graph_launches, 0);
    EXPECT_GT(rounds[1].graph_launches, 0);
    EXPECT_EQ(rounds[1].allocations + rounds[1].thrust_calls, 0);
    EXPECT_LE(rounds[1].bytes_to_host, rounds[1].graph_launches * 2 * sizeof(Errors));
    EXPECT_LE(rounds[1].bytes_to_device, rounds[1].graph_launches * 5 * sizeof(Step));
  }
}

}  // namespace
}  // namespace tenfill
