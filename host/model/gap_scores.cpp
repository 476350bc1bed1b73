#include "model/gap_scores.hpp"

#include "model/gap_weights.hpp"
#include "model/scores.hpp"
#include "model/sums.hpp"

namespace tenfill {
namespace {

enum Method : std::uint8_t {
  kByModel,
  kByMean,
  kBySeriesMean,
  kByInterpolation,
  kByLastValue,
  kByLastDay,
  kByLastWeek,
  kMethods
};

struct MethodSums {
  double entries = 0;
  std::array<ErrorSums, kMethods> of{};

  MethodSums& operator+=(const MethodSums& other) {
    entries += other.entries;
    for (std::size_t method = 0; method < kMethods; ++method) of[method] += other.of[method];
    return *this;
  }

  BaselineScores scores(Method method) const { return {of[method].rmse(), of[method].mae()}; }
};

struct LengthSums : std::array<MethodSums, kGapLengths> {
  LengthSums& operator+=(const LengthSums& other) {
    for (std::size_t length = 0; length < kGapLengths; ++length) (*this)[length] += other[length];
    return *this;
  }
};

std::vector<GapScores> scores_by_gap(const LengthSums& sums, const GapProfile* profile,
                                     std::optional<Method> seasonal) {
  std::vector<GapScores> rows;
  for (std::size_t length = 0; length < kGapLengths; ++length) {
    const MethodSums& own = sums[length];
    if (own.entries == 0) continue;
    const std::size_t shortest = length != kWholeSeries ? std::size_t{1} << length : 0;
    rows.push_back({.shortest = shortest,
                    .longest = shortest > 0 ? 2 * shortest - 1 : 0,
                    .entries = static_cast<std::size_t>(own.entries),
                    .model = own.scores(kByModel),
                    .interpolation = own.scores(kByInterpolation),
                    .last_value = own.scores(kByLastValue)});
    if (seasonal) rows.back().seasonal = own.scores(*seasonal);
    if (profile != nullptr)
      rows.back().share = profile->by_class[length] + profile->by_class[kGapLengths + length];
  }
  return rows;
}

}  // namespace

TimeScores score_in_time(const Context& context, const KeyedValues& observed,
                         const Timeline& timeline, const TensorPart& held_out,
                         std::span<const Prediction> predictions, const GapProfile* profile,
                         bool tests_forecasts, const Locator& locator) {
  const std::span<const Entry> entries = held_out.entries;
  const Guesser guesser(context, observed, timeline, tests_forecasts);
  Buffer<Guess> guesses = guesser(held_out, locator, context.threads);
  Buffer<float> weights;
  if (profile != nullptr && !profile->shapes.empty())
    weights = weigh_like_the_missing(context.team, guesses, profile->by_class,
                                     guesser.missing_by_swing(*profile));

  const std::size_t methods = tests_forecasts && timeline.period != 0 ? kMethods : kByLastDay;
  LengthSums sums =
      sum_ranges(entries.size(), context.threads, [&](std::size_t begin, std::size_t end) {
        LengthSums own{};
        for (std::size_t n = begin; n < end; ++n) {
          const Guess& guess = guesses[n];
          const std::array<double, kMethods> values = {
              predictions[n].value, guesser.mean(), guess.series_mean, guess.interpolation,
              guess.last_value,     guess.last_day, guess.last_week};
          MethodSums& of_length = own[guess.gap_class % kGapLengths];
          ++of_length.entries;
          for (std::size_t method = 0; method < methods; ++method)
            of_length.of[method].add(values[method] - entries[n].value,
                                     weights.empty() ? 1 : weights[n]);
        }
        return own;
      });
  sum_fields(context.team, std::span<MethodSums>(sums));
  MethodSums all;
  for (const MethodSums& of_length : sums) all += of_length;
  Baselines baselines = {
      all.scores(kByMean), all.scores(kBySeriesMean), {}, all.scores(kByLastValue)};
  if (!tests_forecasts) baselines.interpolation = all.scores(kByInterpolation);
  std::optional<Method> seasonal;
  if (methods == kMethods) {
    seasonal =
        all.scores(kByLastWeek).rmse < all.scores(kByLastDay).rmse ? kByLastWeek : kByLastDay;
    baselines.seasonal = all.scores(*seasonal);
    baselines.season = (seasonal == kByLastWeek ? kWeek : 1) * timeline.period;
  }
  return {score(context, entries, predictions, weights), baselines,
          scores_by_gap(sums, profile, seasonal), std::move(guesses)};
}

}  // namespace tenfill
