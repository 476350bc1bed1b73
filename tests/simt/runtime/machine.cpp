// Devices and errors.

#include <fmt/core.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <utility>

#include "device/grid.hpp"
#include "runtime/context.hpp"

namespace tenfill::simt {
namespace {

thread_local int selected_device = 0;
thread_local cudaError_t last_error = cudaSuccess;

struct ErrorText {
  cudaError_t code;
  const char* name;
  const char* text;
};

#define TENFILL_SIMT_ERROR(code, text) \
  ErrorText { code, #code, text }

constexpr std::array kErrors{
    TENFILL_SIMT_ERROR(cudaSuccess, "no error"),
    TENFILL_SIMT_ERROR(cudaErrorInvalidValue, "invalid argument"),
    TENFILL_SIMT_ERROR(cudaErrorMemoryAllocation, "out of memory"),
    TENFILL_SIMT_ERROR(cudaErrorInvalidConfiguration, "invalid configuration argument"),
    TENFILL_SIMT_ERROR(cudaErrorInsufficientDriver,
                       "CUDA driver version is insufficient for CUDA runtime version"),
    TENFILL_SIMT_ERROR(cudaErrorNoDevice, "no CUDA-capable device is detected"),
    TENFILL_SIMT_ERROR(cudaErrorInvalidDevice, "invalid device ordinal"),
    TENFILL_SIMT_ERROR(cudaErrorNoKernelImageForDevice,
                       "no kernel image is available for execution on the device"),
    TENFILL_SIMT_ERROR(cudaErrorInvalidResourceHandle, "invalid resource handle"),
    TENFILL_SIMT_ERROR(cudaErrorIllegalState,
                       "the operation cannot be performed in the present state"),
    TENFILL_SIMT_ERROR(cudaErrorStreamCaptureUnsupported,
                       "operation not permitted when stream is capturing"),
    TENFILL_SIMT_ERROR(cudaErrorStreamCaptureInvalidated,
                       "operation failed due to a previous error during capture"),
    TENFILL_SIMT_ERROR(cudaErrorStreamCaptureMerge,
                       "operation would result in a merge of separate capture sequences"),
    TENFILL_SIMT_ERROR(cudaErrorStreamCaptureUnmatched,
                       "capture was not ended in the same stream as it began"),
    TENFILL_SIMT_ERROR(cudaErrorStreamCaptureUnjoined, "capturing stream has unjoined work"),
    TENFILL_SIMT_ERROR(cudaErrorStreamCaptureIsolation,
                       "dependency created on uncaptured work in another stream"),
    TENFILL_SIMT_ERROR(cudaErrorCapturedEvent,
                       "operation not permitted on an event last recorded in a capturing stream"),
};

ErrorText describe(cudaError_t code) {
  for (const ErrorText& error : kErrors) {
    if (error.code == code) return error;
  }
  return {code, "unrecognized error code", "unrecognized error code"};
}

cudaError_t machine_status() {
  const Machine& machine = context().machine;
  // Any driver of the runtime's major version will do.
  if (machine.driver_version / 1000 < CUDART_VERSION / 1000) return cudaErrorInsufficientDriver;
  return machine.devices == 0 ? cudaErrorNoDevice : cudaSuccess;
}

bool exists(int device) { return device >= 0 && device < context().machine.devices; }

Machine replace_machine(const Machine& machine) {
  const std::scoped_lock lock(context().mutex);
  finish_all_work();
  selected_device = 0;
  last_error = cudaSuccess;
  return std::exchange(context().machine, machine);
}

}  // namespace

void fault(std::string_view message) {
  fmt::print(stderr, "CUDA emulator: {}\n", message);
  std::abort();
}

Order order_from_environment() {
  const char* setting = std::getenv("TENFILL_SIMT_ORDER");
  const std::string_view name = setting == nullptr ? "forward" : setting;
  if (name == "forward") return Order::kForward;
  if (name == "reverse") return Order::kReverse;
  fault("TENFILL_SIMT_ORDER must be forward or reverse");
}

ScopedMachine::ScopedMachine(const Machine& machine) : previous_(replace_machine(machine)) {}
ScopedMachine::~ScopedMachine() { replace_machine(previous_); }

Counters counters() {
  const std::scoped_lock lock(context().mutex);
  return context().counters;
}

void reset_counters() {
  const std::scoped_lock lock(context().mutex);
  context().counters = {};
}

int current_device() { return selected_device; }

cudaError_t runtime_call(const std::function<cudaError_t()>& body) {
  const std::scoped_lock lock(context().mutex);
  cudaError_t status = machine_status();
  if (status == cudaSuccess) status = body();
  if (status != cudaSuccess) last_error = status;
  return status;
}

// With C linkage, these are the functions that the toolkit's header declares.
extern "C" {

cudaError_t cudaGetLastError() { return std::exchange(last_error, cudaSuccess); }
const char* cudaGetErrorName(cudaError_t error) { return describe(error).name; }
const char* cudaGetErrorString(cudaError_t error) { return describe(error).text; }

cudaError_t cudaDriverGetVersion(int* version) {
  const std::scoped_lock lock(context().mutex);
  *version = context().machine.driver_version;
  return cudaSuccess;
}

cudaError_t cudaGetDeviceCount(int* count) {
  return runtime_call([&] {
    *count = context().machine.devices;
    return cudaSuccess;
  });
}

cudaError_t cudaGetDevice(int* device) {
  return runtime_call([&] {
    *device = selected_device;
    return cudaSuccess;
  });
}

cudaError_t cudaSetDevice(int device) {
  return runtime_call([&] {
    if (!exists(device)) return cudaErrorInvalidDevice;
    selected_device = device;
    return cudaSuccess;
  });
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device) {
  return runtime_call([&] {
    if (!exists(device)) return cudaErrorInvalidDevice;
    const bool major = attribute == cudaDevAttrComputeCapabilityMajor;
    if (!major && attribute != cudaDevAttrComputeCapabilityMinor)
      fault("of a device's attributes, only the compute capability is emulated");
    *value = major ? context().machine.compute_major : context().machine.compute_minor;
    return cudaSuccess;
  });
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* prop, int device) {
  return runtime_call([&] {
    if (!exists(device)) return cudaErrorInvalidDevice;
    const Machine& machine = context().machine;
    *prop = {};
    fmt::format_to(&prop->name[0], "Emulated GPU {}", device);
    prop->major = machine.compute_major;
    prop->minor = machine.compute_minor;
    prop->totalGlobalMem = machine.memory_bytes;
    prop->sharedMemPerBlock = kSharedBytesPerBlock;
    prop->warpSize = kWarpLanes;
    prop->maxThreadsPerBlock = kMaxBlockThreads;
    prop->maxThreadsPerMultiProcessor = 2 * kMaxBlockThreads;
    prop->multiProcessorCount = 4;  // Few, so that grids sized by it stay small.
    return cudaSuccess;
  });
}

}  // extern "C"
}  // namespace tenfill::simt
