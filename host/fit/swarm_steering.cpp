#include "fit/steering.hpp"

namespace tenfill {
namespace {

constexpr std::size_t kDefaultParticles = 5;

Swarm make_swarm(const Recipe& recipe, bool has_validation) {
  const std::size_t particles = most_trials(recipe);
  std::optional<double> lambda = recipe.lambda;
  std::optional<double> momentum = recipe.solver == Solver::kMu ? 0 : recipe.momentum;
  // The training error would always favour the least lambda, and one particle compares nothing.
  if (!has_validation || particles == 1) lambda = lambda.value_or(kDefaultLambda);
  if (particles == 1) momentum = momentum.value_or(kDefaultMomentum);
  return {lambda && momentum ? 1 : particles, lambda, momentum, recipe.seed};
}

/// The whole swarm costs as many steps as it has particles, and the best settings drift slowly, so
/// between its searches the last winner runs alone.
class SwarmSteering final : public Steering {
 public:
  SwarmSteering(const Problem& problem, const Recipe& recipe)
      : problem_(problem),
        is_nag_(recipe.solver == Solver::kNag),
        extrapolation_(recipe.extrapolation),
        swarm_(make_swarm(recipe, problem.valid_count() > 0)) {}

  /// A round of `nag` is long enough for its settings to tell.
  std::size_t round_steps() const override { return is_nag_ ? 5 : 1; }
  std::size_t patience() const override { return 30; }

  std::vector<Hyperparameters> candidates() const override {
    return rounds_to_search_ == 0 ? swarm_.positions() : std::vector{winner_};
  }

  Update update(const Hyperparameters& settings, std::size_t iteration) const override {
    // A multiplicative update never leaves zero, and is slow to leave its neighbourhood. The floor
    // of `mu` is too low to change its results, and only keeps denormal numbers away.
    constexpr float kNagFloor = 1e-4F;
    constexpr float kMuFloor = 1e-9F;
    // All axes correct the whole error at once, so the ratio takes the root of the model's degree.
    // Only the biases of the paper's model keep it from oscillating, and only without momentum.
    const unsigned degree = problem_.geometry.cp_rank > 0 ? 3 : 2;
    const bool undamped = !is_nag_ && problem_.is_plain() && problem_.geometry.bias;
    return {.extrapolation = extrapolation_,
            .momentum = ramped(settings.momentum, iteration),
            .lambda = static_cast<float>(settings.lambda),
            .root = undamped ? 1 : degree,
            .floor = is_nag_ ? kNagFloor : kMuFloor};
  }

  void learn(std::span<const double> errors, const Attempt& best) override {
    constexpr std::size_t kRoundsBetweenSearches = 4;
    if (rounds_to_search_ == 0) {
      winner_ = best.settings;
      swarm_.learn(errors);
      rounds_to_search_ = kRoundsBetweenSearches;
    } else {
      --rounds_to_search_;
    }
    if (!best.improved) rounds_to_search_ = 0;
  }

  /// The restart: a round in which momentum did harm is taken again without it.
  std::optional<Hyperparameters> retry(const Attempt& attempt) override {
    if (attempt.improved || attempt.settings.momentum == 0) return std::nullopt;
    return Hyperparameters{.lambda = attempt.settings.lambda};
  }

  void visit(StateVisitor& state) override {
    swarm_.visit(state);
    state("winner", winner_.lambda, winner_.momentum);
    state("rounds_to_search", rounds_to_search_);
  }

 private:
  const Problem& problem_;
  bool is_nag_;
  Extrapolation extrapolation_;
  Swarm swarm_;
  Hyperparameters winner_;
  std::size_t rounds_to_search_ = 0;
};

}  // namespace

std::size_t most_trials(const Recipe& recipe) {
  const bool nag = recipe.solver == Solver::kNag;
  if (recipe.lambda && (recipe.momentum || !nag)) return 1;
  return recipe.particles.value_or(nag ? kDefaultParticles : 1);
}

std::unique_ptr<Steering> make_swarm_steering(const Problem& problem, const Recipe& recipe) {
  return std::make_unique<SwarmSteering>(problem, recipe);
}

}  // namespace tenfill
