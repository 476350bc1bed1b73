// Linked once against the real CUDA back end, and once against the emulated one.

#include "conformance/gpu.hpp"
#include "conformance/skip.hpp"
#include "support/series.hpp"
#include "tenfill/generate.hpp"
#include "tenfill/names.hpp"
#include "tenfill/train.hpp"

namespace tenfill {
namespace {

/// Whole fits are compared by quality, since rounding can flip a decision of the swarm.
TEST(CudaFit, LargeFitRepeatsAndScoresAsOnTheCpu) {
  skip_for(gpu_obstacle());
  if (IsSkipped() || HasFailure()) return;
  const Tensor tensor = generate({.shape = {12, 40, 9}, .entries = 2500, .rank = 2});
  TrainOptions options = {
      .solver = Solver::kNag, .rank = 4, .max_iterations = 40, .device = {Device::Kind::kCpu}};
  const double cpu_rmse = train({tensor}, options).report.test.value().rmse;
  options.device = {Device::Kind::kCuda};
  for (const Path path : {Path::kTables, Path::kEntries}) {
    options.path = path;
    const TrainResult result = train({tensor}, options);
    EXPECT_EQ(result.report.device, "cuda:0");
    EXPECT_NEAR(result.report.test.value().rmse, cpu_rmse, 0.01 * cpu_rmse);
    EXPECT_TRUE(result.model.members[0].factors ==
                train({tensor}, options).model.members[0].factors);
  }
}

TEST(CudaFit, LargeSearchChoosesAndScoresAsOnTheCpu) {
  skip_for(gpu_obstacle());
  if (IsSkipped() || HasFailure()) return;
  const Tensor tensor = generate({.shape = {8, 20, 7}, .entries = 900, .rank = 1});
  for (const Path path : {Path::kTables, Path::kEntries}) {
    TrainOptions options = {
        .rank = 3, .max_iterations = 5, .device = {Device::Kind::kCpu}, .path = path};
    const TrainReport cpu = train({tensor}, options).report;
    options.device = {Device::Kind::kCuda};
    const TrainReport gpu = train({tensor}, options).report;
    EXPECT_EQ(gpu.device, "cuda:0");
    EXPECT_EQ(describe(gpu.fitted()), describe(cpu.fitted()));
    EXPECT_NEAR(gpu.test.value().rmse, cpu.test.value().rmse, 0.01 * cpu.test.value().rmse);
  }
}

TEST(CudaFit, LargeDefaultModelIsCorrectedAndAnswersAsOnTheCpu) {
  skip_for(gpu_obstacle());
  if (IsSkipped() || HasFailure()) return;
  const Sensors sensors(4, 12);
  const Tensor given = sensors.where(single_cells(0.8));
  const Tensor missing = sensors.where(std::not_fn(single_cells(0.8)));
  TrainOptions options = {.rank = 3, .max_iterations = 4, .device = {Device::Kind::kCpu}};
  const double cpu_rmse = evaluate(train({given}, options).model, missing).rmse;
  options.device = {Device::Kind::kCuda};
  const Model model = train({given}, options).model;
  ASSERT_TRUE(model.correction);
  EXPECT_GT(model.members.size(), 1);
  const double rmse = evaluate(model, missing).rmse;
  EXPECT_NEAR(rmse, cpu_rmse, 0.02 * cpu_rmse);
  EXPECT_NEAR(evaluate({model, options.device}, missing).rmse, rmse, 1e-4 * rmse);
}

}  // namespace
}  // namespace tenfill
