// A run of `train`: adds the data to any earlier model, holds some out, has the model fitted, and
// gives it the entries to keep.

#include "tenfill/train.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "data/bins.hpp"
#include "data/deal.hpp"
#include "data/find_timeline.hpp"
#include "data/spellings.hpp"
#include "fit/checkpoint_version_1.hpp"
#include "fit/fallback.hpp"
#include "fit/member_fit.hpp"
#include "fit/memory.hpp"
#include "fit/model_fit.hpp"
#include "fit/options.hpp"
#include "fit/quick_update.hpp"
#include "model/extremes.hpp"
#include "model/view.hpp"
#include "report/json.hpp"
#include "runtime/stopwatch.hpp"
#include "tenfill/error.hpp"

namespace tenfill {
namespace {

FitContext context_of(const TrainOptions& options, std::size_t entries, Team& team) {
  FitContext context = {{options.threads, team, correction_device(options.device, entries, team)}};
  if (options.on_warning) context.on_warning = options.on_warning;
  if (options.on_candidate) context.on_candidate = options.on_candidate;
  if (options.on_progress) context.on_progress = options.on_progress;
  if (options.interrupted)
    context.interrupted = [&team, own = options.interrupted] { return on_any_rank(team, own()); };
  return context;
}

/// A model that is continued passes on its kind, its loss and the bounds that it was given.
Request request_for(TrainOptions options, const Model* start) {
  bool is_plain = asks_for_plain_model(options);
  if (start != nullptr) {
    if (!options.bounds && start->bounds.are_given) options.bounds = start->bounds;
    if (!options.loss && options.weights != Weights::kLevel && !start->members.empty())
      options.loss = start->members.front().tuning.loss;
    is_plain = start->is_plain();
    options.factors_only = options.factors_only || !start->observations;
  }
  options.factors_only = options.factors_only || is_plain;
  return {std::move(options), is_plain};
}

/// Throws InputError if no model that is asked for can fit the data.
void require_feasible(const Context& context, const Tensor& tensor, const Request& request) {
  if (total(context.team, tensor.entries.size()) == 0)
    throw InputError("training needs at least 1 entry");
  if (request.is_plain && tensor.labels.size() > kAxes) {
    throw InputError(
        fmt::format("a plain model has at most {} ids, and the data have {}; for the default "
                    "model, leave out ⟦model⟧, ⟦solver⟧ and their settings",
                    kAxes, tensor.labels.size()));
  }
  if (!allows_signs(request.options) && value_range(context, tensor.entries).lowest < 0)
    require_signs(request.options);
  require_memory(context, tensor, request.options);
}

void deal_given_parts(const Context& context, const Shard& shard, TrainingData& data) {
  for (HeldOut* part : {&data.valid, &data.test}) {
    if (!part->given) continue;
    require_modes(part->given->labels.size(), data.tensor.labels.size());
    const Labels& labels = data.tensor.labels;
    respell(context, *part->given, labels, std::vector(labels.size(), data.tensor.schema.ids));
    deal_alike(context, shard, data.tensor, *part->given);
  }
}

/// A fit that was begun on the values as they are, and on single cells, must be resumed on those.
bool resumes_plain_view(const Context& context, TrainingData& data, const Shard& shard,
                        const Request& request) {
  if (request.is_plain || request.warm() != nullptr ||
      request.options.holdout == Holdout::kFuture || data.tensor.labels.size() != kAxes ||
      !on_any_rank(context.team,
                   context.team.leads() && may_have_checkpoint(request.options.checkpoint)))
    return false;
  const Parts parts = hold_out(context, data, shard, request.options);
  const bool was_begun = has_checkpoint(context, parts, {plain_view(kAxes)}, request.options);
  undo_split(parts.split, context.threads);
  return was_begun;
}

std::optional<Timeline> timeline_for(const Context& context, const Tensor& tensor,
                                     const Request& request) {
  const std::optional<Holdout> holdout = request.options.holdout;
  if (request.is_plain && holdout != Holdout::kGaps && holdout != Holdout::kFuture)
    return std::nullopt;
  if (request.warm() != nullptr && !request.is_plain) return request.update->timeline;
  return find_timeline(context, TensorPart(tensor), tensor.schema);
}

/// Deals the entries out anew if a series is spread over several ranks.
void keep_series_whole(const Context& context, const Timeline& timeline, TrainingData& data,
                       Shard& shard, ModelUpdate* update) {
  const std::optional<Shard> cut = cut_between_series(shard, data.tensor, timeline);
  if (!cut) return;
  shard = *cut;
  deal_sorted(context, shard, data.tensor.entries);
  if (update != nullptr) deal_sorted(context, shard, update->unseen);
  for (HeldOut* part : {&data.valid, &data.test}) {
    if (part->given) deal_alike(context, shard, data.tensor, *part->given);
  }
}

/// Leaves the tensor in order again, if its entries may be needed.
TrainResult split_and_fit(const FitContext& context, TrainingData& data, Shard& shard,
                          Request request) {
  const bool goes_on = request.warm() != nullptr;
  request.resumes_plain_view = resumes_plain_view(context, data, shard, request);
  // The few new entries of an update cannot spare whole gaps.
  if (!request.options.holdout && (goes_on || request.resumes_plain_view))
    request.options.holdout = Holdout::kCells;
  const std::optional<Timeline> timeline = timeline_for(context, data.tensor, request);
  if (timeline) keep_series_whole(context, *timeline, data, shard, request.update);
  const std::optional<GapProfile> gaps =
      timeline ? profile_gaps(context, TensorPart(data.tensor), *timeline) : std::nullopt;
  const Parts parts =
      hold_out(context, data, shard, request.options, gaps ? &*gaps : nullptr,
               goes_on ? request.update->unseen_flags(data.tensor) : std::vector<bool>(),
               timeline ? &*timeline : nullptr);
  TrainResult result = fit_model(context, data, parts, timeline, request);
  if (goes_on || !request.options.factors_only) undo_split(parts.split, context.threads);
  return result;
}

TrainResult train_anew(const FitContext& context, TrainingData& data, const Request& request) {
  require_shared_times(context, data.tensor);
  for (const std::string& caution : data.tensor.notes.cautions) context.on_warning(caution);
  Shard shard = deal_out(context, data.tensor);
  deal_given_parts(context, shard, data);
  return split_and_fit(context, data, shard, request);
}

/// For a second attempt, from a random start. A plain model keeps its terms and its solver. The
/// checkpoint stays that of the first attempt, which a resumed run will make again.
Request second_attempt(Request request, const TrainReport& first) {
  if (request.is_plain) request.options = with_candidate(request.options, first.fitted());
  request.options.bias = first.options.bias;
  request.options.checkpoint = {};
  return request;
}

/// Goes on from the earlier model's factors if they are a good start. If they then cannot follow
/// the new entries, and nothing would be lost, it starts afresh.
TrainResult train_further(const FitContext& context, TrainingData& data, const Model& earlier,
                          const Request& request) {
  Buffer<Entry>* spare = nullptr;
  if (std::optional<Model>& own = data.start; own && own->observations)
    spare = &own->observations->entries;
  ModelUpdate update = add_to_model(context, earlier, spare, data.tensor, request.options);
  data.start.reset();  // If that was the earlier model, its memory is free from here on.
  for (const std::string& caution : data.tensor.notes.cautions) context.on_warning(caution);
  deal_given_parts(context, update.shard, data);
  const Request warm = {request.options, request.is_plain, &update};
  if (std::optional<TrainResult> quick = update_quickly(context, data, warm))
    return std::move(*quick);
  TrainResult result = split_and_fit(context, data, update.shard, warm);

  TrainReport::Continuation outcome = update.counts;
  outcome.started_afresh = update.warm.empty();
  outcome.follows = result.report.continuation.value_or(outcome).follows;
  if (!outcome.follows && update.may_start_afresh() &&
      result.report.stop_reason != StopReason::kInterrupted) {
    const TrainReport first = std::exchange(result, {}).report;
    result = split_and_fit(context, data, update.shard, second_attempt(request, first));
    result.report.checkpoint = first.checkpoint;
    outcome.started_afresh = outcome.follows = true;
  }
  if (!outcome.follows && !update.may_start_afresh()) {
    context.on_warning(
        "the model cannot follow the new entries, since it holds no data to fit again with them; "
        "train on the old and the new data together");
  }
  result.report.continuation = outcome;
  return result;
}

/// Each rank keeps a stretch of the entries, unless rank 0 needs them all.
Observations to_observations(const Context& context, Tensor tensor, bool needs_all) {
  deal_in_stretches(context, needs_all ? 1 : context.team.size(), tensor);
  const std::size_t elsewhere = total(context.team, tensor.entries.size()) - tensor.entries.size();
  return {std::move(tensor.entries), std::move(tensor.prefixes), tensor.readers,
          std::move(tensor.wide_text), elsewhere};
}

/// On large data that would take longer than the fit, so there the held-out entries must do.
void judge_observations(const Model& model, int threads, Diagnostics& diagnostics) {
  constexpr std::size_t kMostEntries = 1'000'000;
  if (!model.has_intervals() || !model.observations ||
      model.observations->entries.size() > kMostEntries)
    return;
  diagnostics.anomalies = anomalies(model, {Diagnostics::kAnomalies, Diagnostics::kLevel, threads});
  diagnostics.has_judged_all = true;
}

TrainResult run_training(TrainingData& data, const Model* start, const TrainOptions& options,
                         Team& team) {
  const Stopwatch whole;
  validate(options);
  const FitContext context = context_of(options, data.tensor.entries.size(), team);
  const Request request = request_for(options, start);
  require_feasible(context, data.tensor, request);
  auto [model, report] = start != nullptr ? train_further(context, data, *start, request)
                                          : train_anew(context, data, request);

  const auto is_signed = [](const Member& member) { return member.tuning.is_signed; };
  if (!model.schema.is_signed && (model.bounds.lowest < 0 || model.bounds.are_given) &&
      std::ranges::any_of(model.members, is_signed) &&
      value_range(context, data.tensor.entries).lowest < 0)
    model.schema.is_signed = true;
  if (!request.options.factors_only) {
    report.observations = total(team, data.tensor.entries.size());
    model.observations = to_observations(context, std::move(data.tensor), options.diagnose);
  }
  if (options.diagnose && team.leads() && report.stop_reason != StopReason::kInterrupted)
    judge_observations(model, options.threads, report.diagnostics);
  report.model = summarise(model);
  if (const std::string text = loss_to_baseline(report); !text.empty()) context.on_warning(text);
  model.meta = model_meta(report);
  auto& seconds = report.seconds;
  seconds.total = whole.seconds();
  seconds.prepare =
      seconds.total - seconds.fit - seconds.correction - seconds.score - seconds.refit;
  return {std::move(model), std::move(report)};
}

}  // namespace

TrainResult train(TrainingData data, const TrainOptions& options, Team& team) {
  return run_training(data, data.start ? &*data.start : nullptr, options, team);
}

TrainResult train_from(const Model& start, TrainingData data, const TrainOptions& options) {
  data.start.reset();
  return run_training(data, &start, options, Team::alone());
}

}  // namespace tenfill
