#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <numeric>

#include "data/cells.hpp"
#include "data/labels.hpp"
#include "data/random.hpp"
#include "support/models.hpp"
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

/// An array without noise, and the same with it. Both have every cell.
struct Planted {
  Tensor truth, noisy;
};

/// A CP model of rank 3, whose factors `draw` gives. `blur` adds the noise to a value.
inline Planted planted_array(const std::vector<std::size_t>& shape,
                             const std::function<double(Random&)>& draw,
                             const std::function<double(double, Random&)>& blur,
                             std::uint64_t seed = 1) {
  constexpr std::size_t kRank = 3;
  Random random(seed);
  std::vector<std::vector<double>> factors(shape.size());
  for (std::size_t mode = 0; mode < shape.size(); ++mode) {
    while (factors[mode].size() < kRank * shape[mode]) factors[mode].push_back(draw(random));
  }
  const std::size_t cells =
      std::reduce(shape.begin(), shape.end(), std::size_t{1}, std::multiplies());
  Planted planted = {generate({.shape = shape, .entries = cells})};
  planted.noisy = planted.truth;
  for (std::size_t n = 0; n < cells; ++n) {
    const Cell cell = cell_of(planted.truth.entries[n], planted.truth);
    double sum = 0;
    for (std::size_t r = 0; r < kRank; ++r) {
      double product = 1;
      for (std::size_t mode = 0; mode < shape.size(); ++mode)
        product *= factors[mode][kRank * cell[mode] + r];
      sum += product;
    }
    planted.truth.entries[n].value = static_cast<float>(sum);
    planted.noisy.entries[n].value = static_cast<float>(blur(sum, random));
  }
  return planted;
}

/// Leaves a random share of the noisy cells, and the truth of all others.
inline Planted with_share_seen(Planted planted, double share) {
  const auto is_seen = [&](const Entry& entry) {
    return to_unit(CellHash()(cell_of(entry, planted.truth))) < share;
  };
  std::erase_if(planted.noisy.entries, std::not_fn(is_seen));
  std::erase_if(planted.truth.entries, is_seen);
  return planted;
}

/// The entries for which `wanted(cell)` holds, with only the ids that they use.
inline Tensor part_of(Tensor tensor, const std::function<bool(const Cell&)>& wanted) {
  const Labels labels = tensor.labels;
  std::erase_if(tensor.entries,
                [&](const Entry& entry) { return !wanted(cell_of(entry, tensor)); });
  sort_prefixes(tensor);
  keep_used_ids(tensor, sizes_of(labels),
                [&](std::size_t mode, std::size_t id) { return labels[mode][id]; });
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
  for (const Entry& entry : tensor.entries) queries.cells.push_back(cell_of(entry, tensor));
  return predict(model, queries);
}

inline bool same_parameters(const Model& a, const Model& b) {
  return a.labels() == b.labels() && factors_of(a) == factors_of(b);
}

}  // namespace tenfill
