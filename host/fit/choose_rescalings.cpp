// Least squares attends to the largest numbers. Factors can then fit neither ozone beside air
// pressure, nor a small signal on a large offset. A transform that takes out each group's offset
// and scale mends that, but it also gives quiet groups more weight than the RMSE does. So it is
// proposed only where groups differ, and adopted only if short fits on a sample show that it helps.

#include "fit/choose_rescalings.hpp"

#include <algorithm>
#include <cmath>

#include "data/sample.hpp"
#include "fit/member_fit.hpp"
#include "fit/options.hpp"
#include "model/extremes.hpp"
#include "model/grouping.hpp"
#include "model/modes.hpp"
#include "model/predictor.hpp"
#include "model/rescaling.hpp"

namespace tenfill {
namespace {

using Kinds = std::vector<RescalingKind>;

/// The mean length, in nats, of a code that takes transformed values for draws from a Cauchy
/// distribution. It is short if the transform knows each value's level, and no outlier sways it.
double code_length(const TensorPart& part, const std::vector<Rescaling>& transform) {
  const LevelFinder level_of(transform);
  double length = 0;
  for (const Entry& entry : part.entries) {
    const Level level = level_of(part.cell(entry));
    const double value = level.to_view(entry.value);
    length += std::log(level.scale * (1 + value * value));
  }
  return length / static_cast<double>(part.entries.size());
}

/// Whether the step's groups have enough entries, on average, to be measured.
bool is_measurable(const Rescaling& step, const TensorPart& part) {
  constexpr std::size_t kLeastEntries = 8;
  return part.entries.size() >= kLeastEntries * count_groups(step.groups, sizes_of(part.labels));
}

/// The groupings that say much about the level of a value, the most telling first.
Kinds telling_groupings(const Context& context, const Parts& sample, const Rescaling& overall,
                        const std::optional<Timeline>& timeline) {
  constexpr double kLeastGain = 0.05;
  // Scales by a single mode keep the rank of a tensor, and those by series do not.
  constexpr double kSeriesPenalty = 1;
  const std::size_t modes = sample.train.modes();
  Kinds open;
  for (std::size_t mode = 0; mode < modes; ++mode) {
    if (!timeline || !is_time(*timeline, mode)) open.push_back({{mode}, true, true});
  }
  if (std::vector of_series = series_modes(modes, timeline); of_series.size() > 1)
    open.push_back({std::move(of_series), true, true});

  Kinds chosen;
  std::vector<Rescaling> transform;
  double length = code_length(sample.valid, {overall});
  while (!open.empty()) {
    std::vector<double> lengths;
    for (const RescalingKind& kind : open) {
      transform.push_back(measure_step(context, sample.train, transform, kind));
      const double penalty = kind.modes.size() > 1 ? kSeriesPenalty : 0;
      lengths.push_back(is_measurable(transform.back(), sample.train)
                            ? code_length(sample.valid, transform) + penalty
                            : INFINITY);
      transform.pop_back();
    }
    const auto best = open.begin() + (std::ranges::min_element(lengths) - lengths.begin());
    if (!(std::ranges::min(lengths) < length - kLeastGain)) break;
    chosen.push_back(*best);
    transform.push_back(measure_step(context, sample.train, transform, *best));
    length = code_length(sample.valid, transform);
    open.erase(best);
  }
  return chosen;
}

struct ViewErrors {
  double loss = 0;      ///< The RMSE or, under the absolute loss, the MAE.
  double relative = 0;  ///< The mean square of the errors, each in spreads of its own group.
  double lost = 0;      ///< The share of entries whose error is several such spreads.
};

/// Fits a small model to the sample through a transform of these kinds.
ViewErrors probe_view(const Context& context, const Parts& sample, const Kinds& kinds,
                      const std::vector<Rescaling>& levels, const TrainOptions& options) {
  constexpr std::size_t kRank = 7;
  constexpr std::size_t kIterations = 12;
  constexpr double kLostRelative = 4;
  constexpr double kMostRelative = 10;  // So that a wild value does not decide.
  View view = balanced_view(context, sample.train.with(sample.all_entries()));
  view.transform = measure_transform(context, sample.train, kinds);
  const TrainOptions short_fit = {.form = Form::kFull,
                                  .solver = Solver::kAls,
                                  .loss = options.loss,
                                  .weights = Weights::kEqual,
                                  .rank = kRank,
                                  .max_iterations = kIterations,
                                  .device = {Device::Kind::kCpu},
                                  .seed = options.seed};
  const Model model = make_model(sample.train.labels, {.dates = DateOrder::kNone},
                                 {fit_member({context}, sample, {view, true}, short_fit).member});

  const TensorPart& valid = sample.valid;
  const LevelFinder level_of(levels);
  const bool is_absolute = options.loss == Loss::kAbsolute;
  const double resolution = resolution_of(valid.entries);
  ViewErrors sums;
  const Buffer<Prediction> predictions = Predictor(model, valid.labels, context.threads)(valid);
  for (std::size_t n = 0; n < predictions.size(); ++n) {
    const double error = std::abs(double{predictions[n].value} - valid.entries[n].value);
    sums.loss += is_absolute ? error : error * error;
    const double relative = std::min(
        kMostRelative, error / std::max(resolution, level_of(valid.cell(valid.entries[n])).scale));
    sums.relative += relative * relative;
    sums.lost += relative > kLostRelative ? 1 : 0;
  }
  const auto count = static_cast<double>(valid.entries.size());
  return {is_absolute ? sums.loss / count : std::sqrt(sums.loss / count), sums.relative / count,
          sums.lost / count};
}

/// A gain for quiet groups may cost the loss a little, and a very large gain may cost it anything.
bool is_much_better(const ViewErrors& rival, const ViewErrors& ungrouped) {
  constexpr double kLargeGain = 3;
  constexpr double kMostLoss = 1.1;
  constexpr double kVeryLargeGain = 15;
  // Groups that are quiet only until their next spike would turn each spike into a huge number.
  constexpr double kMostStillLost = 0.02;
  const double gain = ungrouped.relative / rival.relative;
  return gain > kVeryLargeGain || (gain > kLargeGain && rival.loss < kMostLoss * ungrouped.loss &&
                                   rival.lost <= kMostStillLost);
}

Kinds choose_kinds(const Context& context, const Parts& sample,
                   const std::optional<Timeline>& timeline, const TrainOptions& options) {
  // Beyond this many spreads, an offset takes up the digits and the iterations that the signal
  // needs.
  constexpr double kLargeOffset = 10;
  constexpr double kMostLost = 0.005;
  const auto [lowest, highest] = value_range(context, sample.train.entries);
  if (lowest == highest) return {};
  const Rescaling overall = measure_step(context, sample.train, {}, {{}, true, true});
  Kinds ungrouped;
  if (allows_signs(options) && std::abs(overall.offsets[0]) > kLargeOffset * overall.scales[0])
    ungrouped = {{.offsets = true, .scales = false}};

  const Kinds centred = sample.valid.entries.empty()
                            ? Kinds()
                            : telling_groupings(context, sample, overall, timeline);
  if (centred.empty()) return ungrouped;
  const std::vector<Rescaling> levels = measure_transform(context, sample.train, centred);
  const ViewErrors ungrouped_errors = probe_view(context, sample, ungrouped, levels, options);
  if (ungrouped_errors.lost <= kMostLost) return ungrouped;

  // Scales alone leave non-negative values so, and with them the factors.
  Kinds scaled = centred;
  for (RescalingKind& kind : scaled) kind.offsets = false;
  std::vector<Kinds> rivals;
  if (lowest >= 0) rivals.push_back(scaled);
  if (allows_signs(options)) rivals.push_back(centred);
  Kinds best = ungrouped;
  double least = INFINITY;
  for (const Kinds& rival : rivals) {
    const ViewErrors errors = probe_view(context, sample, rival, levels, options);
    if (errors.relative < least && is_much_better(errors, ungrouped_errors)) {
      best = rival;
      least = errors.relative;
    }
  }
  return best;
}

}  // namespace

std::vector<RescalingKind> choose_rescalings(const Context& context, const Parts& parts,
                                             const std::optional<Timeline>& timeline,
                                             const TrainOptions& options) {
  constexpr std::size_t kSampleSize = 40'000;
  constexpr double kValidShare = 0.2;
  // One group that is far from all others must not be missed.
  const std::vector<Extreme> ends = extremes_of(context, parts.train, {});
  const std::array wanted = {ends.front().entry, ends.back().entry};
  TrainingData sample = {
      sample_of(context, parts.train, kSampleSize, wanted, options.seed), {kValidShare}, {0}};
  const Context alone = context.alone();
  const Parts sample_parts = hold_out(alone, sample, {}, {.seed = hash(options.seed, "view")});
  return choose_kinds(alone, sample_parts, timeline, options);
}

}  // namespace tenfill
