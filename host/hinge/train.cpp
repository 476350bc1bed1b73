#include <fmt/format.h>

#include <algorithm>

#include "hinge/descent.hpp"
#include "hinge/intercept.hpp"
#include "hinge/radius.hpp"
#include "hinge/solve.hpp"
#include "report/hinge_json.hpp"
#include "runtime/parallel.hpp"
#include "runtime/stopwatch.hpp"
#include "tenfill/error.hpp"

namespace tenfill::hinge {

void validate(const Options& options) {
  const auto check_size = [](std::string_view name, std::optional<double> value) {
    if (!value || (*value >= 1 / kLargestNumber && *value <= kLargestNumber)) return;
    throw InputError(fmt::format("the {} must be from {} to {}, not {}", name, 1 / kLargestNumber,
                                 kLargestNumber, *value));
  };
  check_size("radius", options.radius);
  check_size("step size alpha", options.alpha);
  check_size("gap", options.gap);
  if (options.batch == 0U) throw InputError("a batch must have at least 1 row");
  if (options.steps == 0U) throw InputError("the number of steps must be at least 1");
}

Result train(const Examples& examples, const Options& options) {
  validate(options);
  const Stopwatch whole;
  Stopwatch stage;
  std::optional<WithIntercept> extended;
  if (!options.radius) extended.emplace(examples);
  const TrainingSet set(extended ? extended->examples() : examples, options.seed, options.threads);
  const Problem& problem = set.problem;
  Report report{.rows = problem.rows.size(),
                .features = examples.features.size(),
                .values = examples.values.size(),
                .batch = divide_up(problem.rows.size(), batch_count(problem.rows, options.batch))};
  report.seconds.prepare = stage.lap();

  if (options.radius) {
    report.radius = *options.radius;
  } else {
    RadiusChoice choice = choose_radius(set, options);
    report.radius = choice.radius;
    report.trials = std::move(choice.trials);
    report.seconds.search = stage.lap();
  }

  const Solution solution = solve(problem, report.radius, options);
  Model model{.classes = set.classes};
  for (std::size_t j = 0; j < examples.features.size(); ++j) {
    if (solution.weights[j] == 0) continue;
    model.features.push_back(examples.features[j]);
    model.weights.push_back(solution.weights[j]);
  }
  if (extended) report.intercept = model.intercept = extended->intercept(solution.weights);
  report.first_feature = examples.features.front();
  report.last_feature = examples.features.back();
  report.steps = solution.steps;
  report.newton_steps = solution.newton_steps;
  report.stop_reason = solution.stop_reason;
  report.objective = solution.objective;
  report.lower_bound = solution.lower_bound;
  report.certified = solution.gap() <= options.gap;
  report.l1_norm = l1_norm(model.weights);
  report.nonzeros = model.weights.size();
  report.accuracy = problem.score(solution.weights).accuracy;
  model.meta = model_meta(options, report);
  report.seconds.fit = stage.lap();
  report.seconds.total = whole.seconds();
  return {std::move(model), std::move(report)};
}

}  // namespace tenfill::hinge
