// The part of cuBLAS that the product loads. Matrices are column-major.

#include <cublas_v2.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <set>
#include <vector>

#include "runtime/context.hpp"
#include "runtime/handles.hpp"
#include "unwritten.hpp"

namespace tenfill::simt {
namespace {

struct Blas {
  static constexpr const char* kInvalid = "a cuBLAS handle that does not exist";
  int device;
  cudaStream_t stream = nullptr;
  std::set<std::array<int, 6>> shapes;  ///< Of the products so far.
};

using BlasHandles = Handles<cublasHandle_t, Blas>;

/// A batch of matrices op(X), each `rows` by `columns`.
struct Operand {
  const float* data;
  bool transposed;
  std::int64_t rows;
  std::int64_t columns;
  std::int64_t leading;
  std::int64_t stride;

  std::int64_t stored_rows() const { return transposed ? columns : rows; }
  std::int64_t stored_columns() const { return transposed ? rows : columns; }

  bool valid() const {
    return rows >= 0 && columns >= 0 && leading >= std::max<std::int64_t>(1, stored_rows());
  }

  float at(std::int64_t batch, std::int64_t row, std::int64_t column) const {
    return data[batch * stride + (transposed ? row * leading + column : column * leading + row)];
  }

  /// Calls `use(start, bytes)` for each stored column of one matrix.
  template <class Use>
  void for_columns(int batch, const Use& use) const {
    for (std::int64_t column = 0; column < stored_columns(); ++column)
      use(data + batch * stride + column * leading, stored_rows() * sizeof(float));
  }

  void check_extent(int batches, std::string_view what) const {
    if (rows == 0 || columns == 0 || batches == 0) return;
    if (stride < 0) fault("a GEMM with a negative stride is not emulated");
    const std::int64_t floats =
        (batches - 1) * stride + (stored_columns() - 1) * leading + stored_rows();
    require_device_range(data, floats * sizeof(float), what);
  }
};

/// C = alpha op(A) op(B) + beta C.
struct Gemm {
  float alpha;
  Operand a;
  Operand b;
  float beta;
  Operand c;
  float* output;
  int batches;

  void check_extents() const {
    if (c.rows == 0 || c.columns == 0) return;
    a.check_extent(batches, "matrix A of a GEMM");
    b.check_extent(batches, "matrix B of a GEMM");
    c.check_extent(batches, "matrix C of a GEMM");
  }

  void multiply(int batch) const {
    const auto read = [](const float* at, std::size_t bytes) {
      require_written(at, bytes, "a GEMM");
    };
    a.for_columns(batch, read);
    b.for_columns(batch, read);
    if (beta != 0.0F) c.for_columns(batch, read);
    c.for_columns(batch, mark_written);

    std::vector<float> packed(a.rows * a.columns);  // op(A), so that the inner loop is contiguous
    for (std::int64_t l = 0; l < a.columns; ++l) {
      for (std::int64_t i = 0; i < a.rows; ++i) packed[l * a.rows + i] = a.at(batch, i, l);
    }
    std::vector<float> sums;
    for (std::int64_t j = 0; j < c.columns; ++j) {
      sums.assign(c.rows, 0.0F);
      for (std::int64_t l = 0; l < a.columns; ++l) {
        const float factor = b.at(batch, l, j);
        for (std::int64_t i = 0; i < a.rows; ++i) sums[i] += packed[l * a.rows + i] * factor;
      }
      float* column = output + batch * c.stride + j * c.leading;
      for (std::int64_t i = 0; i < c.rows; ++i) {
        column[i] = beta == 0.0F ? alpha * sums[i] : alpha * sums[i] + beta * column[i];
      }
    }
  }

  void operator()() const {
    ++context().counters.gemm_calls;
    check_extents();  // Again, since a graph can outlive its buffers.
    for (int batch = 0; batch < batches && c.rows > 0; ++batch) multiply(batch);
  }
};

template <class Body>
cublasStatus_t blas_call(cublasHandle_t handle, const Body& body) {
  if (handle == nullptr) return CUBLAS_STATUS_NOT_INITIALIZED;
  const std::scoped_lock lock(context().mutex);
  return body(BlasHandles::get(handle));
}

}  // namespace

extern "C" {

cublasStatus_t cublasCreate_v2(cublasHandle_t* handle) {
  const cudaError_t status = runtime_call([&] {
    if (interrupt_captures()) return cudaErrorStreamCaptureUnsupported;  // It allocates.
    if (!grant_allocation()) return cudaErrorMemoryAllocation;
    *handle = BlasHandles::create({current_device()});
    return cudaSuccess;
  });
  if (status == cudaErrorMemoryAllocation) return CUBLAS_STATUS_ALLOC_FAILED;
  return status == cudaSuccess ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_NOT_INITIALIZED;
}

cublasStatus_t cublasDestroy_v2(cublasHandle_t handle) {
  return blas_call(handle, [&](Blas& /*blas*/) {
    synchronize_device();
    BlasHandles::destroy(handle);
    return CUBLAS_STATUS_SUCCESS;
  });
}

cublasStatus_t cublasSetStream_v2(cublasHandle_t handle, cudaStream_t stream) {
  return blas_call(handle, [&](Blas& blas) {
    blas.stream = stream;
    return CUBLAS_STATUS_SUCCESS;
  });
}

cublasStatus_t cublasSetWorkspace_v2(cublasHandle_t handle, void* workspace, std::size_t bytes) {
  return blas_call(handle, [&](Blas& /*blas*/) {
    if (reinterpret_cast<std::uintptr_t>(workspace) % 256 != 0) return CUBLAS_STATUS_INVALID_VALUE;
    require_device_range(workspace, bytes, "the workspace of cuBLAS");
    return CUBLAS_STATUS_SUCCESS;
  });
}

cublasStatus_t cublasSgemmStridedBatched(cublasHandle_t handle, cublasOperation_t transa,
                                         cublasOperation_t transb, int m, int n, int k,
                                         const float* alpha, const float* a, int lda,
                                         long long stride_a, const float* b, int ldb,
                                         long long stride_b, const float* beta, float* c, int ldc,
                                         long long stride_c, int batches) {
  return blas_call(handle, [&](Blas& blas) {
    if (alpha == nullptr || beta == nullptr) return CUBLAS_STATUS_INVALID_VALUE;
    if (is_device_memory(alpha) || is_device_memory(beta)) {
      fault("alpha and beta of a GEMM must be in host memory");
    }
    float* const output = c;
    const Gemm gemm{.alpha = *alpha,
                    .a = {a, transa != CUBLAS_OP_N, m, k, lda, stride_a},
                    .b = {b, transb != CUBLAS_OP_N, k, n, ldb, stride_b},
                    .beta = *beta,
                    .c = {c, false, m, n, ldc, stride_c},
                    .output = output,
                    .batches = batches};
    if (!gemm.a.valid() || !gemm.b.valid() || !gemm.c.valid() || batches < 0) {
      return CUBLAS_STATUS_INVALID_VALUE;
    }
    gemm.check_extents();
    if (device_of(blas.stream) != blas.device || current_device() != blas.device) {
      fault("a cuBLAS handle is used on another device than its own");
    }
    // cuBLAS picks a kernel by the shape, and sets it up on first use, which a capture may forbid.
    const bool is_new = blas.shapes.insert({transa, transb, m, n, k, batches}).second;
    if (is_new && is_capturing(blas.stream)) fault("the first GEMM of a shape is inside a capture");
    return enqueue(blas.stream, gemm) == cudaSuccess ? CUBLAS_STATUS_SUCCESS
                                                     : CUBLAS_STATUS_EXECUTION_FAILED;
  });
}

cublasStatus_t cublasSgemm_v2(cublasHandle_t handle, cublasOperation_t transa,
                              cublasOperation_t transb, int m, int n, int k, const float* alpha,
                              const float* a, int lda, const float* b, int ldb, const float* beta,
                              float* c, int ldc) {
  return cublasSgemmStridedBatched(handle, transa, transb, m, n, k, alpha, a, lda, 0, b, ldb, 0,
                                   beta, c, ldc, 0, 1);
}

const char* cublasGetStatusString(cublasStatus_t status) {
  switch (status) {
    case CUBLAS_STATUS_SUCCESS:
      return "success";
    case CUBLAS_STATUS_NOT_INITIALIZED:
      return "the library was not initialized";
    case CUBLAS_STATUS_ALLOC_FAILED:
      return "the resource allocation failed";
    case CUBLAS_STATUS_INVALID_VALUE:
      return "an unsupported value or parameter was passed to the function";
    case CUBLAS_STATUS_EXECUTION_FAILED:
      return "the function failed to launch on the GPU";
    default:
      return "a status that the emulator does not return";
  }
}

}  // extern "C"
}  // namespace tenfill::simt
