#include "model/vocabulary.hpp"

#include <fmt/format.h>

#include "data/next_times.hpp"
#include "data/time_order.hpp"
#include "tenfill/error.hpp"

namespace tenfill {

Vocabulary::Vocabulary(const Model& model) : model_(model) {
  for (const Mode& mode : model.modes) modes_.emplace_back(mode, model.schema.ids);
}

const TimeFinder& Vocabulary::times() const {
  return times_.get([&] {
    if (!model_.timeline) throw InputError("the model has no time");
    return TimeFinder(*model_.timeline, model_.modes[model_.timeline->mode].labels);
  });
}

const std::optional<std::string>& Vocabulary::latest(std::size_t mode) const {
  return modes_.at(mode).latest.get([&]() -> std::optional<std::string> {
    const std::vector<std::string> trained = trained_labels(model_.modes[mode]);
    const TimeKeys keys = time_keys(trained);
    if (!keys || trained.empty()) return std::nullopt;
    // Of times that a double cannot tell apart, the last label is the latest.
    return trained[keys->rend() - std::max_element(keys->rbegin(), keys->rend()) - 1];
  });
}

const std::string& Vocabulary::next(std::size_t mode) const {
  if (!model_.timeline || model_.timeline->mode != mode) {
    throw InputError(
        fmt::format("{} is not the time of a model that forecasts, so no id is the next",
                    model_.schema.name(mode)));
  }
  const Timeline& timeline = *model_.timeline;
  return next_.get([&] { return next_times(timeline, model_.modes[mode], 1).front(); });
}

std::vector<std::string> trained_labels(const Mode& mode) {
  std::vector<std::string> trained;
  for (std::size_t id = 0; id < mode.labels.size(); ++id) {
    if (mode.is_trained(id)) trained.push_back(mode.labels[id]);
  }
  return trained;
}

}  // namespace tenfill
