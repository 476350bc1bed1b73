#include <algorithm>
#include <utility>

#include "model/predictor.hpp"
#include "tenfill/answers.hpp"
#include "tenfill/error.hpp"

namespace tenfill {

std::vector<RankedCell> top(const Model& model, const Labels& slice, std::size_t mode,
                            std::size_t count, bool highest) {
  for (std::size_t other = 0; other < slice.size(); ++other) {
    if (mode >= slice.size() || (other != mode && slice[other].size() != 1))
      throw InputError("a ranking needs one id in each of the other modes");
  }
  const Predictor predictor(model, slice, /*threads=*/0);
  std::vector<Cell> cells;
  for (Cell cell{}; cell[mode] < slice[mode].size(); ++cell[mode]) {
    if (predictor.to_model().ids[mode][cell[mode]] != kUnknownRow) cells.push_back(cell);
  }
  const std::vector<Prediction> predictions = predictor(cells);

  std::vector<RankedCell> ranked(cells.size());
  for (std::size_t n = 0; n < cells.size(); ++n) ranked[n] = {cells[n], predictions[n]};
  const auto last = ranked.begin() + static_cast<std::ptrdiff_t>(std::min(count, ranked.size()));
  std::ranges::partial_sort(ranked, last, {}, [&](const RankedCell& one) {
    return std::pair(highest ? -one.prediction.value : one.prediction.value, one.cell[mode]);
  });
  ranked.erase(last, ranked.end());
  return ranked;
}

}  // namespace tenfill
