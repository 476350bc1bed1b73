#include "fit/options.hpp"

#include <fmt/format.h>

#include "tenfill/error.hpp"
#include "tenfill/limits.hpp"
#include "tenfill/names.hpp"

namespace tenfill {
namespace {

template <class T>
void require_range(const char* option, T value, T lowest, T highest) {
  if (!(value >= lowest && value <= highest)) {
    throw InputError(
        fmt::format("{} must be from {} to {}, not {}", option, lowest, highest, value));
  }
}

Solver solver_of(Preset preset) {
  if (preset == Preset::kM1) return Solver::kSgd;
  return preset == Preset::kM2 ? Solver::kMu : Solver::kNag;
}

void apply_preset(Preset preset, TrainOptions& options) {
  options.form = Form::kPairwise;
  options.solver = solver_of(preset);
  options.bias = preset == Preset::kM5;
  options.extrapolation = options.extrapolation.value_or(Extrapolation::kVelocity);
  if (preset == Preset::kM3) options.particles = 1;
}

void check_preset(Preset preset, const TrainOptions& options) {
  const auto require = [&](bool agrees, const char* option) {
    if (agrees) return;
    throw InputError(
        fmt::format("⟦preset {}⟧ contradicts {}; leave one out", name_of(preset), option));
  };
  require(options.form == Form::kAuto || options.form == Form::kPairwise, "⟦model⟧");
  require(options.solver == Solver::kAuto || options.solver == solver_of(preset), "⟦solver⟧");
  require(options.bias || preset != Preset::kM5, "⟦no-bias⟧");
  require(options.particles.value_or(1) == 1 || preset != Preset::kM3, "⟦particles⟧");
}

void check_drawing(const TrainOptions& options) {
  const auto require = [](bool agrees, const char* option) {
    if (!agrees) throw InputError(fmt::format("⟦solver bayes⟧ does not go with {}", option));
  };
  require(options.form == Form::kPairwise, "any ⟦model⟧ but pairwise");
  require(options.bias, "⟦no-bias⟧");
  require(!options.lambda, "⟦lambda⟧");
  require(!options.momentum && !options.extrapolation, "⟦momentum⟧ or ⟦extrapolation⟧");
  require(options.particles.value_or(1) == 1, "⟦particles⟧");
}

void check_combination(const TrainOptions& options) {
  if (options.solver == Solver::kBayes) check_drawing(options);
  const std::string solver = name_of(options.solver);
  if ((options.solver == Solver::kMu || options.solver == Solver::kSgd) &&
      options.momentum.value_or(0) > 0) {
    throw InputError(
        fmt::format("⟦solver {}⟧ has no momentum; ⟦momentum⟧ needs ⟦solver nag⟧", solver));
  }
  if ((options.solver == Solver::kAls || options.solver == Solver::kSgd) &&
      options.particles.value_or(1) > 1) {
    throw InputError(
        fmt::format("⟦solver {}⟧ has no swarm; ⟦particles⟧ needs ⟦solver nag⟧ or mu", solver));
  }
  if (options.solver == Solver::kAls && options.extrapolation == Extrapolation::kGeometric) {
    throw InputError(
        "⟦solver als⟧ reaches zeros, which ⟦extrapolation geometric⟧ cannot take; leave it out");
  }
  const bool absolute = options.loss == Loss::kAbsolute;
  if (absolute && options.weights == Weights::kLevel) {
    throw InputError("⟦weights level⟧ needs ⟦loss squared⟧");
  }
  if (options.path == Path::kTables && (absolute || options.weights == Weights::kLevel)) {
    throw InputError(
        fmt::format("{} needs ⟦path entries⟧", absolute ? "⟦loss absolute⟧" : "⟦weights level⟧"));
  }
}

/// Empty if there is none.
std::string obstacle_to_signs(const TrainOptions& options) {
  if (options.solver != Solver::kAuto && !is_alternating(options.solver))
    return fmt::format("⟦solver {}⟧ cannot fit; use ⟦solver als⟧ or the default",
                       name_of(options.solver));
  if (options.weights == Weights::kLevel) return "⟦weights level⟧ cannot weigh; leave it out";
  if (options.extrapolation && options.extrapolation != Extrapolation::kProjected)
    return fmt::format("⟦extrapolation {}⟧ cannot reach; leave it out",
                       name_of(*options.extrapolation));
  return "";
}

}  // namespace

TrainOptions implied_options(TrainOptions options) {
  if (options.preset) apply_preset(*options.preset, options);
  if (options.solver == Solver::kAuto) {
    // These are the settings of the paper's solver, and lambda is the penalty of its model.
    const bool papers_lambda =
        options.lambda && (options.form == Form::kAuto || options.form == Form::kPairwise);
    if (options.momentum || options.particles || options.extrapolation || papers_lambda) {
      options.solver = Solver::kNag;
    }
  }
  const bool papers_solver = options.solver != Solver::kAuto && !is_alternating(options.solver);
  if ((papers_solver || options.solver == Solver::kBayes) && options.form == Form::kAuto)
    options.form = Form::kPairwise;
  options.chooses_rank = options.chooses_rank && options.form == Form::kCp && !options.rank;
  if (options.form != Form::kAuto && !options.chooses_rank)
    options.rank = options.rank.value_or(kDefaultRank);
  options.loss = options.loss.value_or(Loss::kSquared);
  if (options.weights == Weights::kAuto &&
      (papers_solver || options.loss == Loss::kAbsolute || options.path == Path::kTables)) {
    options.weights = Weights::kEqual;
  }
  return options;
}

TrainOptions for_signed_factors(TrainOptions options) {
  require_signs(options);
  if (options.solver == Solver::kAuto) options.solver = Solver::kAls;
  options.weights = Weights::kEqual;
  return options;
}

bool asks_for_plain_model(const TrainOptions& options) {
  const TrainOptions implied = implied_options(options);
  return implied.form != Form::kAuto || implied.solver != Solver::kAuto;
}

bool leaves_a_choice(const TrainOptions& options) {
  return options.form == Form::kAuto || !options.rank || options.solver == Solver::kAuto ||
         options.weights == Weights::kAuto;
}

bool allows_signs(const TrainOptions& options) {
  return obstacle_to_signs(implied_options(options)).empty();
}

void require_signs(const TrainOptions& options) {
  if (const std::string obstacle = obstacle_to_signs(implied_options(options)); !obstacle.empty())
    throw InputError("the data have negative values, which " + obstacle);
}

TrainOptions with_candidate(TrainOptions options, const Candidate& candidate) {
  options.form = candidate.form;
  options.chooses_rank = false;
  options.rank = candidate.rank;
  options.solver = candidate.solver;
  options.weights = candidate.weights;
  if (candidate.solver == Solver::kBayes) return options;
  options.extrapolation = options.extrapolation.value_or(
      candidate.solver == Solver::kAls ? Extrapolation::kProjected : Extrapolation::kGeometric);
  return options;
}

void validate(const TrainOptions& options) {
  require_range<std::size_t>("⟦rank⟧", options.rank.value_or(1), 1, kMaxRank);
  require_range<std::size_t>("⟦particles⟧", options.particles.value_or(1), 1, kMaxParticles);
  require_range<std::size_t>("⟦max-iters⟧", options.max_iterations, 1, 1'000'000'000);
  require_range("⟦lambda⟧", options.lambda.value_or(0), 0.0, 1e6);
  require_range("⟦momentum⟧", options.momentum.value_or(0), 0.0, 1.0);
  require_range("⟦tol⟧", options.tolerance.value_or(0), 0.0, 1.0);
  require_range("⟦max-seconds⟧", options.max_seconds.value_or(0), 0.0, 1e9);
  require_range<std::size_t>("⟦run-length⟧", options.run_length.value_or(1), 1, kMaxIds);
  require_range("⟦checkpoint-seconds⟧", options.checkpoint.seconds, 0.0, 1e9);
  if (options.run_length && options.holdout != Holdout::kRuns &&
      options.holdout != Holdout::kFuture) {
    throw InputError("⟦run-length⟧ needs ⟦holdout runs⟧ or ⟦holdout future⟧");
  }
  if (options.bounds &&
      !(options.bounds->lowest <= options.bounds->highest && options.bounds->lowest < kUnbounded &&
        options.bounds->highest > -kUnbounded)) {
    throw InputError("⟦bounds⟧ must be the lowest value and then the highest");
  }
  require_range("⟦threads⟧", options.threads, 0, 1024);
  if (options.preset) check_preset(*options.preset, options);
  check_combination(implied_options(options));
}

bool says_when_to_stop(const TrainOptions& options) {
  return options.tolerance || options.max_iterations != TrainOptions().max_iterations;
}

}  // namespace tenfill
