#include <algorithm>

#include "fit/steering.hpp"

namespace tenfill {
namespace {

/// Gradient descent whose rate finds itself: it grows while the training loss falls, and a round
/// that raises the loss is taken again at half the rate.
class GradientSteering final : public Steering {
 public:
  GradientSteering(const Problem& problem, const Recipe& recipe)
      : problem_(problem), lambda_(recipe.lambda.value_or(kDefaultLambda)) {}

  std::size_t round_steps() const override { return 5; }
  std::size_t patience() const override { return 30; }

  std::vector<Hyperparameters> candidates() const override { return {{.lambda = lambda_}}; }

  Update update(const Hyperparameters& /*settings*/, std::size_t /*iteration*/) const override {
    return {.lambda = static_cast<float>(lambda_), .rate = static_cast<float>(rate_)};
  }

  void learn(std::span<const double> /*errors*/, const Attempt& /*best*/) override {}

  std::optional<Hyperparameters> retry(const Attempt& attempt) override {
    constexpr double kGrowth = 1.1;
    constexpr double kLeastRate = 1e-9;
    // The penalty may raise the loss a little at any rate. Too high a rate soon raises it a lot.
    constexpr double kSlack = 1.001;
    const double loss = loss_of(attempt.outcome.train, problem_);
    if (!(loss <= kSlack * loss_) && rate_ > kLeastRate) {
      rate_ /= 2;
      return attempt.settings;
    }
    loss_ = loss;
    rate_ = std::min(kGrowth * rate_, kMostRate);
    return std::nullopt;
  }

  void visit(StateVisitor& state) override {
    state("rate", rate_);
    state("loss", loss_);
  }

 private:
  static constexpr double kMostRate = 100;

  const Problem& problem_;
  double lambda_;
  double rate_ = 0.1;
  /// At first, more than any start has: it predicts about 1, and the values' RMS is 1.
  double loss_ = 4 * static_cast<double>(problem_.train_count());
};

}  // namespace

std::unique_ptr<Steering> make_gradient_steering(const Problem& problem, const Recipe& recipe) {
  return std::make_unique<GradientSteering>(problem, recipe);
}

}  // namespace tenfill
