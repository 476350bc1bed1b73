// The priors of kBayes. A row is taken to lie around its centre, which is a linear function of its
// pattern. Before each step, the centres are fitted to the latest draw, and
//
//     strength = noise / the mean over rows and columns of (x - centre)^2.
//
// A draw already has its uncertainty in it, so no variances need be added.

#include <algorithm>
#include <cmath>
#include <numeric>

#include "fit/pattern.hpp"
#include "fit/steering.hpp"
#include "runtime/collectives.hpp"

namespace tenfill {
namespace {

/// Sums of squares over the trained rows of an axis.
struct Squares {
  double factors = 0, biases = 0;

  Squares& operator+=(const Squares& other) {
    return *this = {factors + other.factors, biases + other.biases};
  }
};

class DrawingSteering final : public Steering {
 public:
  DrawingSteering(const Problem& problem, const Recipe& recipe, int threads)
      : problem_(problem),
        geometry_(problem.geometry),
        threads_(threads),
        seed_(hash(hash(recipe.seed, "draws"), problem.team().rank())),
        pattern_(shared_layout<Pattern>(problem, threads)),
        noise_(std::max(kLeastNoise, 0.8 * problem.variance())),
        priors_(kAxes * geometry_.stride()) {}

  std::size_t round_steps() const override { return 1; }
  std::size_t patience() const override {
    return std::min<std::size_t>(12, telling_steps(problem_));
  }

  std::vector<Hyperparameters> candidates() const override {
    return {{priors_[geometry_.axes_by_length()[0] * geometry_.stride()].strength}};
  }

  Update update(const Hyperparameters& /*settings*/, std::size_t /*iteration*/) const override {
    return {.extrapolation = Extrapolation::kProjected};
  }

  std::span<const Prior> priors() const override { return priors_; }
  std::optional<Strengths> strengths() const override { return around_the_mean_; }

  Buffer<float> centres_for(std::span<const float> rows) override {
    Buffer<float> centres(rows.size());
    for (std::size_t axis = 0; axis < kAxes; ++axis) {
      const std::size_t first = geometry_.first_row(axis) * geometry_.stride();
      fit_priors(axis, &rows[first], &centres[first]);
    }
    return centres;
  }

  // Draws come in pairs with opposite noise, most of which cancels in their mean. The first draws
  // are far from the posterior, so that of iteration t counts there by about t^2.
  Draw draw(std::size_t iteration) const override {
    const auto deviation = static_cast<float>(std::sqrt(noise_));
    return {iteration % 2 == 0 ? deviation : -deviation, hash(seed_, iteration / 2),
            3 / static_cast<float>(iteration + 3)};
  }

  void learn(std::span<const double> /*errors*/, const Attempt& best) override {
    noise_ = std::max(kLeastNoise,
                      best.outcome.train.weighted / static_cast<double>(problem_.train_count()));
    ++steps_;
  }

  std::optional<Hyperparameters> retry(const Attempt& /*attempt*/) override { return std::nullopt; }

  void visit(StateVisitor& state) override {
    state("steps", steps_);
    state("noise", noise_);
    for (auto& [pairwise, bias, three_way] : around_the_mean_)
      state("strengths", pairwise, bias, three_way);
  }

 private:
  static constexpr double kLeastNoise = 1e-12;

  Squares squares_of(std::size_t axis, const float* rows) const {
    constexpr std::size_t kGrain = 4096;
    const RowSpan span = geometry_.rows_of(axis);
    const std::size_t rank = geometry_.pairwise_rank;
    Squares sums = parallel_sum(divide_up(span.count, kGrain), threads_, [&](std::size_t task) {
      Squares own;
      for (std::size_t n = task * kGrain; n < std::min(span.count, (task + 1) * kGrain); ++n) {
        if (problem_.counts[span.first + n] == 0) continue;
        const float* row = rows + n * geometry_.stride();
        own += {std::transform_reduce(row, row + rank, row, 0.0F), double{row[rank]} * row[rank]};
      }
      return own;
    });
    sum_fields(problem_.shard.team_across(axis), std::span(&sums, 1));
    return sums;
  }

  /// The features are orthonormal, so a projection p on one explains p^2 of the squares. Those on
  /// the singular vectors are many, and are shrunk a little.
  void fit_priors(std::size_t axis, const float* rows, float* centres) {
    constexpr double kKept = 0.9;
    const std::size_t stride = geometry_.stride();
    const RowMatrix& features = pattern_->features[axis];
    std::vector<double> projections =
        inner_products(features, rows, stride, problem_.shard.team_across(axis), threads_);
    Squares from_centres = squares_of(axis, rows);
    Squares from_mean = from_centres;
    for (std::size_t at = 0; at < projections.size(); ++at) {
      const double kept = at / stride < Pattern::kPlainFeatures ? 1 : kKept;
      const double explained = kept * (2 - kept) * projections[at] * projections[at];
      const auto term =
          at % stride < geometry_.pairwise_rank ? &Squares::factors : &Squares::biases;
      from_centres.*term -= explained;
      if (at < stride) from_mean.*term -= explained;
      projections[at] *= kept;
    }
    multiply_rows(features, projections, centres, threads_);
    const auto [of_factors, of_biases, unused] = strengths_for(axis, from_centres);
    for (std::size_t column = 0; column < geometry_.columns(); ++column) {
      priors_[axis * stride + column].strength =
          static_cast<float>(column < geometry_.pairwise_rank ? of_factors : of_biases);
    }
    around_the_mean_[axis] = strengths_for(axis, from_mean);
  }

  /// A draw leaves out how a row's parameters vary together, so step by step the factors would
  /// shrink onto their centres, and stop learning. The product of those of the two main axes is
  /// therefore always allowed a share of the noise's variance. The start has no spread to learn
  /// from, so at first all parameters get that freedom.
  Strengths::value_type strengths_for(std::size_t axis, const Squares& squares) const {
    constexpr double kLeastShare = 0.11;
    const auto rank = static_cast<double>(geometry_.pairwise_rank);
    const auto rows = static_cast<double>(pattern_->trained_rows[axis] - pattern_->used[axis]);
    const double early = 1 / std::pow(static_cast<double>(steps_ + 1), 2);
    const bool is_main = axis != problem_.axes_by_importance().back();
    const double least = (is_main ? 1 : early) * std::sqrt(kLeastShare * noise_ / rank);
    return {noise_ / std::max(squares.factors / (rows * rank), least),
            noise_ / std::max(squares.biases / rows, early * noise_ / 4), 1};
  }

  const Problem& problem_;
  const Geometry& geometry_;
  int threads_;
  std::uint64_t seed_;
  std::shared_ptr<const Pattern> pattern_;

  std::size_t steps_ = 0;
  double noise_;
  Strengths around_the_mean_{};  ///< For a later fit that has no centres.
  std::vector<Prior> priors_;
};

}  // namespace

std::unique_ptr<Steering> make_drawing_steering(const Problem& problem, const Recipe& recipe,
                                                int threads) {
  return std::make_unique<DrawingSteering>(problem, recipe, threads);
}

}  // namespace tenfill
