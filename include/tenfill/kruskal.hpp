#pragma once

#include <cstddef>
#include <filesystem>
#include <vector>

#include "tenfill/model.hpp"

namespace tenfill {

/// A pure CP model, as other tools know it: y(i, j, k) = sum over r of w_r A_ir B_jr C_kr, or the
/// same with one or two modes.
struct Kruskal {
  std::size_t rank = 0;
  std::vector<std::vector<float>> factors;  ///< For each mode: ids x rank, row-major.
  std::vector<double> weights;
};

/// Whether the model's factors alone give its predictions: no transform or bound changes them. If
/// not, `plain_model` in train.hpp fits a model of which that is true.
bool is_kruskal(const Model& model);

/// The same predictions. A pairwise column gives three components, which are constant in one mode,
/// and a bias gives one that is constant in two. Each column has the length 1, and the weights are
/// positive and fall. Components without any effect are left out. Throws InputError unless
/// `is_kruskal`.
Kruskal to_kruskal(const Model& model);

/// Writes that as the Tensor Toolbox's `ktensor` text, and the ids of its rows to the file that is
/// returned. Each appears whole or not at all.
std::filesystem::path write_ktensor(const Model& model, const std::filesystem::path& path);

}  // namespace tenfill
