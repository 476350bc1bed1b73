#include "cuda/runtime.hpp"

#include <fmt/format.h>

#include <exception>

#include "tenfill/error.hpp"

namespace tenfill::cuda {

void check(cudaError_t status, const char* action) {
  if (status == cudaSuccess) return;
  static_cast<void>(cudaGetLastError());  // Or a later, unrelated call would report it again.
  const std::string message =
      fmt::format("CUDA could not {}: {}", action, cudaGetErrorString(status));
  if (status == cudaErrorMemoryAllocation) throw DeviceMemoryError(message);
  throw DeviceError(message);
}

int current_device() {
  int device = 0;
  check(cudaGetDevice(&device), "tell which GPU is in use");
  return device;
}

int compute_capability(int device) {
  const auto read = [&](cudaDeviceAttr attribute) {
    int value = 0;
    check(cudaDeviceGetAttribute(&value, attribute, device), "read the GPU's compute capability");
    return value;
  };
  return 10 * read(cudaDevAttrComputeCapabilityMajor) + read(cudaDevAttrComputeCapabilityMinor);
}

void* allocate_on_device(std::size_t bytes) {
  void* memory = nullptr;
  check(cudaMalloc(&memory, bytes), fmt::format("allocate {} bytes on the GPU", bytes).c_str());
  return memory;
}

void* allocate_pinned(std::size_t bytes) {
  void* memory = nullptr;
  check(cudaMallocHost(&memory, bytes), "allocate pinned memory");
  return memory;
}

Stream::Stream() {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "create a stream");
  stream_.reset(stream);
}

void Stream::wait() const { check(cudaStreamSynchronize(get()), "finish its work"); }

void Graph::run(const Stream& stream, const std::function<void()>& queue_work) {
  if (has_run_ && !graph_) record(stream, queue_work);
  has_run_ = true;
  if (graph_) {
    check(cudaGraphLaunch(graph_.get(), stream.get()), "launch a graph");
  } else {
    queue_work();
  }
}

// Two things can prevent a graph through no fault of the work: any other thread of the process that
// waits for the whole device spoils the recording, and memory can run out. A graph only saves time,
// so then this run goes without one.
void Graph::record(const Stream& stream, const std::function<void()>& queue_work) {
  check(cudaStreamBeginCapture(stream.get(), cudaStreamCaptureModeThreadLocal), "record a graph");
  std::exception_ptr failure;
  try {
    queue_work();
  } catch (...) {
    failure = std::current_exception();
  }
  cudaGraph_t recorded = nullptr;
  cudaError_t status = cudaStreamEndCapture(stream.get(), &recorded);
  const Owner<cudaGraph_t, cudaGraphDestroy> owner(recorded);
  cudaGraphExec_t graph = nullptr;
  if (status == cudaSuccess && !failure) status = cudaGraphInstantiate(&graph, recorded, 0);
  if (status == cudaErrorStreamCaptureInvalidated || status == cudaErrorMemoryAllocation) {
    static_cast<void>(cudaGetLastError());
    return;
  }
  if (failure) std::rethrow_exception(failure);
  check(status, "record a graph");
  graph_.reset(graph);
}

}  // namespace tenfill::cuda
