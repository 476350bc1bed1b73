#include "tenfill/kruskal.hpp"

#include <cmath>
#include <numeric>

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

/// Signed biases can trade any constant among themselves, which would show as large components that
/// cancel. So the first axis gets all of it.
Factors with_centred_biases(Factors factors) {
  for (std::size_t axis = 1; axis < kAxes && factors.has_biases(); ++axis) {
    std::vector<float>& biases = factors.biases[axis];
    const auto mean = static_cast<float>(std::accumulate(biases.begin(), biases.end(), 0.0) /
                                         static_cast<double>(biases.size()));
    for (float& bias : biases) bias -= mean;
    for (float& bias : factors.biases[0]) bias += mean;
  }
  return factors;
}

/// The length of each column, with the sign of its sum.
std::vector<double> signed_lengths(const std::vector<float>& matrix, std::size_t rank) {
  std::vector<double> sums(rank);
  std::vector<double> lengths(rank);
  for (std::size_t first = 0; first < matrix.size(); first += rank) {
    for (std::size_t r = 0; r < rank; ++r) {
      sums[r] += matrix[first + r];
      lengths[r] += double{matrix[first + r]} * matrix[first + r];
    }
  }
  for (std::size_t r = 0; r < rank; ++r) lengths[r] = std::copysign(std::sqrt(lengths[r]), sums[r]);
  return lengths;
}

/// The columns of all modes but the first get a positive sum. A model that is 0 keeps one
/// component.
Kruskal normalised(const std::vector<std::vector<float>>& factors, std::size_t rank,
                   std::size_t modes) {
  constexpr double kRounding = 1e-7;
  std::vector<std::vector<double>> lengths;
  std::vector<double> weights(rank, 1);
  for (const std::vector<float>& matrix : factors) {
    std::ranges::transform(weights, lengths.emplace_back(signed_lengths(matrix, rank)),
                           weights.begin(), std::multiplies());
  }
  for (std::size_t r = 0; r < rank; ++r) {
    if (weights[r] < 0) lengths[0][r] = -lengths[0][r];
    weights[r] = std::abs(weights[r]);
  }
  std::vector<std::size_t> kept(rank);
  std::iota(kept.begin(), kept.end(), 0);
  std::ranges::sort(kept, {}, [&](std::size_t r) { return std::pair(-weights[r], r); });
  while (kept.size() > 1 && weights[kept.back()] <= kRounding * weights[kept.front()])
    kept.pop_back();

  Kruskal kruskal = {kept.size(), std::vector<std::vector<float>>(modes)};
  for (const std::size_t r : kept) kruskal.weights.push_back(weights[r]);
  for (std::size_t mode = 0; mode < modes; ++mode) {
    for (std::size_t first = 0; first < factors[mode].size(); first += rank) {
      for (const std::size_t r : kept) {
        kruskal.factors[mode].push_back(
            weights[r] > 0 ? static_cast<float>(factors[mode][first + r] / lengths[mode][r]) : 0);
      }
    }
  }
  return kruskal;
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
  const Factors terms =
      member.tuning.is_signed ? with_centred_biases(member.factors) : member.factors;
  std::vector<std::vector<float>> factors(kAxes);
  for (std::size_t axis = 0; axis < kAxes; ++axis) {
    for (std::size_t row = 0; row < shape[axis]; ++row) append_row(terms, axis, row, factors[axis]);
  }
  // A spare axis has one row, which goes into the weights whole.
  return normalised(factors, factors[0].size() / shape[0], model.modes.size());
}

}  // namespace tenfill
