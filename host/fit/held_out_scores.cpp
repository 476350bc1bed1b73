#include "fit/held_out_scores.hpp"

#include "model/baselines.hpp"
#include "model/diagnostics.hpp"
#include "model/extremes.hpp"
#include "model/gap_scores.hpp"
#include "model/predictor.hpp"
#include "model/scores.hpp"
#include "runtime/collectives.hpp"

namespace tenfill {

std::optional<Findings> examine(const Context& context, const Model& model, const Parts& parts,
                                const Examination& examination) {
  const auto& [held_out, origin, observed, holds_data, compares, diagnoses, weighs] = examination;
  if (total(context.team, held_out.entries.size()) == 0) return std::nullopt;
  Predictor predictor(context, model, held_out,
                      holds_data ? std::optional(observed) : std::nullopt);
  Expectations expected;
  if (diagnoses && model.has_intervals()) {
    predictor.set_level(Diagnostics::kLevel);
    expected.resolution = resolution_of(observed.entries);
    expected.intervals.resize(held_out.entries.size());
  }
  const Buffer<Prediction>& predictions = expected.predictions =
      predictor(held_out, expected.intervals);
  Buffer<Guess> guesses;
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
    const bool is_test =
        !on_any_rank(context.team, held_out.entries.data() != parts.test.entries.data() ||
                                       held_out.entries.size() != parts.test.entries.size());
    TimeScores in_time = score_in_time(
        context, serves ? *arranged : KeyedValues{parts.gaps->keys, own}, timeline, held_out,
        predictions, stands_for_gaps ? parts.gaps : nullptr,
        parts.holdout == Holdout::kFuture && is_test, Locator(model, held_out.labels, timeline));
    findings = {in_time.model, in_time.baselines, std::move(in_time.by_gap)};
    guesses = std::move(in_time.guesses);
  } else {
    findings.scores = score(context, held_out.entries, predictions);
    if (compares) findings.baselines = score_baselines(context, parts.shard, parts.train, held_out);
  }
  if (origin.given) {
    findings.scores.missing = origin.given->missing;
    findings.scores.merged = origin.given->merged;
  }
  if (diagnoses) findings.diagnostics = diagnose(context, model, held_out, expected, guesses);
  if (diagnoses && compares && parts.gaps == nullptr)
    findings.diagnostics.id_means = score_id_means(context, parts.train, held_out);
  return findings;
}

void add_findings(Findings findings, TrainReport& report) {
  report.baselines = findings.baselines;
  report.by_gap = std::move(findings.by_gap);
  report.diagnostics = std::move(findings.diagnostics);
}

}  // namespace tenfill
