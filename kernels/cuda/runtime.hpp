#pragma once

#include <cuda_runtime.h>

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <type_traits>

// Owners for what the CUDA runtime hands out. Destructors ignore errors: after a fault on the
// device every call fails, and the first failure has already been thrown.

namespace tenfill::cuda {

/// Throws DeviceError, saying "CUDA could not `action`" and why.
void check(cudaError_t status, const char* action);

template <auto Destroy>
struct Destroyer {
  template <class T>
  void operator()(T* handle) const {
    static_cast<void>(Destroy(handle));
  }
};

template <class Handle, auto Destroy>
using Owner = std::unique_ptr<std::remove_pointer_t<Handle>, Destroyer<Destroy>>;

int current_device();

/// 10 x major + minor.
int compute_capability(int device);

void* allocate_on_device(std::size_t bytes);
void* allocate_pinned(std::size_t bytes);

/// An array that is not initialised.
template <class T, auto Allocate, auto Free>
class Array {
 public:
  Array() = default;
  explicit Array(std::size_t size)
      : data_(size > 0 ? static_cast<T*>(Allocate(size * sizeof(T))) : nullptr), size_(size) {}

  T* data() const { return data_.get(); }
  std::size_t size() const { return size_; }

 private:
  Owner<T*, Free> data_;
  std::size_t size_ = 0;
};

template <class T>
using DeviceArray = Array<T, allocate_on_device, cudaFree>;

/// Host memory that a graph can copy to and from.
template <class T>
using PinnedArray = Array<T, allocate_pinned, cudaFreeHost>;

/// A queue that is independent of the default stream.
class Stream {
 public:
  Stream();

  cudaStream_t get() const { return stream_.get(); }
  void wait() const;

  /// Queues a copy. Any host memory must be pinned, and stay as it is until the copy has run.
  template <class T>
  void copy(const T* from, T* to, std::size_t count, cudaMemcpyKind kind) const {
    if (count > 0) check(cudaMemcpyAsync(to, from, count * sizeof(T), kind, get()), "copy memory");
  }

  /// Copies from any host memory. It waits, since CUDA does not promise to have read the values
  /// when the call that queues their copy returns.
  template <class T>
  void upload(std::span<const T> values, T* device) const {
    copy(values.data(), device, values.size(), cudaMemcpyHostToDevice);
    wait();
  }

  template <class T>
  DeviceArray<T> upload(std::span<const T> values) const {
    DeviceArray<T> array(values.size());
    upload(values, array.data());
    return array;
  }

  /// Copies to any host memory, and waits.
  template <class T>
  void download(const T* device, std::span<T> values) const {
    copy(device, values.data(), values.size(), cudaMemcpyDeviceToHost);
    wait();
  }

  template <class T>
  void clear(T* device, std::size_t count) const {
    if (count > 0) check(cudaMemsetAsync(device, 0, count * sizeof(T), get()), "clear memory");
  }

  template <class T>
  DeviceArray<T> zeros(std::size_t size) const {
    DeviceArray<T> array(size);
    clear(array.data(), size);
    return array;
  }

 private:
  Owner<cudaStream_t, cudaStreamDestroy> stream_;
};

/// Work that is queued again and again, and so is recorded and then replayed with a single call.
class Graph {
 public:
  /// Queues what `queue_work` puts on `stream`, which must be the same each time. The first run is
  /// not recorded, since CUDA and cuBLAS set themselves up on first use, which can fail in a
  /// recording.
  void run(const Stream& stream, const std::function<void()>& queue_work);

 private:
  void record(const Stream& stream, const std::function<void()>& queue_work);

  bool has_run_ = false;
  Owner<cudaGraphExec_t, cudaGraphExecDestroy> graph_;
};

}  // namespace tenfill::cuda
