#include "fit/search.hpp"

#include <algorithm>
#include <cmath>

#include "fit/device.hpp"
#include "fit/fit.hpp"
#include "fit/options.hpp"
#include "fit/steering.hpp"
#include "plan.hpp"
#include "runtime/collectives.hpp"
#include "runtime/stopwatch.hpp"
#include "tenfill/names.hpp"

namespace tenfill {
namespace {

/// The numbers in a row of the first candidates. The search ends at twice as many, so it begins
/// narrower if there would then be more parameters than entries.
std::size_t first_width(const Problem& problem) {
  constexpr std::size_t kWidth = 32;
  const bool is_ample = problem.train_count() >= problem.whole_geometry().rows() * 2 * kWidth;
  return is_ample ? kWidth : kWidth / 2;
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

double predict_at(const Geometry& geometry, std::span<const float> parameters, const Index& index) {
  const auto row_on = [&](std::size_t axis) {
    return &parameters[(geometry.first_row(axis) + index[axis]) * geometry.stride()];
  };
  const float* i = row_on(0);
  const float* j = row_on(1);
  const float* k = row_on(2);
  double sum = 0;
  for (std::size_t r = 0; r < geometry.columns(); ++r) {
    if (r < geometry.pairwise_rank) sum += i[r] * j[r] + (i[r] + j[r]) * k[r];
    if (r == geometry.pairwise_rank) sum += i[r] + j[r] + k[r];
    if (r > geometry.pairwise_rank) sum += i[r] * j[r] * k[r];
  }
  return sum;
}

/// The standard error of the validation RMSE at these parameters, as a share of it.
double rmse_uncertainty(const Problem& problem, std::span<const float> parameters) {
  double squares = 0;
  double fourth_powers = 0;
  for (const Entry& entry : problem.valid) {
    const double error =
        predict_at(problem.geometry, parameters, entry.index) - problem.scaled(entry.value);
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
  Search(const FitContext& context, const Problem& data, const RowSeeds& seeds,
         const TrainOptions& options, TieBreak tie_break, Checkpoints& checkpoints)
      : context_(context.without_progress()),
        data_(data),
        seeds_(seeds),
        options_(options),
        tie_break_(tie_break),
        checkpoints_(checkpoints),
        width_(first_width(data)),
        rounds_(std::max(kLeastRounds, telling_steps(data))),
        leader_(first_candidate(options, width_)) {}

  Choice run() {
    if (leaves_a_choice(options_) && data_.valid_count() > 0) {
      try_out(leader_);
      if (options_.form == Form::kAuto) try_forms();
      const bool level = options_.weights == Weights::kAuto && affords_weights();
      if (level) try_out({leader_.form, leader_.rank, leader_.solver, Weights::kLevel});
      if (!options_.rank) try_ranks(level);
      if (options_.solver == Solver::kAuto) try_papers_solver();
    }
    take_up_checkpoint();
    if (best_) set_clock(*best_);
    return {leader_, tried_, std::move(best_), cut_short_};
  }

 private:
  /// A rival must gain this share, since it is chosen on the very entries that show the gain.
  static constexpr double kLeastGain = 1e-3;

  /// The error of the first rounds says more about the random start than about the candidate.
  static constexpr std::size_t kLeastRounds = 6;

  Recipe recipe_for(const Candidate& candidate) const {
    return recipe_of(with_candidate(options_, candidate), data_.geometry.is_signed);
  }

  Problem problem_of(const Candidate& candidate) const {
    return with_recipe(data_, recipe_for(candidate));
  }

  void try_forms() {
    for (const Form form : {Form::kCp, Form::kPairwise}) {
      try_out(
          {form, options_.rank.value_or(rank_for(form, width_)), leader_.solver, leader_.weights});
    }
  }

  /// Weights would cost a large dense tensor its matrix products.
  bool affords_weights() const {
    return settle_path(problem_of(leader_), options_.path) != Path::kTables;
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

  /// The paper's solver is made for the pairwise model, so it is tried only if that model is close.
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

  bool may_win_by_mae(const Candidate& candidate) const {
    return tie_break_ == TieBreak::kMae && candidate.weights == Weights::kLevel &&
           leader_.weights == Weights::kEqual;
  }

  /// A probe ends early if it would not catch up with the leader even at its latest pace.
  bool is_enough(const Candidate& candidate, std::span<const double> errors) const {
    const std::size_t half = rounds_ / 2;
    if (errors.size() >= rounds_) return true;
    if (!best_ || errors.size() <= half || may_win_by_mae(candidate)) return false;
    const double pace =
        (errors[errors.size() - 1 - half] - errors.back()) / static_cast<double>(half);
    return errors.back() - pace * static_cast<double>(rounds_ - errors.size()) >
           leader_.valid_error;
  }

  double seconds() const {
    return of_first_rank(context_.team, earlier_seconds_ + stopwatch_.seconds());
  }

  /// The fit's clock counts the whole search.
  void set_clock(Snapshot& snapshot) const {
    const double others = seconds() - snapshot.history.back().seconds;
    for (HistoryPoint& point : snapshot.history) point.seconds += others;
  }

  /// The checkpoint holds the leader's fit, so the verdicts must have shown who leads.
  void take_up_checkpoint() {
    std::optional<Snapshot> saved =
        checkpoints_.load(problem_of(leader_).geometry, recipe_for(leader_));
    if (!saved) return;
    earlier_seconds_ = saved->history.back().seconds;
    best_ = std::move(saved);
  }

  void save_checkpoint(std::optional<StopReason> stop) {
    if (!best_ || !checkpoints_.is_due(stop)) return;
    set_clock(*best_);
    checkpoints_.save(*best_, problem_of(leader_).geometry);
  }

  /// A rival that does not fit into memory is left out.
  std::optional<Probe> run_probe(const Candidate& candidate) {
    context_.on_candidate(candidate);
    Recipe recipe = recipe_for(candidate);
    const Problem problem = problem_of(candidate);
    const std::optional<PlacedBackend> placed = best_ ? place_if_it_fits(context_, problem, recipe)
                                                      : place_backend(context_, problem, recipe);
    if (!placed) return std::nullopt;
    if (recipe.max_seconds) *recipe.max_seconds -= seconds();
    const ProbeRules rules = {
        .is_enough = [&](auto errors) { return is_enough(candidate, errors); },
        .wins =
            [&](const Probe& rival, const auto& best_parameters) {
              return beats_the_leader(candidate, rival, best_parameters);
            }};
    return probe(context_, *placed->backend, problem,
                 {initial_parameters(problem, seeds_, context_.threads)}, recipe, rules);
  }

  bool beats_the_leader(const Candidate& candidate, const Probe& rival,
                        const std::function<Buffer<float>()>& best_parameters) const {
    const double error = leader_.valid_error;
    if (!best_ || rival.error < (1 - kLeastGain) * error) return true;
    return may_win_by_mae(candidate) && least_mae(rival.history) < least_mae(best_->history) &&
           rival.error < error * (1 + rmse_uncertainty(problem_of(candidate), best_parameters()));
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

  FitContext context_;
  const Problem& data_;
  const RowSeeds& seeds_;
  const TrainOptions& options_;
  TieBreak tie_break_;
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

Choice choose(const FitContext& context, const Problem& data, const RowSeeds& seeds,
              const TrainOptions& options, TieBreak tie_break, Checkpoints& checkpoints) {
  return Search(context, data, seeds, options, tie_break, checkpoints).run();
}

Candidate largest_candidate(const Problem& data, const TrainOptions& options) {
  return first_candidate(options, 2 * first_width(data));
}

}  // namespace tenfill
