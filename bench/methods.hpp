#pragma once

#include <vector>

#include "fit/recipe.hpp"
#include "harness.hpp"
#include "tenfill/train.hpp"

namespace tenfill::bench {

/// The mean of a few iterations, and the validation RMSE after them. The first two are left out,
/// in which a GPU loads its kernels and records its graph.
Timing time_iterations(const Workload& workload, Recipe recipe);

/// For a few models and solvers on each path that suits the data, prints their name, and calls
/// `print_rest` with their recipe to end the line.
void for_methods(const Workload& workload, const std::function<void(const Recipe&)>& print_rest);

/// Times an iteration of each of those on each device. Throws if the devices disagree.
void print_methods(const Workload& workload, const std::vector<Device>& devices);

}  // namespace tenfill::bench
