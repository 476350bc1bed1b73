#include "fit/model_fit.hpp"

#include "fit/choose_view.hpp"
#include "fit/fallback.hpp"
#include "fit/follows.hpp"
#include "fit/member_fit.hpp"
#include "fit/run_report.hpp"
#include "model/baselines.hpp"
#include "model/extremes.hpp"
#include "model/modes.hpp"
#include "model/rescaling.hpp"
#include "runtime/collectives.hpp"
#include "runtime/stopwatch.hpp"

namespace tenfill {
namespace {

/// The same rows, with a transform that suits the entries of `part` too.
Presentation extended(const Context& context, Presentation presentation, const TensorPart& part,
                      const Request& request) {
  std::vector<Rescaling>& transform = presentation.view.transform;
  transform = extend_transform(context, part, transform, /*keeps_all=*/request.lacks_old_entries());
  return presentation;
}

Presentation present(const Context& context, const Parts& parts, const Request& request) {
  if (const WarmStart* warm = request.warm())
    return extended(context, {warm->member.view, !request.is_plain, warm->frozen}, parts.train,
                    request);
  Presentation as_they_are = {plain_view(parts.train.modes())};
  if (request.is_plain) return as_they_are;
  // A fit that was begun on the values as they are must be resumed on them.
  const bool was_begun =
      parts.train.modes() == kAxes && has_checkpoint(context, parts, as_they_are, request.options);
  return {was_begun ? as_they_are.view : choose_view(context, parts, request.options),
          /*drops_wild_values=*/true};
}

Bounds bounds_for(const Context& context, std::span<const Entry> entries, const TrainReport& report,
                  const Request& request) {
  if (const std::optional<Bounds>& given = request.options.bounds)
    return {given->lowest, given->highest, true};
  if (request.is_plain) return {};
  const Bounds own = bounds_of(context, entries, report.wild_values);
  if (!request.lacks_old_entries()) return own;
  // An earlier bound stands until a value passes it.
  const Bounds& earlier = request.update->earlier_bounds;
  const auto [lowest, highest] = value_range(context, entries);
  return {lowest >= earlier.lowest ? earlier.lowest : own.lowest,
          highest <= earlier.highest ? earlier.highest : own.highest};
}

void set_member(Model& model, Member member) {
  model.members.clear();
  model.members.push_back(std::move(member));
  count_ids(model);
}

/// The baseline that is to take the place of a default model's factors, if they clearly lose to it.
std::optional<Baseline> fallback_for(const Context& context, const Parts& parts,
                                     const TrainReport& report, const Request& request) {
  if (request.is_plain || request.warm() != nullptr || !report.valid ||
      report.stop_reason != StopReason::kConverged)
    return std::nullopt;
  return clearly_better(score_baselines(context, parts.shard, parts.train, parts.valid),
                        *report.valid, report.options.loss.value_or(Loss::kSquared));
}

/// Notes what a later update compares its errors and its data with. After a warm start, those are
/// still the figures of the fit that made the choices.
void note_scores(Tuning& tuning, const TrainReport& report, std::size_t entries,
                 const WarmStart* warm) {
  const Tuning earlier = warm != nullptr ? warm->member.tuning : Tuning();
  tuning.chosen_on = earlier.chosen_on.value_or(entries);
  tuning.valid_mae = earlier.valid_mae;
  tuning.valid_nmae = earlier.valid_nmae;
  if (earlier.valid_mae || !report.valid) return;
  tuning.valid_mae = report.valid->mae;
  tuning.valid_nmae = report.valid->nmae;
}

}  // namespace

TrainResult fit_model(const FitContext& context, const TrainingData& data, const Parts& parts,
                      const Request& request) {
  const Tensor& tensor = data.tensor;
  const Presentation presentation = present(context, parts, request);
  MemberFit fit = fit_member(context, parts, presentation, request.options, request.warm());
  TrainReport report = report_on(fit, parts, tensor);

  Stopwatch stage;
  Model model = make_model(tensor.labels, tensor.schema, {});
  model.bounds = bounds_for(context, parts.seen_entries(), report, request);
  set_member(model, {fit.member.view, std::move(fit.member.factors), fit.member.tuning});
  report.valid = score_held_out(context, model, parts.valid, data.valid);
  const std::optional<Baseline> fallback = fallback_for(context, parts, report, request);
  if (fallback) {
    set_member(model, means_member(context, parts.train, fit.member, *fallback));
    report.valid = score_held_out(context, model, parts.valid, data.valid);
  }
  report.test = score_held_out(context, model, parts.test, data.test);
  add_baselines_and_diagnostics(context, model, parts, report);
  if (request.warm() != nullptr)
    report.continuation.emplace().follows = follows(context, model, *request.update, parts);
  report.seconds.score = stage.lap();

  const TensorPart all(tensor);
  const std::size_t entries = total(context.team, all.entries.size());
  if (request.options.refit && parts.train_count < entries &&
      report.stop_reason != StopReason::kInterrupted) {
    if (fallback) {
      set_member(model, means_member(context, all, fit.member, *fallback));
    } else if (std::optional<MemberFit> refitted =
                   refit_member(context, parts, extended(context, presentation, all, request),
                                std::move(fit), request.warm())) {
      add_refit(*refitted, tensor, report);
      set_member(model, std::move(refitted->member));
    } else {
      context.on_warning("memory is too small for the refit, so the scored model is kept");
    }
    model.bounds = bounds_for(context, all.entries, report, request);
    // Given entries are still unseen, so they can score the very model that is returned.
    if (data.valid.given) report.valid = score_held_out(context, model, parts.valid, data.valid);
    if (data.test.given) report.test = score_held_out(context, model, parts.test, data.test);
    report.seconds.refit = stage.lap();
  }
  note_scores(model.members.front().tuning, report, entries, request.warm());
  return {std::move(model), std::move(report)};
}

}  // namespace tenfill
