#include "model/diagnostics.hpp"

#include <cmath>

#include "data/deal.hpp"
#include "data/random.hpp"
#include "model/predictor.hpp"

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

Diagnostics diagnose(const Model& model, std::span<const Entry> entries, const RowMap& to_model,
                     const Shard& shard) {
  constexpr double kSampleSize = 2000;
  const Predictor predictor(model, to_model, shard);
  Team& team = shard.team();
  const auto count = static_cast<double>(total(team, entries.size()));
  Diagnostics diagnostics;
  for (std::size_t mode = 0; mode < kAxes; ++mode)
    diagnostics.ids[mode].resize(model.labels[mode].size());
  Random random(team.rank());
  for (const Entry& entry : entries) {
    const float predicted = predictor(entry.index).value;
    if (random.uniform() * count < kSampleSize) {
      diagnostics.sample.push_back({entry.value, predicted});
    }
    const double error = double{predicted} - entry.value;
    const Index rows = to_model(entry.index);
    for (std::size_t mode = 0; mode < kAxes; ++mode) {
      if (rows[mode] == kUnknownRow) continue;
      Diagnostics::IdErrors& id = diagnostics.ids[mode][rows[mode]];
      ++id.entries;
      id.rmse += error * error;
    }
  }
  diagnostics.sample = joined<Diagnostics::Pair>(team, diagnostics.sample);
  for (std::size_t mode = 0; mode < kAxes; ++mode) {
    auto& ids = diagnostics.ids[mode];
    if (shard.shares(mode)) add_up_ids(team, ids);
    if (mode == shard.axis()) ids = gather_rows(shard, ids, 1);
    for (Diagnostics::IdErrors& id : ids)
      id.rmse = std::sqrt(id.rmse / static_cast<double>(id.entries));
  }
  return diagnostics;
}

}  // namespace tenfill
