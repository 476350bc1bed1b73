#include "fit/search.hpp"

#include <algorithm>
#include <cmath>

#include "fit/options.hpp"
#include "fit/row_sample.hpp"
#include "fit/steering.hpp"
#include "plan.hpp"

namespace tenfill {
namespace {

/// The error of the first rounds says more about the random start than about the candidate.
constexpr std::size_t kLeastRounds = 6;

/// A candidate is still in the running if its error is within this factor of the leader's.
constexpr double kClose = 1.02;

std::size_t telling_rounds(const Problem& data) {
  return std::max(kLeastRounds, telling_steps(data));
}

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

/// Changes one thing at a time, and keeps each change that lowers the validation error.
class Search {
 public:
  /// `whole` is `data`, or what that is a sample of.
  Search(Contest& contest, const Problem& whole, const TrainOptions& options)
      : contest_(contest), whole_(whole), options_(options), width_(first_width(whole)) {}

  void for_any_data() {
    contest_.try_out(leader());
    if (options_.form == Form::kAuto) try_forms();
    const bool level = options_.weights == Weights::kAuto && affords_weights();
    if (level) try_level();
    if (!options_.rank) try_ranks(level);
    if (options_.solver == Solver::kAuto) try_papers_solver();
  }

  /// The forms by least squares, and the other solvers. Returns the best form's candidate.
  Candidate try_methods(bool with_level) {
    contest_.try_out(leader());
    if (options_.form == Form::kAuto) try_forms();
    if (with_level && options_.weights == Weights::kAuto) try_level();
    const Candidate best = leader();
    try_draws();
    try_papers_solver_on_thin_rows();
    return best;
  }

  /// Draws need no choice of weights or rank.
  void try_draws() {
    if (!options_.bias || options_.path == Path::kTables) return;
    contest_.try_out({Form::kPairwise, options_.rank.value_or(width_ - 1), Solver::kBayes,
                      first_candidate(options_, width_).weights});
  }

  /// Multiplicative updates move a row with few entries only gently, and so can beat least squares
  /// by far where most rows are like that.
  void try_papers_solver_on_thin_rows() {
    constexpr std::size_t kMostEntriesOfRow = 6;
    constexpr std::size_t kWidth = 24;
    if (options_.solver != Solver::kAuto || options_.loss == Loss::kAbsolute ||
        whole_.train_count() > kMostEntriesOfRow * whole_.whole_geometry().rows())
      return;
    contest_.try_out({Form::kPairwise, options_.rank.value_or(kWidth - 1), Solver::kNag,
                      first_candidate(options_, kWidth).weights});
  }

  /// Other ranks are tried only if least squares comes close to the other solvers.
  void for_small_sparse_data() {
    const Candidate rival = try_methods(/*with_level=*/true);
    constexpr double kWithinReach = 1.005;
    if (options_.rank || rival.valid_error > kWithinReach * leader().valid_error) return;
    if (!contest_.try_out(at_width(rival, width_ / 2)))
      contest_.try_out(at_width(rival, 2 * width_));
  }

  /// Begins with the narrow leader, and doubles its columns while that helps, and while the entries
  /// are not far fewer than the parameters.
  void grow() {
    constexpr std::size_t kParametersForOneEntry = 4;
    if (options_.weights == Weights::kAuto) try_level();
    for (std::size_t width = width_; !options_.rank && width <= 2 * width_; width *= 2) {
      const bool is_too_wide =
          width * whole_.whole_geometry().rows() > kParametersForOneEntry * whole_.train_count();
      if ((width > width_ && is_too_wide) || !contest_.try_out(at_width(leader(), width))) return;
    }
  }

  /// One more component at a time, and later a quarter more. On sparse data, a fit with hardly more
  /// components than there are often gets stuck. So it goes on well beyond the last that paid.
  void climb_ranks() {
    constexpr std::size_t kMostRank = 64;
    constexpr std::size_t kBeyond = 8;
    for (Candidate next = leader();
         next.rank <= std::min(kMostRank, kBeyond + leader().rank * 5 / 4);
         next.rank += next.rank < 10 ? 1 : next.rank / 4)
      contest_.try_out(next);
  }

 private:
  const Candidate& leader() const { return contest_.leader(); }

  static Candidate at_width(const Candidate& like, std::size_t width) {
    return {like.form, rank_for(like.form, width), like.solver, like.weights};
  }

  void try_forms() {
    for (const Form form : {Form::kCp, Form::kPairwise}) {
      contest_.try_out({form, options_.rank.value_or(rank_for(form, width_)), leader().solver,
                        leader().weights});
    }
  }

  void try_level() {
    contest_.try_out({leader().form, leader().rank, leader().solver, Weights::kLevel});
  }

  /// Weights would cost a large dense tensor its matrix products.
  bool affords_weights() const {
    return settle_path(contest_.problem_of(leader()), options_.path) != Path::kTables;
  }

  /// Twice the columns or, if that does not help, half.
  void try_ranks(bool level) {
    const Candidate first = leader();
    contest_.try_out(at_width(first, 2 * width_));
    // More columns can fit more noise, so small data give the weights a second chance.
    if (level && first.weights == Weights::kEqual && contest_.rules().rounds > kLeastRounds)
      contest_.try_out(at_width({first.form, 0, first.solver, Weights::kLevel}, 2 * width_));
    if (leader().rank == first.rank) contest_.try_out(at_width(first, width_ / 2));
  }

  /// The paper's solver is made for the pairwise model, so it is tried only if that model is close.
  void try_papers_solver() {
    const bool in_the_running =
        std::ranges::any_of(contest_.tried(), [&](const Candidate& candidate) {
          return candidate.form == Form::kPairwise &&
                 candidate.valid_error <= kClose * leader().valid_error;
        });
    if (!in_the_running) return;
    contest_.try_out({Form::kPairwise, options_.rank.value_or(kDefaultRank), Solver::kNag,
                      options_.weights == Weights::kAuto ? Weights::kEqual : options_.weights});
  }

  Contest& contest_;
  const Problem& whole_;
  const TrainOptions& options_;
  std::size_t width_;
};

/// Each rank is fitted until it converges, and must gain a hundredth. Without noise the errors are
/// all about 0, so the gain must also show beside the spread of the values.
ContestRules rules_for_ranks(const Problem& data) {
  return {.rounds = 8 * telling_rounds(data),
          .least_gain = 0.01,
          .least_absolute_gain = 0.002 * data.unit * std::sqrt(data.variance())};
}

Choice choose_rank(const FitContext& context, const Problem& data, const RowSeeds& seeds,
                   const TrainOptions& options, Checkpoints& checkpoints) {
  const bool can_tell = data.valid_count() > 0;
  Candidate first = first_candidate(options, 2);
  if (!can_tell) first.rank = kDefaultRank;
  Contest contest(context, data, seeds, options, rules_for_ranks(data), checkpoints, first);
  if (can_tell) Search(contest, data, options).climb_ranks();
  return std::move(contest).result();
}

/// On all entries, after what a sample showed. `best_form` is its best by least squares. The other
/// axes have far fewer entries in the sample, so it says little of the weights or the rank.
Choice choose_after_sample(const FitContext& context, const Problem& data, const RowSeeds& seeds,
                           const TrainOptions& options, const ContestRules& rules,
                           Checkpoints& checkpoints, const Choice& of_sample, Candidate best_form) {
  constexpr double kOutOfReach = 1.1;
  const Candidate& winner = of_sample.winner;
  const auto came_within = [&](double factor, Solver solver) {
    return std::ranges::any_of(of_sample.candidates, [&](const Candidate& one) {
      return one.solver == solver && one.valid_error <= factor * winner.valid_error;
    });
  };
  if (!came_within(kOutOfReach, Solver::kAls) && !came_within(kOutOfReach, Solver::kBayes))
    return Contest(context, data, seeds, options, rules, checkpoints, winner).result();

  const bool is_far_behind = winner.solver == Solver::kBayes && !came_within(kClose, Solver::kAls);
  if (!is_far_behind)
    best_form.rank = options.rank.value_or(rank_for(best_form.form, first_width(data) / 2));
  Contest contest(context, data, seeds, options, rules, checkpoints, best_form);
  Search search(contest, data, options);
  contest.try_out(best_form);
  if (came_within(kClose, Solver::kNag)) search.try_papers_solver_on_thin_rows();
  if (contest.leader().solver != Solver::kNag && !is_far_behind) search.grow();
  if (winner.solver == Solver::kBayes) search.try_draws();
  return std::move(contest).result();
}

Choice choose_for_sparse_data(const FitContext& context, const Problem& data, const RowSeeds& seeds,
                              const TrainOptions& options, Checkpoints& checkpoints) {
  constexpr std::size_t kPaceRounds = 3;
  constexpr std::size_t kSmallRounds = 16;
  const ContestRules rules = {.rounds = kLeastRounds,
                              .pace_rounds = kPaceRounds,
                              .lead_of_draws = 0.005,
                              .spares_the_swarm = true};
  const Candidate first = first_candidate(options, first_width(data));
  const std::optional<RowSample> sample = RowSample::of(data, options.seed, context.threads);
  if (!sample) {
    Contest contest(context, data, seeds, options,
                    {.rounds = std::min(kSmallRounds, telling_rounds(data)),
                     .pace_rounds = kPaceRounds,
                     .spares_the_swarm = true},
                    checkpoints, first);
    Search(contest, data, options).for_small_sparse_data();
    return std::move(contest).result();
  }
  // It takes little time, so a run that is resumed makes it again. Each rank of a team does, alone,
  // and so none may look at its clock.
  TrainOptions on_sample = options;
  on_sample.device = {Device::Kind::kCpu};
  on_sample.max_seconds.reset();
  FitContext alone = {context.alone()};
  alone.on_candidate = context.on_candidate;
  Checkpoints none(alone, {}, {}, {});
  Contest trial(alone, sample->problem(), sample->seeds(), on_sample, rules, none, first);
  const Candidate best_form = Search(trial, data, options).try_methods(/*with_level=*/false);
  const Choice of_sample = std::move(trial).result();

  Choice choice =
      choose_after_sample(context, data, seeds, options, rules, checkpoints, of_sample, best_form);
  for (auto place = choice.candidates.begin(); Candidate candidate : of_sample.candidates) {
    candidate.is_on_sample = true;
    place = choice.candidates.insert(place, candidate) + 1;
  }
  return choice;
}

}  // namespace

Choice choose(const FitContext& context, const Problem& data, const RowSeeds& seeds,
              const TrainOptions& options, Course course, Checkpoints& checkpoints) {
  if (options.chooses_rank) return choose_rank(context, data, seeds, options, checkpoints);
  const bool can_choose = leaves_a_choice(options) && data.valid_count() > 0;
  if (can_choose && course == Course::kSparse)
    return choose_for_sparse_data(context, data, seeds, options, checkpoints);
  Contest contest(context, data, seeds, options,
                  {.rounds = telling_rounds(data), .breaks_ties_by_mae = course == Course::kPlain},
                  checkpoints, first_candidate(options, first_width(data)));
  if (can_choose) Search(contest, data, options).for_any_data();
  return std::move(contest).result();
}

Candidate largest_candidate(const Problem& data, const TrainOptions& options) {
  return first_candidate(options, 2 * first_width(data));
}

}  // namespace tenfill
