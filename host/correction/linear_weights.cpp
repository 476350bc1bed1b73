#include "correction/linear_weights.hpp"

#include <Eigen/Cholesky>
#include <cmath>
#include <numeric>

#include "cpu/simd.hpp"

namespace tenfill {

std::vector<float> fit_linear(const Examples& examples, const ExamplePlaces& places) {
  constexpr std::size_t kMostExamples = 100'000;
  constexpr std::size_t kBlock = 256;
  constexpr double kPriorExamples = 30;
  const std::size_t count = std::min(places.size(), kMostExamples);
  const std::size_t width = examples.padded_proposals();
  const auto proposals = static_cast<Eigen::Index>(examples.shape.proposals);
  const auto side = static_cast<Eigen::Index>(width);
  Eigen::MatrixXd sums = Eigen::MatrixXd::Zero(side, side);
  Eigen::MatrixXf block(side, kBlock);
  Eigen::MatrixXf part(side, side);
  for (std::size_t first = 0; first < count; first += kBlock) {
    const std::size_t columns = std::min(kBlock, count - first);
    for (std::size_t n = 0; n < columns; ++n) {
      const std::uint32_t place = places[(first + n) * places.size() / count];
      auto column = block.col(static_cast<Eigen::Index>(n));
      column = Eigen::Map<const Eigen::VectorXf>(examples.proposals(place), side);
      column[proposals] = examples.answers[place].residual;
      column /= std::sqrt(examples.answers[place].size);
    }
    cpu::multiply(
        {width, columns, width, block.data(), 1, width, block.data(), width, part.data(), width});
    sums += part.cast<double>();
  }
  Eigen::MatrixXd gram = sums.topLeftCorner(proposals, proposals);
  gram.diagonal() *= 1 + kPriorExamples / static_cast<double>(count);
  gram.diagonal().array() += 1e-6 * gram.diagonal().mean();
  const Eigen::VectorXf weights =
      gram.ldlt().solve(sums.col(proposals).head(proposals)).cast<float>();
  return {weights.begin(), weights.end()};
}

float weigh_linearly(const Examples& examples, std::size_t n, const std::vector<float>& weights) {
  return std::inner_product(weights.begin(), weights.end(), examples.proposals(n), 0.0F);
}

std::vector<float> correct_linearly(const Examples& examples) {
  std::array<ExamplePlaces, 2> halves;
  for (std::uint32_t n = 0; n < examples.size(); ++n)
    halves[examples.answers[n].group % 2].push_back(n);
  std::vector<float> corrections(examples.size());
  for (std::size_t half = 0; half < 2 && !halves[0].empty() && !halves[1].empty(); ++half) {
    const std::vector<float> weights = fit_linear(examples, halves[1 - half]);
    for (const std::uint32_t n : halves[half])
      corrections[n] = weigh_linearly(examples, n, weights);
  }
  return corrections;
}

}  // namespace tenfill
