#pragma once

#include <gtest/gtest.h>

#include "data/random.hpp"
#include "tenfill/generate.hpp"
#include "tenfill/names.hpp"
#include "tenfill/train.hpp"

namespace tenfill {

inline Tensor planted(double noise = 0.05, std::uint64_t seed = 1) {
  return generate({.shape = {14, 70, 9}, .entries = 5000, .rank = 2, .noise = noise, .seed = seed});
}

/// Half of the cells of a rank-2 model with only the term of `form`, plus normal noise.
inline Tensor planted_term(Form form, double noise, std::uint64_t seed = 1) {
  Tensor tensor = generate({.shape = {22, 30, 18}, .entries = 6000, .skew = 0, .seed = seed});
  Random random(seed);
  std::array<std::vector<double>, kAxes> factors;
  for (std::size_t mode = 0; mode < kAxes; ++mode) {
    while (factors[mode].size() < 2 * tensor.labels[mode].size())
      factors[mode].push_back(random.uniform(0.3, 1.3));
  }
  for (auto& [index, value] : tensor.entries) {
    double sum = noise * random.normal();
    for (std::size_t r = 0; r < 2; ++r) {
      const double a = factors[0][2 * index[0] + r];
      const double b = factors[1][2 * index[1] + r];
      const double c = factors[2][2 * index[2] + r];
      sum += form == Form::kCp ? a * b * c : a * b + a * c + b * c;
    }
    value = static_cast<float>(std::max(sum, 0.0));
  }
  return tensor;
}

/// The paper's model and solver.
inline TrainOptions quick() {
  return {.solver = Solver::kNag, .rank = 4, .max_iterations = 60, .device = {Device::Kind::kCpu}};
}

/// Everything is chosen.
inline TrainOptions automatic() { return {.max_iterations = 40, .device = {Device::Kind::kCpu}}; }

/// For what must hold under both.
class WithEachSolver : public testing::TestWithParam<bool> {
 protected:
  static TrainOptions given() { return GetParam() ? automatic() : quick(); }
};

inline std::string solver_name(const testing::TestParamInfo<bool>& info) {
  return info.param ? "Auto" : "Nag";
}

inline TrainingData without_held_out(Tensor tensor) { return {std::move(tensor), {0}, {0}}; }

inline std::vector<Prediction> predict_entries(const Model& model, const Tensor& tensor) {
  Queries queries{tensor.labels};
  for (const Entry& entry : tensor.entries) queries.cells.push_back(entry.index);
  return predict(model, queries);
}

inline bool same_parameters(const Model& a, const Model& b) {
  return a.labels == b.labels && a.factors == b.factors && a.biases == b.biases &&
         a.cp_factors == b.cp_factors;
}

}  // namespace tenfill
