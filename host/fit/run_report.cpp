#include "fit/run_report.hpp"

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
  TrainOptions options = without_callbacks(fit.options);
  options.holdout = parts.holdout;
  return {.options = std::move(options),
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
          .run_length = parts.run_length,
          .checkpoint = fit.checkpoint,
          .resumed_at = fit.resumed_at,
          .teamwork = fit.teamwork};
}

void add_refit(const MemberFit& refit, const Tensor& tensor, TrainReport& report) {
  report.wild_values = name_entries(refit.wild, tensor);
  report.refit_iterations = refit.result.kept.iteration;
}

}  // namespace tenfill
