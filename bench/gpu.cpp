// CPU against GPU: one iteration and the time to accuracy on each path, then swarms on one stream
// and on many. Times are wall times on the host, so they include launching and waiting.
//
// With --auto it prints the constants of `--device auto` instead. With --als it times only sparse
// ALS on the GPU, for data on which the CPU would take too long. With --stages it compares
// whole default runs.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <string_view>

#include "auto_constants.hpp"
#include "cpu/cpu_backend.hpp"
#include "cuda/cuda_backend.hpp"
#include "cuda/runtime.hpp"
#include "fit/fit.hpp"
#include "fit/steering.hpp"
#include "harness.hpp"
#include "methods.hpp"
#include "runtime/stopwatch.hpp"
#include "stages.hpp"

namespace tenfill::bench {
namespace {

const Recipe kNag = {.solver = Solver::kNag};

/// Bytes read plus bytes written, per second, in a large copy on the device.
double measure_bandwidth() {
  constexpr std::size_t kBytes = 1 << 29;
  constexpr std::size_t kCopies = 10;
  const cuda::Stream stream;
  const auto memory = stream.zeros<std::byte>(2 * kBytes);
  const auto copy = [&] {
    for (std::size_t n = 0; n < kCopies; ++n) {
      stream.copy(memory.data(), memory.data() + kBytes, kBytes, cudaMemcpyDeviceToDevice);
    }
    stream.wait();
  };
  return 2 * kBytes * kCopies / median_seconds(copy, 0.2);
}

/// The bytes that an iteration must read or write once, given its layout.
double least_bytes(const Problem& problem, Path path) {
  const auto [i, j, k] = problem.geometry.shape;
  const std::size_t parameters = 2 * problem.geometry.size() * sizeof(float);
  return static_cast<double>(
      parameters + (path == Path::kTables
                        ? i * j * k / 8 + (i * j + i * k + j * k) * 4 + problem.valid.size() * 8
                        : problem.train.size() * kAxes * 12 + problem.valid.size() * 16));
}

/// Prints rows of the table of devices. The first row sets what the others are compared with.
class DeviceTable {
 public:
  explicit DeviceTable(const Workload& workload) : workload_(workload) {
    fmt::print("\n{:<14}{:>10}{:>14}{:>10}{:>10}{:>12}{:>12}{:>13}\n", "", "layout s",
               "iteration us", "speed-up", "nag fit s", "iterations", "valid RMSE", "within 1% s");
  }

  /// Returns the seconds of one iteration.
  double add(const char* device, Path path, const std::function<std::unique_ptr<Backend>()>& make) {
    const Stopwatch stopwatch;
    const auto backend = make();
    const double layout_seconds = stopwatch.seconds();
    const FitResult result = fit({}, *backend, workload_.problem, {workload_.start}, kNag);
    const Timing round = time_round(*backend, workload_, 1, 1);
    const double rmse = result.kept.valid_rmse.value_or(NAN);
    if (first_.seconds == 0) {
      first_ = round;
      target_rmse_ = 1.01 * rmse;
    }
    if (!(std::abs(round.error - first_.error) <= 1e-4 * first_.error)) {
      throw std::runtime_error("the devices or paths disagree");
    }
    const auto reached = std::ranges::find_if(result.history, [&](const HistoryPoint& point) {
      return point.valid_rmse <= target_rmse_;
    });
    fmt::print("{:<14}{:>10.3f}{:>14.1f}{:>9.1f}x{:>10.4f}{:>12}{:>12.4f}{:>13.4f}\n",
               fmt::format("{} {}", device, path_name(path)), layout_seconds, 1e6 * round.seconds,
               first_.seconds / round.seconds, result.history.back().seconds,
               result.history.back().iteration, rmse,
               reached == result.history.end() ? NAN : reached->seconds);
    return round.seconds;
  }

 private:
  const Workload& workload_;
  Timing first_;
  double target_rmse_ = 0;
};

void print_swarms(const Workload& workload, Path path) {
  constexpr std::size_t kSteps = 5;
  constexpr std::size_t kMostParticles = 16;
  fmt::print("\nGPU {}: us per particle and step, in rounds of {} steps\n{:<12}{:>12}{:>14}\n",
             path_name(path), kSteps, "particles", "one stream", "a stream each");
  const auto serial = cuda::make_backend(workload.problem, path, 0, 1);
  const auto concurrent = cuda::make_backend(workload.problem, path, 0, kMostParticles);
  for (const std::size_t particles : {1, 2, 4, 5, 8, 16}) {
    const auto microseconds = [&](Backend& backend) {
      return 1e6 * time_round(backend, workload, particles, kSteps, 0.1).seconds /
             static_cast<double>(particles * kSteps);
    };
    fmt::print("{:<12}{:>12.1f}{:>14.1f}\n", particles, microseconds(*serial),
               microseconds(*concurrent));
  }
}

void compare_devices(const Workload& workload) {
  const Problem& problem = workload.problem;
  std::vector<Path> paths = {Path::kEntries};
  if (tables_are_feasible(problem)) paths.insert(paths.begin(), Path::kTables);

  fmt::print("CPU: {}, {} threads\n", cpu::instruction_set(), thread_count(0));
  DeviceTable table(workload);
  for (const Path path : paths) {
    table.add("CPU", path, [&] { return cpu::make_backend(problem, path, 0); });
  }
  cuda::select_device(0);
  const double bandwidth = measure_bandwidth();
  std::string limits;
  for (const Path path : paths) {
    const double seconds = table.add(
        "GPU", path, [&] { return cuda::make_backend(problem, path, 0, most_trials(kNag)); });
    const double bytes = least_bytes(problem, path);
    limits += fmt::format(
        "GPU {}: {:.1f} MB would take {:.1f} us; an iteration takes {:.1f} times that\n",
        path_name(path), bytes / 1e6, 1e6 * bytes / bandwidth, seconds * bandwidth / bytes);
  }
  fmt::print("\nGPU: {}; copies {:.0f} GB/s\n{}", cuda::describe(0), bandwidth / 1e9, limits);
  for (const Path path : paths) print_swarms(workload, path);
  print_methods(workload, {{Device::Kind::kCpu}, {Device::Kind::kCuda}});
}

void time_sparse_als(const Workload& workload) {
  fmt::print("GPU: {}\n", cuda::describe(0));
  for (const std::size_t columns : {16, 32, 64}) {
    const Recipe recipe = {.form = Form::kFull,
                           .solver = Solver::kAls,
                           .extrapolation = Extrapolation::kProjected,
                           .rank = columns / 2 - 1,
                           .device = {Device::Kind::kCuda},
                           .path = Path::kEntries};
    fmt::print("ALS at {} columns: {:.2f} ms an iteration\n", columns,
               1e3 * time_iterations(workload, recipe).seconds);
  }
}

}  // namespace
}  // namespace tenfill::bench

int main(int argc, char** argv) {
  namespace bench = tenfill::bench;
  const std::string_view option = argc > 1 ? argv[1] : "";
  if (option == "--stages") return bench::run_on_files(argc - 1, argv + 1, bench::print_stages);
  if (option == "--auto") return bench::run(argc - 1, argv + 1, bench::print_auto_constants);
  if (option == "--als") return bench::run(argc - 1, argv + 1, bench::time_sparse_als);
  return bench::run(argc, argv, bench::compare_devices);
}
