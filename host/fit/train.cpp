#include "tenfill/train.hpp"

#include <algorithm>
#include <limits>

#include "data/labels.hpp"
#include "data/split.hpp"
#include "fit/continuation.hpp"
#include "fit/device.hpp"
#include "fit/fit.hpp"
#include "fit/options.hpp"
#include "fit/parameters.hpp"
#include "fit/search.hpp"
#include "fit/share.hpp"
#include "model/baselines.hpp"
#include "model/diagnostics.hpp"
#include "model/scores.hpp"
#include "report/json.hpp"
#include "runtime/collectives.hpp"
#include "runtime/stopwatch.hpp"
#include "tenfill/error.hpp"

namespace tenfill {
namespace {

/// Held-out entries, with the labels that their indices refer to.
struct Part {
  std::span<const Entry> entries;
  const Labels& labels;
  std::size_t count;  ///< On all ranks.
};

Part part_of(const HeldOut& held_out, std::span<const Entry> split_off, const Labels& labels,
             Team& team) {
  const std::span<const Entry> entries = held_out.given ? held_out.given->entries : split_off;
  return {entries, held_out.given ? held_out.given->labels : labels, total(team, entries.size())};
}

std::size_t run_length(const TrainOptions& options, const Labels& labels) {
  constexpr std::size_t kRunsPerPair = 20;
  if (options.holdout != Holdout::kRuns) return 0;
  return options.run_length.value_or(std::max<std::size_t>(2, labels[2].size() / kRunsPerPair));
}

Split split_data(TrainingData& data, const TrainOptions& options,
                 const std::optional<Continuation>& continuation, Team& team) {
  const double valid = data.valid.given ? 0 : data.valid.share;
  const double test = data.test.given ? 0 : data.test.share;
  if (!(valid >= 0 && test >= 0 && valid + test < 1)) {
    throw InputError("the held-out shares must not be negative, and must leave some for training");
  }
  const std::size_t entries = data.tensor.entries.size();
  if (total(team, entries) == 0 || entries > std::numeric_limits<std::uint32_t>::max()) {
    throw InputError(
        "training needs at least 1 entry, and takes at most 4,294,967,295 in a process");
  }
  SplitRule rule = {valid, test, options.seed, options.holdout,
                    run_length(options, data.tensor.labels)};
  rule.rotation = data.rotation;
  if (continuation) rule.eligible = continuation->new_rows();
  return split_entries(data.tensor, rule, options.threads, team);
}

/// The validation entries whose three rows are trained. The others say little about the settings.
Buffer<Entry> tuning_entries(const Part& valid, const Problem& problem, const Labels& labels) {
  RowMap to_trained = match_labels(valid.labels, labels);
  for (std::size_t mode = 0; mode < kAxes; ++mode) {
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

/// An interruption of one rank is one of all.
TrainOptions for_team(TrainOptions options, Team& team) {
  if (options.interrupted)
    options.interrupted = [&team, own = options.interrupted] { return on_any_rank(team, own()); };
  return options;
}

/// For going on from a finished fit, on a problem with more entries.
TrainOptions refit_options(const Problem& problem, const FitResult& result, TrainOptions options) {
  // New rows need some steps. More would undo what early stopping gained.
  constexpr double kMomentum = 0.8;
  const std::size_t most_iterations = problem.alternating ? 4 : 30;
  options.max_iterations = std::min(most_iterations, result.kept.iteration);
  if (!problem.alternating) options.lambda = result.kept.lambda;
  if (options.solver == Solver::kNag) options.momentum = options.momentum.value_or(kMomentum);
  options.tolerance = 0;
  options.on_progress = nullptr;
  return options;
}

/// The stages of one run.
class Training {
 public:
  Training(TrainingData data, const TrainOptions& options, Team& team)
      : team_(team),
        data_(std::move(data)),
        continuation_(data_.start ? std::optional<Continuation>(std::in_place, *data_.start,
                                                                data_.tensor, options.threads)
                                  : std::nullopt),
        share_(team, data_, options.threads),
        split_(split_data(data_, options, continuation_, team)),
        valid_(part_of(data_.valid, split_.valid, labels(), team)),
        test_(part_of(data_.test, split_.test, labels(), team)),
        options_(continuation_ ? continuation_->adapt(options, valid_.count > 0)
                               : implied_options(options)) {}

  TrainResult run() {
    Tensor& tensor = data_.tensor;
    report_ = {.shape = shape_of(labels()),
               .entries = {total(team_, split_.train.size()), valid_.count, test_.count,
                           tensor.missing, tensor.merged},
               .run_length = run_length(options_, labels())};
    share_.narrow(tensor, options_.threads);
    if (continuation_ && !shard().is_whole()) continuation_->match(labels());
    Problem problem = make_problem({shape_of(labels())}, split_.train, options_.threads, shard());
    FitResult result = fit_with_tuning(problem);
    Model model = model_of(problem, result.parameters);
    score_model(model);
    if (options_.refit && report_.entries.train < total(team_, tensor.entries.size()) &&
        report_.stop_reason != StopReason::kInterrupted) {
      model = {};
      model = refit_on_all(problem, std::move(result));
    }
    model = share_.gather(std::move(model));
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
  const Shard& shard() const { return share_.shard(); }

  Start first_start(const Problem& problem) const {
    Start start = {initial_parameters(problem, labels(), options_.seed, options_.threads)};
    if (continuation_) continuation_->take_over(problem, start, options_.threads);
    return start;
  }

  /// Settles the options and the problem's method, and fits.
  FitResult fit_with_tuning(Problem& problem) {
    set_method(problem, options_);
    Start start;
    std::optional<Origin> origin;
    if (continuation_) {
      report_.continuation = continuation_->prepare(problem);
      start = first_start(problem);
      origin = {&continuation_->model(), start.parameters};
    }
    const Buffer<Entry> tuning = tuning_entries(valid_, problem, labels());
    problem.valid = tuning;
    problem.valid_elsewhere = total(team_, tuning.size()) - tuning.size();
    problem.layouts = std::make_shared<LayoutCache>();
    Checkpoints checkpoints(problem, options_, origin);
    report_.seconds.prepare = stage_.lap();

    const Team::Traffic earlier_traffic = team_.traffic();
    Choice choice = {options_};
    if (continuation_) {
      choice.snapshot = checkpoints.load(problem.geometry);
    } else {
      choice = choose(problem, labels(), options_, checkpoints);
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
    if (!continuation_ && !choice.snapshot) start = first_start(problem);
    start.snapshot = std::move(choice.snapshot);
    report_.seconds.prepare += stage_.lap();

    // A search that was cut short may have chosen otherwise than a whole one will.
    FitResult result = fit(*placed.backend, problem, std::move(start), options_,
                           choice.cut_short ? nullptr : &checkpoints);
    problem.valid = {};
    report_.sharing = share_.report(problem.train.size(), earlier_traffic, options_.threads);
    report_.checkpoint = checkpoints.used_path();
    report_.resumed_at = checkpoints.resumed_at();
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
    Model model = to_model(problem, labels(), parameters, options_.threads);
    model.schema = data_.tensor.schema;
    if (continuation_) continuation_->restore_frozen(problem, model);
    return model;
  }

  std::optional<Scores> score_part(const Model& model, const Part& part) const {
    if (part.count == 0) return std::nullopt;
    return score(model, part.entries, match_labels(part.labels, model.labels), options_.threads,
                 shard());
  }

  void score_model(const Model& model) {
    report_.valid = score_part(model, valid_);
    report_.test = score_part(model, test_);
    const Part& held_out = report_.test ? test_ : valid_;
    const bool any = held_out.count > 0;
    const RowMap rows = match_labels(any ? held_out.labels : labels(), labels());
    if (any) {
      report_.baselines =
          score_baselines(split_.train, held_out.entries, rows, options_.threads, shard());
    }
    if (options_.diagnose)
      report_.diagnostics = diagnose(model, any ? held_out.entries : split_.train, rows, shard());
    report_.seconds.score = stage_.lap();
  }

  Model refit_on_all(const Problem& fitted, FitResult result) {
    Problem problem =
        make_problem(fitted.geometry, data_.tensor.entries, options_.threads, shard());
    problem.set_unit(fitted.unit);
    problem.frozen = fitted.frozen;
    problem.alternating = fitted.alternating;
    problem.weighting = fitted.weighting;
    TrainOptions options = refit_options(problem, result, options_);
    // `auto` must not start a GPU for a short refit, but may leave one that has become too small.
    if (device_.kind == Device::Kind::kCpu) options.device = device_;
    std::optional<PlacedBackend> placed = place_if_it_fits(problem, options);
    if (!placed) {
      if (options_.on_warning)
        options_.on_warning("memory is too small for the refit, so the scored model is kept");
      return model_of(fitted, result.parameters);
    }
    FitResult refitted =
        fit(*placed->backend, problem, {std::move(result.parameters), result.strengths}, options);
    placed.reset();
    report_.refit_iterations = refitted.kept.iteration;
    if (refitted.stop_reason == StopReason::kInterrupted)
      report_.stop_reason = refitted.stop_reason;

    Model model = model_of(problem, refitted.parameters);
    // Given entries are still unseen, so they can score the very model that is returned.
    if (data_.valid.given) report_.valid = score_part(model, valid_);
    if (data_.test.given) report_.test = score_part(model, test_);
    report_.seconds.refit = stage_.lap();
    return model;
  }

  Stopwatch whole_, stage_;
  Team& team_;
  TrainingData data_;
  std::optional<Continuation> continuation_;
  Share share_;
  Split split_;
  Part valid_, test_;
  TrainOptions options_;
  Device device_;
  TrainReport report_;
};

}  // namespace

TrainResult train(TrainingData data, const TrainOptions& options, Team& team) {
  validate(options);
  return Training(std::move(data), for_team(options, team), team).run();
}

}  // namespace tenfill
