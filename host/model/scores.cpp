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
  return std::abs((prediction - value) / value);
}

}  // namespace

Scores score(const Context& context, const Model& model, const TensorPart& part) {
  const auto& [threads, team] = context;
  const std::span<const Entry> entries = part.entries;
  const Predictor predictor(model, part.labels);
  Buffer<Bucket> buckets(entries.size());
  auto sums = sum_ranges(entries.size(), threads, [&](std::size_t begin, std::size_t end) {
    ScoreSums own;
    predictor.for_entries(part, begin, end, [&](std::size_t n, Prediction prediction) {
      const double value = entries[n].value;
      own.errors.add(prediction.value - value);
      own.values += std::abs(value);
      own.unknown += prediction.known ? 0 : 1;
      buckets[n] = value != 0 ? bucket_of(relative_error(prediction.value, value)) : kNoBucket;
    });
    return own;
  });
  sum_fields(team, std::span(&sums, 1));
  const std::size_t count = total(team, entries.size());
  const auto relative_error_of = [&](std::size_t n) {
    double error = 0;
    predictor.for_entries(part, n, n + 1, [&](std::size_t /*n*/, Prediction prediction) {
      error = relative_error(prediction.value, entries[n].value);
    });
    return error;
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
  Scores scores = score({threads}, model, TensorPart(tensor));
  scores.missing = tensor.missing;
  scores.merged = tensor.merged;
  return scores;
}

}  // namespace tenfill
