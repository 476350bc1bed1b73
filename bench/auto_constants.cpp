#include "auto_constants.hpp"

#include <fmt/format.h>

#include <cmath>

#include "cpu/cpu_backend.hpp"
#include "cuda/cuda_backend.hpp"
#include "fit/device.hpp"
#include "fit/self_check.hpp"
#include "methods.hpp"
#include "runtime/stopwatch.hpp"

namespace tenfill::bench {
namespace {

double time_start() {
  Stopwatch stopwatch;
  cuda::start_device(0, Path::kEntries);
  const double context = stopwatch.lap();
  cuda::start_device(0, Path::kTables);
  const double cublas = stopwatch.lap();
  const auto make = [](const Problem& tiny) {
    return cuda::make_backend(tiny, Path::kTables, 0, 1);
  };
  if (!passes_self_check(make, StepKind::kAlternating, Path::kTables))
    throw std::runtime_error("the self-check failed");
  const double check = stopwatch.lap();
  const double all = context + cublas + check;
  fmt::print("GPU: {}\nCPU: {}, {} threads\n\n", cuda::describe(0), cpu::instruction_set(),
             thread_count(0));
  fmt::print(
      "start_seconds is {:.2f}, and here {:.2f}: {:.2f} for CUDA, {:.2f} for cuBLAS and "
      "{:.2f} for a self-check\n",
      kTypical.start_seconds, all, context, cublas, check);
  return all;
}

void print_step(const Workload& workload, Recipe recipe, double start_seconds) {
  const Problem problem = with_recipe(workload.problem, recipe);
  const double cpu_cost = cpu::plan(problem, recipe.path, 1, INFINITY).cost.seconds;
  const double gpu_cost = cuda::plan(problem, recipe.path, 0, 1, 1).cost.seconds;
  recipe.device = {Device::Kind::kCpu};
  const double cpu = time_iterations(workload, recipe).seconds;
  recipe.device = {Device::Kind::kCuda};
  const double gpu = time_iterations(workload, recipe).seconds;
  fmt::print("{:>11.3f}{:>8.1f}{:>11.3f}{:>12.2f}{:>16.0f}\n", 1e3 * cpu, cpu_cost / cpu, 1e3 * gpu,
             gpu / gpu_cost, cpu > gpu ? start_seconds / (cpu - gpu) : INFINITY);
}

}  // namespace

void print_auto_constants(const Workload& workload) {
  const double start_seconds = time_start();
  fmt::print(
      "cores is {:g}. A fit is taken to have {:g} steps of als, or {:g} of another solver.\n"
      "GPU factor is what to multiply the seconds of that path's cost function by.\n\n",
      kTypical.cores, kTypical.alternating_steps, kTypical.other_steps);
  fmt::print("{:<32}{:>11}{:>8}{:>11}{:>12}{:>16}\n", "one step", "CPU ms", "cores", "GPU ms",
             "GPU factor", "steps to repay");
  for_methods(workload, [&](const Recipe& recipe) { print_step(workload, recipe, start_seconds); });
}

}  // namespace tenfill::bench
