#include <fmt/format.h>
#include <unistd.h>

#include <atomic>

#include "cuda/blas.hpp"
#include "cuda/cublas_library.hpp"
#include "cuda/cuda_backend.hpp"
#include "cuda/device_backend.hpp"
#include "cuda/path.hpp"
#include "tenfill/error.hpp"

namespace tenfill::cuda {
namespace {

std::string version_text(int version) {
  return fmt::format("{}.{}", version / 1000, version % 1000 / 10);
}

void require_device(int device) {
  if (const int count = device_count(); device >= count) {
    throw DeviceError(
        fmt::format("there is no GPU {}: the last one is cuda:{}", device, count - 1));
  }
}

cudaDeviceProp properties(int device) {
  cudaDeviceProp result{};
  check(cudaGetDeviceProperties(&result, device), "read the GPU's properties");
  return result;
}

/// The process that started CUDA, or 0. Its children inherit a state of CUDA that they cannot use.
std::atomic<pid_t> cuda_process = 0;

double free_bytes() {
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total), "read the GPU's free memory");
  return static_cast<double>(free);
}

}  // namespace

int device_count() {
  if (const pid_t starter = cuda_process; starter != 0 && starter != getpid()) {
    throw DeviceError(
        "CUDA cannot be used in a process that was forked after CUDA had started; in Python, start "
        "workers by 'spawn' or 'forkserver'");
  }
  // The runtime gives one error for an absent and for an old driver; the version tells them apart.
  int driver = 0;
  check(cudaDriverGetVersion(&driver), "read the driver's version");
  if (driver == 0) throw DeviceError("no NVIDIA driver is installed");
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status == cudaErrorInsufficientDriver) {
    throw DeviceError(
        fmt::format("the NVIDIA driver is too old: it supports CUDA {}, and this build needs {}",
                    version_text(driver), version_text(CUDART_VERSION / 1000 * 1000)));
  }
  if (status == cudaErrorNoDevice) throw DeviceError("the NVIDIA driver finds no GPU");
  check(status, "count the GPUs");
  cuda_process = getpid();
  return count;
}

std::string describe(int device) {
  require_device(device);
  const cudaDeviceProp card = properties(device);
  return fmt::format("{}, compute capability {}.{}, {:.1f} GiB", card.name, card.major, card.minor,
                     static_cast<double>(card.totalGlobalMem) / 0x1p30);
}

void select_device(int device) {
  constexpr int kOldestCapability = 75;
  require_device(device);
  if (const int capability = compute_capability(device); capability < kOldestCapability) {
    throw DeviceError(fmt::format("{} has compute capability {}.{}, and 7.5 is needed",
                                  properties(device).name, capability / 10, capability % 10));
  }
  // Since CUDA 12, this also creates the context.
  check(cudaSetDevice(device), "start the GPU");
}

void start_device(int device, Path path) {
  select_device(device);
  if (path != Path::kEntries) Blas::start();
}

std::string cublas_file() { return cublas_library().file; }

Plan plan(const Problem& problem, Path path, int device, std::size_t streams, std::size_t sets) {
  select_device(device);
  constexpr std::size_t kSetsPerStream = 3;  // The look-ahead point, the tops and the bottoms.
  constexpr std::size_t kSmallArraysBytes = 256 << 10;  // Steps, and errors by block.
  const std::size_t other_bytes =
      streams * kSmallArraysBytes + 3 * problem.geometry.rows() * sizeof(float);
  const Cost common =
      Cost{.bytes = static_cast<double>(other_bytes)} +
      Cost{.bytes = static_cast<double>(problem.geometry.size() * sizeof(float)) *
                        static_cast<double>(sets + kSetsPerStream * streams) +
                    (problem.alternating ? alternating_bytes(problem.geometry) : 0)};
  const bool plain = problem.is_plain();
  const Cost tables = common + (plain ? table_path_cost : cube_path_cost)(problem, streams);
  const Cost entries = common + (plain ? entry_path_cost : row_path_cost)(problem, streams);
  path = settle_path(problem, path);
  const auto choose = [&] {
    return choose_plan(path, tables, entries, free_bytes() - kUnplannedBytes);
  };
  const auto needed = [](const Plan& chosen) { return chosen.cost.bytes + kUnplannedBytes; };
  // cuBLAS takes memory of its own, which must be gone before the free memory is relied on.
  if (choose().path == Path::kTables) Blas::start();
  // The costs count the layouts, so those that are kept must not count as taken too.
  if (problem.layouts && needed(choose()) > free_bytes()) problem.layouts->clear();
  const Plan chosen = choose();
  if (const double free = free_bytes(); needed(chosen) > free) {
    throw DeviceMemoryError(fmt::format(
        "training needs {:.0f} bytes of GPU memory, and {:.0f} are free", needed(chosen), free));
  }
  return chosen;
}

}  // namespace tenfill::cuda
