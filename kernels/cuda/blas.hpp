#pragma once

#include <cstddef>

#include "cuda/runtime.hpp"

struct cublasContext;

namespace tenfill::cuda {

/// A row-major matrix, or a batch of them `batch_step` floats apart.
template <class T>
struct Matrix {
  T* data;
  std::size_t stride;
  std::size_t batch_step = 0;
  bool transposed = false;  ///< The operand is the transpose of what is stored.
};

/// C = A B, where C is rows x width.
struct Product {
  std::size_t rows, depth, width;
  Matrix<const float> a, b;
  Matrix<float> c;
  std::size_t batch = 1;
};

/// A cuBLAS handle of the current device, borrowed for as long as this lives. Handles are never
/// destroyed: that waits for the whole device, and so spoils any graph that another thread records.
class Blas {
 public:
  /// Each stream needs a workspace of its own for its results to repeat.
  static std::size_t workspace_bytes();

  /// Loads cuBLAS and has a handle ready.
  static void start() { const Blas borrowed; }

  Blas();
  Blas(const Blas&) = delete;
  Blas& operator=(const Blas&) = delete;
  ~Blas();

  void multiply(const Product& product, const Stream& stream,
                const DeviceArray<std::byte>& workspace) const;

 private:
  int device_ = current_device();
  cublasContext* handle_ = nullptr;
};

}  // namespace tenfill::cuda
