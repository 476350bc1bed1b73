#include "model/forecasting.hpp"

#include "data/borrow_series.hpp"
#include "data/gaps.hpp"
#include "model/modes.hpp"
#include "runtime/collectives.hpp"

namespace tenfill {

Forecasting::Forecasting(const Context& context, const Model& model, const Timeline& timeline,
                         const TensorPart& observed)
    : keys(keys_of(model, timeline)),
      values(values_by_series(observed, timeline, keys, context.threads,
                              model.correction ? model.correction->wild : std::vector<Index>())),
      members(
          model.members, sizes_of(model.modes), timeline,
          model.correction ? model.correction->transform : model.members.front().view.transform) {
  if (!has_neighbours(values, context.team)) return;
  // Every rank learns from the same series, and so has the gate that the saved model will have.
  std::vector<SeriesRange> sample = series_to_learn_from(context.team, values);
  borrow_series(context, keys, values, [&](std::size_t /*rank*/) { return sample; });
  join_lists(context.team, sample);
  std::vector<std::uint64_t> sampled_keys(sample.size());
  std::ranges::transform(sample, sampled_keys.begin(), &SeriesRange::key);
  std::ranges::sort(sampled_keys);
  forecaster.emplace(
      Forecaster::Grounds{
          {keys, values}, timeline, origin_of(timeline, model.modes[timeline.mode]), members},
      sampled_keys, model.members.front().tuning.loss, context.threads);
  if (forecaster->gate().calibration.quantiles.empty()) forecaster.reset();
}

}  // namespace tenfill
