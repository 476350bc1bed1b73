#pragma once

// A fit goes in rounds. In a round, each of a few settings takes some steps from the adopted
// parameters, which is a trial. A step, or iteration, updates every parameter once.

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "backend.hpp"
#include "fit/fit_state.hpp"
#include "fit/recipe.hpp"
#include "fit/swarm.hpp"

namespace tenfill {

/// The result of a round's best candidate.
struct Attempt {
  const Hyperparameters& settings;
  const Outcome& outcome;
  bool improved;  ///< On the adopted model.
};

/// All that tells one solver from another in the training loop: which settings each round tries,
/// and what their steps are.
class Steering {
 public:
  virtual ~Steering() = default;

  /// The steps of a round, after which it is scored.
  virtual std::size_t round_steps() const = 0;

  /// The iterations within which the error must fall by the tolerance.
  virtual std::size_t patience() const = 0;

  virtual std::vector<Hyperparameters> candidates() const = 0;
  virtual Update update(const Hyperparameters& settings, std::size_t iteration) const = 0;
  virtual std::span<const Prior> priors() const { return {}; }
  virtual std::optional<Strengths> strengths() const { return std::nullopt; }

  /// Only a solver that draws has these two. Each round begins with the centres for the latest
  /// draw.
  virtual Buffer<float> centres_for(std::span<const float> /*rows*/) { return {}; }
  virtual Draw draw(std::size_t /*iteration*/) const { return {}; }

  /// Takes the error that each candidate reached.
  virtual void learn(std::span<const double> errors, const Attempt& best) = 0;

  /// The settings to take the round again with, unless the attempt is to be adopted.
  virtual std::optional<Hyperparameters> retry(const Attempt& attempt) = 0;

  /// Passes each number that changes during a fit to `state`.
  virtual void visit(StateVisitor& state) = 0;
};

/// The loss that the fit minimises, up to a constant factor.
inline double loss_of(const Errors& errors, const Problem& problem) {
  return problem.weighting == Weighting::kAbsolute ? errors.absolute : errors.squared;
}

/// Nesterov's schedule t / (t + 3) keeps the first, large steps from being amplified.
inline float ramped(double momentum, std::size_t steps) {
  const auto t = static_cast<double>(steps);
  return static_cast<float>(momentum * t / (t + 3));
}

/// For when lambda is neither given nor searchable.
inline constexpr double kDefaultLambda = 1e-3;
inline constexpr double kDefaultMomentum = 0.9;

/// The most settings that a fit tries in one round.
std::size_t most_trials(const Recipe& recipe);

/// The steps of kAls after which a trend in the validation error can be believed. With few entries
/// the error wavers more, and steps cost less.
std::size_t telling_steps(const Problem& problem);

// The problem must outlive each of these.

/// For kNag and kMu.
std::unique_ptr<Steering> make_swarm_steering(const Problem& problem, const Recipe& recipe);

/// For kSgd.
std::unique_ptr<Steering> make_gradient_steering(const Problem& problem, const Recipe& recipe);

/// For kAls. It learns the strengths, unless they or lambda are given.
std::unique_ptr<Steering> make_shrinkage_steering(const Problem& problem, const Recipe& recipe,
                                                  std::span<const float> start,
                                                  const std::optional<Strengths>& strengths,
                                                  int threads);

/// For kBayes.
std::unique_ptr<Steering> make_drawing_steering(const Problem& problem, const Recipe& recipe,
                                                int threads);

}  // namespace tenfill
