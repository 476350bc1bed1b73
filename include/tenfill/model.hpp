#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "tenfill/settings.hpp"
#include "tenfill/tensor.hpp"

namespace tenfill {

/// y(i, j, k) = U_i.V_j + U_i.W_k + V_j.W_k + a_i + b_j + c_k + sum over r of A_ir B_jr C_kr,
/// in the data's units. An id that the model has not seen takes the mean of its mode's rows.
struct Model {
  Labels labels;
  std::size_t rank = 0;                           ///< 0 in a model without the pairwise term.
  std::array<std::vector<float>, kAxes> factors;  ///< U, V and W, each rows x rank, row-major.
  std::array<std::vector<float>, kAxes> biases;   ///< a, b and c; empty in a model without biases.
  std::string meta = "{}";                        ///< A JSON object: the settings and the scores.
  /// The entries that trained each row; empty if that is not known. A row with none is the mean
  /// row.
  std::array<std::vector<std::uint32_t>, kAxes> counts;
  Schema schema;
  std::size_t cp_rank = 0;                           ///< 0 in a model without the three-way term.
  std::array<std::vector<float>, kAxes> cp_factors;  ///< A, B and C, each rows x cp_rank.

  Form form() const {
    if (cp_rank == 0) return Form::kPairwise;
    return rank == 0 ? Form::kCp : Form::kFull;
  }

  /// Of each term that it has.
  std::size_t term_rank() const { return std::max(rank, cp_rank); }

  bool is_trained(std::size_t mode, std::size_t row) const {
    return counts[mode].empty() || counts[mode][row] > 0;
  }
};

struct Prediction {
  float value;
  bool known;  ///< Whether the model has seen all three ids.
};

/// Errors in the data's units. A score that is undefined for the entries at hand is NaN.
struct Scores {
  std::size_t entries = 0;
  std::size_t unknown = 0;  ///< Entries with an id that the model has not seen.
  double rmse = 0;
  double mae = 0;
  double nmae = 0;  ///< MAE over the mean value.
  double mre = 0;   ///< The median of |error| / value, over the entries with a positive value.
  double npre = 0;  ///< The 90th percentile of the same.
};

/// One prediction for each cell. Here and elsewhere, `threads` = 0 means all available cores.
std::vector<Prediction> predict(const Model& model, const Queries& queries, int threads = 0);

Scores evaluate(const Model& model, const Tensor& tensor, int threads = 0);

/// The scores as one JSON object, with null for NaN.
std::string to_json(const Scores& scores);

}  // namespace tenfill
