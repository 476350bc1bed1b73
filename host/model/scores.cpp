#include "model/scores.hpp"

#include <cmath>
#include <limits>

#include "model/percentiles.hpp"
#include "model/predictor.hpp"
#include "model/sums.hpp"
#include "runtime/collectives.hpp"

namespace tenfill {
namespace {

struct ScoreSums {
  ErrorSums errors;
  double values = 0;
  double unknown = 0;

  ScoreSums& operator+=(const ScoreSums& other) {
    errors += other.errors;
    values += other.values;
    unknown += other.unknown;
    return *this;
  }
};

double relative_error(double prediction, double value) {
  return std::abs(prediction - value) / value;
}

}  // namespace

Scores score(const Model& model, std::span<const Entry> entries, const RowMap& to_model,
             int threads, const Shard& shard) {
  Team& team = shard.team();
  const Predictor predictor(model, to_model, shard);
  Buffer<Bucket> buckets(entries.size());
  auto sums = sum_ranges(entries.size(), threads, [&](std::size_t begin, std::size_t end) {
    ScoreSums part;
    for (std::size_t n = begin; n < end; ++n) {
      const Prediction prediction = predictor(entries[n].index);
      const double value = entries[n].value;
      part.errors.add(prediction.value - value);
      part.values += value;
      part.unknown += prediction.known ? 0 : 1;
      buckets[n] = value > 0 ? bucket_of(relative_error(prediction.value, value)) : kNoBucket;
    }
    return part;
  });
  sum_fields(team, std::span(&sums, 1));
  const std::size_t count = total(team, entries.size());
  const auto relative_error_of = [&](std::size_t n) {
    return relative_error(predictor(entries[n].index).value, entries[n].value);
  };
  const std::vector<double> relative =
      percentiles(buckets, relative_error_of, {0.5, 0.9}, threads, team);

  constexpr double kUndefined = std::numeric_limits<double>::quiet_NaN();
  return {.entries = count,
          .unknown = static_cast<std::size_t>(sums.unknown),
          .rmse = sums.errors.rmse(count),
          .mae = sums.errors.mae(count),
          .nmae = sums.values > 0 ? sums.errors.absolute / sums.values : kUndefined,
          .mre = relative[0],
          .npre = relative[1]};
}

Scores evaluate(const Model& model, const Tensor& tensor, int threads) {
  return score(model, tensor.entries, match_labels(tensor.labels, model.labels), threads);
}

}  // namespace tenfill
