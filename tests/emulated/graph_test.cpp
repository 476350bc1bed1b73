// Recording a graph while other threads of the process use the GPU too.

#include <gtest/gtest.h>

#include <thread>

#include "cuda/cuda_backend.hpp"
#include "cuda/runtime.hpp"
#include "simt/machine.hpp"
#include "support/samples.hpp"
#include "tenfill/error.hpp"

namespace tenfill {
namespace {

class GraphRuns : public testing::Test {
 protected:
  /// Runs the graph, whose work is one copy, and says whether it was replayed. `meanwhile` runs in
  /// another thread whenever the work is queued.
  bool run(const std::function<void()>& meanwhile = [] {}) {
    simt::reset_counters();
    graph_.run(stream_, [&] {
      std::thread(meanwhile).join();
      stream_.copy(device_.data(), host_.data(), 1, cudaMemcpyDeviceToHost);
    });
    stream_.wait();
    EXPECT_EQ(simt::counters().bytes_to_host, sizeof(int));
    return simt::counters().graph_launches == 1;
  }

 private:
  cuda::Stream stream_;
  cuda::DeviceArray<int> device_ = stream_.zeros<int>(1);
  cuda::PinnedArray<int> host_{1};
  cuda::Graph graph_;
};

TEST_F(GraphRuns, AnotherFitDoesNotSpoilARecording) {
  const Sample sample({{3, 4, 5}, 2}, 0.5);
  EXPECT_FALSE(run());
  EXPECT_TRUE(run([&] { cuda::make_backend(sample.problem, Path::kTables, 0, 1); }));
}

TEST_F(GraphRuns, ASpoiltRecordingCostsOnlyThatRunItsGraph) {
  run();
  EXPECT_FALSE(run(cudaDeviceSynchronize));
  EXPECT_TRUE(run());
}

TEST_F(GraphRuns, SoDoesALackOfMemory) {
  run();
  {
    const simt::ScopedMachine full({.allocations_left = 0});
    EXPECT_FALSE(run());
  }
  EXPECT_TRUE(run());
}

TEST(Graph, AnErrorOfTheWorkItselfIsThrown) {
  const cuda::Stream stream;
  cuda::Graph graph;
  graph.run(stream, [] {});
  EXPECT_THROW(graph.run(stream, [] { throw DeviceError("from the work"); }), DeviceError);
  stream.wait();
}

}  // namespace
}  // namespace tenfill
