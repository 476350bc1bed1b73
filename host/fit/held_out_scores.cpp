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
  const Predictor predictor(model, held_out.labels, context.threads, observed);
  const Buffer<Prediction> predictions = predictor(held_out);
  const bool stands_for_gaps = weighs && parts.holdout == Holdout::kGaps && !origin.given;
  Findings findings;
  if (parts.gaps != nullptr && (compares || stands_for_gaps)) {
    const Timeline& timeline = parts.gaps->timeline;
    // Arranging large data takes a while, so the correction's arrangement serves again if it is
    // whole.
    const std::optional<KeyedValues> arranged = predictor.observed();
    const bool serves = arranged && model.timeline == timeline && model.correction &&
                        model.correction->wild.empty();
    const SeriesValues own =
        serves ? SeriesValues()
               : values_by_series(observed, timeline, parts.gaps->keys, context.threads);
    auto [scores, baselines, by_gap] =
        score_in_time(serves ? *arranged : KeyedValues{parts.gaps->keys, own}, timeline, held_out,
                      predictions, stands_for_gaps ? parts.gaps : nullptr,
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
