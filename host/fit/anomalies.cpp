// The correction leaves a cell out of its own evidence, but the factors were fitted to it, and its
// neighbours lean on it. So the values that stand out in a first look are taken away, the factors
// are fitted again without them, and they are judged a second time.

#include <algorithm>

#include "fit/row_refit.hpp"
#include "model/expectations.hpp"
#include "model/predictor.hpp"
#include "tenfill/answers.hpp"
#include "tenfill/error.hpp"

namespace tenfill {
namespace {

Expectations expect(const Model& model, const TensorPart& part, const AnomalyOptions& options,
                    const std::optional<TensorPart>& observed = {}) {
  Predictor predictor(model, part.labels, options.threads, observed);
  predictor.set_level(options.level);
  Expectations expected = {.intervals = Buffer<Interval>(part.entries.size())};
  expected.predictions = predictor(part, expected.intervals);
  return expected;
}

/// The model as it would be with only these entries. It does not hold them.
Model fitted_to(const Model& model, const TensorPart& like, std::span<Entry> entries, int threads) {
  Model refitted = {model.modes,       model.members, model.bounds,   {},
                    model.schema,      model.meta,    model.timeline, model.correction,
                    model.calibrations};
  parallel_for(model.members.size(), threads, [&](std::size_t n) {
    if (model.members[n].factors.term_rank() == 0) return;
    refitted.members[n] = refit_rows({{threads}}, {model.members[n]}, like, entries, {}).member;
  });
  return refitted;
}

}  // namespace

Anomalies anomalies(const Model& model, const AnomalyOptions& options) {
  constexpr std::size_t kEntriesForOneSuspect = 50;
  if (!model.observations) {
    throw InputError(
        "the model holds no data to judge; name the data, or train without ⟦factors-only⟧, ⟦model⟧ "
        "and ⟦solver⟧");
  }
  const Labels labels = model.labels();
  const TensorPart all(labels, *model.observations);
  Expectations expected = expect(model, all, options);
  std::vector<std::size_t> places = least_expected(
      all.entries, expected, 2 + all.entries.size() / kEntriesForOneSuspect, /*least_score=*/1);
  if (places.empty() || places.size() == all.entries.size())
    return list_anomalies(all, expected, options.count);

  std::ranges::sort(places);
  Buffer<Entry> suspects(places.size());
  std::ranges::transform(places, suspects.begin(), [&](std::size_t n) { return all.entries[n]; });
  Buffer<Entry> others(all.entries.size() - suspects.size());
  std::ranges::set_difference(all.entries, suspects, others.begin(), {}, &Entry::index,
                              &Entry::index);
  const Expectations second = expect(fitted_to(model, all, others, options.threads),
                                     all.with(suspects), options, all.with(others));
  for (std::size_t n = 0; n < places.size(); ++n) {
    expected.predictions[places[n]] = second.predictions[n];
    expected.intervals[places[n]] = second.intervals[n];
  }
  return list_anomalies(all, expected, options.count);
}

Anomalies anomalies(const Model& model, const Tensor& entries, const AnomalyOptions& options) {
  const TensorPart part(entries);
  return list_anomalies(part, expect(model, part, options), options.count);
}

}  // namespace tenfill
