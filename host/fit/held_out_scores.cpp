#include "fit/held_out_scores.hpp"

#include "model/baselines.hpp"
#include "model/diagnostics.hpp"
#include "model/gap_scores.hpp"
#include "model/predictor.hpp"
#include "model/scores.hpp"
#include "runtime/collectives.hpp"

namespace tenfill {

std::optional<Findings> examine(const Context& context, const Model& model, const Parts& parts,
                                const Examination& examination) {
  const auto& [held_out, origin, observed, compares, diagnoses, weighs] = examination;
  if (total(context.team, held_out.entries.size()) == 0) return std::nullopt;
  const Buffer<Prediction> predictions =
      Predictor(model, held_out.labels, context.threads, observed)(held_out);
  const bool stands_for_gaps = weighs && parts.holdout == Holdout::kGaps && !origin.given;
  Findings findings;
  if (parts.gaps != nullptr && (compares || stands_for_gaps)) {
    const Timeline& timeline = parts.gaps->timeline;
    auto [scores, baselines, by_gap] = score_in_time(
        observed, timeline, held_out, predictions, stands_for_gaps ? parts.gaps : nullptr,
        Locator(model, held_out.labels, timeline), context.threads);
    findings = {scores, baselines, std::move(by_gap)};
  } else {
    findings.scores = score(context, held_out.entries, predictions);
    if (compares) findings.baselines = score_baselines(context, parts.shard, parts.train, held_out);
  }
  if (origin.given) {
    findings.scores.missing = origin.given->missing;
    findings.scores.merged = origin.given->merged;
  }
  if (diagnoses) findings.diagnostics = diagnose(context, model, held_out, predictions);
  return findings;
}

}  // namespace tenfill
