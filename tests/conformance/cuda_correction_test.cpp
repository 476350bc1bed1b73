// Holds the correction on a GPU to that on the CPU, which tests/correction holds to the reference.

#include "conformance/gpu.hpp"
#include "conformance/skip.hpp"
#include "correction/device_check.hpp"

namespace tenfill {
namespace {

class FirstGpu final : public CorrectionDevice {
 public:
  bool takes_on(double /*seconds*/) const override { return true; }
  bool is_optional() const override { return false; }
  std::unique_ptr<SheetWorker> make_worker(const SheetSetting& setting) const override {
    return cuda::make_sheet_worker(setting, 0);
  }
};

class CudaCorrection : public testing::Test {
 protected:
  void SetUp() override { skip_for(gpu_obstacle()); }

  static void expect_as_on_the_cpu(const CheckedSheets& sheets) {
    const float difference = difference_to_cpu(std::make_shared<FirstGpu>(), sheets);
    EXPECT_LT(difference, 2e-3);
    EXPECT_GT(difference, 0) << "the CPU stepped in";
  }
};

TEST_F(CudaCorrection, WithEverySource) { expect_as_on_the_cpu({}); }

TEST_F(CudaCorrection, WithoutTimeStepsOrHiddenUnits) {
  expect_as_on_the_cpu({.has_time = false});
  expect_as_on_the_cpu({.solver_steps = 0, .hidden = 0});
}

TEST_F(CudaCorrection, OnAwkwardSizes) {
  expect_as_on_the_cpu({.panels = 1, .rows = 5, .days = 2, .slots = 7, .density = 0.95});
  expect_as_on_the_cpu({.panels = 9, .rows = 2, .days = 3, .slots = 3, .density = 0.2});
}

TEST_F(CudaCorrection, OnLargeSeriesOfSeveralStretches) {
  expect_as_on_the_cpu({.panels = 1, .rows = 3, .days = 60, .slots = 48, .density = 0.9});
}

}  // namespace
}  // namespace tenfill
