// From a default model to a plain one, for export.

#include <fmt/format.h>

#include "model/view.hpp"
#include "tenfill/error.hpp"
#include "tenfill/kruskal.hpp"
#include "tenfill/train.hpp"

namespace tenfill {

Model plain_model(Model model, int threads) {
  constexpr std::size_t kMostIterations = 60;
  constexpr double kTolerance = 2e-3;
  // Bounds and a timeline only touch up the predictions of factors, which need no second fit.
  const bool has_plain_factors = model.members.size() == 1 && !model.correction &&
                                 model.members[0].factors.term_rank() > 0 &&
                                 is_plain_view(model.members[0].view, model.modes.size());
  if (is_kruskal(model) || (has_plain_factors && model.observations)) {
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
                .max_iterations = kMostIterations,
                .tolerance = kTolerance,
                .threads = threads})
      .model;
}

}  // namespace tenfill
