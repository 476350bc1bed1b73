#include "fit/search.hpp"

#include <algorithm>
#include <cmath>

#include "alternating.hpp"
#include "fit/device.hpp"
#include "fit/fit.hpp"
#include "fit/options.hpp"
#include "fit/parameters.hpp"
#include "fit/steering.hpp"
#include "model/predictor.hpp"
#include "plan.hpp"
#include "runtime/collectives.hpp"
#include "runtime/stopwatch.hpp"
#include "tenfill/names.hpp"

namespace tenfill {
namespace {

/// The columns of the first candidates. The search ends at twice as many, which is one window if
/// the entries outnumber its parameters.
std::size_t first_width(const Problem& problem) {
  const bool ample = problem.train_count() >= problem.whole_geometry().rows() * kWindowColumns;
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
double rmse_uncertainty(const Problem& problem, const Labels& labels, Buffer<float> parameters,
                        int threads) {
  const Model model = to_model(problem, labels, parameters, threads);
  const Predictor predict(model, match_labels(labels, labels), problem.shard);
  double squares = 0;
  double fourth_powers = 0;
  for (const Entry& entry : problem.valid) {
    const double error = (double{predict(entry.index).value} - entry.value) / problem.unit;
    squares += error * error;
    fourth_powers += error * error * error * error;
  }
  squares = total(problem.team(), squares);
  fourth_powers = total(problem.team(), fourth_powers);
  return std::sqrt(fourth_powers / (squares * squares) -
                   1 / static_cast<double>(problem.valid_count())) /
         2;
}

double least_mae(std::span<const HistoryPoint> history) {
  return std::ranges::min(history, {}, &HistoryPoint::valid_mae).valid_mae.value_or(NAN);
}

/// Changes one thing at a time, and keeps each change that lowers the validation error.
class Search {
 public:
  Search(Problem problem, const Labels& labels, const TrainOptions& options,
         Checkpoints& checkpoints)
      : problem_(std::move(problem)),
        labels_(labels),
        options_(options),
        checkpoints_(checkpoints),
        width_(first_width(problem_)),
        rounds_(std::max(kLeastRounds, telling_steps(problem_))),
        leader_(first_candidate(options, width_)) {
    options_.on_progress = nullptr;
  }

  Choice run() {
    if (leaves_a_choice(options_) && problem_.valid_count() > 0) {
      try_out(leader_);
      if (options_.form == Form::kAuto) try_forms();
      const bool level = options_.weights == Weights::kAuto && affords_weights();
      if (level) try_out({leader_.form, leader_.rank, leader_.solver, Weights::kLevel});
      if (!options_.rank) try_ranks(level);
      if (options_.solver == Solver::kAuto) try_papers_solver();
    }
    take_up_checkpoint();
    if (best_) set_clock(*best_);
    return {with_candidate(options_, leader_), tried_, std::move(best_), cut_short_};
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

  double seconds() const {
    return of_first_rank(problem_.team(), earlier_seconds_ + stopwatch_.seconds());
  }

  /// The fit's clock counts the whole search.
  void set_clock(Snapshot& snapshot) const {
    const double others = seconds() - snapshot.history.back().seconds;
    for (HistoryPoint& point : snapshot.history) point.seconds += others;
  }

  const Geometry& leaders_geometry() {
    set_method(problem_, with_candidate(options_, leader_));
    return problem_.geometry;
  }

  /// Once the verdicts have shown which candidate it is of.
  void take_up_checkpoint() {
    std::optional<Snapshot> saved = checkpoints_.load(leaders_geometry());
    if (!saved) return;
    earlier_seconds_ = saved->history.back().seconds;
    best_ = std::move(saved);
  }

  void save_checkpoint(std::optional<StopReason> stop) {
    if (!best_ || !checkpoints_.is_due(stop)) return;
    set_clock(*best_);
    checkpoints_.save(*best_, leaders_geometry());
  }

  /// A rival that does not fit into memory is left out.
  std::optional<Probe> run_probe(const Candidate& candidate) {
    if (options_.on_candidate) options_.on_candidate(candidate);
    TrainOptions options = with_candidate(options_, candidate);
    set_method(problem_, options);
    const std::optional<PlacedBackend> placed =
        best_ ? place_if_it_fits(problem_, options) : place_backend(problem_, options);
    if (!placed) return std::nullopt;
    if (options.max_seconds) *options.max_seconds -= seconds();
    const ProbeRules rules = {
        .is_enough = [&](auto errors) { return is_enough(candidate, errors); },
        .wins =
            [&](const Probe& rival, const auto& best_parameters) {
              return beats_the_leader(candidate, rival, best_parameters);
            }};
    return probe(*placed->backend, problem_,
                 {initial_parameters(problem_, labels_, options.seed, options.threads)}, options,
                 rules);
  }

  /// Where noise grows with the value, a few large errors make up the RMSE, and it cannot tell
  /// which weights are better. Within its standard error, the MAE decides.
  bool beats_the_leader(const Candidate& candidate, const Probe& rival,
                        const std::function<Buffer<float>()>& best_parameters) const {
    const double error = leader_.valid_error;
    if (!best_ || rival.error < (1 - kLeastGain) * error) return true;
    return brings_weights(candidate) && least_mae(rival.history) < least_mae(best_->history) &&
           rival.error < error * (1 + rmse_uncertainty(problem_, labels_, best_parameters(),
                                                       options_.threads));
  }

  void follow(const Verdict& verdict) {
    if (verdict.candidate.iterations > 0) tried_.push_back(verdict.candidate);
    if (verdict.took_the_lead) leader_ = verdict.candidate;
  }

  void try_out(Candidate candidate) {
    if (cut_short_) return;
    std::vector<Verdict>& verdicts = checkpoints_.verdicts();
    if (const std::size_t turn = turns_++; turn < verdicts.size()) {
      if (describe(verdicts[turn].candidate) != describe(candidate))
        checkpoints_.refuse("its search took another course");
      follow(verdicts[turn]);
      return;
    }
    take_up_checkpoint();
    std::optional<Probe> result = run_probe(candidate);
    Verdict verdict = {candidate};
    if (result) {
      verdict.candidate.iterations = result->history.back().iteration;
      verdict.candidate.valid_error = result->error;
      verdict.took_the_lead = result->snapshot.has_value();
      cut_short_ = result->cut_short.has_value();
      // A probe that was cut short says too little to be kept.
      if (cut_short_) save_checkpoint(result->cut_short);
      if (verdict.took_the_lead) best_ = std::move(result->snapshot);
    }
    follow(verdicts.emplace_back(verdict));
    if (!cut_short_) save_checkpoint(std::nullopt);
  }

  Problem problem_;
  const Labels& labels_;
  TrainOptions options_;
  Checkpoints& checkpoints_;
  std::size_t width_;
  std::size_t rounds_;  ///< Of a probe.
  Stopwatch stopwatch_;
  double earlier_seconds_ = 0;  ///< Of the run that left a checkpoint.
  std::size_t turns_ = 0;
  Candidate leader_;
  std::optional<Snapshot> best_;  ///< The leader's.
  std::vector<Candidate> tried_;
  bool cut_short_ = false;
};

}  // namespace

Choice choose(Problem problem, const Labels& labels, const TrainOptions& options,
              Checkpoints& checkpoints) {
  Choice choice = Search(std::move(problem), labels, options, checkpoints).run();
  choice.options.on_progress = options.on_progress;
  return choice;
}

Candidate largest_candidate(const Problem& problem, const TrainOptions& options) {
  return first_candidate(options, 2 * first_width(problem));
}

}  // namespace tenfill
