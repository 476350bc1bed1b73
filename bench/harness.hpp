#pragma once

#include <functional>
#include <span>

#include "backend.hpp"
#include "fit/parameters.hpp"

namespace tenfill::bench {

inline constexpr float kLambda = 1e-3F;
inline constexpr float kFloor = 1e-4F;

/// The data of a benchmark, at the default rank.
struct Workload {
  /// Takes the arguments `TRAIN [VALID]`. Without VALID, an eighth of TRAIN validates.
  explicit Workload(std::span<char*> arguments);

  Tensor tensor;
  Buffer<Entry> valid;
  RowSeeds seeds;
  Problem problem;
  Buffer<float> start;
};

/// The median time of `work`, over as many runs as fit into `seconds` but at least three.
double median_seconds(const std::function<void()>& work, double seconds = 1);

struct Timing {
  double seconds = 0;  ///< The median.
  double error = 0;  ///< The first trial's squared validation error, to check against the others'.
};

/// Times a round of `trials` trials of `steps` steps, each scored at its end. One trial of one step
/// is an iteration of `--solver mu`.
Timing time_round(Backend& backend, const Workload& workload, std::size_t trials, std::size_t steps,
                  double seconds = 1);

/// The pair tables of a very sparse tensor would take hours, or more memory than there is.
bool tables_are_feasible(const Problem& problem);

const char* path_name(Path path);

/// Runs `benchmark` on the arguments `TRAIN [VALID]`. Returns the exit status.
int run_on_files(int argc, char** argv, const std::function<void(std::span<char*>)>& benchmark);

/// The same on their workload, after printing what that is.
int run(int argc, char** argv, const std::function<void(const Workload&)>& benchmark);

}  // namespace tenfill::bench
