#include "model/predictor.hpp"

#include <fmt/format.h>

#include "model/sums.hpp"
#include "runtime/collectives.hpp"
#include "runtime/parallel.hpp"
#include "tenfill/error.hpp"

namespace tenfill {
namespace {

constexpr std::size_t kQueriesPerTask = 1 << 14;

void check_mode(const Model& model, std::size_t mode) {
  const std::size_t rows = model.labels[mode].size();
  const std::size_t factors = model.factors[mode].size();
  const std::size_t biases = model.biases[mode].size();
  if (factors != rows * model.rank || (biases != 0 && biases != rows) ||
      (!model.counts[mode].empty() && model.counts[mode].size() != rows)) {
    throw InputError(
        fmt::format("mode {} of the rank-{} model has {} labels, but {} factors and {} biases",
                    mode, model.rank, rows, factors, biases));
  }
  if (model.cp_factors[mode].size() != rows * model.cp_rank) {
    throw InputError(
        fmt::format("mode {} of the model has {} labels, but {} three-way factors of rank {}", mode,
                    rows, model.cp_factors[mode].size(), model.cp_rank));
  }
}

}  // namespace

void check_sizes(const Model& model) {
  for (std::size_t mode = 0; mode < kAxes; ++mode) check_mode(model, mode);
}

Predictor::Predictor(const Model& model, RowMap to_model, const Shard& shard)
    : model_(model),
      to_model_(std::move(to_model)),
      pairwise_{model.factors, model.rank},
      three_way_{model.cp_factors, model.cp_rank} {
  check_sizes(model);
  for (std::size_t mode = 0; mode < kAxes; ++mode) {
    auto& rows = to_model_.rows[mode];
    for (std::uint32_t& row : rows) {
      if (row != kUnknownRow && !model.is_trained(mode, row)) row = kUnknownRow;
    }
    Team& team = shard.team_across(mode);
    if (!on_any_rank(team, std::ranges::find(rows, kUnknownRow) != rows.end())) continue;
    const auto is_trained = [&](std::size_t row) { return model.is_trained(mode, row); };
    for (Term* term : {&pairwise_, &three_way_}) {
      term->means[mode] =
          mean_of_rows(term->factors[mode], term->rank, is_trained, team, /*threads=*/1);
    }
    mean_biases_[mode] =
        mean_of_rows(model.biases[mode], 1, is_trained, team, /*threads=*/1).front();
  }
}

std::vector<Prediction> predict(const Model& model, const Queries& queries, int threads) {
  const Predictor predictor(model, match_labels(queries.labels, model.labels));
  std::vector<Prediction> predictions(queries.cells.size());
  parallel_ranges(predictions.size(), kQueriesPerTask, threads,
                  [&](std::size_t begin, std::size_t end) {
                    for (std::size_t n = begin; n < end; ++n)
                      predictions[n] = predictor(queries.cells[n]);
                  });
  return predictions;
}

}  // namespace tenfill
