#include "fit/fit.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "fit/steering.hpp"
#include "fit/stopping.hpp"
#include "runtime/collectives.hpp"
#include "runtime/stopwatch.hpp"

namespace tenfill {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

/// States share their parameter sets, so adopting or keeping one copies nothing.
using Set = std::shared_ptr<Parameters>;

struct State {
  Set current;
  Set previous;              ///< Under kBayes, the mean of the draws so far.
  Hyperparameters settings;  ///< Those that led here.
  Outcome outcome;
  double error = kInfinity;  ///< On validation or, without validation entries, on training.
};

std::span<const float> first_parameters(const Start& start) {
  return start.snapshot ? start.snapshot->sets[0] : start.parameters;
}

std::unique_ptr<Steering> make_steering(const Problem& problem, const Start& start,
                                        const Recipe& recipe, int threads) {
  if (recipe.solver == Solver::kBayes) return make_drawing_steering(problem, recipe, threads);
  if (recipe.solver == Solver::kAls)
    return make_shrinkage_steering(problem, recipe, first_parameters(start), start.strengths,
                                   threads);
  return (recipe.solver == Solver::kSgd ? make_gradient_steering : make_swarm_steering)(problem,
                                                                                        recipe);
}

class Fit {
 public:
  Fit(const FitContext& context, Backend& backend, const Problem& problem, const Start& start,
      const Recipe& recipe)
      : context_(context),
        backend_(backend),
        problem_(problem),
        recipe_(recipe),
        steering_(make_steering(problem, start, recipe, context.threads)),
        stopping_(recipe, steering_->patience()) {
    while (sets_.size() < parameter_sets(recipe, backend.overlaps_trials()))
      sets_.emplace_back(backend.allocate());
    if (recipe.solver == Solver::kBayes) centres_ = free_set();
    if (start.snapshot) {
      restore(*start.snapshot);
    } else {
      adopted_.current = adopted_.previous = free_set();
      backend.upload(start.parameters, *adopted_.current);
    }
  }

  std::optional<StopReason> stop() const { return stop_; }
  double least_error() const { return in_data_units(best_error_); }
  const std::vector<HistoryPoint>& history() const { return history_; }
  Buffer<float> best_parameters() { return backend_.download(*best_); }

  void run_round() {
    advance();
    const HistoryPoint& point = history_.emplace_back(history_point());
    // The mean of more draws is the better one, whatever a few validation entries say, once their
    // last pair is complete.
    const bool is_better =
        centres_ ? iteration_ % 2 == 0 : !has_validation() || adopted_.error < best_error_;
    if (!best_ || is_better) {
      best_ = centres_ ? adopted_.previous : adopted_.current;
      best_error_ = adopted_.error;
      kept_ = history_.size() - 1;
    }
    context_.on_progress(point);
    check_for_stop();
  }

  FitResult result() {
    return {.parameters = best_parameters(),
            .kept = history_.at(kept_),
            .history = history_,
            .strengths = steering_->strengths(),
            .stop_reason = stop_.value_or(StopReason::kConverged)};
  }

  Snapshot snapshot() {
    StateVisitor state;
    visit(state);
    return {.sets = {backend_.download(*adopted_.current), backend_.download(*adopted_.previous),
                     best_parameters()},
            .history = history_,
            .fields = state.fields()};
  }

 private:
  void restore(const Snapshot& snapshot) {
    StateVisitor state(snapshot.fields);
    visit(state);
    history_ = snapshot.history;
    const std::array sets = {&adopted_.current, &adopted_.previous, &best_};
    for (std::size_t n = 0; n < sets.size(); ++n) {
      *sets[n] = free_set();
      backend_.upload(snapshot.sets[n], **sets[n]);
    }
    earlier_seconds_ = history_.back().seconds;
    stopwatch_.lap();
    check_for_stop();
  }

  void check_for_stop() {
    stop_ = stopping_.check(history_.back(), in_data_units(adopted_.error), context_.interrupted());
  }

  /// Every number that the next round depends on. The history's are kept beside them.
  void visit(StateVisitor& state) {
    state("iteration", iteration_);
    state("best", kept_, best_error_);
    state("error", adopted_.error);
    steering_->visit(state);
    stopping_.visit(state);
    if (is_absolute()) state("smoothing", smoothing_);
  }

  bool has_validation() const { return problem_.valid_count() > 0; }
  bool is_absolute() const { return problem_.weighting == Weighting::kAbsolute; }

  Set free_set() const {
    return *std::ranges::find_if(sets_, [](const Set& set) { return set.use_count() == 1; });
  }

  /// One round: every candidate starts from the adopted state, and the best result is adopted.
  void advance() {
    if (centres_)
      backend_.upload(steering_->centres_for(backend_.download(*adopted_.current)), *centres_);
    const std::size_t steps =
        std::min(steering_->round_steps(), recipe_.max_iterations - iteration_);
    const std::vector<Hyperparameters> candidates = steering_->candidates();
    const std::size_t group = backend_.overlaps_trials() ? candidates.size() : 1;
    std::vector<double> errors;
    State winner;
    for (std::size_t first = 0; first < candidates.size(); first += group) {
      for (State& state : try_out(std::span(candidates).subspan(first, group), steps)) {
        errors.push_back(state.error);
        if (!winner.current || state.error < winner.error) winner = std::move(state);
      }
    }
    const auto attempt = [&] {
      return Attempt{winner.settings, winner.outcome, winner.error < adopted_.error};
    };
    steering_->learn(errors, attempt());
    while (const std::optional<Hyperparameters> settings = steering_->retry(attempt())) {
      winner = {};
      winner = try_out(std::array{*settings}, steps).front();
    }
    adopted_ = std::move(winner);
    iteration_ += steps;
    if (is_absolute()) smoothing_ = smoothing_for(adopted_.outcome.train);
  }

  /// Errors well below the typical one count as squares, which keeps the weights finite.
  float smoothing_for(const Errors& train) const {
    constexpr double kShareOfTypicalError = 0.3;
    constexpr double kLeast = 1e-5;
    return static_cast<float>(std::max(kLeast, kShareOfTypicalError * train.absolute /
                                                   static_cast<double>(problem_.train_count())));
  }

  std::vector<State> try_out(std::span<const Hyperparameters> candidates, std::size_t steps) {
    std::vector<State> states;
    std::vector<Trial> trials;
    for (const Hyperparameters& settings : candidates) {
      State& state = states.emplace_back(State{adopted_.current, adopted_.previous, settings});
      Trial& trial = trials.emplace_back();
      for (std::size_t n = 0; n < steps; ++n) {
        // After two steps, a trial alternates between two sets of its own.
        const Set next = n < 2 ? free_set() : state.previous;
        Update update = steering_->update(settings, iteration_ + n);
        update.smoothing = smoothing_;
        trial.push_back(
            {state.current.get(), state.previous.get(), next.get(), update, steering_->priors()});
        state.previous = std::exchange(state.current, next);
        if (!centres_) continue;
        state.previous = free_set();
        trial.back().centres = centres_.get();
        trial.back().mean = state.previous.get();
        trial.back().draw = steering_->draw(iteration_ + n);
      }
    }
    const std::vector<Outcome> outcomes = backend_.run(trials);
    for (std::size_t n = 0; n < states.size(); ++n) {
      const double error =
          loss_of(has_validation() ? outcomes[n].valid : outcomes[n].train, problem_);
      states[n].outcome = outcomes[n];
      states[n].error = std::isfinite(error) ? error : kInfinity;
    }
    return states;
  }

  double rmse(double squares, std::size_t entries) const {
    return problem_.unit * std::sqrt(std::max(squares, 0.0) / static_cast<double>(entries));
  }

  double mae(double sum, std::size_t entries) const {
    return problem_.unit * sum / static_cast<double>(entries);
  }

  double in_data_units(double error) const {
    const std::size_t entries = has_validation() ? problem_.valid_count() : problem_.train_count();
    return is_absolute() ? mae(error, entries) : rmse(error, entries);
  }

  HistoryPoint history_point() const {
    const auto& [train, valid, moments] = adopted_.outcome;
    HistoryPoint point = {
        .iteration = iteration_,
        .seconds = of_first_rank(problem_.team(), earlier_seconds_ + stopwatch_.seconds()),
        .train_rmse = rmse(train.squared, problem_.train_count()),
        .lambda = adopted_.settings.lambda,
        .momentum = adopted_.settings.momentum};
    if (has_validation()) {
      point.valid_rmse = rmse(valid.squared, problem_.valid_count());
      point.valid_mae = mae(valid.absolute, problem_.valid_count());
    }
    return point;
  }

  const FitContext& context_;
  Backend& backend_;
  const Problem& problem_;
  const Recipe& recipe_;
  std::unique_ptr<Steering> steering_;
  StoppingRule stopping_;
  std::vector<Set> sets_;
  Set centres_;  ///< Only under kBayes.
  State adopted_;
  std::size_t iteration_ = 0;
  float smoothing_ = 0.3F;
  Set best_;
  double best_error_ = kInfinity;
  std::size_t kept_ = 0;  ///< The place of `best_` in the history.
  std::vector<HistoryPoint> history_;
  std::optional<StopReason> stop_;
  Stopwatch stopwatch_;
  double earlier_seconds_ = 0;
};

}  // namespace

std::size_t parameter_sets(const Recipe& recipe, bool overlapped_trials) {
  constexpr std::size_t kAdoptedAndBest = 3;
  constexpr std::size_t kWinnerAndChallenger = 2;
  const std::size_t trials = most_trials(recipe);
  return 2 * (overlapped_trials ? trials : std::min(trials, kWinnerAndChallenger)) +
         kAdoptedAndBest + (recipe.solver == Solver::kBayes ? 1 : 0);
}

FitResult fit(const FitContext& context, Backend& backend, const Problem& problem, Start start,
              const Recipe& recipe, Checkpoints* checkpoints) {
  Fit fit(context, backend, problem, start, recipe);
  if (start.snapshot) std::ranges::for_each(start.snapshot->history, context.on_progress);
  start = {};
  while (!fit.stop()) {
    fit.run_round();
    if (checkpoints != nullptr && checkpoints->is_due(fit.stop()))
      checkpoints->save(fit.snapshot(), problem.geometry);
  }
  return fit.result();
}

Probe probe(const FitContext& context, Backend& backend, const Problem& problem, Start start,
            const Recipe& recipe, const ProbeRules& rules) {
  Fit fit(context, backend, problem, start, recipe);
  start = {};
  std::vector<double> errors;
  do {
    fit.run_round();
    errors.push_back(fit.least_error());
  } while (!fit.stop() && !rules.is_enough(errors));
  const bool cut_short =
      fit.stop() == StopReason::kInterrupted || fit.stop() == StopReason::kMaxSeconds;
  Probe result = {fit.history(), errors.back(), cut_short ? fit.stop() : std::nullopt};
  if (rules.wins(result, [&] { return fit.best_parameters(); })) result.snapshot = fit.snapshot();
  return result;
}

}  // namespace tenfill
