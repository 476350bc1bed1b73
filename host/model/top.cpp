#include <algorithm>
#include <utility>

#include "model/predictor.hpp"
#include "tenfill/answers.hpp"
#include "tenfill/error.hpp"

namespace tenfill {

std::vector<RankedCell> top(const Model& model, const Labels& slice, std::size_t mode,
                            std::size_t count, bool highest) {
  if (mode >= kAxes || slice[(mode + 1) % kAxes].size() != 1 ||
      slice[(mode + 2) % kAxes].size() != 1) {
    throw InputError("a ranking needs one id in each of the other two modes");
  }
  const RowMap to_model = match_labels(slice, model.labels);
  const Predictor predictor(model, to_model);
  std::vector<RankedCell> cells;
  for (Index cell{}; cell[mode] < slice[mode].size(); ++cell[mode]) {
    const std::uint32_t row = to_model.rows[mode][cell[mode]];
    if (row != kUnknownRow && model.is_trained(mode, row)) cells.push_back({cell, predictor(cell)});
  }
  const auto last = cells.begin() + static_cast<std::ptrdiff_t>(std::min(count, cells.size()));
  std::ranges::partial_sort(cells, last, {}, [&](const RankedCell& ranked) {
    return std::pair(highest ? -ranked.prediction.value : ranked.prediction.value,
                     ranked.cell[mode]);
  });
  cells.erase(last, cells.end());
  return cells;
}

}  // namespace tenfill
