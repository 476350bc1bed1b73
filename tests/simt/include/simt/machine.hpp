#pragma once

// What a test can set and read of the emulated machine. Needs no CUDA header.

#include <cstddef>
#include <cstdint>

namespace tenfill::simt {

/// Which goes first wherever CUDA leaves the order open: among streams, blocks, warps and lanes.
enum class Order : std::uint8_t { kForward, kReverse };

/// The order that TENFILL_SIMT_ORDER names; forward if it is not set.
Order order_from_environment();

struct Machine {
  int driver_version = 13000;  ///< 1000 x major + 10 x minor; 0 for no driver.
  int devices = 1;
  int compute_major = 8;
  int compute_minor = 6;
  std::size_t memory_bytes = std::size_t{8} << 30;  ///< Of each device.
  /// After so many, every call that takes memory fails: those of cuBLAS, Thrust and graphs too.
  std::size_t allocations_left = SIZE_MAX;
  Order order = order_from_environment();
};

/// Replaces the machine while it lives. Both ends finish queued work and select device 0.
class ScopedMachine {
 public:
  explicit ScopedMachine(const Machine& machine);
  ~ScopedMachine();
  ScopedMachine(const ScopedMachine&) = delete;
  ScopedMachine& operator=(const ScopedMachine&) = delete;

 private:
  Machine previous_;
};

/// Launches, products and bytes count when they run, so once for each replay of a graph.
struct Counters {
  std::size_t allocations = 0;  ///< Of device and of pinned memory.
  std::size_t graph_launches = 0;
  std::size_t kernel_launches = 0;
  std::size_t gemm_calls = 0;
  std::size_t thrust_calls = 0;
  std::size_t bytes_to_device = 0;
  std::size_t bytes_to_host = 0;
};

Counters counters();
void reset_counters();

/// The bytes that cudaMalloc has given out on a device and cudaFree has not taken back.
std::size_t bytes_in_use(int device = 0);

}  // namespace tenfill::simt
