#include "model/forecasting.hpp"

#include "data/gaps.hpp"
#include "model/modes.hpp"

namespace tenfill {

Forecasting::Forecasting(const Model& model, const Timeline& timeline, const TensorPart& observed,
                         int threads)
    : keys(keys_of(model, timeline)),
      values(values_by_series(observed, timeline, keys, threads,
                              model.correction ? model.correction->wild : std::vector<Index>())),
      members(
          model.members, sizes_of(model.modes), timeline,
          model.correction ? model.correction->transform : model.members.front().view.transform) {
  if (!has_neighbours(values)) return;
  forecaster.emplace(
      Forecaster::Grounds{
          {keys, values}, timeline, origin_of(timeline, model.modes[timeline.mode]), members},
      model.members.front().tuning.loss, threads);
  if (forecaster->gate().calibration.quantiles.empty()) forecaster.reset();
}

}  // namespace tenfill
