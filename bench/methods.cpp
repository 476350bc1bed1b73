#include "methods.hpp"

#include <fmt/format.h>

#include <cmath>
#include <stdexcept>

#include "fit/device.hpp"
#include "fit/fit.hpp"
#include "fit/options.hpp"
#include "fit/parameters.hpp"
#include "tenfill/names.hpp"

namespace tenfill::bench {
namespace {

void print_row(const Workload& workload, Recipe recipe, const std::vector<Device>& devices) {
  double first_error = NAN;
  for (const Device& device : devices) {
    recipe.device = device;
    const Timing timing = time_iterations(workload, recipe);
    if (std::abs(timing.error - first_error) > 0.01 * first_error)
      throw std::runtime_error("the devices disagree");
    first_error = timing.error;
    fmt::print("{:>14.3f}", 1e3 * timing.seconds);
  }
  fmt::print("{:>14.4f}\n", first_error);
}

}  // namespace

Timing time_iterations(const Workload& workload, Recipe recipe) {
  recipe.max_iterations = 5;
  recipe.tolerance = 0;
  const Problem problem = with_recipe(workload.problem, recipe);
  const std::vector<HistoryPoint> history =
      fit({}, *place_backend({}, problem, recipe).backend, problem,
          {initial_parameters(problem, workload.seeds, 0)}, recipe)
          .history;
  return {.seconds = (history.back().seconds - history[1].seconds) /
                     static_cast<double>(history.size() - 2),
          .error = history.back().valid_rmse.value_or(NAN)};
}

void for_methods(const Workload& workload, const std::function<void(const Recipe&)>& print_rest) {
  constexpr double kMostCubeCells = 5e8;
  for (const Candidate& candidate :
       {Candidate{Form::kPairwise, kDefaultRank, Solver::kMu, Weights::kEqual},
        Candidate{Form::kFull, kDefaultRank, Solver::kMu, Weights::kEqual},
        Candidate{Form::kFull, 15, Solver::kAls, Weights::kEqual},
        Candidate{Form::kCp, 63, Solver::kAls, Weights::kEqual}}) {
    for (const Path path : {Path::kTables, Path::kEntries}) {
      if (path == Path::kTables && workload.problem.geometry.cells() > kMostCubeCells) continue;
      fmt::print("{:<32}", fmt::format("{}, {}", describe(candidate), path_name(path)));
      print_rest(recipe_of(with_candidate({.path = path}, candidate), false));
    }
  }
}

void print_methods(const Workload& workload, const std::vector<Device>& devices) {
  fmt::print("\n{:<32}", "ms per iteration");
  for (const Device& device : devices) fmt::print("{:>14}", device_name(device));
  fmt::print("{:>14}\n", "RMSE after 5");
  for_methods(workload, [&](const Recipe& recipe) { print_row(workload, recipe, devices); });
}

}  // namespace tenfill::bench
