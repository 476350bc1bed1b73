#include <algorithm>
#include <cmath>

#include "hinge/descent.hpp"
#include "hinge/radius.hpp"
#include "hinge/solve.hpp"
#include "runtime/parallel.hpp"
#include "tenfill/error.hpp"
#include "tenfill/hinge_compare.hpp"

namespace tenfill::hinge {
namespace {

constexpr double kOptimumGap = 1e-7;
constexpr std::size_t kMostSeeds = 1000;

// The step sizes, in decades from the norm of the optimum.
constexpr int kLowestDecade = -4;
constexpr int kHighestDecade = 3;
constexpr int kAlphasPerDecade = 2;

using Curve = std::vector<CurvePoint>;

/// Evenly spaced on a logarithmic axis, and ending at `steps`.
std::vector<std::size_t> marks_up_to(std::size_t steps) {
  std::vector<std::size_t> marks;
  for (std::size_t mark = 1; mark < steps; mark += 1 + mark / 5) marks.push_back(mark);
  marks.push_back(steps);
  return marks;
}

double median(const std::vector<Curve>& runs, std::size_t mark, double CurvePoint::* figure) {
  Vector values(runs.size());
  std::ranges::transform(runs, values.begin(), [&](const Curve& run) { return run[mark].*figure; });
  std::ranges::sort(values);
  return (values[values.size() / 2] + values[(values.size() - 1) / 2]) / 2;
}

class Experiment {
 public:
  Experiment(const Problem& problem, const Comparison& setup, const CompareOptions& options,
             double alpha_unit)
      : problem_(problem), setup_(setup), options_(options), alpha_unit_(alpha_unit) {}

  MethodResult measure(Method method) const {
    MethodResult result = {.method = method};
    for (int n = kLowestDecade * kAlphasPerDecade; n <= kHighestDecade * kAlphasPerDecade; ++n) {
      result.sweep.push_back(
          {alpha_unit_ * std::pow(10, static_cast<double>(n) / kAlphasPerDecade)});
    }
    parallel_for(result.sweep.size(), options_.threads, [&](std::size_t n) {
      SweepPoint& point = result.sweep[n];
      point.last_error =
          median(run_seeds(method, point.alpha, {setup_.steps}), 0, &CurvePoint::last_error);
    });
    for (const SweepPoint& point : result.sweep) {
      if (point.last_error <= setup_.tolerance) result.decades += 1.0 / kAlphasPerDecade;
    }
    result.alpha = std::ranges::min(result.sweep, {}, &SweepPoint::last_error).alpha;

    const std::vector<std::size_t> marks = marks_up_to(setup_.steps);
    const std::vector<Curve> runs = run_seeds(method, result.alpha, marks);
    for (std::size_t mark = 0; mark < marks.size(); ++mark) {
      result.curve.push_back({marks[mark], median(runs, mark, &CurvePoint::last_error),
                              median(runs, mark, &CurvePoint::averaged_error),
                              median(runs, mark, &CurvePoint::nonzeros),
                              median(runs, mark, &CurvePoint::theorem_bound)});
    }
    const auto [lowest, highest] =
        std::ranges::minmax(runs, {}, [](const Curve& run) { return run.back().last_error; });
    result.lowest_error = lowest.back().last_error;
    result.highest_error = highest.back().last_error;
    return result;
  }

 private:
  std::vector<Curve> run_seeds(Method method, double alpha,
                               const std::vector<std::size_t>& marks) const {
    std::vector<Curve> runs(setup_.seeds);
    parallel_for(runs.size(), options_.threads, [&](std::size_t seed) {
      runs[seed] = run({method, setup_.radius, alpha, batch_count(problem_.rows, setup_.batch),
                        hash(options_.seed, seed)},
                       marks);
    });
    return runs;
  }

  Curve run(const DescentSettings& settings, const std::vector<std::size_t>& marks) const {
    Descent descent(problem_, settings);
    Vector mean(problem_.rows.width);
    Curve curve;
    for (const std::size_t mark : marks) {
      while (descent.steps() < mark) {
        descent.step();
        const double share = 1 / static_cast<double>(descent.steps());
        std::ranges::transform(mean, descent.weights(), mean.begin(),
                               [&](double old, double w) { return old + share * (w - old); });
      }
      const Vector& weights = descent.weights();
      curve.push_back({mark, error(weights), error(mean),
                       static_cast<double>(weights.size() - std::ranges::count(weights, 0.0)),
                       settings.method == Method::kAhb ? theorem_bound(descent, settings) : 0});
    }
    return curve;
  }

  double error(const Vector& weights) const {
    return problem_.score(weights).loss - setup_.lower_bound;
  }

  /// [f(0) - f* + (D^2 / (2 alpha) + alpha) sum_j sqrt(t v_j)] / (t + 1), with D = 2 radius.
  double theorem_bound(const Descent& descent, const DescentSettings& settings) const {
    const auto t = static_cast<double>(descent.steps());
    const double alpha = settings.alpha.value_or(0);
    double roots = 0;
    for (const double square : descent.mean_squares()) roots += std::sqrt(t * square);
    const double factor = 2 * settings.radius * settings.radius / alpha + alpha;
    return (1 - setup_.lower_bound + factor * roots) / (t + 1);
  }

  const Problem& problem_;
  const Comparison& setup_;
  const CompareOptions& options_;
  double alpha_unit_;
};

}  // namespace

void validate(const CompareOptions& options) {
  validate(Options{.radius = options.radius, .batch = options.batch, .steps = options.steps});
  if (options.seeds == 0 || options.seeds > kMostSeeds) {
    throw InputError("the number of seeds must be from 1 to " + std::to_string(kMostSeeds));
  }
}

Comparison compare(const Examples& examples, const CompareOptions& options) {
  validate(options);
  const TrainingSet set(examples, options.seed, options.threads);
  const Problem& problem = set.problem;
  Options solving = {.threads = options.threads, .seed = options.seed};
  const double radius = options.radius ? *options.radius : choose_radius(set, solving).radius;
  solving.gap = kOptimumGap;
  const Solution optimum = solve(problem, radius, solving);

  const std::size_t batches = batch_count(problem.rows, options.batch);
  Comparison comparison = {
      .rows = problem.rows.size(),
      .features = problem.rows.width,
      .radius = radius,
      .batch = divide_up(problem.rows.size(), batches),
      .steps = options.steps,
      .seeds = batches == 1 ? 1 : options.seeds,
      .objective = optimum.objective,
      .lower_bound = optimum.lower_bound,
      .nonzeros = problem.rows.width - std::ranges::count(optimum.weights, 0.0),
      .tolerance = std::max((1 - optimum.lower_bound) / 100, optimum.gap())};
  const Experiment experiment(problem, comparison, options,
                              comparison.nonzeros > 0 ? l1_norm(optimum.weights) : radius);
  for (std::size_t n = 0; n < kNames<Method>.size(); ++n) {
    const auto method = static_cast<Method>(n);
    if (options.on_progress) options.on_progress(method);
    comparison.methods.push_back(experiment.measure(method));
  }
  return comparison;
}

}  // namespace tenfill::hinge
