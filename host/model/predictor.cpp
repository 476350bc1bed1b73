#include "model/predictor.hpp"

#include <algorithm>
#include <limits>

#include "data/spellings.hpp"
#include "model/check.hpp"
#include "model/modes.hpp"
#include "runtime/parallel.hpp"

namespace tenfill {
namespace {

constexpr double kLargestFloat = std::numeric_limits<float>::max();

}  // namespace

Predictor::Predictor(const Model& model, const Labels& labels)
    : lowest_(std::clamp(model.bounds.lowest, -kLargestFloat, kLargestFloat)),
      highest_(std::clamp(model.bounds.highest, -kLargestFloat, kLargestFloat)) {
  check_sizes(model);
  require_modes(labels.size(), model.modes.size());
  std::vector<bool> has_unknown;
  for (std::size_t n = 0; n < labels.size(); ++n) {
    const Mode& mode = model.modes[n];
    auto& ids = to_model_.ids.emplace_back(find_ids(labels[n], mode.labels, model.schema.ids));
    for (std::uint32_t& id : ids) {
      if (id != kUnknownRow && !mode.is_trained(id)) id = kUnknownRow;
    }
    has_unknown.push_back(!is_known(ids));
  }
  for (const Member& member : model.members)
    members_.emplace_back(member, sizes_of(model.modes), has_unknown);
}

void Predictor::operator()(std::span<const Cell> cells, std::span<Prediction> predictions) const {
  const double share = 1 / static_cast<double>(members_.size());
  std::array<Cell, kBatch> own_cells;
  for (std::size_t first = 0; first < cells.size(); first += kBatch) {
    const std::span batch(own_cells.data(), std::min(kBatch, cells.size() - first));
    std::ranges::fill(batch, Cell{});
    std::array<bool, kBatch> known;
    known.fill(true);
    for (std::size_t mode = 0; mode < to_model_.ids.size(); ++mode) {
      const std::uint32_t* ids = to_model_.ids[mode].data();
      for (std::size_t n = 0; n < batch.size(); ++n) {
        batch[n][mode] = ids[cells[first + n][mode]];
        known[n] = known[n] && batch[n][mode] != kUnknownRow;
      }
    }
    std::array<double, kBatch> sums{};
    for (const MemberPredictor& member : members_) member.add(batch, sums);
    for (std::size_t n = 0; n < batch.size(); ++n) {
      const double mean = share * sums[n];
      const double value = mean > lowest_ ? std::min(mean, highest_) : lowest_;
      predictions[first + n] = {static_cast<float>(value), known[n]};
    }
  }
}

std::vector<Prediction> predict(const Model& model, const Queries& queries, int threads) {
  constexpr std::size_t kQueriesPerTask = 1 << 14;
  const Predictor predictor(model, queries.labels);
  std::vector<Prediction> predictions(queries.cells.size());
  parallel_ranges(predictions.size(), kQueriesPerTask, threads,
                  [&](std::size_t begin, std::size_t end) {
                    predictor(std::span(queries.cells).subspan(begin, end - begin),
                              std::span(predictions).subspan(begin));
                  });
  return predictions;
}

}  // namespace tenfill
