#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

#include "data/labels.hpp"
#include "shard.hpp"
#include "tenfill/model.hpp"

namespace tenfill {

/// Throws InputError unless the model's arrays fit its labels and its rank.
void check_sizes(const Model& model);

/// Evaluates a model's formula in double, in which no product of two floats overflows or vanishes.
/// The model must outlive it.
class Predictor {
 public:
  /// `to_model` turns the indices that will be asked for into the model's rows. In a team, the
  /// model has the rows of the shard.
  Predictor(const Model& model, RowMap to_model, const Shard& shard = {});

  /// The value is finite and not negative.
  Prediction operator()(const Index& index) const {
    const Index rows = to_model_(index);
    const float* u = pairwise_.row(0, rows[0]);
    const float* v = pairwise_.row(1, rows[1]);
    const float* w = pairwise_.row(2, rows[2]);
    const float* a = three_way_.row(0, rows[0]);
    const float* b = three_way_.row(1, rows[1]);
    const float* c = three_way_.row(2, rows[2]);
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (std::size_t r = 0; r < model_.rank; ++r) {
      sum += double{u[r]} * v[r] + (double{u[r]} + v[r]) * w[r];
    }
#pragma omp simd reduction(+ : sum)
    for (std::size_t r = 0; r < model_.cp_rank; ++r) sum += double{a[r]} * b[r] * c[r];
    sum += bias(0, rows[0]) + bias(1, rows[1]) + bias(2, rows[2]);
    const double value = sum > 0 ? std::min(sum, double{std::numeric_limits<float>::max()}) : 0;
    return {static_cast<float>(value), is_known(rows)};
  }

 private:
  /// The three factors of a term.
  struct Term {
    const std::array<std::vector<float>, kAxes>& factors;
    std::size_t rank;
    std::array<std::vector<float>, kAxes> means;  ///< Only for modes with an unknown id.

    const float* row(std::size_t mode, std::uint32_t number) const {
      return number == kUnknownRow ? means[mode].data() : factors[mode].data() + number * rank;
    }
  };

  double bias(std::size_t mode, std::uint32_t row) const {
    if (model_.biases[mode].empty()) return 0;
    return row == kUnknownRow ? mean_biases_[mode] : model_.biases[mode][row];
  }

  const Model& model_;
  RowMap to_model_;  ///< Rows that were never trained are unknown here.
  Term pairwise_, three_way_;
  std::array<float, kAxes> mean_biases_{};
};

}  // namespace tenfill
