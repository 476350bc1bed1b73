#include "model/diagnostics.hpp"

#include <cmath>

#include "data/random.hpp"
#include "model/locator.hpp"
#include "runtime/collectives.hpp"

namespace tenfill {
namespace {

void add_up_ids(Team& team, std::vector<Diagnostics::IdErrors>& ids) {
  std::vector<double> sums;
  for (const auto& [entries, squares] : ids)
    sums.insert(sums.end(), {static_cast<double>(entries), squares});
  team.sum(std::span(sums));
  for (std::size_t n = 0; n < ids.size(); ++n)
    ids[n] = {static_cast<std::size_t>(sums[2 * n]), sums[2 * n + 1]};
}

}  // namespace

Diagnostics diagnose(const Context& context, const Model& model, const TensorPart& part,
                     std::span<const Prediction> predictions) {
  constexpr double kSampleSize = 2000;
  const Locator locator(model, part.labels, {});
  const auto count = static_cast<double>(total(context.team, part.entries.size()));
  Diagnostics diagnostics;
  for (const Mode& mode : model.modes) diagnostics.ids.emplace_back(mode.labels.size());
  Random random(context.team.rank());
  for (std::size_t n = 0; n < predictions.size(); ++n) {
    const Prediction prediction = predictions[n];
    const Entry& entry = part.entries[n];
    if (random.uniform() * count < kSampleSize)
      diagnostics.sample.push_back({entry.value, prediction.value});
    const double error = double{prediction.value} - entry.value;
    const Cell cell = locator.to_model()(part.cell(entry));
    for (std::size_t mode = 0; mode < model.modes.size(); ++mode) {
      if (cell[mode] == kUnknownRow) continue;
      Diagnostics::IdErrors& id = diagnostics.ids[mode][cell[mode]];
      ++id.entries;
      id.rmse += error * error;
    }
  }
  diagnostics.sample = joined<Diagnostics::Pair>(context.team, diagnostics.sample);
  for (auto& ids : diagnostics.ids) {
    add_up_ids(context.team, ids);
    for (Diagnostics::IdErrors& id : ids)
      id.rmse = std::sqrt(id.rmse / static_cast<double>(id.entries));
  }
  return diagnostics;
}

}  // namespace tenfill
