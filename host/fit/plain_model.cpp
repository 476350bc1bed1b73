// From a default model to a plain one, for export.

#include <fmt/format.h>

#include "tenfill/error.hpp"
#include "tenfill/kruskal.hpp"
#include "tenfill/train.hpp"

namespace tenfill {

Model plain_model(Model model, int threads) {
  if (is_kruskal(model)) {
    model.observations.reset();
    model.timeline.reset();
    model.bounds = {};
    return model;
  }
  if (model.modes.size() > kAxes) {
    throw InputError(fmt::format("a plain model has at most {} ids, and this one has {}", kAxes,
                                 model.modes.size()));
  }
  if (!model.observations) {
    throw InputError(
        "the model is more than its factors, and holds no data to fit plain ones to; train with "
        "⟦solver als⟧, and without ⟦bounds⟧");
  }
  Tensor tensor = {.labels = model.labels(),
                   .entries = std::move(model.observations->entries),
                   .schema = model.schema};
  return train({.tensor = std::move(tensor), .test = {0}},
               {.solver = Solver::kAls,
                .loss = model.members.front().tuning.loss,
                .threads = threads})
      .model;
}

}  // namespace tenfill
