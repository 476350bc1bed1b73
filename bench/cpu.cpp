// One iteration and one whole fit on each CPU path, beside the plain loop, and then each kernel.

#include <fmt/format.h>

#include <cmath>
#include <stdexcept>

#include "cpu/cpu_backend.hpp"
#include "cpu_kernels.hpp"
#include "fit/fit.hpp"
#include "methods.hpp"
#include "plain_loop.hpp"

namespace tenfill::bench {
namespace {

void compare_paths(const Workload& workload) {
  const Problem& problem = workload.problem;
  const int threads = thread_count(0);
  fmt::print("{}, {} threads\n\n{:<28}{:>14}{:>10}{:>14}{:>12}{:>12}\n", cpu::instruction_set(),
             threads, "", "iteration ms", "speed-up", "nag fit s", "iterations", "valid RMSE");
  PlainLoop plain(workload);
  double plain_error = 0;
  const double plain_seconds = median_seconds([&] { plain_error = plain.iterate(); }, 2);
  fmt::print("{:<28}{:>14.2f}{:>9.1f}x\n", "plain loop, 1 thread", 1e3 * plain_seconds, 1.0);

  const bool with_tables = tables_are_feasible(problem);
  for (const Path path : {Path::kTables, Path::kEntries}) {
    if (path == Path::kTables && !with_tables) continue;
    for (const int count : {1, threads}) {
      const auto backend = cpu::make_backend(problem, path, count);
      const Timing round = time_round(*backend, workload, 1, 1, 2);
      if (!(std::abs(round.error - plain_error) <= 0.01 * plain_error)) {
        throw std::runtime_error("the path and the plain loop disagree");
      }
      fmt::print("{:<28}{:>14.2f}{:>9.1f}x",
                 fmt::format("{}, {} thread(s)", path_name(path), count), 1e3 * round.seconds,
                 plain_seconds / round.seconds);
      if (count == threads) {
        const FitResult result =
            fit({}, *backend, problem, {workload.start}, {.solver = Solver::kNag});
        fmt::print("{:>14.2f}{:>12}{:>12.4f}", result.history.back().seconds,
                   result.history.back().iteration, result.kept.valid_rmse.value_or(NAN));
      }
      fmt::print("\n");
    }
  }
  print_methods(workload, {{Device::Kind::kCpu}});
  print_cpu_kernels(workload, with_tables);
}

}  // namespace
}  // namespace tenfill::bench

int main(int argc, char** argv) {
  return tenfill::bench::run(argc, argv, tenfill::bench::compare_paths);
}
