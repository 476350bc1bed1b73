#pragma once

#include <cstdint>
#include <optional>

#include "problem.hpp"
#include "tenfill/train.hpp"

namespace tenfill {

/// What one fit is to do. TrainOptions are a request, which may leave things open; a recipe has the
/// same fields with every choice made. Only a swarm still searches, for what is absent here.
struct Recipe {
  Form form = Form::kPairwise;
  Solver solver = Solver::kNag;
  Loss loss = Loss::kSquared;
  Weights weights = Weights::kEqual;
  Extrapolation extrapolation = Extrapolation::kGeometric;
  std::size_t rank = kDefaultRank;
  bool bias = true;
  bool is_signed = false;
  std::optional<double> lambda, momentum;
  std::optional<std::size_t> particles;
  std::size_t max_iterations = 1000;
  double tolerance = kDefaultTolerance;
  std::optional<double> max_seconds;
  Device device;
  Path path = Path::kAuto;
  std::uint64_t seed = 0;  ///< Of the swarm.
};

/// The options must leave no choice. `is_signed` needs an alternating solver and equal weights.
Recipe recipe_of(const TrainOptions& options, bool is_signed);

/// The same data, for the recipe's model and method.
Problem with_recipe(Problem problem, const Recipe& recipe);

}  // namespace tenfill
