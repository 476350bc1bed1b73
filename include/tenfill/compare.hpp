#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tenfill/train.hpp"

// The paper's experiment: its models side by side, under cross-validation.

namespace tenfill {

/// A preset, or nothing for tenfill's own default.
using Contender = std::optional<Preset>;

/// "m1" to "m5", or "auto".
std::string name_of(const Contender& contender);

struct CompareOptions {
  std::vector<Contender> contenders = {Preset::kM1, Preset::kM2, Preset::kM3, Preset::kM4,
                                       Preset::kM5};
  /// Each entry is tested in one fold, and two ninths of the rest validate: 70/20/10 with ten
  /// folds. A single fold has those shares too.
  std::size_t folds = 10;
  std::size_t repeats = 1;  ///< Each has the next seed, and so other folds and another start.
  TrainOptions train;       ///< What all fits share.
  std::function<void(const Contender&, std::size_t fit, std::size_t fits)> on_fit;
};

/// Errors are on the paper's scale, on which the largest value is 5.
struct Comparison {
  struct Run {
    std::size_t repeat, fold;
    double rmse, mae;  ///< On the fold's test entries.
    double iterations;
    double seconds;  ///< Of the fit, with its tuning.
  };
  struct Spread {
    double mean, deviation;  ///< The standard deviation is NaN for a single run.
  };
  struct Result {
    Contender contender;
    std::vector<Run> runs;
    std::vector<HistoryPoint> history;  ///< Of the first run.

    Spread spread(double Run::* figure) const;
  };

  std::vector<std::size_t> shape;
  std::size_t entries = 0, folds = 0, repeats = 0;
  double scale = 1;  ///< What errors in the data's units were multiplied by.
  std::string device;
  std::vector<Result> results;
};

/// Throws InputError for a setting out of range.
void validate(const CompareOptions& options);

/// Throws InputError and DeviceError.
Comparison compare(const Tensor& tensor, const CompareOptions& options);

std::string to_text(const Comparison& comparison);
std::string to_json(const Comparison& comparison);

/// A page that needs no other file. `name` is what it calls the data.
std::string to_html(const Comparison& comparison, std::string_view name);

}  // namespace tenfill
