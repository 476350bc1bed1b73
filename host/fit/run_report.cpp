#include "fit/run_report.hpp"

#include "model/baselines.hpp"
#include "model/diagnostics.hpp"
#include "model/scores.hpp"
#include "runtime/collectives.hpp"

namespace tenfill {
namespace {

/// They may refer to what the caller soon destroys, so the report must not keep them.
TrainOptions without_callbacks(TrainOptions options) {
  options.on_warning = nullptr;
  options.on_candidate = nullptr;
  options.on_progress = nullptr;
  options.interrupted = nullptr;
  return options;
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

}  // namespace

TrainReport report_on(const MemberFit& fit, const Parts& parts, const Tensor& tensor) {
  const FitResult& result = fit.result;
  return {.options = without_callbacks(fit.options),
          .candidates = fit.candidates,
          .strengths = fit.member.tuning.strengths,
          .wild_values = name_entries(fit.wild, tensor),
          .schema = tensor.schema,
          .notes = tensor.notes,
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

void add_baselines_and_diagnostics(const Context& context, const Model& model, const Parts& parts,
                                   TrainReport& report) {
  const TensorPart& held_out = report.test ? parts.test : parts.valid;
  const bool any = report.test || report.valid;
  if (any) report.baselines = score_baselines(context, parts.shard, parts.train, held_out);
  if (report.options.diagnose)
    report.diagnostics = diagnose(context, model, any ? held_out : parts.train);
}

void add_refit(const MemberFit& refit, const Tensor& tensor, TrainReport& report) {
  report.wild_values = name_entries(refit.wild, tensor);
  report.refit_iterations = refit.result.kept.iteration;
  if (refit.result.stop_reason == StopReason::kInterrupted)
    report.stop_reason = StopReason::kInterrupted;
}

}  // namespace tenfill
