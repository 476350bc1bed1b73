// Factors can learn a fault by heart, and its neighbours lean on it. So the entries are dealt into
// folds, and each fold is judged by the model as it would be without it. The values that stand out
// then are all taken away and judged once more, which clears those that only lay beside a fault.

#include <algorithm>

#include "fit/row_refit.hpp"
#include "model/expectations.hpp"
#include "model/extremes.hpp"
#include "model/predictor.hpp"
#include "model/ready_parts.hpp"
#include "tenfill/answers.hpp"
#include "tenfill/error.hpp"

namespace tenfill {
namespace {

Expectations expect(Predictor predictor, const TensorPart& part, const AnomalyOptions& options) {
  predictor.set_level(options.level);
  Expectations expected = {.intervals = Buffer<Interval>(part.entries.size())};
  expected.predictions = predictor(part, expected.intervals);
  return expected;
}

/// Judges some of a model's observations by the others. The model must outlive it.
class Jury {
 public:
  Jury(const ReadyModel& ready, const TensorPart& all, const AnomalyOptions& options)
      : model_(ready.model()),
        context_{.threads = options.threads, .device = ready.parts().device},
        all_(all),
        options_(options),
        wild_(wild_entries({options.threads}, all, model_.members.front().view.transform)),
        expected_{Buffer<Prediction>(all.entries.size()), Buffer<Interval>(all.entries.size()),
                  resolution_of(all.entries)} {}

  const Expectations& expected() const { return expected_; }

  /// The places must be in order.
  void judge(const std::vector<std::size_t>& places) {
    judged_.resize(places.size());
    std::ranges::transform(places, judged_.begin(), [&](std::size_t n) { return all_.entries[n]; });
    others_.resize(all_.entries.size() - places.size());
    Entry* to = others_.data();
    const Entry* from = all_.entries.data();
    for (const std::size_t place : places) {
      to = std::copy(from, &all_.entries[place], to);
      from = &all_.entries[place] + 1;
    }
    std::copy(from, all_.entries.data() + all_.entries.size(), to);
    if (!wild_.empty()) {
      std::erase_if(others_, [&](const Entry& entry) {
        return std::ranges::binary_search(wild_, entry.index, {}, &Entry::index);
      });
    }
    const Model refitted = fitted_to_others();
    const Expectations own = expect({context_, refitted, all_.with(judged_), all_.with(others_)},
                                    all_.with(judged_), options_);
    for (std::size_t n = 0; n < places.size(); ++n) {
      expected_.predictions[places[n]] = own.predictions[n];
      expected_.intervals[places[n]] = own.intervals[n];
    }
  }

 private:
  /// It does not hold them.
  Model fitted_to_others() {
    Model refitted = {model_.modes,       model_.members, model_.bounds,   {},
                      model_.schema,      model_.meta,    model_.timeline, model_.correction,
                      model_.calibrations};
    parallel_for(model_.members.size(), options_.threads, [&](std::size_t n) {
      if (model_.members[n].factors.term_rank() == 0 || others_.empty()) return;
      refitted.members[n] =
          refit_rows({{options_.threads}}, {model_.members[n]}, all_, others_, {}).member;
    });
    return refitted;
  }

  const Model& model_;
  Context context_;
  TensorPart all_;
  AnomalyOptions options_;
  std::vector<Entry> wild_;
  Expectations expected_;
  Buffer<Entry> judged_, others_;
};

}  // namespace

Anomalies anomalies(const ReadyModel& ready, const AnomalyOptions& options) {
  const Model& model = ready.model();
  constexpr std::size_t kEntriesForOneSuspect = 50;
  constexpr std::size_t kManyEntries = 1'000'000;
  if (!model.observations) {
    throw InputError(
        "the model holds no data to judge; name the data, or train without ⟦factors-only⟧, ⟦model⟧ "
        "and ⟦solver⟧");
  }
  const Labels labels = model.labels();
  const TensorPart all(labels, *model.observations);
  const std::size_t count = all.entries.size();
  Jury jury(ready, all, options);
  const std::size_t folds = count < kManyEntries ? 8 : 4;
  std::vector<std::size_t> places;
  for (std::size_t fold = 0; fold < folds; ++fold) {
    places.clear();
    for (std::size_t n = 0; n < count; ++n) {
      if ((mix(n) & (folds - 1)) == fold) places.push_back(n);
    }
    if (!places.empty()) jury.judge(places);
  }
  places = least_expected(all.entries, jury.expected(), 2 + count / kEntriesForOneSuspect,
                          /*least_score=*/1);
  std::ranges::sort(places);
  if (!places.empty()) jury.judge(places);
  return list_anomalies(all, jury.expected(), options.count);
}

Anomalies anomalies(const ReadyModel& ready, const Tensor& entries, const AnomalyOptions& options) {
  const TensorPart part(entries);
  Expectations expected = expect({ready, part.labels, options.threads}, part, options);
  if (ready.model().observations) expected.resolution = ready.parts().resolution();
  return list_anomalies(part, expected, options.count);
}

}  // namespace tenfill
