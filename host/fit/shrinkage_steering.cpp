// The priors of alternating least squares, by variational Bayes. Each parameter is taken to be
// drawn from a normal distribution around its axis's mean, with one variance for each axis and
// term. After a step, a parameter is known up to the variance  noise x uncertainty,  and so
//
//     strength = noise / the mean over rows and columns of ((x - mean)^2 + variance).
//
// A slope is made of other rows, and is as uncertain as they are. The expected loss therefore has
// the further terms `curvature` and `pull`, for which the other axes' mean moments stand in.

#include <algorithm>
#include <cmath>
#include <limits>

#include "fit/parameters.hpp"
#include "fit/steering.hpp"
#include "runtime/collectives.hpp"

namespace tenfill {
namespace {

/// The mean of a column over the entries: of x, of x^2, and of its variance.
struct ColumnMeans {
  double value = 0, square = 0, variance = 0;
};

class ShrinkageSteering final : public Steering {
 public:
  ShrinkageSteering(const Problem& problem, const Recipe& recipe, std::span<const float> start,
                    const std::optional<Strengths>& strengths, int threads)
      : problem_(problem),
        geometry_(problem.geometry),
        stride_(geometry_.stride()),
        extrapolation_(recipe.extrapolation),
        momentum_(recipe.momentum.value_or(kDefaultMomentum)),
        is_bayesian_(!recipe.lambda),
        learns_strengths_(!recipe.lambda && !strengths),
        priors_(kAxes * stride_) {
    constexpr double kFirstStrength = 0.5;
    const std::vector<bool> trained = problem.trained_rows();
    for (std::size_t axis = 0; axis < kAxes; ++axis) {
      const auto first = trained.begin() + static_cast<std::ptrdiff_t>(geometry_.first_row(axis));
      const auto rows =
          std::count(first, first + static_cast<std::ptrdiff_t>(geometry_.shape[axis]), true);
      rows_[axis] = total(problem.shard.team_across(axis), static_cast<double>(rows));
      strengths_[axis].fill(recipe.lambda.value_or(kFirstStrength));
      if (strengths && !recipe.lambda) strengths_[axis] = (*strengths)[axis];
      const std::vector<float> mean = mean_row(problem, axis, trained, start, threads);
      for (std::size_t column = 0; column < geometry_.columns(); ++column) {
        prior(axis, column) = {mean[column], static_cast<float>(strengths_[axis][term_of(column)])};
      }
    }
  }

  std::size_t round_steps() const override { return 1; }
  std::size_t patience() const override { return telling_steps(problem_); }

  std::vector<Hyperparameters> candidates() const override {
    return {{typical_strength(), steps_with_momentum_ > 0 ? momentum_ : 0}};
  }

  Update update(const Hyperparameters& settings, std::size_t /*iteration*/) const override {
    return {.extrapolation = extrapolation_,
            .momentum = ramped(settings.momentum, steps_with_momentum_)};
  }

  std::span<const Prior> priors() const override { return priors_; }
  std::optional<Strengths> strengths() const override { return strengths_; }

  void learn(std::span<const double> /*errors*/, const Attempt& best) override {
    const Outcome& outcome = best.outcome;
    // The restart. A step's own descent makes up for a bad look-ahead, so it is not taken again.
    const double loss = loss_of(outcome.train, problem_);
    steps_with_momentum_ = loss > loss_ ? 0 : steps_with_momentum_ + 1;
    loss_ = loss;
    ++steps_;

    if (is_bayesian_) {
      learn_noise(outcome);
      learn_uncertain_slopes(outcome);
    }
    for (std::size_t axis = 0; axis < kAxes; ++axis) {
      if (learns_strengths_) learn_strengths(axis, outcome);
      for (std::size_t column = 0; column < geometry_.columns(); ++column) {
        const double offset = outcome.moments[axis * stride_ + column].by_row.offset;
        prior(axis, column).mean += static_cast<float>(offset / rows_[axis]);
        prior(axis, column).strength = static_cast<float>(strengths_[axis][term_of(column)]);
      }
    }
  }

  std::optional<Hyperparameters> retry(const Attempt& /*attempt*/) override { return std::nullopt; }

  void visit(StateVisitor& state) override {
    state("steps", steps_, steps_with_momentum_);
    state("loss", loss_);
    state("noise", noise_);
    for (auto& [pairwise, bias, three_way] : strengths_)
      state("strengths", pairwise, bias, three_way);
    for (auto& [mean, strength, curvature, pull] : priors_)
      state("priors", mean, strength, curvature, pull);
  }

 private:
  Prior& prior(std::size_t axis, std::size_t column) { return priors_[axis * stride_ + column]; }

  /// The place in Strengths.
  std::size_t term_of(std::size_t column) const {
    if (column == geometry_.pairwise_rank) return 1;
    return column < geometry_.pairwise_rank ? 0 : 2;
  }

  /// The geometric mean over the factors.
  double typical_strength() const {
    if (!is_bayesian_) return strengths_[0][0];
    double logs = 0;
    for (const auto& [pairwise, bias, three_way] : strengths_) {
      logs += static_cast<double>(geometry_.pairwise_rank) * std::log(pairwise) +
              static_cast<double>(geometry_.cp_rank) * std::log(three_way);
    }
    return std::exp(logs /
                    static_cast<double>(kAxes * (geometry_.pairwise_rank + geometry_.cp_rank)));
  }

  ColumnMeans means(const Outcome& outcome, std::size_t axis, std::size_t column) const {
    const std::size_t at = axis % kAxes * stride_ + column;
    const Moments::Sums& sums = outcome.moments[at].by_entry;
    const auto entries = static_cast<double>(problem_.train_count());
    const double centre = priors_[at].mean;
    const double offset = sums.offset / entries;
    return {centre + offset, std::max(0.0, centre * (centre + 2 * offset) + sums.square / entries),
            noise_ * sums.uncertainty / entries};
  }

  /// The training error, plus what the parameters' variances add to it. The first errors are mostly
  /// what is yet to be fitted, and would shrink away the weaker columns before they have formed.
  void learn_noise(const Outcome& outcome) {
    constexpr double kLeastNoise = 1e-12;
    double variance = 0;
    for (std::size_t axis = 0; axis < kAxes; ++axis) {
      for (std::size_t column = 0; column < geometry_.columns(); ++column) {
        const ColumnMeans p = means(outcome, axis + 1, column);
        const ColumnMeans q = means(outcome, axis + 2, column);
        const std::array squared_slopes = {p.square + q.square + 2 * p.value * q.value, 1.0,
                                           p.square * q.square};
        variance += means(outcome, axis, column).variance * squared_slopes[term_of(column)];
      }
    }
    const double noise = (outcome.train.weighted + outcome.train.weight * variance) /
                         static_cast<double>(problem_.train_count());
    const auto steps = static_cast<double>(steps_);
    noise_ = std::max(kLeastNoise, learns_strengths_ ? noise * steps / (steps + 4) : noise);
  }

  void learn_uncertain_slopes(const Outcome& outcome) {
    for (std::size_t axis = 0; axis < kAxes; ++axis) {
      for (std::size_t column = 0; column < geometry_.columns(); ++column) {
        const ColumnMeans p = means(outcome, axis + 1, column);
        const ColumnMeans q = means(outcome, axis + 2, column);
        Prior& own = prior(axis, column);
        if (column < geometry_.pairwise_rank) {
          own.curvature = static_cast<float>(p.variance + q.variance);
          own.pull = static_cast<float>(p.variance * q.value + q.variance * p.value);
        } else if (column > geometry_.pairwise_rank) {
          own.curvature = static_cast<float>(p.variance * q.square + q.variance * p.square +
                                             p.variance * q.variance);
        }
      }
    }
  }

  void learn_strengths(std::size_t axis, const Outcome& outcome) {
    constexpr double kLeastStrength = 1e-9;
    constexpr double kMostStrength = 1e6;
    std::array<double, 3> parameters{};
    std::array<double, 3> spread{};
    for (std::size_t column = 0; column < geometry_.columns(); ++column) {
      const Moments::Sums& sums = outcome.moments[axis * stride_ + column].by_row;
      parameters[term_of(column)] += rows_[axis];
      spread[term_of(column)] +=
          std::max(0.0, sums.square - sums.offset * sums.offset / rows_[axis]) +
          noise_ * sums.uncertainty;
    }
    for (std::size_t term = 0; term < spread.size(); ++term) {
      if (!(spread[term] > 0)) continue;
      strengths_[axis][term] =
          std::clamp(noise_ * parameters[term] / spread[term], kLeastStrength, kMostStrength);
    }
  }

  const Problem& problem_;
  const Geometry& geometry_;
  std::size_t stride_;
  Extrapolation extrapolation_;
  double momentum_;
  bool is_bayesian_;  ///< With a given lambda, the loss is exactly the penalised one.
  bool learns_strengths_;
  std::array<double, kAxes> rows_{};  ///< Those that are trained.

  std::size_t steps_ = 0, steps_with_momentum_ = 0;
  double loss_ = std::numeric_limits<double>::infinity();
  double noise_ = 0;
  Strengths strengths_{};
  std::vector<Prior> priors_;
};

}  // namespace

std::size_t telling_steps(const Problem& problem) {
  constexpr std::size_t kVisits = 4'000'000;
  return std::clamp<std::size_t>(kVisits / problem.train_count(), 4, 24);
}

std::unique_ptr<Steering> make_shrinkage_steering(const Problem& problem, const Recipe& recipe,
                                                  std::span<const float> start,
                                                  const std::optional<Strengths>& strengths,
                                                  int threads) {
  return std::make_unique<ShrinkageSteering>(problem, recipe, start, strengths, threads);
}

}  // namespace tenfill
