#include "fit/member_fit.hpp"

#include <algorithm>

#include "data/random.hpp"
#include "fit/checkpoint_version_1.hpp"
#include "fit/fingerprint.hpp"
#include "fit/options.hpp"
#include "fit/search.hpp"
#include "model/view.hpp"
#include "runtime/collectives.hpp"
#include "runtime/stopwatch.hpp"

namespace tenfill {
namespace {

/// Implied options, narrowed down by the data.
TrainOptions options_for_data(const TrainOptions& given, const View& view, bool is_signed) {
  TrainOptions options = implied_options(given);
  // In a matrix, both terms are plain dot products. The three-way one also has a weight for each
  // column, in the spare axis, by which it can switch off the columns that it does not need.
  if (has_spare_axis(view) && options.form == Form::kAuto) options.form = Form::kCp;
  return is_signed ? for_signed_factors(options) : options;
}

Course course_for(const TrainOptions& given, const Problem& data, const Checkpoints& checkpoints) {
  if (asks_for_plain_model(given)) return Course::kPlain;
  const bool has_few_entries = is_sparse(data.train_count(), data.whole_geometry().cells());
  // The verdicts of such a file are those of the one course that there was.
  return has_few_entries && !checkpoints.is_of_version_1() ? Course::kSparse : Course::kDense;
}

/// The mean of the draws goes on improving a little for long, so large data get fewer.
std::size_t affordable_draws(const Problem& data, std::size_t rank) {
  constexpr std::size_t kBudget = 1'500'000'000;
  constexpr std::size_t kEntriesForOneRow = 16;
  const std::size_t work =
      (data.train_count() + kEntriesForOneRow * data.whole_geometry().rows()) * (rank + 1);
  return 2 * std::clamp<std::size_t>(kBudget / work / 2, 10, 100);
}

/// New rows need some steps. More would undo what early stopping gained.
TrainOptions options_for_refit(const MemberFit& fitted, bool is_signed) {
  constexpr double kMomentum = 0.8;
  TrainOptions options = fitted.options;
  if (is_signed && !fitted.member.tuning.is_signed) {
    options = with_candidate(options, {options.form, options.rank.value_or(kDefaultRank),
                                       Solver::kAls, Weights::kEqual});
    options.extrapolation = Extrapolation::kProjected;
  }
  const std::size_t kept = fitted.result.kept.iteration;
  options.max_iterations = fitted.refit_iterations.value_or(
      std::min<std::size_t>(is_alternating(options.solver) ? 4 : 30, kept));
  // Its mean must be made anew, from draws that come in pairs.
  if (options.solver == Solver::kBayes) options.max_iterations = 2 * divide_up(kept, 4);
  if (!is_alternating(options.solver)) options.lambda = fitted.result.kept.lambda;
  if (options.solver == Solver::kNag) options.momentum = options.momentum.value_or(kMomentum);
  options.tolerance = 0;
  // `auto` must not start a GPU for a short refit, but may leave one that has become too small.
  if (fitted.placement.device.kind == Device::Kind::kCpu) options.device = fitted.placement.device;
  return options;
}

/// Rows without entries become the mean row, in the result too, since a refit starts there.
Factors factors_of(const Problem& problem, FitResult& result, const WarmStart* warm, int threads) {
  fill_untrained_rows(problem, problem.trained_rows(), result.parameters, threads);
  Factors factors = to_factors(problem, result.parameters, threads);
  if (warm != nullptr) restore_frozen(*warm, factors);
  return factors;
}

Tuning tuning_of(const Recipe& recipe, const FitResult& result, double unit) {
  Tuning tuning = {recipe.is_signed, recipe.loss, recipe.weights, result.kept.lambda};
  tuning.is_drawn = recipe.solver == Solver::kBayes;
  if (result.strengths) tuning.strengths = scaled(*result.strengths, unit);
  return tuning;
}

/// How the team shared a fit, which began at the traffic `before`.
std::optional<TrainReport::Teamwork> teamwork_of(const Context& context, const Problem& problem,
                                                 const Team::Traffic& before) {
  if (problem.shard.is_whole()) return std::nullopt;
  const Team::Traffic now = context.team.traffic();
  const TrainReport::Teamwork::Rank own = {
      .entries = problem.train.size(),
      .rows = problem.shard.own_rows(),
      .threads = static_cast<std::size_t>(thread_count(context.threads)),
      .traffic = {now.bytes - before.bytes, now.waiting_seconds - before.waiting_seconds,
                  now.exchanging_seconds - before.exchanging_seconds}};
  return {{problem.shard.axis(), joined(context.team, std::span(&own, 1))}};
}

/// A run is known by its data and options and, if it has one, by its start.
std::vector<std::uint64_t> fingerprints_of(const Problem& data, const TrainOptions& options,
                                           const WarmStart* warm, const Start& start, int threads) {
  if (options.checkpoint.path.empty()) return {};
  const std::uint64_t print = fingerprint_of(data, options, threads);
  if (warm == nullptr) return {print};
  std::vector<std::uint64_t> prints = {hash(print, warm->fingerprint)};
  if (data.shard.is_whole()) prints.push_back(early_fingerprint(print, start.parameters));
  return prints;
}

/// A saved fit is of no use if it moved a row that must stay, as one of version 1 may have.
bool keeps_frozen_rows(const Problem& problem, const Start& start, const Snapshot& saved) {
  const std::size_t stride = problem.geometry.stride();
  bool has_moved = false;
  for (std::size_t row = 0; row < problem.frozen.size() && !has_moved; ++row) {
    const auto row_of = [&](std::span<const float> set) {
      return set.subspan(row * stride, stride);
    };
    has_moved =
        problem.frozen[row] && !std::ranges::equal(row_of(start.parameters), row_of(saved.sets[0]));
  }
  return !on_any_rank(problem.team(), has_moved);
}

}  // namespace

MemberFit fit_member(const FitContext& context, const Parts& parts,
                     const Presentation& presentation, const TrainOptions& options,
                     const WarmStart* warm) {
  const Prepared prepared(context, parts, presentation, options.seed);
  const bool is_signed =
      prepared.problem().has_negative_values || (warm != nullptr && warm->member.tuning.is_signed);
  const TrainOptions implied = warm != nullptr
                                   ? options_near(warm->member, options, parts.valid_count > 0,
                                                  warm->frozen[0].empty(), is_signed)
                                   : options_for_data(options, presentation.view, is_signed);
  Problem data = prepared.problem();
  data.geometry.is_signed = is_signed;
  data.layouts = std::make_shared<LayoutCache>();
  Start start;
  if (warm != nullptr)
    start = start_at(warm->member, prepared, with_recipe(data, recipe_of(implied, is_signed)),
                     context.threads);
  Checkpoints checkpoints(context, options.checkpoint, data.shard,
                          fingerprints_of(data, implied, warm, start, context.threads));

  const Team::Traffic earlier_traffic = context.team.traffic();
  Stopwatch stopwatch;
  Choice choice = choose(context, data, prepared.seeds(), implied,
                         course_for(options, data, checkpoints), checkpoints);
  MemberFit fitted = {.options = choice.options,
                      .candidates = std::move(choice.candidates),
                      .footing = {data.shard, data.unit},
                      .wild = prepared.wild(),
                      .fit_seconds = stopwatch.lap()};

  if (fitted.options.solver == Solver::kBayes && !says_when_to_stop(options))
    fitted.options.max_iterations = affordable_draws(data, choice.winner.rank);
  const Recipe recipe = recipe_of(fitted.options, is_signed);
  fitted.options.tolerance = recipe.tolerance;
  Problem problem = with_recipe(std::move(data), recipe);
  PlacedBackend placed = place_backend(context, problem, recipe);
  // That frees those that only other candidates used. Draws still need their pattern.
  if (!problem.draws) problem.layouts = nullptr;
  if (choice.snapshot && keeps_frozen_rows(problem, start, *choice.snapshot)) {
    start.snapshot = std::move(choice.snapshot);
    fitted.resumed_at = checkpoints.resumed_at();
  } else if (warm == nullptr) {
    start = {initial_parameters(problem, prepared.seeds(), context.threads)};
  }

  stopwatch.lap();
  // A search that was cut short may have chosen otherwise than a whole one will.
  fitted.result = fit(context, *placed.backend, problem, std::move(start), recipe,
                      choice.cut_short ? nullptr : &checkpoints);
  fitted.fit_seconds += stopwatch.lap();
  fitted.teamwork = teamwork_of(context, problem, earlier_traffic);
  fitted.placement = placed.placement;
  fitted.checkpoint = checkpoints.used_path();
  placed.backend.reset();
  fitted.member = {presentation.view, factors_of(problem, fitted.result, warm, context.threads),
                   tuning_of(recipe, fitted.result, problem.unit)};
  return fitted;
}

std::optional<MemberFit> refit_member(const FitContext& context, const Parts& parts,
                                      const Presentation& presentation, MemberFit fitted,
                                      const WarmStart* warm) {
  const Prepared prepared(context, parts, presentation, fitted.footing);
  Tuning& tuning = fitted.member.tuning;
  const bool is_signed = tuning.is_signed || prepared.problem().has_negative_values;
  const Recipe recipe = recipe_of(options_for_refit(fitted, is_signed), is_signed);
  const Problem problem = with_recipe(prepared.problem(), recipe);
  std::optional<PlacedBackend> placed = place_if_it_fits(context, problem, recipe);
  if (!placed) return std::nullopt;
  fitted.result = fit(context.without_progress(), *placed->backend, problem,
                      {std::move(fitted.result.parameters), fitted.result.strengths}, recipe);
  placed.reset();
  fitted.wild = prepared.wild();
  fitted.member.view = presentation.view;
  fitted.member.factors = factors_of(problem, fitted.result, warm, context.threads);
  tuning.is_signed = is_signed;
  tuning.weights = recipe.weights;
  return fitted;
}

bool has_checkpoint(const Context& context, const Parts& parts, const Presentation& presentation,
                    const TrainOptions& options) {
  const Prepared prepared(context, parts, presentation, options.seed);
  const std::uint64_t print =
      fingerprint_of(prepared.problem(), implied_options(options), context.threads);
  return Checkpoints::exist(context, options.checkpoint, print);
}

}  // namespace tenfill
