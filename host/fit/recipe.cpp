#include "fit/recipe.hpp"

namespace tenfill {

Recipe recipe_of(const TrainOptions& options, bool is_signed) {
  return {.form = options.form,
          .solver = options.solver,
          .loss = options.loss.value_or(Loss::kSquared),
          .weights = options.weights,
          .extrapolation = options.extrapolation.value_or(Extrapolation::kGeometric),
          .rank = options.rank.value_or(kDefaultRank),
          .bias = options.bias,
          .is_signed = is_signed || options.solver == Solver::kBayes,
          .lambda = options.lambda,
          .momentum = options.momentum,
          .particles = options.particles,
          .max_iterations = options.max_iterations,
          .tolerance = options.tolerance.value_or(kDefaultTolerance),
          .max_seconds = options.max_seconds,
          .device = options.device,
          .path = options.path,
          .seed = options.seed};
}

Problem with_recipe(Problem problem, const Recipe& recipe) {
  problem.geometry = {.shape = problem.geometry.shape,
                      .pairwise_rank = recipe.form == Form::kCp ? 0 : recipe.rank,
                      .bias = recipe.bias,
                      .cp_rank = recipe.form == Form::kPairwise ? 0 : recipe.rank,
                      .is_signed = recipe.is_signed};
  problem.alternating = is_alternating(recipe.solver);
  problem.draws = recipe.solver == Solver::kBayes;
  problem.weighting = recipe.weights == Weights::kLevel ? Weighting::kLevel : Weighting::kEqual;
  if (recipe.loss == Loss::kAbsolute) problem.weighting = Weighting::kAbsolute;
  return problem;
}

}  // namespace tenfill
