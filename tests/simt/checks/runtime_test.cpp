#include <set>
#include <thread>

#include "fixture.hpp"

namespace tenfill::simt {
namespace {

__global__ void multiply_add(const int* in, int factor, int term, int* out) {
  *out = *in * factor + term;
}

class Runtime : public Emulator {
 protected:
  Runtime() { ok(cudaEventCreateWithFlags(&event_, cudaEventDisableTiming)); }
  ~Runtime() override { ok(cudaEventDestroy(event_)); }

  void wait(cudaStream_t waiting, cudaStream_t awaited) {
    ok(cudaEventRecord(event_, awaited));
    ok(cudaStreamWaitEvent(waiting, event_));
  }

  /// x = 2 (x + 1), with the sum on `side` and the product on the main stream.
  void add_then_double(int* x, cudaStream_t side, bool join) {
    wait(side, stream());
    ok(cuda::launch(multiply_add, 1, 1, side, x, 1, 1, x));
    if (join) wait(stream(), side);
    ok(cuda::launch(multiply_add, 1, 1, stream(), x, 2, 0, x));
  }

  /// What `work` makes of x = 1 in the two orders.
  template <class Work>
  std::set<int> outcomes(const Work& work) {
    std::set<int> results;
    for (const Order order : kOrders) {
      const ScopedMachine machine({.order = order});
      int* x = upload<int>({1});
      work(x);
      results.insert(download(x, 1)[0]);
    }
    return results;
  }

  void begin_capture() { ok(cudaStreamBeginCapture(stream(), cudaStreamCaptureModeGlobal)); }

  void end_capture_and_replay(int times) {
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t executable = nullptr;
    ok(cudaStreamEndCapture(stream(), &graph));
    ok(cudaGraphInstantiate(&executable, graph));
    ok(cudaGraphDestroy(graph));
    for (int i = 0; i < times; ++i) ok(cudaGraphLaunch(executable, stream()));
    ok(cudaGraphExecDestroy(executable));
  }

  cudaError_t failed_end_of_capture() {
    cudaGraph_t graph = nullptr;
    return cudaStreamEndCapture(stream(), &graph);
  }

  cudaEvent_t event() const { return event_; }

 private:
  cudaEvent_t event_ = nullptr;
};

TEST_F(Runtime, AMissingStreamWaitShowsInOneOrder) {
  cudaStream_t side = new_stream();
  EXPECT_EQ(outcomes([&](int* x) { add_then_double(x, side, true); }), std::set{4});
  EXPECT_EQ(outcomes([&](int* x) { add_then_double(x, side, false); }), (std::set{2, 4}));
}

TEST_F(Runtime, AGraphReplaysItsForksAndJoins) {
  cudaStream_t side = new_stream();
  const auto replay = [&](int* x, bool join_in_time, int times) {
    begin_capture();
    add_then_double(x, side, join_in_time);
    wait(stream(), side);
    end_capture_and_replay(times);
  };
  EXPECT_EQ(outcomes([&](int* x) { replay(x, true, 3); }), std::set{22});
  EXPECT_EQ(counters().graph_launches, 2 * 3);
  EXPECT_EQ(counters().kernel_launches, 2 * 6);
  EXPECT_EQ(counters().allocations, 2);
  EXPECT_EQ(outcomes([&](int* x) { replay(x, true, 0); }), std::set{1});
  EXPECT_EQ(outcomes([&](int* x) { replay(x, false, 1); }), (std::set{3, 4}));
}

TEST_F(Runtime, ACaptureMustBeJoinedAndSelfContained) {
  begin_capture();
  add_then_double(nullptr, new_stream(), false);
  EXPECT_EQ(failed_end_of_capture(), cudaErrorStreamCaptureUnjoined);

  ok(cudaEventRecord(event(), new_stream()));
  begin_capture();
  EXPECT_EQ(cudaStreamWaitEvent(stream(), event()), cudaErrorStreamCaptureIsolation);
  EXPECT_EQ(failed_end_of_capture(), cudaErrorStreamCaptureInvalidated);
}

TEST_F(Runtime, ACaptureAllowsNoAllocationOrSynchronisation) {
  void* data = nullptr;
  begin_capture();
  EXPECT_EQ(cudaMalloc(&data, 4), cudaErrorStreamCaptureUnsupported);
  EXPECT_EQ(failed_end_of_capture(), cudaErrorStreamCaptureInvalidated);
  begin_capture();
  EXPECT_EQ(cudaStreamSynchronize(stream()), cudaErrorStreamCaptureUnsupported);
  EXPECT_EQ(failed_end_of_capture(), cudaErrorStreamCaptureInvalidated);
}

TEST_F(Runtime, PinnedMemoryIsUsedWhenTheCopyRuns) {
  int* device = allocate<int>(2);
  int* pinned = nullptr;
  ok(cudaMallocHost(&pinned, 2 * sizeof(int)));
  const int pageable = pinned[0] = pinned[1] = 1;
  ok(cudaMemcpyAsync(device, pinned, sizeof(int), cudaMemcpyHostToDevice, stream()));
  ok(cudaMemcpyAsync(device + 1, &pageable, sizeof(int), cudaMemcpyHostToDevice, stream()));
  ok(cudaMemcpyAsync(pinned + 1, device, sizeof(int), cudaMemcpyDeviceToHost, stream()));
  ok(cudaEventRecord(event(), stream()));
  pinned[0] = 2;
  EXPECT_EQ(pinned[1], 1);
  ok(cudaEventSynchronize(event()));
  EXPECT_EQ(pinned[1], 2);
  EXPECT_EQ(download(device, 2), (std::vector{2, 1}));
  EXPECT_EQ(counters().bytes_to_device, 8);
  EXPECT_EQ(counters().bytes_to_host, 12);
  ok(cudaFreeHost(pinned));
}

TEST_F(Runtime, APageableSourceMustLastUntilItsCopyHasRun) {
  int* device = allocate<int>(8);
  const auto queue_copy = [&](const std::vector<int>& values) {
    ok(cudaMemcpyAsync(device, values.data(), 8 * sizeof(int), cudaMemcpyHostToDevice, stream()));
  };
  constexpr const char* kRefusal = "pageable source of a copy was changed or freed";
  EXPECT_DEATH(
      {
        queue_copy(std::vector(8, 1));
        download(device, 8);
      },
      std::string(kRefusal) + "|heap-use-after-free");
  EXPECT_DEATH(
      {
        std::vector values(8, 1);
        queue_copy(values);
        values.back() = 2;
        download(device, 8);
      },
      kRefusal);
}

TEST_F(Runtime, AThreadLocalCaptureLetsOtherThreadsAllocateButNotWaitForTheDevice) {
  const auto in_another_thread = [](const auto& work) { std::thread(work).join(); };
  ok(cudaStreamBeginCapture(stream(), cudaStreamCaptureModeThreadLocal));
  in_another_thread([&] { allocate<int>(1); });
  end_capture_and_replay(1);

  ok(cudaStreamBeginCapture(stream(), cudaStreamCaptureModeThreadLocal));
  in_another_thread([] { EXPECT_EQ(cudaDeviceSynchronize(), cudaErrorStreamCaptureUnsupported); });
  EXPECT_EQ(failed_end_of_capture(), cudaErrorStreamCaptureInvalidated);
}

TEST_F(Runtime, AMachineCanRunOutOfMemoryAtAnyAllocation) {
  const ScopedMachine machine({.allocations_left = 1});
  allocate<int>(1);
  void* data = nullptr;
  EXPECT_EQ(cudaMalloc(&data, 1), cudaErrorMemoryAllocation);
}

TEST_F(Runtime, NewMemoryHoldsOnes) {
  int* data = allocate<int>(2);
  ok(cudaMemsetAsync(data, 0, sizeof(int), stream()));
  EXPECT_EQ(download(data, 2), (std::vector{0, -1}));
}

TEST_F(Runtime, MisuseEndsTheProcess) {
  int* data = allocate<int>(2);
  int host = 0;
  EXPECT_DEATH(cudaMemsetAsync(data, 0, 8), "default stream");
  EXPECT_DEATH(download(data + 1, 2), "source of a copy needs 8 bytes, but .* ends after 4");
  EXPECT_DEATH(cudaMemcpyAsync(data, &host, 4, cudaMemcpyDeviceToHost, stream()),
               "source of a copy is not in device memory");
  EXPECT_DEATH(cudaFreeHost(data), "did not allocate");
}

TEST_F(Runtime, TheHostCannotReadDeviceMemory) {
  if (!kAddressSanitizer) GTEST_SKIP() << "needs TENFILL_SANITIZE=address";
  const volatile int* data = upload<int>({1});
  EXPECT_DEATH(std::ignore = +*data, "AddressSanitizer: use-after-poison");
}

TEST(Machines, WithoutAUsableDeviceTheCountIsUnwritten) {
  const auto expect = [](const Machine& machine, cudaError_t error) {
    const ScopedMachine scope(machine);
    int count = -1;
    int version = -1;
    EXPECT_EQ(cudaGetDeviceCount(&count), error);
    EXPECT_EQ(count, -1);
    ok(cudaDriverGetVersion(&version));
    EXPECT_EQ(version, machine.driver_version);
  };
  expect({.driver_version = 0}, cudaErrorInsufficientDriver);
  expect({.driver_version = 11080}, cudaErrorInsufficientDriver);
  expect({.devices = 0}, cudaErrorNoDevice);
}

TEST_F(Runtime, EachDeviceHasItsOwnMemoryAndStreams) {
  const ScopedMachine machine({.devices = 2, .memory_bytes = 1000});
  allocate<char>(600);
  void* data = nullptr;
  EXPECT_EQ(cudaMalloc(&data, 401), cudaErrorMemoryAllocation);

  EXPECT_EQ(cudaSetDevice(2), cudaErrorInvalidDevice);
  ok(cudaSetDevice(1));
  int* x = allocate<int>(225);
  std::size_t available = 0;
  std::size_t total = 0;
  ok(cudaMemGetInfo(&available, &total));
  EXPECT_EQ(available, 100);
  EXPECT_EQ(bytes_in_use(0), 600);
  EXPECT_EQ(cuda::launch(multiply_add, 1, 1, stream(), x, 1, 1, x), cudaErrorInvalidResourceHandle);
}

TEST_F(Runtime, AnOldDeviceRunsNoKernel) {
  const ScopedMachine machine({.compute_major = 6, .compute_minor = 1});
  cudaDeviceProp properties{};
  ok(cudaGetDeviceProperties(&properties, 0));
  EXPECT_EQ(properties.major * 10 + properties.minor, 61);
  EXPECT_STREQ(cudaGetErrorName(cuda::launch(multiply_add, 1, 1, stream(), nullptr, 1, 1, nullptr)),
               "cudaErrorNoKernelImageForDevice");
}

}  // namespace
}  // namespace tenfill::simt
