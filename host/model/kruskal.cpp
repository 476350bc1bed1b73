#include "tenfill/kruskal.hpp"

#include "model/predictor.hpp"

namespace tenfill {
namespace {

void append_row(const Model& model, std::size_t mode, std::size_t row, std::vector<float>& to) {
  const auto append = [&](const std::vector<float>& from, std::size_t rank) {
    to.insert(to.end(), from.data() + row * rank, from.data() + (row + 1) * rank);
  };
  append(model.cp_factors[mode], model.cp_rank);
  for (std::size_t left_out = 0; left_out < kAxes; ++left_out) {
    if (left_out == mode) {
      to.insert(to.end(), model.rank, 1);
    } else {
      append(model.factors[mode], model.rank);
    }
  }
  for (std::size_t owner = 0; owner < kAxes; ++owner) {
    if (!model.biases[owner].empty()) to.push_back(owner == mode ? model.biases[mode][row] : 1);
  }
}

}  // namespace

Kruskal to_kruskal(const Model& model) {
  check_sizes(model);
  Kruskal kruskal;
  for (std::size_t mode = 0; mode < kAxes; ++mode) {
    for (std::size_t row = 0; row < model.labels[mode].size(); ++row) {
      append_row(model, mode, row, kruskal.factors[mode]);
      if (row == 0) kruskal.rank = kruskal.factors[mode].size();
    }
  }
  return kruskal;
}

}  // namespace tenfill
