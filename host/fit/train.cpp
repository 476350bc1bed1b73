// Training, from top to bottom: hold out, choose a view, fit, score, refit, and keep the entries.

#include "tenfill/train.hpp"

#include <algorithm>

#include "data/canonical.hpp"
#include "data/deal.hpp"
#include "fit/choose_view.hpp"
#include "fit/fallback.hpp"
#include "fit/member_fit.hpp"
#include "fit/options.hpp"
#include "fit/update.hpp"
#include "model/baselines.hpp"
#include "model/diagnostics.hpp"
#include "model/extremes.hpp"
#include "model/modes.hpp"
#include "model/rescaling.hpp"
#include "model/scores.hpp"
#include "report/json.hpp"
#include "runtime/stopwatch.hpp"
#include "tenfill/error.hpp"
#include "tenfill/kruskal.hpp"

namespace tenfill {
namespace {

/// What is asked for, with all that an earlier model adds to it.
struct Request {
  TrainOptions options;
  bool is_plain;  ///< Whether the model is to be only factors of the values as they are.
  const ModelUpdate* update = nullptr;            ///< For a fit that goes on from its warm start.
  Bounds earlier_bounds = {INFINITY, -INFINITY};  ///< Of a model whose entries are not at hand.

  const WarmStart* warm() const { return update != nullptr ? &*update->warm : nullptr; }
};

FitContext context_of(const TrainOptions& options, Team& team) {
  FitContext context = {{options.threads, team}};
  if (options.on_warning) context.on_warning = options.on_warning;
  if (options.on_candidate) context.on_candidate = options.on_candidate;
  if (options.on_progress) context.on_progress = options.on_progress;
  if (options.interrupted)
    context.interrupted = [&team, own = options.interrupted] { return on_any_rank(team, own()); };
  return context;
}

/// They may refer to what the caller soon destroys, so the report must not keep them.
TrainOptions without_callbacks(TrainOptions options) {
  options.on_warning = nullptr;
  options.on_candidate = nullptr;
  options.on_progress = nullptr;
  options.interrupted = nullptr;
  return options;
}

Presentation present(const FitContext& context, const Parts& parts, const Request& request) {
  if (const WarmStart* warm = request.warm()) {
    View view = warm->member.view;
    view.transform =
        extend_transform(context, parts.train, view.transform, !request.update->has_all_entries);
    return {std::move(view), !request.is_plain, warm->frozen};
  }
  Presentation as_they_are = {plain_view(parts.train.modes())};
  if (request.is_plain) return as_they_are;
  Presentation chosen = {choose_view(context, parts, request.options), true};
  // A fit that has begun on the values as they are, as every one did in version 1, goes on with
  // them.
  if (parts.train.modes() == kAxes && has_checkpoint(context, parts, as_they_are, request.options))
    chosen.view = std::move(as_they_are.view);
  return chosen;
}

Bounds bounds_for(const Context& context, std::span<const Entry> entries, const Request& request) {
  if (const std::optional<Bounds>& given = request.options.bounds)
    return {given->lowest, given->highest, true};
  if (request.is_plain) return {};
  const Bounds own = bounds_of(context, entries);
  const Bounds& earlier = request.earlier_bounds;
  const auto [lowest, highest] = value_range(context, entries);
  return {lowest >= earlier.lowest ? earlier.lowest : own.lowest,
          highest <= earlier.highest ? earlier.highest : own.highest};
}

void set_member(Model& model, Member member) {
  model.members.clear();
  model.members.push_back(std::move(member));
  count_ids(model);
}

/// `part` is what `held_out` led to. Nothing if it is empty.
std::optional<Scores> score_held_out(const Context& context, const Model& model,
                                     const TensorPart& part, const HeldOut& held_out) {
  if (total(context.team, part.entries.size()) == 0) return std::nullopt;
  Scores scores = score(context, model, part);
  if (held_out.given) {
    scores.missing = held_out.given->missing;
    scores.merged = held_out.given->merged;
  }
  return scores;
}

TrainReport report_on(const MemberFit& fit, const Parts& parts, const Tensor& tensor) {
  const FitResult& result = fit.result;
  return {.options = without_callbacks(fit.options),
          .candidates = fit.candidates,
          .strengths = fit.member.tuning.strengths,
          .schema = tensor.schema,
          .shape = sizes_of(tensor.labels),
          .entries = {parts.train_count, parts.valid_count, parts.test_count, tensor.missing,
                      tensor.merged},
          .device = device_name(fit.placement.device),
          .device_reason = fit.placement.reason,
          .path = fit.placement.path,
          .iterations = result.history.back().iteration,
          .best_iteration = result.kept.iteration,
          .lambda = result.kept.lambda,
          .stop_reason = result.stop_reason,
          .seconds = {.fit = fit.fit_seconds},
          .history = result.history,
          .run_length = run_length(fit.options, tensor.labels),
          .checkpoint = fit.checkpoint,
          .resumed_at = fit.resumed_at,
          .teamwork = fit.teamwork};
}

std::vector<WildValue> name_entries(const std::vector<Entry>& entries, const Tensor& tensor) {
  std::vector<WildValue> named;
  for (const Entry& entry : entries) {
    const Cell cell = cell_of(entry, tensor);
    named.push_back({.value = entry.value});
    for (std::size_t mode = 0; mode < tensor.labels.size(); ++mode)
      named.back().ids.push_back(tensor.labels[mode][cell[mode]]);
  }
  return named;
}

/// On the test entries or, without any, on validation.
void add_baselines_and_diagnostics(const Context& context, const Model& model, const Parts& parts,
                                   TrainReport& report) {
  const TensorPart& held_out = report.test ? parts.test : parts.valid;
  const bool any = report.test || report.valid;
  if (any) report.baselines = score_baselines(context, parts.shard, parts.train, held_out);
  if (report.options.diagnose)
    report.diagnostics = diagnose(context, model, any ? held_out : parts.train);
}

/// Gives the member that has taken in the held-out entries, or nothing if memory is too small.
std::optional<Member> refit(const FitContext& context, const Parts& parts,
                            Presentation presentation, MemberFit fit, const Request& request,
                            const Tensor& tensor, TrainReport& report) {
  const bool keeps_all = request.update != nullptr && !request.update->has_all_entries;
  View& view = presentation.view;
  view.transform = extend_transform(context, TensorPart(tensor), view.transform, keeps_all);
  std::optional<MemberFit> refitted =
      refit_member(context, parts, presentation, std::move(fit), request.warm());
  if (!refitted) {
    context.on_warning("memory is too small for the refit, so the scored model is kept");
    return std::nullopt;
  }
  report.wild_values = name_entries(refitted->wild, tensor);
  report.refit_iterations = refitted->result.kept.iteration;
  if (refitted->result.stop_reason == StopReason::kInterrupted)
    report.stop_reason = StopReason::kInterrupted;
  return std::move(refitted->member);
}

/// What a later update compares its errors and its data with.
void note_scores(Tuning& tuning, const TrainReport& report, const Request& request,
                 std::size_t entries) {
  const Tuning earlier = request.warm() != nullptr ? request.warm()->member.tuning : Tuning();
  const Tuning own = report.valid
                         ? Tuning{.valid_mae = report.valid->mae, .valid_nmae = report.valid->nmae}
                         : Tuning();
  tuning.valid_mae = earlier.valid_mae ? earlier.valid_mae : own.valid_mae;
  tuning.valid_nmae = earlier.valid_mae ? earlier.valid_nmae : own.valid_nmae;
  tuning.chosen_on = earlier.chosen_on.value_or(entries);
}

/// One whole fit, on a tensor that `parts` has split.
TrainResult fit_model(const FitContext& context, const TrainingData& data, const Parts& parts,
                      const Request& request) {
  Stopwatch stage;
  const Tensor& tensor = data.tensor;
  const Presentation presentation = present(context, parts, request);
  MemberFit fit = fit_member(context, parts, presentation, request.options, request.warm());
  TrainReport report = report_on(fit, parts, tensor);
  report.wild_values = name_entries(fit.wild, tensor);
  stage.lap();

  Model model = make_model(tensor.labels, tensor.schema, {});
  model.bounds = bounds_for(context, parts.seen_entries(), request);
  set_member(model, {fit.member.view, std::move(fit.member.factors), fit.member.tuning});
  report.valid = score_held_out(context, model, parts.valid, data.valid);
  std::optional<Baseline> means;
  if (!request.is_plain && request.update == nullptr && report.valid &&
      report.stop_reason == StopReason::kConverged)
    means = clearly_better(score_baselines(context, parts.shard, parts.train, parts.valid),
                           *report.valid, fit.member.tuning.loss);
  if (means) {
    set_member(model, means_member(context, parts.train, fit.member, *means));
    report.valid = score_held_out(context, model, parts.valid, data.valid);
  }
  report.test = score_held_out(context, model, parts.test, data.test);
  add_baselines_and_diagnostics(context, model, parts, report);
  if (request.update != nullptr)
    report.continuation.emplace().follows = follows(context, model, *request.update, parts);
  report.seconds.score = stage.lap();

  const std::size_t entries = total(context.team, tensor.entries.size());
  if (request.options.refit && parts.train_count < entries &&
      report.stop_reason != StopReason::kInterrupted) {
    std::optional<Member> member =
        means ? means_member(context, TensorPart(tensor), fit.member, *means)
              : refit(context, parts, presentation, std::move(fit), request, tensor, report);
    if (member) set_member(model, std::move(*member));
    model.bounds = bounds_for(context, tensor.entries, request);
    // Given entries are still unseen, so they can score the very model that is returned.
    if (data.valid.given) report.valid = score_held_out(context, model, parts.valid, data.valid);
    if (data.test.given) report.test = score_held_out(context, model, parts.test, data.test);
    report.seconds.refit = stage.lap();
  }
  note_scores(model.members.front().tuning, report, request, entries);
  return {std::move(model), std::move(report)};
}

/// Leaves the tensor in order again, if its entries will be needed.
TrainResult split_and_fit(const FitContext& context, TrainingData& data, const Shard& shard,
                          const Request& request) {
  const Parts parts = hold_out(
      context, data, shard, request.options,
      request.update != nullptr ? request.update->unseen_flags(data.tensor) : std::vector<bool>());
  TrainResult result = fit_model(context, data, parts, request);
  if (request.update != nullptr || !request.options.factors_only) undo_split(parts.split);
  return result;
}

void deal_given_parts(const Context& context, const Shard& shard, TrainingData& data) {
  for (HeldOut* part : {&data.valid, &data.test}) {
    if (!part->given) continue;
    require_modes(part->given->labels.size(), data.tensor.labels.size());
    deal_alike(context, shard, data.tensor, *part->given);
  }
}

/// Throws InputError if no plain model of these options can fit the data.
void require_plain_fit(const Context& context, const Tensor& tensor, const TrainOptions& options) {
  if (tensor.labels.size() > kAxes) {
    throw InputError(
        fmt::format("a plain model has at most {} ids, and the data have {}; for the default "
                    "model, leave out ⟦model⟧, ⟦solver⟧ and their settings",
                    kAxes, tensor.labels.size()));
  }
  if (!allows_signs(options))
    implied_options(options, value_range(context, tensor.entries).lowest < 0);
}

TrainResult train_anew(const FitContext& context, TrainingData& data, Request& request) {
  if (request.is_plain) require_plain_fit(context, data.tensor, request.options);
  const Shard shard = deal_out(context, data.tensor);
  deal_given_parts(context, shard, data);
  return split_and_fit(context, data, shard, request);
}

/// Goes on from the earlier model's factors. If they cannot follow the new entries, and nothing
/// would be lost, it starts afresh.
TrainResult train_further(const FitContext& context, TrainingData& data, Request& request) {
  Model& earlier = *data.start;
  TrainOptions& options = request.options;
  if (!options.bounds && earlier.bounds.are_given) options.bounds = earlier.bounds;
  if (!options.loss && options.weights != Weights::kLevel && !earlier.members.empty())
    options.loss = earlier.members.front().tuning.loss;
  if (!earlier.observations) {
    request.is_plain = earlier.is_plain();
    request.earlier_bounds = earlier.bounds;
    options.factors_only = true;
  }
  const ModelUpdate update = add_to_model(context, earlier, data.tensor, options);
  if (request.is_plain) require_plain_fit(context, data.tensor, options);
  deal_given_parts(context, update.shard, data);

  std::optional<TrainResult> result;
  TrainReport::Continuation counts = update.counts;
  if (update.warm) {
    result = split_and_fit(context, data, update.shard,
                           {options, request.is_plain, &update, request.earlier_bounds});
    counts.follows = result->report.continuation->follows;
  }
  const bool is_cut_short = result && result->report.stop_reason == StopReason::kInterrupted;
  if (!result || (!counts.follows && update.may_start_afresh() && !is_cut_short)) {
    TrainOptions afresh = options;
    std::filesystem::path checkpoint;
    if (result) {
      // The checkpoint is that of the first attempt, which a resumed run will make again.
      checkpoint = result->report.checkpoint;
      afresh.checkpoint = {};
      if (request.is_plain) afresh = with_candidate(afresh, result->report.fitted());
      afresh.bias = result->report.options.bias;
    }
    result = split_and_fit(context, data, update.shard, {afresh, request.is_plain});
    if (!checkpoint.empty()) result->report.checkpoint = checkpoint;
    counts.started_afresh = counts.follows = true;
  }
  if (!counts.follows) {
    context.on_warning(
        "the model cannot follow the new entries, since it holds no data to fit again with them; "
        "train on the old and the new data together");
  }
  result->report.continuation = counts;
  return std::move(*result);
}

/// Rank 0 gets the entries of all ranks.
Observations to_observations(const Context& context, Tensor tensor) {
  if (context.team.size() > 1) {
    move_entries(context.team, tensor.entries, [](const Entry& /*entry*/) { return 0; });
    sort_entries(tensor.entries, TensorPart(tensor).shape(), context.threads);
  }
  return {std::move(tensor.entries), std::move(tensor.prefixes), tensor.readers};
}

}  // namespace

TrainResult train(TrainingData data, const TrainOptions& options, Team& team) {
  const Stopwatch whole;
  validate(options);
  const FitContext context = context_of(options, team);
  if (total(team, data.tensor.entries.size()) == 0)
    throw InputError("training needs at least 1 entry");
  Request request = {options, asks_for_plain_model(options)};
  request.options.factors_only = options.factors_only || request.is_plain;
  auto [model, report] = (data.start ? train_further : train_anew)(context, data, request);

  model.has_signed_values =
      model.has_signed_values || (model.members.front().tuning.is_signed &&
                                  value_range(context, data.tensor.entries).lowest < 0);
  if (!request.options.factors_only) {
    report.observations = total(team, data.tensor.entries.size());
    model.observations = to_observations(context, std::move(data.tensor));
  }
  std::ranges::transform(model.members, std::back_inserter(report.members), summarise);
  report.bounds = model.bounds;
  if (const std::string text = loss_to_baseline(report); !text.empty()) context.on_warning(text);
  model.meta = model_meta(report);
  auto& seconds = report.seconds;
  seconds.total = whole.seconds();
  seconds.prepare = seconds.total - seconds.fit - seconds.score - seconds.refit;
  return {team.leads() ? std::move(model) : Model(), std::move(report)};
}

Model plain_model(Model model, int threads) {
  if (is_kruskal(model)) {
    model.observations.reset();
    model.bounds = {};
    return model;
  }
  if (model.modes.size() > kAxes) {
    throw InputError(fmt::format("a plain model has at most {} ids, and this one has {}", kAxes,
                                 model.modes.size()));
  }
  if (!model.observations) {
    throw InputError(
        "the model is more than its factors, and holds no data to fit plain ones to; train with "
        "⟦solver als⟧");
  }
  Tensor tensor = {.labels = model.labels(),
                   .entries = std::move(model.observations->entries),
                   .schema = model.schema()};
  return train({.tensor = std::move(tensor), .test = {0}},
               {.solver = Solver::kAls,
                .loss = model.members.front().tuning.loss,
                .threads = threads})
      .model;
}

}  // namespace tenfill
