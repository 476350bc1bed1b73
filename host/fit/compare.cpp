#include "tenfill/compare.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "tenfill/error.hpp"

namespace tenfill {
namespace {

TrainOptions options_for(const CompareOptions& options, const Contender& contender,
                         std::size_t repeat) {
  TrainOptions train = options.train;
  train.preset = contender;
  train.seed += repeat;
  train.refit = false;
  train.checkpoint = {};
  train.holdout = train.holdout.value_or(Holdout::kCells);  // All must have the same folds.
  return train;
}

TrainingData fold_of(const Tensor& tensor, std::size_t fold, std::size_t folds) {
  constexpr double kPapersFolds = 10;
  const double test = 1 / (folds > 1 ? static_cast<double>(folds) : kPapersFolds);
  return {.tensor = tensor,
          .valid = {(1 - test) * 2 / 9},
          .test = {test},
          .rotation = static_cast<double>(fold) * test};
}

std::vector<HistoryPoint> rescaled(std::vector<HistoryPoint> history, double scale) {
  for (HistoryPoint& point : history) {
    point.train_rmse *= scale;
    if (point.valid_rmse) *point.valid_rmse *= scale;
    if (point.valid_mae) *point.valid_mae *= scale;
  }
  return history;
}

}  // namespace

void validate(const CompareOptions& options) {
  constexpr std::size_t kMost = 1000;
  for (const auto& [option, count] :
       {std::pair{"⟦folds⟧", options.folds}, {"⟦repeats⟧", options.repeats}}) {
    if (count < 1 || count > kMost)
      throw InputError(fmt::format("{} must be from 1 to {}, not {}", option, kMost, count));
  }
  if (options.contenders.empty()) throw InputError("⟦presets⟧ names nothing to compare");
  for (const Contender& contender : options.contenders) {
    if (std::ranges::count(options.contenders, contender) > 1) {
      throw InputError(fmt::format("⟦presets⟧ names {} twice", name_of(contender)));
    }
    validate(options_for(options, contender, 0));
  }
}

Comparison compare(const Tensor& tensor, const CompareOptions& options) {
  constexpr double kTopOfScale = 5;
  validate(options);
  float largest = 0;
  for (const Entry& entry : tensor.entries) largest = std::max(largest, std::abs(entry.value));
  // No fit depends on the unit, so it is enough to scale the errors.
  const double scale = largest > 0 ? kTopOfScale / largest : 1;
  Comparison comparison = {sizes_of(tensor.labels), tensor.entries.size(), options.folds,
                           options.repeats, scale};
  for (const Contender& contender : options.contenders) comparison.results.push_back({contender});

  const std::size_t runs = options.repeats * options.folds;
  std::size_t fits = 0;
  for (std::size_t run = 0; run < runs; ++run) {
    const std::size_t repeat = run / options.folds;
    const std::size_t fold = run % options.folds;
    for (Comparison::Result& result : comparison.results) {
      if (options.on_fit)
        options.on_fit(result.contender, fits++, runs * comparison.results.size());
      const TrainReport report = train(fold_of(tensor, fold, options.folds),
                                       options_for(options, result.contender, repeat))
                                     .report;
      if (!report.test) {
        throw InputError(fmt::format(
            "fold {} of {} has no test entries; the data are too few for so many ⟦folds⟧", fold + 1,
            options.folds));
      }
      result.runs.push_back({repeat, fold, scale * report.test->rmse, scale * report.test->mae,
                             static_cast<double>(report.iterations),
                             report.seconds.fit + report.seconds.correction});
      if (run == 0) result.history = rescaled(report.history, scale);
      comparison.device = report.device;
    }
  }
  return comparison;
}

}  // namespace tenfill
