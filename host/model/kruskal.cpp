#include "tenfill/kruskal.hpp"

#include "model/check.hpp"
#include "model/modes.hpp"
#include "model/view.hpp"
#include "tenfill/error.hpp"

namespace tenfill {
namespace {

void append_row(const Factors& factors, std::size_t axis, std::size_t row, std::vector<float>& to) {
  const auto append = [&](const std::vector<float>& from, std::size_t rank) {
    to.insert(to.end(), from.data() + row * rank, from.data() + (row + 1) * rank);
  };
  append(factors.cp[axis], factors.cp_rank);
  for (std::size_t left_out = 0; left_out < kAxes; ++left_out) {
    if (left_out == axis) {
      to.insert(to.end(), factors.pairwise_rank, 1);
    } else {
      append(factors.pairwise[axis], factors.pairwise_rank);
    }
  }
  for (std::size_t owner = 0; owner < kAxes && factors.has_biases(); ++owner)
    to.push_back(owner == axis ? factors.biases[axis][row] : 1);
}

}  // namespace

bool is_kruskal(const Model& model) {
  if (model.members.size() != 1 || model.correction) return false;
  const auto& [view, factors, tuning] = model.members.front();
  // Non-negative factors keep to a bound of 0 by themselves.
  const double own_lowest = tuning.is_signed ? -kUnbounded : 0;
  const bool fills_slices =
      model.timeline && std::ranges::count(model.modes[model.timeline->mode].counts, 0) > 0;
  return factors.term_rank() > 0 && is_plain_view(view, model.modes.size()) && !fills_slices &&
         model.bounds.lowest <= own_lowest && model.bounds.highest == kUnbounded;
}

Kruskal to_kruskal(const Model& model) {
  check_sizes(model);
  if (!is_kruskal(model))
    throw InputError("the model is more than its factors; export a plain one");
  const Member& member = model.members.front();
  const Shape shape = shape_of(member.view, sizes_of(model.modes));
  std::vector<std::vector<float>> factors(kAxes);
  for (std::size_t axis = 0; axis < kAxes; ++axis) {
    for (std::size_t row = 0; row < shape[axis]; ++row)
      append_row(member.factors, axis, row, factors[axis]);
  }
  // A spare axis has one row, which is a weight for each column.
  const std::size_t rank = factors[0].size() / shape[0];
  for (; factors.size() > model.modes.size(); factors.pop_back()) {
    for (std::size_t at = 0; at < factors[0].size(); ++at)
      factors[0][at] *= factors.back()[at % rank];
  }
  return {rank, std::move(factors)};
}

}  // namespace tenfill
