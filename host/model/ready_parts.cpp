#include "model/ready_parts.hpp"

#include "model/check.hpp"
#include "model/extremes.hpp"
#include "model/modes.hpp"
#include "tenfill/answers.hpp"
#include "tenfill/error.hpp"

namespace tenfill {
namespace {

std::optional<Timeline> checked_order(const Model& model) {
  check_sizes(model);
  if (!model.correction) return model.timeline;
  return order_of(sizes_of(model.modes), model.timeline, *model.correction);
}

template <class T>
const T& required(const std::optional<T>& part, const std::string& name) {
  if (!part) throw InputError("the model has no " + name);
  return *part;
}

}  // namespace

ReadyModel::ReadyModel(const Model& model) : parts_(std::make_shared<ReadyParts>(model)) {}

const Model& ReadyModel::model() const { return parts_->model; }

ReadyParts::ReadyParts(const Model& of_model, const std::optional<TensorPart>& stand_in,
                       std::shared_ptr<const CorrectionDevice> own_device)
    : model(of_model),
      order(checked_order(model)),
      vocabulary(model),
      device(std::move(own_device)),
      stand_in_(stand_in) {
  if (model.observations && model.observations->elsewhere > 0)
    throw InputError("other ranks hold a part of the model's entries; save it, and load the file");
  if (order) keys = keys_of(model, *order);
  if (model.timeline) origin = origin_of(*model.timeline, model.modes[model.timeline->mode]);
}

std::size_t ReadyParts::count_observed() const {
  if (stand_in_) return stand_in_->entries.size();
  return model.observations ? model.observations->entries.size() : 0;
}

TensorPart ReadyParts::observed() const {
  if (stand_in_) return *stand_in_;
  return {labels_.get([&] { return model.labels(); }),
          required(model.observations, "observations")};
}

double ReadyParts::resolution() const {
  return resolution_.get([&] { return resolution_of(observed().entries); });
}

const Ensemble& ReadyParts::ensemble() const {
  return ensemble_.get([&] {
    return Ensemble(model.members, sizes_of(model.modes), /*meets_unknown_ids=*/true, order);
  });
}

const LocalPredictor& ReadyParts::local(const Context& context,
                                        const std::optional<TensorPart>& asked) const {
  return local_.get([&] {
    return LocalPredictor(context, model.members, model.timeline,
                          required(model.correction, "correction"), observed(),
                          asked.value_or(observed()));
  });
}

const Forecasting& ReadyParts::forecasting(const Context& context) const {
  return forecasting_.get(
      [&] { return Forecasting(context, model, required(model.timeline, "time"), observed()); });
}

const ReadyParts::ObservedSeries& ReadyParts::observed_series(int threads) const {
  return observed_series_.get([&] {
    const Timeline& timeline = required(model.timeline, "time");
    ObservedSeries found = {{sizes_of(model.modes), timeline}};
    SeriesValues values = values_by_series(observed(), timeline, found.keys, threads);
    for (const SeriesRange& series : values.series)
      found.last_tick = std::max(found.last_tick, values.points_of(series).back().tick);
    found.series = std::move(values.series);
    return found;
  });
}

}  // namespace tenfill
