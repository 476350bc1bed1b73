#include "fit/contest.hpp"

#include <algorithm>
#include <cmath>

#include "fit/device.hpp"
#include "fit/options.hpp"
#include "runtime/collectives.hpp"
#include "tenfill/names.hpp"

namespace tenfill {
namespace {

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

}  // namespace

Contest::Contest(const FitContext& context, const Problem& data, const RowSeeds& seeds,
                 const TrainOptions& options, const ContestRules& rules, Checkpoints& checkpoints,
                 const Candidate& first)
    : context_(context.without_progress()),
      data_(data),
      seeds_(seeds),
      options_(options),
      rules_(rules),
      checkpoints_(checkpoints),
      leader_(first) {}

Choice Contest::result() && {
  take_up_checkpoint();
  if (best_) set_clock(*best_);
  return {leader_, std::move(tried_), std::move(best_), cut_short_, options_for(leader_)};
}

TrainOptions Contest::options_for(const Candidate& candidate) const {
  TrainOptions options = with_candidate(options_, candidate);
  if (candidate.solver != Solver::kNag || !rules_.spares_the_swarm) return options;
  // Where rows have few entries, the swarm ends near these settings, at over twice the cost.
  options.lambda = 1e-4;
  options.momentum = 0.95;
  options.tolerance = options.tolerance.value_or(5e-3);
  return options;
}

Recipe Contest::recipe_for(const Candidate& candidate) const {
  return recipe_of(options_for(candidate), data_.geometry.is_signed);
}

Problem Contest::problem_of(const Candidate& candidate) const {
  return with_recipe(data_, recipe_for(candidate));
}

double Contest::error_to_beat(const Candidate& candidate) const {
  return leader_.valid_error * (candidate.solver == Solver::kBayes ? 1 + rules_.lead_of_draws : 1);
}

bool Contest::may_win_by_mae(const Candidate& candidate) const {
  return rules_.breaks_ties_by_mae && candidate.weights == Weights::kLevel &&
         leader_.weights == Weights::kEqual;
}

bool Contest::is_enough(const Candidate& candidate, std::span<const double> errors) const {
  const std::size_t lately = rules_.pace_rounds;
  if (errors.size() >= rules_.rounds) return true;
  if (!best_ || errors.size() <= lately || may_win_by_mae(candidate)) return false;
  const double pace =
      (errors[errors.size() - 1 - lately] - errors.back()) / static_cast<double>(lately);
  return errors.back() - pace * static_cast<double>(rules_.rounds - errors.size()) >
         error_to_beat(candidate);
}

double Contest::seconds() const {
  return of_first_rank(context_.team, earlier_seconds_ + stopwatch_.seconds());
}

/// The fit's clock counts the whole search.
void Contest::set_clock(Snapshot& snapshot) const {
  const double others = seconds() - snapshot.history.back().seconds;
  for (HistoryPoint& point : snapshot.history) point.seconds += others;
}

/// The checkpoint holds the leader's fit, so the verdicts must have shown who leads.
void Contest::take_up_checkpoint() {
  std::optional<Snapshot> saved =
      checkpoints_.load(problem_of(leader_).geometry, recipe_for(leader_));
  if (!saved) return;
  earlier_seconds_ = saved->history.back().seconds;
  best_ = std::move(saved);
}

void Contest::save_checkpoint(std::optional<StopReason> stop) {
  if (!best_ || !checkpoints_.is_due(stop)) return;
  set_clock(*best_);
  checkpoints_.save(*best_, problem_of(leader_).geometry);
}

std::optional<Probe> Contest::run_probe(const Candidate& candidate) {
  context_.on_candidate(candidate);
  Recipe recipe = recipe_for(candidate);
  const Problem problem = problem_of(candidate);
  const std::optional<PlacedBackend> placed = best_ ? place_if_it_fits(context_, problem, recipe)
                                                    : place_backend(context_, problem, recipe);
  if (!placed) return std::nullopt;
  if (recipe.max_seconds) *recipe.max_seconds -= seconds();
  const ProbeRules judge = {.is_enough = [&](auto errors) { return is_enough(candidate, errors); },
                            .wins =
                                [&](const Probe& rival, const auto& best_parameters) {
                                  return beats_the_leader(candidate, rival, best_parameters);
                                }};
  return probe(context_, *placed->backend, problem,
               {initial_parameters(problem, seeds_, context_.threads)}, recipe, judge);
}

bool Contest::beats_the_leader(const Candidate& candidate, const Probe& rival,
                               const std::function<Buffer<float>()>& best_parameters) const {
  const double error = error_to_beat(candidate);
  if (!best_ || rival.error < (1 - rules_.least_gain) * error - rules_.least_absolute_gain)
    return true;
  return may_win_by_mae(candidate) && least_mae(rival.history) < least_mae(best_->history) &&
         rival.error < error * (1 + rmse_uncertainty(problem_of(candidate), best_parameters()));
}

bool Contest::follow(const Verdict& verdict) {
  if (verdict.candidate.iterations > 0) tried_.push_back(verdict.candidate);
  if (verdict.took_the_lead) leader_ = verdict.candidate;
  return verdict.took_the_lead;
}

bool Contest::try_out(Candidate candidate) {
  if (cut_short_) return false;
  std::vector<Verdict>& verdicts = checkpoints_.verdicts();
  if (const std::size_t turn = turns_++; turn < verdicts.size()) {
    if (describe(verdicts[turn].candidate) != describe(candidate))
      checkpoints_.refuse("its search took another course");
    return follow(verdicts[turn]);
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
  return verdict.took_the_lead;
}

}  // namespace tenfill
