#include <cublas_v2.h>
#include <dlfcn.h>
#include <rapidcheck.h>

#include <thread>

#include "fixture.hpp"
#include "thrust_sample.hpp"

namespace tenfill::simt {
namespace {

using Thrust = Emulator;

TEST_F(Thrust, BuildsALayout) {
  const Grouping arrays{
      6, 4, upload<int>({3, 0, 3, 1, 0, 3}), allocate<int>(6), allocate<int>(5), allocate<int>(6)};
  group_by_key(arrays, stream());
  EXPECT_EQ(download(arrays.keys, 6), (std::vector{0, 0, 1, 3, 3, 3}));
  EXPECT_EQ(download(arrays.order, 6), (std::vector{1, 4, 3, 0, 2, 5}));
  EXPECT_EQ(download(arrays.starts, 5), (std::vector{0, 2, 3, 3, 6}));
  EXPECT_EQ(counters().thrust_calls, 6);
}

TEST_F(Thrust, RunsAfterTheEarlierWorkOfItsStream) {
  auto* values = upload<int>({9, 5, 2, 1, 3});
  auto* sums = allocate<int>(5);
  ok(cudaMemsetAsync(values, 0, sizeof(int), stream()));
  EXPECT_EQ(scan_odd_values(values, 5, sums, stream()), 35);
  EXPECT_EQ(download(sums, 5), (std::vector{0, 1, 4, 0, 0}));
}

TEST_F(Thrust, MisuseEndsTheProcess) {
  auto* values = upload<int>({1, 1});
  EXPECT_DEATH(scan_odd_values(values, 2, allocate<int>(1), stream()),
               kAddressSanitizer ? "AddressSanitizer" : "outside a buffer .* by thrust::fill");
  EXPECT_DEATH(
      {
        ok(cudaStreamBeginCapture(stream(), cudaStreamCaptureModeGlobal));
        scan_odd_values(values, 2, allocate<int>(2), stream());
      },
      "not permitted when stream is capturing");
}

class Cublas : public Emulator {
 protected:
  Cublas() {
    EXPECT_EQ(cublasCreate(&handle_), CUBLAS_STATUS_SUCCESS);
    EXPECT_EQ(cublasSetStream(handle_, stream()), CUBLAS_STATUS_SUCCESS);
  }
  ~Cublas() override { cublasDestroy(handle_); }

  /// C = A B for 2 x 2 matrices.
  cublasStatus_t multiply(const float* a, const float* b, float* c, int leading = 2) {
    const float one = 1;
    const float zero = 0;
    return cublasSgemm(handle_, CUBLAS_OP_N, CUBLAS_OP_N, 2, 2, 2, &one, a, leading, b, 2, &zero, c,
                       2);
  }

  cublasHandle_t handle() const { return handle_; }

 private:
  cublasHandle_t handle_ = nullptr;
};

TEST_F(Cublas, IsFoundByDlopen) {
  void* library = dlopen(TENFILL_CUBLAS_LIBRARY, RTLD_NOW);
  ASSERT_NE(library, nullptr) << dlerror();
  EXPECT_EQ(dlsym(library, "cublasSgemm_v2"), reinterpret_cast<void*>(cublasSgemm_v2));
  dlclose(library);
}

TEST_F(Cublas, IsColumnMajorCapturableAndIgnoresCWhenBetaIsZero) {
  const auto* a = upload<float>({1, 2, 3, 4});
  const auto* b = upload<float>({5, 6, 7, 8});
  auto* c = allocate<float>(4);
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t executable = nullptr;
  EXPECT_EQ(multiply(a, b, allocate<float>(4)), CUBLAS_STATUS_SUCCESS);
  ok(cudaStreamBeginCapture(stream(), cudaStreamCaptureModeGlobal));
  EXPECT_EQ(multiply(a, b, c), CUBLAS_STATUS_SUCCESS);
  ok(cudaStreamEndCapture(stream(), &graph));
  EXPECT_TRUE(isnan(download(c, 1)[0]));

  ok(cudaGraphInstantiate(&executable, graph));
  ok(cudaGraphLaunch(executable, stream()));
  EXPECT_EQ(download(c, 4), (std::vector<float>{23, 34, 31, 46}));
  ok(cudaGraphExecDestroy(executable));
  ok(cudaGraphDestroy(graph));
}

TEST_F(Cublas, TheFirstProductOfEachShapeMustBeOutsideACapture) {
  auto* x = upload<float>({1, 2, 3, 4});
  const auto captured = [&] {
    ok(cudaStreamBeginCapture(stream(), cudaStreamCaptureModeThreadLocal));
    multiply(x, x, x);
  };
  EXPECT_DEATH(captured(), "first GEMM of a shape is inside a capture");
  const float one = 1;
  EXPECT_EQ(cublasSgemm(handle(), CUBLAS_OP_N, CUBLAS_OP_N, 1, 1, 1, &one, x, 1, x, 1, &one, x, 1),
            CUBLAS_STATUS_SUCCESS);
  EXPECT_DEATH(captured(), "first GEMM of a shape is inside a capture");
}

TEST_F(Cublas, DestroyingAHandleSpoilsTheCaptureOfAnotherThread) {
  cublasHandle_t other = nullptr;
  ok(cudaStreamBeginCapture(stream(), cudaStreamCaptureModeThreadLocal));
  std::thread([&] {
    EXPECT_EQ(cublasCreate(&other), CUBLAS_STATUS_SUCCESS);
    cublasDestroy(other);
  }).join();
  cudaGraph_t graph = nullptr;
  EXPECT_EQ(cudaStreamEndCapture(stream(), &graph), cudaErrorStreamCaptureInvalidated);
}

TEST_F(Cublas, ChecksArgumentsAndExtents) {
  auto* four = allocate<float>(4);
  auto* three = allocate<float>(3);
  const std::vector<float> host(4);
  EXPECT_EQ(multiply(four, four, four, 1), CUBLAS_STATUS_INVALID_VALUE);
  EXPECT_EQ(cublasSetWorkspace(handle(), four + 1, 4), CUBLAS_STATUS_INVALID_VALUE);
  EXPECT_DEATH(multiply(four, four, three), "matrix C of a GEMM needs 16 bytes.* after 12");
  EXPECT_DEATH(multiply(four, four, four, 3), "matrix A of a GEMM needs 20 bytes");
  EXPECT_DEATH(multiply(four, host.data(), four), "matrix B of a GEMM is not in device memory");
}

/// A random batch of padded matrices in a buffer that ends with the last element.
struct Matrices {
  Matrices(int batches, int rows, int columns, bool is_transposed)
      : transposed(is_transposed),
        leading((transposed ? columns : rows) + *rc::gen::inRange(0, 3)),
        stride(leading * (transposed ? rows : columns) + *rc::gen::inRange(0, 3)),
        values(index(batches - 1, rows - 1, columns - 1) + 1) {
    for (float& value : values) value = static_cast<float>(*rc::gen::inRange(-9, 10));
  }

  int index(int batch, int row, int column) const {
    return batch * stride + (transposed ? row * leading + column : column * leading + row);
  }
  float& at(int batch, int row, int column) { return values[index(batch, row, column)]; }
  cublasOperation_t operation() const { return transposed ? CUBLAS_OP_T : CUBLAS_OP_N; }

  bool transposed;
  int leading;
  int stride;
  std::vector<float> values;
};

TEST_F(Cublas, BatchesAgreeWithTheDefinition) {
  EXPECT_TRUE(rc::check([&] {
    const auto size = rc::gen::inRange(1, 6);
    const int batches = *size;
    const int m = *size;
    const int n = *size;
    const int k = *size;
    Matrices a(batches, m, k, *rc::gen::arbitrary<bool>());
    Matrices b(batches, k, n, *rc::gen::arbitrary<bool>());
    Matrices c(batches, m, n, false);
    const float alpha = 2;
    const float beta = -3;
    float* result = upload(c.values);
    RC_ASSERT(cublasSgemmStridedBatched(handle(), a.operation(), b.operation(), m, n, k, &alpha,
                                        upload(a.values), a.leading, a.stride, upload(b.values),
                                        b.leading, b.stride, &beta, result, c.leading, c.stride,
                                        batches) == CUBLAS_STATUS_SUCCESS);

    for (int cell = 0; cell < batches * m * n; ++cell) {
      const int batch = cell / (m * n);
      const int i = cell % m;
      const int j = cell / m % n;
      c.at(batch, i, j) *= beta;
      for (int l = 0; l < k; ++l)
        c.at(batch, i, j) += alpha * a.at(batch, i, l) * b.at(batch, l, j);
    }
    RC_ASSERT(download(result, c.values.size()) == c.values);
  }));
}

}  // namespace
}  // namespace tenfill::simt
