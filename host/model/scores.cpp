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

}  // namespace

Scores score(const Context& context, const Model& model, const TensorPart& part,
             const std::optional<TensorPart>& observed) {
  return score(context, part.entries, Predictor(context, model, part, observed)(part));
}

Scores score(const Context& context, std::span<const Entry> entries,
             std::span<const Prediction> predictions, std::span<const float> weights) {
  const auto relative_error_of = [&](std::size_t n) {
    return std::abs((double{predictions[n].value} - entries[n].value) / entries[n].value);
  };
  // The percentiles take an entry with a chance that is in proportion to its weight.
  const double heaviest = greatest(context.team, weights.empty() ? 0 : std::ranges::max(weights));
  Buffer<Bucket> buckets(entries.size());
  auto sums = sum_ranges(entries.size(), context.threads, [&](std::size_t begin, std::size_t end) {
    ScoreSums own;
    for (std::size_t n = begin; n < end; ++n) {
      const double value = entries[n].value;
      const double weight = weights.empty() ? 1 : weights[n];
      own.errors.add(predictions[n].value - value, weight);
      own.values += weight * std::abs(value);
      own.unknown += predictions[n].known ? 0 : 1;
      const bool is_taken = value != 0 && (weights.empty() || to_unit(mix(n)) * heaviest < weight);
      buckets[n] = is_taken ? bucket_of(relative_error_of(n)) : kNoBucket;
    }
    return own;
  });
  sum_fields(context.team, std::span(&sums, 1));
  const std::vector<double> relative =
      percentiles(buckets, relative_error_of, {0.5, 0.9}, context.threads, context.team);

  constexpr double kUndefined = std::numeric_limits<double>::quiet_NaN();
  return {.entries = total(context.team, entries.size()),
          .unknown = static_cast<std::size_t>(sums.unknown),
          .rmse = sums.errors.rmse(),
          .mae = sums.errors.mae(),
          .nmae = sums.values > 0 ? sums.errors.absolute / sums.values : kUndefined,
          .mre = relative[0],
          .npre = relative[1]};
}

Scores evaluate(const Model& model, const Tensor& tensor, int threads) {
  return evaluate(ReadyModel(model), tensor, threads);
}

Scores evaluate(const ReadyModel& ready, const Tensor& tensor, int threads) {
  Scores scores = score({threads}, tensor.entries,
                        Predictor(ready, tensor.labels, threads)(TensorPart(tensor)));
  scores.missing = tensor.missing;
  scores.merged = tensor.merged;
  return scores;
}

}  // namespace tenfill
