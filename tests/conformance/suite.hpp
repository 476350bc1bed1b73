#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <memory>
#include <ostream>
#include <string>
#include <vector>

#include "backend.hpp"
#include "conformance/skip.hpp"
#include "support/samples.hpp"

namespace tenfill {

/// One back end on one path.
struct Subject {
  std::string name;
  Path path;

  /// `workers` is the number of threads or streams.
  std::function<std::unique_ptr<Backend>(const Problem&, int workers)> make;

  /// Why it cannot run here; empty if it can.
  std::function<std::string()> obstacle = [] { return ""; };

  friend void PrintTo(const Subject& subject, std::ostream* out) { *out << subject.name; }
};

inline constexpr Update kDamped = {
    .momentum = 0.7F, .lambda = 0.05F, .root = 2, .floor = 1e-4F, .smoothing = 0.2F};

constexpr Update clipped_update(unsigned root) {
  Update update = kDamped;
  update.extrapolation = Extrapolation::kClipped;
  update.momentum = 0.6F;
  update.root = root;
  return update;
}

struct TrialResult {
  Buffer<float> parameters;  ///< After a draw, followed by their mean.
  Outcome outcome;
};

/// Runs one trial of `steps` steps for each update, all in one call and from the sample's sets.
std::vector<TrialResult> run_trials(Backend& backend, const Sample& sample,
                                    const std::vector<Update>& updates, std::size_t steps = 1);

/// Holds those trials to the reference.
void expect_conforms(const Subject& subject, const Sample& sample,
                     const std::vector<Update>& updates = {kDamped}, std::size_t steps = 1);

void expect_identical(const TrialResult& a, const TrialResult& b);

/// The one suite that holds every back end to the reference. Each test program instantiates it.
class Conformance : public testing::TestWithParam<Subject> {
 protected:
  void SetUp() override { skip_for(GetParam().obstacle()); }
};

}  // namespace tenfill
