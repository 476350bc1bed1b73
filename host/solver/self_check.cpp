#include "solver/self_check.hpp"

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "data/random.hpp"
#include "reference/reference_backend.hpp"
#include "solver/parameters.hpp"

namespace tenfill {
namespace {

/// The parameters after a short trial, followed by the two errors.
Buffer<float> take_steps(Backend& backend, const Problem& problem, std::span<const float> start) {
  const std::array sets = {backend.allocate(), backend.allocate()};
  backend.upload(start, *sets[0]);
  const Update update{
      .momentum = 0.5F, .lambda = 0.01F, .root = 2, .floor = 1e-4F, .smoothing = 0.1F};
  const std::vector<Prior> priors(kModes * problem.geometry.stride(), {0.3F, 1, 0.01F, 0});
  Trial trial = {{sets[0].get(), sets[0].get(), sets[1].get(), update, priors}};
  if (!problem.alternating) trial.push_back({sets[1].get(), sets[0].get(), sets[0].get(), update});
  const Outcome outcome = backend.run({&trial, 1}).front();
  Buffer<float> result = backend.download(*trial.back().next);
  result.push_back(static_cast<float>(outcome.train.squared));
  result.push_back(static_cast<float>(outcome.valid.squared));
  return result;
}

}  // namespace

bool passes_self_check(const BackendFactory& make_backend, const Problem& like, Path path) {
  constexpr float kTolerance = 1e-3F;
  const Geometry geometry{
      .shape = {7, 9, 5}, .rank = 3, .cp_rank = like.geometry.cp_rank > 0 ? 2U : 0U};
  Labels labels;
  for (std::size_t mode = 0; mode < kModes; ++mode) {
    for (std::size_t n = 0; n < geometry.shape[mode]; ++n)
      labels[mode].push_back(std::to_string(n));
  }
  Random random(1);
  std::vector<Entry> train;
  std::vector<Entry> valid;
  for (std::uint32_t cell = 0; cell < 7 * 9 * 5; ++cell) {
    const Entry entry{{cell / 45, cell / 5 % 9, cell % 5}, static_cast<float>(random.uniform())};
    (random.uniform() < 0.7 ? train : valid).push_back(entry);
  }
  Problem problem = make_problem(geometry, train, 1);
  problem.valid = valid;
  problem.alternating = like.alternating;
  problem.weighting = like.weighting;

  const Buffer<float> start = initial_parameters(problem, labels, 1, 1);
  return std::ranges::equal(take_steps(*make_backend(problem), problem, start),
                            take_steps(*reference::make_backend(problem, path), problem, start),
                            [](float got, float expected) {
                              return std::abs(got - expected) <=
                                     kTolerance * std::max(expected, 0.1F);
                            });
}

}  // namespace tenfill
