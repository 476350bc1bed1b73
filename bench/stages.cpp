#include "stages.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "cuda/cuda_backend.hpp"
#include "runtime/parallel.hpp"
#include "tenfill/io.hpp"
#include "tenfill/train.hpp"

namespace tenfill::bench {
namespace {

/// The quickest of a few, so that starting CUDA does not count.
TrainReport default_run(const Tensor& tensor, Device::Kind device) {
  std::array<TrainReport, 3> runs;
  for (TrainReport& run : runs) run = train({tensor}, {.device = {device}}).report;
  return std::ranges::min(runs, {}, [](const TrainReport& run) { return run.seconds.total; });
}

}  // namespace

void print_stages(std::span<char*> arguments) {
  const Tensor tensor =
      read_tensor(std::vector<std::filesystem::path>(arguments.begin(), arguments.end()));
  const TrainReport cpu = default_run(tensor, Device::Kind::kCpu);
  const TrainReport gpu = default_run(tensor, Device::Kind::kCuda);
  fmt::print("{} entries; {} threads, and {}\n{:<12}{:>10}{:>10}{:>10}\n", tensor.entries.size(),
             thread_count(0), cuda::describe(0), "", "CPU s", "GPU s", "speed-up");
  using Seconds = decltype(TrainReport::seconds);
  for (const auto& [name, stage] : {std::pair{"prepare", &Seconds::prepare},
                                    {"fit", &Seconds::fit},
                                    {"correction", &Seconds::correction},
                                    {"score", &Seconds::score},
                                    {"refit", &Seconds::refit},
                                    {"total", &Seconds::total}}) {
    fmt::print("{:<12}{:>10.3f}{:>10.3f}{:>9.1f}x\n", name, cpu.seconds.*stage, gpu.seconds.*stage,
               cpu.seconds.*stage / gpu.seconds.*stage);
  }
  if (!cpu.test || !gpu.test) return;
  fmt::print("{:<12}{:>10.5g}{:>10.5g}\n", "test RMSE", cpu.test->rmse, gpu.test->rmse);
  // Rounding can flip a choice, which on few entries changes the score more.
  const double allowed = std::max(0.02, 2 / std::sqrt(static_cast<double>(cpu.test->entries)));
  if (!(std::abs(gpu.test->rmse / cpu.test->rmse - 1) <= allowed))
    throw std::runtime_error("the devices disagree");
}

}  // namespace tenfill::bench
