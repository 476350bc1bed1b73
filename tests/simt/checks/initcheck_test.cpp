// Reads of unwritten bytes that would leave no trace in a result.

#include <cublas_v2.h>

#include <array>
#include <cstdint>

#include "fixture.hpp"

namespace tenfill::simt {
namespace {

using Initcheck = Emulator;

constexpr const char* kByAKernel = "a kernel reads . bytes, not all of which have been written";

__global__ void clamp_to_zero(const float* in, float* out) {
  out[threadIdx.x] = fmaxf(in[threadIdx.x], 0);
}

TEST_F(Initcheck, AKernelMayReadOnlyWhatWasWritten) {
  auto* in = allocate<float>(3);
  auto* out = allocate<float>(3);
  ok(cudaMemsetAsync(in, 0, 2 * sizeof(float), stream()));
  run(clamp_to_zero, 1, 2, in, out);
  run(clamp_to_zero, 1, 2, out, in);
  EXPECT_DEATH(run(clamp_to_zero, 1, 3, in, out), kByAKernel);
}

struct alignas(8) Padded {
  std::uint8_t a, b, c;
  float value;
};

__global__ void write_padded(Padded* out) { *out = {1, 2, 3, 4}; }

__global__ void read_padded(const Padded* in, float* out) {
  const Padded entry = *in;  // On a GPU this is one load, padding and all.
  *out = entry.value + static_cast<float>(entry.a);
}

TEST_F(Initcheck, PaddingCounts) {
  auto* entry = allocate<Padded>(1);
  run(write_padded, 1, 1, entry);
  EXPECT_DEATH(run(read_padded, 1, 1, entry, allocate<float>(1)), kByAKernel);
}

__global__ void pass_through_shared(unsigned writers, float* out) {
  auto& values = cuda::block_shared<std::array<float, 2>>();
  if (threadIdx.x < writers) values[threadIdx.x] = 1;
  __syncthreads();
  out[threadIdx.x] = fmaxf(values[1 - threadIdx.x], 0);
}

TEST_F(Initcheck, SharedMemoryIsUnwrittenInEachBlock) {
  auto* out = allocate<float>(2);
  run(pass_through_shared, 1, 2, 2, out);
  EXPECT_DEATH(run(pass_through_shared, 1, 2, 1, out), kByAKernel);
}

TEST_F(Initcheck, CopiesAndProductsReadToo) {
  auto* unwritten = allocate<float>(1);
  EXPECT_DEATH(download(unwritten, 1), "a copy reads 4 bytes");

  cublasHandle_t handle = nullptr;
  ASSERT_EQ(cublasCreate(&handle), CUBLAS_STATUS_SUCCESS);
  cublasSetStream(handle, stream());
  const auto square = [&](const float* in, float beta) {
    const float one = 1;
    auto* out = allocate<float>(1);
    cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, 1, 1, 1, &one, in, 1, in, 1, &beta, out, 1);
    return download(out, 1)[0];
  };
  EXPECT_EQ(square(upload<float>({3}), 0), 9);
  EXPECT_DEATH(square(unwritten, 0), "a GEMM reads 4 bytes");
  EXPECT_DEATH(square(upload<float>({3}), 1), "a GEMM reads 4 bytes");
  cublasDestroy(handle);
}

}  // namespace
}  // namespace tenfill::simt
