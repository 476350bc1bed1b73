#include <algorithm>
#include <cmath>

#include "hinge/rows.hpp"
#include "runtime/parallel.hpp"
#include "tenfill/error.hpp"

namespace tenfill::hinge {

std::vector<double> decision_values(const Model& model, const Examples& examples, int threads) {
  check_examples(examples);
  if (model.features.size() != model.weights.size()) {
    throw InputError("the model has not one weight for each feature");
  }
  Vector weights(examples.features.size());
  for (std::size_t n = 0; n < model.features.size(); ++n) {
    const auto found = std::ranges::equal_range(examples.features, model.features[n]);
    if (!found.empty()) weights[found.begin() - examples.features.begin()] = model.weights[n];
  }

  constexpr std::size_t kGrain = 4096;
  std::vector<double> sums(examples.labels.size());
  parallel_ranges(sums.size(), kGrain, threads, [&](std::size_t begin, std::size_t end) {
    for (std::size_t row = begin; row < end; ++row) {
      double sum = model.intercept;
      for (std::size_t at = examples.starts[row]; at < examples.starts[row + 1]; ++at) {
        sum += examples.values[at] * weights[examples.columns[at]];
      }
      sums[row] = sum;
    }
  });
  return sums;
}

std::optional<Scores> evaluate(const Model& model, const Examples& examples, int threads) {
  const std::vector<double> values = decision_values(model, examples, threads);
  Scores scores{.rows = values.size()};
  for (std::size_t row = 0; row < values.size(); ++row) {
    const double label = examples.labels[row];
    if (label != model.classes[0] && label != model.classes[1]) return std::nullopt;
    scores.accuracy += class_of(model, values[row]) == label ? 1 : 0;
    scores.loss += std::max(0.0, 1 - (label == model.classes[1] ? values[row] : -values[row]));
  }
  scores.accuracy /= static_cast<double>(scores.rows);
  scores.loss /= static_cast<double>(scores.rows);
  return scores;
}

}  // namespace tenfill::hinge
