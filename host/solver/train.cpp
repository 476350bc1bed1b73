#include "tenfill/train.hpp"

#include <algorithm>
#include <limits>

#include "data/labels.hpp"
#include "data/split.hpp"
#include "data/stopwatch.hpp"
#include "model/baselines.hpp"
#include "model/diagnostics.hpp"
#include "model/scores.hpp"
#include "report/json.hpp"
#include "solver/continuation.hpp"
#include "solver/device.hpp"
#include "solver/fit.hpp"
#include "solver/options.hpp"
#include "solver/parameters.hpp"
#include "solver/search.hpp"
#include "tenfill/error.hpp"

namespace tenfill {
namespace {

/// Held-out entries, with the labels that their indices refer to.
struct Part {
  std::span<const Entry> entries;
  const Labels& labels;
};

Part part_of(const HeldOut& held_out, std::span<const Entry> split_off, const Labels& labels) {
  return held_out.given ? Part{held_out.given->entries, held_out.given->labels}
                        : Part{split_off, labels};
}

std::size_t run_length(const TrainOptions& options, const Labels& labels) {
  constexpr std::size_t kRunsPerPair = 20;
  if (options.holdout != Holdout::kRuns) return 0;
  return options.run_length.value_or(std::max<std::size_t>(2, labels[2].size() / kRunsPerPair));
}

Split split_data(TrainingData& data, const TrainOptions& options,
                 const std::optional<Continuation>& continuation) {
  const double valid = data.valid.given ? 0 : data.valid.share;
  const double test = data.test.given ? 0 : data.test.share;
  if (!(valid >= 0 && test >= 0 && valid + test < 1)) {
    throw InputError("the held-out shares must not be negative, and must leave some for training");
  }
  const std::size_t entries = data.tensor.entries.size();
  if (entries == 0 || entries > std::numeric_limits<std::uint32_t>::max()) {
    throw InputError("training needs at least 1 and at most 4,294,967,295 entries");
  }
  SplitRule rule = {valid, test, options.seed, options.holdout,
                    run_length(options, data.tensor.labels)};
  rule.rotation = data.rotation;
  if (continuation) rule.eligible = continuation->new_rows();
  return split_entries(data.tensor, rule, options.threads);
}

/// The validation entries whose three rows are trained. The others say little about the settings.
Buffer<Entry> tuning_entries(const Part& valid, const Problem& problem, const Labels& labels) {
  RowMap to_trained = match_labels(valid.labels, labels);
  for (std::size_t mode = 0; mode < kModes; ++mode) {
    const std::size_t first_row = problem.geometry.first_row(mode);
    for (std::uint32_t& row : to_trained.rows[mode]) {
      if (row != kUnknownRow && !problem.is_trained(first_row + row)) row = kUnknownRow;
    }
  }
  Buffer<Entry> entries;
  entries.reserve(valid.entries.size());
  for (const Entry& entry : valid.entries) {
    const Index index = to_trained(entry.index);
    if (is_known(index)) entries.push_back({index, entry.value});
  }
  return entries;
}

std::optional<Scores> score_part(const Model& model, const Part& part, int threads) {
  if (part.entries.empty()) return std::nullopt;
  return score(model, part.entries, match_labels(part.labels, model.labels), threads);
}

/// Continues from a finished fit on a problem with more entries, with that fit's settings.
FitResult refit(const Problem& problem, FitResult result, TrainOptions options) {
  // New rows need some steps. More would undo what early stopping gained.
  constexpr double kMomentum = 0.8;
  const std::size_t most_iterations = problem.alternating ? 4 : 30;
  options.max_iterations = std::min(most_iterations, result.kept.iteration);
  if (!problem.alternating) options.lambda = result.kept.lambda;
  if (options.solver == Solver::kNag) options.momentum = options.momentum.value_or(kMomentum);
  options.tolerance = 0;
  options.on_progress = nullptr;
  return fit(*place_backend(problem, options).backend, problem,
             {std::move(result.parameters), result.strengths}, options);
}

/// The stages of one run.
class Training {
 public:
  Training(TrainingData data, const TrainOptions& options)
      : data_(std::move(data)),
        continuation_(data_.start ? std::optional<Continuation>(std::in_place, *data_.start,
                                                                data_.tensor, options.threads)
                                  : std::nullopt),
        split_(split_data(data_, options, continuation_)),
        valid_(part_of(data_.valid, split_.valid, labels())),
        test_(part_of(data_.test, split_.test, labels())),
        options_(continuation_ ? continuation_->adapt(options, !valid_.entries.empty())
                               : implied_options(options)) {}

  TrainResult run() {
    const Tensor& tensor = data_.tensor;
    report_ = {.shape = shape_of(labels()),
               .entries = {split_.train.size(), valid_.entries.size(), test_.entries.size(),
                           tensor.missing, tensor.merged},
               .run_length = run_length(options_, labels())};
    Problem problem = make_problem({report_.shape}, split_.train, options_.threads);
    FitResult result = fit_with_tuning(problem);
    Model model = model_of(problem, result.parameters);
    score_model(model);
    if (options_.refit && split_.train.size() < tensor.entries.size() &&
        report_.stop_reason != StopReason::kInterrupted) {
      model = refit_on_all(problem, std::move(result));
    }
    model.meta = model_meta(report_);
    report_.options.on_progress = nullptr;  // These may refer to what the caller soon destroys.
    report_.options.on_candidate = nullptr;
    report_.options.on_warning = nullptr;
    report_.options.interrupted = nullptr;
    report_.seconds.total = whole_.seconds();
    return {std::move(model), std::move(report_)};
  }

 private:
  const Labels& labels() const { return data_.tensor.labels; }

  /// Settles the options and the problem's method, and fits.
  FitResult fit_with_tuning(Problem& problem) {
    if (continuation_) {
      set_method(problem, options_);
      report_.continuation = continuation_->prepare(problem);
    }
    const Buffer<Entry> tuning = tuning_entries(valid_, problem, labels());
    problem.valid = tuning;
    problem.layouts = std::make_shared<LayoutCache>();
    report_.seconds.prepare = stage_.lap();

    Choice choice = {options_};
    if (!continuation_) {
      choice = choose(problem, labels(), options_);
      options_ = choice.options;
      set_method(problem, options_);
    }
    report_.options = options_;
    report_.candidates = choice.candidates;
    report_.seconds.fit = stage_.lap();

    const PlacedBackend placed = place_backend(problem, options_);
    problem.layouts = nullptr;
    device_ = placed.device;
    report_.device = device_name(placed.device);
    report_.device_reason = placed.reason;
    report_.path = placed.path;
    Start start = {initial_parameters(problem, labels(), options_.seed, options_.threads),
                   {},
                   std::move(choice.snapshot)};
    if (continuation_) continuation_->take_over(problem, start);
    Checkpoints checkpoints(problem, options_,
                            continuation_ ? start.parameters : std::span<const float>());
    report_.seconds.prepare += stage_.lap();

    // A search that was cut short may have chosen otherwise than the fit that left a checkpoint.
    FitResult result = fit(*placed.backend, problem, std::move(start), options_,
                           choice.cut_short ? nullptr : &checkpoints);
    problem.valid = {};
    report_.checkpoint = checkpoints.used_path();
    report_.resumed_at = result.resumed_at;
    report_.iterations = result.history.back().iteration;
    report_.best_iteration = result.kept.iteration;
    report_.lambda = result.kept.lambda;
    report_.stop_reason = result.stop_reason;
    report_.history = std::move(result.history);
    if (result.strengths) report_.strengths = scaled(*result.strengths, problem.unit);
    report_.seconds.fit += stage_.lap();
    return result;
  }

  Model model_of(const Problem& problem, std::span<float> parameters) const {
    Model model = to_model(problem, labels(), parameters);
    model.schema = data_.tensor.schema;
    if (continuation_) continuation_->restore_frozen(problem, model);
    return model;
  }

  void score_model(const Model& model) {
    report_.valid = score_part(model, valid_, options_.threads);
    report_.test = score_part(model, test_, options_.threads);
    const Part& held_out = report_.test ? test_ : valid_;
    const bool any = !held_out.entries.empty();
    const RowMap rows = match_labels(any ? held_out.labels : labels(), labels());
    if (any)
      report_.baselines = score_baselines(split_.train, held_out.entries, rows, options_.threads);
    if (options_.diagnose)
      report_.diagnostics = diagnose(model, any ? held_out.entries : split_.train, rows);
    report_.seconds.score = stage_.lap();
  }

  Model refit_on_all(const Problem& fitted, FitResult result) {
    Problem problem = make_problem(fitted.geometry, data_.tensor.entries, options_.threads);
    problem.set_unit(fitted.unit);
    problem.frozen = fitted.frozen;
    problem.alternating = fitted.alternating;
    problem.weighting = fitted.weighting;
    TrainOptions options = options_;
    // `auto` must not start a GPU for a short refit, but may leave one that has become too small.
    if (device_.kind == Device::Kind::kCpu) options.device = device_;
    FitResult refitted = refit(problem, std::move(result), options);
    report_.refit_iterations = refitted.kept.iteration;
    if (refitted.stop_reason == StopReason::kInterrupted)
      report_.stop_reason = refitted.stop_reason;

    Model model = model_of(problem, refitted.parameters);
    // Given entries are still unseen, so they can score the very model that is returned.
    if (data_.valid.given) report_.valid = score_part(model, valid_, options_.threads);
    if (data_.test.given) report_.test = score_part(model, test_, options_.threads);
    report_.seconds.refit = stage_.lap();
    return model;
  }

  Stopwatch whole_, stage_;
  TrainingData data_;
  std::optional<Continuation> continuation_;
  Split split_;
  Part valid_, test_;
  TrainOptions options_;
  Device device_;
  TrainReport report_;
};

}  // namespace

TrainResult train(TrainingData data, const TrainOptions& options) {
  validate(options);
  return Training(std::move(data), options).run();
}

}  // namespace tenfill
