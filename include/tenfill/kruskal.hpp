#pragma once

#include <array>
#include <cstddef>
#include <filesystem>
#include <vector>

#include "tenfill/model.hpp"

namespace tenfill {

/// A pure CP model, as other tools know it: y(i, j, k) = sum over r of A_ir B_jr C_kr.
struct Kruskal {
  std::size_t rank = 0;
  std::array<std::vector<float>, kAxes> factors;  ///< Each rows x rank, row-major.
};

/// The same predictions. The three-way columns come first. Then each pairwise column gives three,
/// with ones in one mode, and each bias one, with ones in two.
Kruskal to_kruskal(const Model& model);

/// Writes that as the Tensor Toolbox's `ktensor` text, and the ids of its rows to the file that is
/// returned. Each appears whole or not at all.
std::filesystem::path write_ktensor(const Model& model, const std::filesystem::path& path);

}  // namespace tenfill
