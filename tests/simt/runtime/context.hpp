#pragma once

// What the parts of the emulated CUDA runtime share.

#include <cuda_runtime.h>

#include <cstddef>
#include <functional>
#include <mutex>
#include <string_view>

#include "simt/hooks.hpp"
#include "simt/machine.hpp"

namespace tenfill::simt {

/// The one `T`, never destroyed: the product may free its buffers after `main` has returned.
template <class T>
T& lasting() {
  static T& value = *new T;
  return value;
}

struct Context {
  std::mutex mutex;  ///< Held through every call from the host.
  Machine machine;
  Counters counters;
};

inline Context& context() { return lasting<Context>(); }

int current_device();

/// Runs the body of a runtime call, if the machine has a device, and keeps its error.
cudaError_t runtime_call(const std::function<cudaError_t()>& body);

// Memory

/// Reports a range that does not lie within one allocation of device memory.
void require_device_range(const void* data, std::size_t bytes, std::string_view what);
bool is_device_memory(const void* address);

/// Takes one of the machine's `allocations_left`, if there is one.
bool grant_allocation();

/// Device memory can be touched while one of these lives; AddressSanitizer guards it otherwise.
class DeviceAccess {
 public:
  DeviceAccess();
  ~DeviceAccess();
  DeviceAccess(const DeviceAccess&) = delete;
  DeviceAccess& operator=(const DeviceAccess&) = delete;
};

/// Reports a write next to any allocation, and blames `work`.
void check_red_zones(std::string_view work);

// Streams

/// Adds `work` to the stream, or to the graph that the stream is capturing.
cudaError_t enqueue(cudaStream_t stream, std::function<void()> work);
cudaError_t synchronize(cudaStream_t stream);
void finish_all_work();
int device_of(cudaStream_t stream);
bool is_capturing(cudaStream_t stream);

/// For a call that allocates or waits: spoils each capture that forbids it to the calling thread,
/// and says if there was one. A thread-local capture forbids it only to its own thread.
bool interrupt_captures();

/// Waits for the whole device, which spoils the captures of all threads.
cudaError_t synchronize_device();

}  // namespace tenfill::simt
