#include "fit/fallback.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "model/grouping.hpp"
#include "model/rescaling.hpp"

namespace tenfill {
namespace {

double error_of(const auto& scores, Loss loss) {
  return loss == Loss::kAbsolute ? scores.mae : scores.rmse;
}

std::pair<Baseline, double> better_baseline(const Baselines& baselines, Loss loss) {
  const double mean = error_of(baselines.mean, loss);
  const double pair_mean = error_of(baselines.pair_mean, loss);
  return {pair_mean < mean ? Baseline::kPairMean : Baseline::kMean, std::min(mean, pair_mean)};
}

}  // namespace

std::optional<Baseline> clearly_better(const Baselines& baselines, const Scores& scores,
                                       Loss loss) {
  constexpr double kLeastMargin = 0.02;
  const double margin = std::max(kLeastMargin, 1 / std::sqrt(static_cast<double>(scores.entries)));
  const auto [baseline, error] = better_baseline(baselines, loss);
  return error_of(scores, loss) > (1 + margin) * error ? std::optional(baseline) : std::nullopt;
}

Member means_member(const Context& context, const TensorPart& part,
                    const std::optional<Timeline>& timeline, const Member& fitted,
                    Baseline baseline) {
  const auto modes = baseline == Baseline::kPairMean ? series_modes(part.modes(), timeline)
                                                     : std::vector<std::size_t>();
  return {.view = {fitted.view.axes, {mean_offsets(context, part, modes)}},
          .factors = {.counts = count_rows(context, part, fitted.view)},
          .tuning = {.is_signed = true, .loss = fitted.tuning.loss}};
}

std::string loss_to_baseline(const TrainReport& report) {
  const std::optional<Scores>& scores = report.test ? report.test : report.valid;
  if (!scores || !report.baselines || report.model.members.front().rank == 0) return "";
  // An update may be scored on a handful of its new entries, which say nothing of the model.
  constexpr std::size_t kLeastOfUpdate = 30;
  if (report.continuation && scores->entries < kLeastOfUpdate) return "";
  const Loss loss = report.options.loss.value_or(Loss::kSquared);
  const auto [baseline, error] = better_baseline(*report.baselines, loss);
  // A difference that the figures would hardly show is none, nor is one between two exact answers.
  constexpr double kLeastExcess = 1.001;
  constexpr double kRounding = 1e-5;
  if (!(error_of(*scores, loss) > kLeastExcess * error) || scores->nmae < kRounding) return "";
  return fmt::format("the model is worse than the {} baseline: its {} {} is {:.5g} against {:.5g}",
                     baseline == Baseline::kPairMean ? "pair-mean" : "mean",
                     report.test ? "test" : "validation", loss == Loss::kAbsolute ? "MAE" : "RMSE",
                     error_of(*scores, loss), error);
}

}  // namespace tenfill
