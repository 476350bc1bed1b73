#include "cuda/blas.hpp"

#include <fmt/format.h>

#include <cstdint>
#include <map>
#include <mutex>

#include "cuda/cublas_library.hpp"
#include "tenfill/error.hpp"

namespace tenfill::cuda {
namespace {

void check_blas(cublasStatus_t status, const char* action) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  static_cast<void>(cudaGetLastError());
  const CublasLibrary& library = cublas_library();
  const std::string message = fmt::format("cuBLAS could not {}: {} ({})", action,
                                          library.status_text(status), library.file);
  if (status == CUBLAS_STATUS_ALLOC_FAILED) throw DeviceMemoryError(message);
  throw DeviceError(message);
}

/// The handles that are not in use, by device.
struct IdleHandles {
  std::mutex mutex;
  std::multimap<int, cublasHandle_t> handles;
};

IdleHandles& idle_handles() {
  static IdleHandles& idle = *new IdleHandles;  // A back end may outlive the program's statics.
  return idle;
}

cublasOperation_t operation(const Matrix<const float>& matrix) {
  return matrix.transposed ? CUBLAS_OP_T : CUBLAS_OP_N;
}

}  // namespace

// The sizes that cuBLAS's manual recommends under cublasSetWorkspace.
std::size_t Blas::workspace_bytes() {
  constexpr int kHopper = 90;
  return (compute_capability(current_device()) >= kHopper ? 32 : 4) << 20;
}

Blas::Blas() {
  auto& [mutex, handles] = idle_handles();
  const std::scoped_lock lock(mutex);
  if (const auto idle = handles.extract(device_)) {
    handle_ = idle.mapped();
  } else {
    check_blas(cublas_library().create(&handle_), "start");
  }
}

Blas::~Blas() {
  auto& [mutex, handles] = idle_handles();
  const std::scoped_lock lock(mutex);
  handles.emplace(device_, handle_);
}

void Blas::multiply(const Product& product, const Stream& stream,
                    const DeviceArray<std::byte>& workspace) const {
  const CublasLibrary& library = cublas_library();
  // In this order, since setting the stream resets the workspace.
  check_blas(library.set_stream(handle_, stream.get()), "set its stream");
  check_blas(library.set_workspace(handle_, workspace.data(), workspace.size()),
             "set its workspace");

  // cuBLAS is column-major, so it computes C^T = B^T A^T.
  const auto& [rows, depth, width, a, b, c, batch] = product;
  const auto small = [](std::size_t size) { return static_cast<int>(size); };
  const auto large = [](std::size_t size) { return static_cast<std::int64_t>(size); };
  const float one = 1;
  const float zero = 0;
  check_blas(library.multiply(handle_, operation(b), operation(a), small(width), small(rows),
                              small(depth), &one, b.data, small(b.stride), large(b.batch_step),
                              a.data, small(a.stride), large(a.batch_step), &zero, c.data,
                              small(c.stride), large(c.batch_step), small(batch)),
             "multiply");
}

}  // namespace tenfill::cuda
