#include "solver/search.hpp"

#include <algorithm>
#include <cmath>

#include "alternating.hpp"
#include "data/stopwatch.hpp"
#include "model/predictor.hpp"
#include "plan.hpp"
#include "solver/device.hpp"
#include "solver/fit.hpp"
#include "solver/options.hpp"
#include "solver/parameters.hpp"
#include "solver/steering.hpp"

namespace tenfill {
namespace {

/// The columns of the first candidates. The search ends at twice as many, which is one window if
/// the entries outnumber its parameters.
std::size_t first_width(const Problem& problem) {
  const bool ample = problem.train.size() >= problem.geometry.rows() * kWindowColumns;
  return kWindowColumns / (ample ? 2 : 4);
}

/// The rank that fills a row of `width` columns, beside the bias.
std::size_t rank_for(Form form, std::size_t width) {
  return (form == Form::kFull ? width / 2 : width) - 1;
}

Candidate first_candidate(const TrainOptions& options, std::size_t width) {
  const Form form = options.form == Form::kAuto ? Form::kFull : options.form;
  return {form, options.rank.value_or(rank_for(form, width)),
          options.solver == Solver::kAuto ? Solver::kAls : options.solver,
          options.weights == Weights::kAuto ? Weights::kEqual : options.weights};
}

/// The standard error of the validation RMSE at these parameters, as a share of it.
double rmse_uncertainty(const Problem& problem, const Labels& labels, Buffer<float> parameters) {
  const Model model = to_model(problem, labels, parameters);
  const Predictor predict(model, match_labels(labels, labels));
  double squares = 0;
  double fourth_powers = 0;
  for (const Entry& entry : problem.valid) {
    const double error = (double{predict(entry.index).value} - entry.value) / problem.unit;
    squares += error * error;
    fourth_powers += error * error * error * error;
  }
  return std::sqrt(fourth_powers / (squares * squares) -
                   1 / static_cast<double>(problem.valid.size())) /
         2;
}

double least_mae(const Probe& probe) {
  return std::ranges::min(probe.snapshot.history, {}, &HistoryPoint::valid_mae)
      .valid_mae.value_or(NAN);
}

/// Changes one thing at a time, and keeps each change that lowers the validation error.
class Search {
 public:
  Search(Problem problem, const Labels& labels, const TrainOptions& options)
      : problem_(std::move(problem)),
        labels_(labels),
        options_(options),
        width_(first_width(problem_)),
        rounds_(std::max(kLeastRounds, telling_steps(problem_))),
        leader_(first_candidate(options, width_)) {
    options_.on_progress = nullptr;
  }

  Choice run() {
    const bool any_open = options_.form == Form::kAuto || options_.solver == Solver::kAuto ||
                          options_.weights == Weights::kAuto;
    if (any_open && !problem_.valid.empty()) {
      try_out(leader_);
      if (options_.form == Form::kAuto) try_forms();
      const bool level = options_.weights == Weights::kAuto && affords_weights();
      if (level) try_out({leader_.form, leader_.rank, leader_.solver, Weights::kLevel});
      if (!options_.rank) try_ranks(level);
      if (options_.solver == Solver::kAuto) try_papers_solver();
    }
    Choice choice = {with_candidate(options_, leader_), tried_, {}, cut_short_};
    if (best_) {
      // The fit's clock counts the whole search.
      Snapshot& snapshot = choice.snapshot.emplace(std::move(best_->snapshot));
      const double others = stopwatch_.seconds() - snapshot.history.back().seconds;
      for (HistoryPoint& point : snapshot.history) point.seconds += others;
    }
    return choice;
  }

 private:
  /// A rival must gain this share, since it is chosen on the very entries that show the gain.
  static constexpr double kLeastGain = 1e-3;

  /// The first rounds tell more of the start than of the model.
  static constexpr std::size_t kLeastRounds = 6;

  void try_forms() {
    for (const Form form : {Form::kCp, Form::kPairwise}) {
      try_out(
          {form, options_.rank.value_or(rank_for(form, width_)), leader_.solver, leader_.weights});
    }
  }

  /// Weights would cost a large dense tensor its matrix products.
  bool affords_weights() {
    set_method(problem_, with_candidate(options_, leader_));
    return settle_path(problem_, options_.path) != Path::kTables;
  }

  /// Twice the columns or, if that does not help, half.
  void try_ranks(bool level) {
    const Candidate first = leader_;
    const auto at_width = [&](std::size_t width, Weights weights) {
      return Candidate{first.form, rank_for(first.form, width), first.solver, weights};
    };
    try_out(at_width(2 * width_, first.weights));
    // More columns can fit more noise, so small data give the weights a second chance.
    if (level && first.weights == Weights::kEqual && rounds_ > kLeastRounds)
      try_out(at_width(2 * width_, Weights::kLevel));
    if (leader_.rank == first.rank) try_out(at_width(width_ / 2, first.weights));
  }

  /// It is made for the pairwise model, and only tried if that is in the running.
  void try_papers_solver() {
    constexpr double kClose = 1.02;
    const bool in_the_running = std::ranges::any_of(tried_, [&](const Candidate& candidate) {
      return candidate.form == Form::kPairwise &&
             candidate.valid_error <= kClose * leader_.valid_error;
    });
    if (!in_the_running) return;
    try_out({Form::kPairwise, options_.rank.value_or(kDefaultRank), Solver::kNag,
             options_.weights == Weights::kAuto ? Weights::kEqual : options_.weights});
  }

  bool brings_weights(const Candidate& candidate) const {
    return candidate.weights == Weights::kLevel && leader_.weights == Weights::kEqual;
  }

  /// A probe ends early if it would not catch up even at its latest pace. One that brings weights
  /// can win without that.
  bool is_enough(const Candidate& candidate, std::span<const double> errors) const {
    const std::size_t half = rounds_ / 2;
    if (errors.size() >= rounds_) return true;
    if (!best_ || errors.size() <= half || brings_weights(candidate)) return false;
    const double pace =
        (errors[errors.size() - 1 - half] - errors.back()) / static_cast<double>(half);
    return errors.back() - pace * static_cast<double>(rounds_ - errors.size()) >
           leader_.valid_error;
  }

  /// A rival that does not fit into memory is left out.
  std::optional<PlacedBackend> place(const TrainOptions& options) const try {
    return place_backend(problem_, options);
  } catch (const std::runtime_error&) {
    if (!best_) throw;
    return std::nullopt;
  }

  /// Where noise grows with the value, a few large errors make up the RMSE, and it cannot tell
  /// which weights are better. Within its standard error, the MAE decides.
  bool beats(const Probe& leader, const Candidate& candidate, const Probe& rival) const {
    if (rival.error < (1 - kLeastGain) * leader.error) return true;
    return brings_weights(candidate) && least_mae(rival) < least_mae(leader) &&
           rival.error <
               leader.error * (1 + rmse_uncertainty(problem_, labels_, rival.snapshot.sets.back()));
  }

  void try_out(Candidate candidate) {
    if (cut_short_) return;
    if (options_.on_candidate) options_.on_candidate(candidate);
    TrainOptions options = with_candidate(options_, candidate);
    set_method(problem_, options);
    const std::optional<PlacedBackend> placed = place(options);
    if (!placed) return;
    if (options.max_seconds) *options.max_seconds -= stopwatch_.seconds();
    const Start start = {initial_parameters(problem_, labels_, options.seed, options.threads)};
    Probe result =
        probe(*placed->backend, problem_, start, options,
              [&](std::span<const double> errors) { return is_enough(candidate, errors); });
    candidate.iterations = result.snapshot.history.back().iteration;
    candidate.valid_error = result.error;
    tried_.push_back(candidate);
    cut_short_ = result.cut_short;
    if (best_ && !beats(*best_, candidate, result)) return;
    leader_ = candidate;
    best_ = std::move(result);
  }

  Problem problem_;
  const Labels& labels_;
  TrainOptions options_;
  std::size_t width_;
  std::size_t rounds_;  ///< Of a probe.
  Stopwatch stopwatch_;
  Candidate leader_;
  std::optional<Probe> best_;  ///< The leader's.
  std::vector<Candidate> tried_;
  bool cut_short_ = false;
};

}  // namespace

Choice choose(Problem problem, const Labels& labels, const TrainOptions& options) {
  Choice choice = Search(std::move(problem), labels, options).run();
  choice.options.on_progress = options.on_progress;
  return choice;
}

Candidate largest_candidate(const Problem& problem, const TrainOptions& options) {
  return first_candidate(options, 2 * first_width(problem));
}

}  // namespace tenfill
