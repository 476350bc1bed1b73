#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "tenfill/buffer.hpp"
#include "tenfill/names.hpp"

// A linear classifier: minimise f(w) = mean of max(0, 1 - y x.w) subject to |w|_1 <= radius.

namespace tenfill::hinge {

/// Beyond this size, the square of a value or a radius could overflow.
inline constexpr double kLargestNumber = 1e100;

/// Sparse rows. Row n has the values [starts[n], starts[n + 1]), in ascending columns.
struct Examples {
  std::vector<std::uint64_t> features;  ///< The index of each column, ascending.
  std::vector<double> labels;           ///< One for each row; NaN if it has none.
  Buffer<std::size_t> starts = {0};
  Buffer<std::uint32_t> columns;
  Buffer<double> values;
};

/// Predicts the larger class where x.w + intercept > 0, and the smaller one elsewhere.
struct Model {
  std::array<double, 2> classes{};      ///< Ascending.
  std::vector<std::uint64_t> features;  ///< Those with a weight, ascending.
  std::vector<double> weights;
  std::string meta = "{}";  ///< A JSON object: the settings and the outcome.
  double intercept = 0;
};

/// The paper's adaptive heavy-ball, then its baselines.
enum class Method : std::uint8_t {
  kAhb,
  kPsg,
  kHb,
  kNag,
  kEma,
  kAdagrad,
  kRmsprop,
  kAdam,
  kAmsgrad,
  kNadam,
  kAdamnc
};

inline constexpr std::size_t kFullBatch = SIZE_MAX;

struct Progress {
  double radius = 0;
  bool choosing_radius = false;
  std::size_t steps = 0;
  double objective = 0;
  double lower_bound = 0;
};

/// With both `alpha` and `steps`, the bare method runs: exactly that many steps, and no pruning.
struct Options {
  std::optional<double> radius;  ///< Unless given, it is chosen, and an intercept is fitted too.
  Method method = Method::kAhb;
  std::optional<double> alpha;       ///< Unless given, each feature gets one that suits its scale.
  std::optional<std::size_t> batch;  ///< Rows in a step.
  std::optional<std::size_t> steps;  ///< The most steps.
  double gap = 1e-3;                 ///< Stops once f(w) is proven to be this near the optimum.
  int threads = 0;
  std::uint64_t seed = 0;
  std::function<void(const Progress&)> on_progress;
  std::function<bool()> interrupted;  ///< True keeps the best weights so far.
};

enum class StopReason : std::uint8_t { kCertified, kMaxSteps, kStalled, kInterrupted };

struct Scores {
  std::size_t rows = 0;
  double accuracy = 0;
  double loss = 0;  ///< The mean hinge loss.
};

struct RadiusTrial {
  double radius = 0;
  Scores held_out;
};

struct Report {
  std::size_t rows = 0, features = 0, values = 0;
  double radius = 0;
  std::vector<RadiusTrial> trials;  ///< Empty if the radius was given.
  std::size_t batch = 0;
  std::size_t steps = 0;
  std::size_t newton_steps = 0;  ///< Of the interior-point finish; 0 if none was needed.
  StopReason stop_reason = StopReason::kCertified;
  double objective = 0;    ///< Of the returned weights.
  double lower_bound = 0;  ///< On the optimum.
  bool certified = false;  ///< Whether the two are within the gap.
  double l1_norm = 0;
  std::size_t nonzeros = 0;
  double intercept = 0;
  std::uint64_t first_feature = 0, last_feature = 0;  ///< The least and the greatest index.
  double accuracy = 0;                                ///< On the training rows.
  struct {
    double read = 0;  ///< Left to the caller, who adds it to `total` too.
    double prepare = 0, search = 0, fit = 0, total = 0;
  } seconds;
};

struct Result {
  Model model;
  Report report;
};

/// Throws InputError for a setting out of range. `train` checks too; this fails before any reading.
void validate(const Options& options);

/// The rows must have exactly two labels. One seed gives one model, whatever the number of threads
/// and the order of the rows. Throws InputError.
Result train(const Examples& examples, const Options& options);

/// x.w + intercept for each row. Features that the model lacks count as 0.
std::vector<double> decision_values(const Model& model, const Examples& examples, int threads = 0);

inline double class_of(const Model& model, double decision_value) {
  return model.classes[decision_value > 0 ? 1 : 0];
}

/// Nothing unless every label is one of the model's classes.
std::optional<Scores> evaluate(const Model& model, const Examples& examples, int threads = 0);

/// The report as one JSON object, as `tenfill hinge train --json` prints it.
std::string to_json(const Options& options, const Report& report,
                    const std::optional<Scores>& test = {},
                    const std::filesystem::path& output = {});

enum class Labels : std::uint8_t { kTwoClasses, kAny };

/// Reads a LIBSVM file, plain or packed, in UTF-8 or the encoding named. Throws InputError.
Examples read_libsvm(const std::filesystem::path& path, Labels labels, int threads = 0,
                     const std::string& encoding = {});

/// LIBSVM counts features from 1, and scikit-learn from 0. This adds `shift` to every index.
/// Without one, it throws InputError if the rows show that they count otherwise than the model
/// does.
void align_features(const Model& model, Examples& examples, std::optional<int> shift);

/// These work as their namesakes in tenfill/io.hpp do.
void save_model(const Model& model, const std::filesystem::path& path);
std::filesystem::path save_model_as_new(const Model& model, const std::filesystem::path& stem);
Model load_model(const std::filesystem::path& path);

}  // namespace tenfill::hinge

namespace tenfill {

template <>
inline constexpr auto kNames<hinge::Method> = std::to_array<std::string_view>(
    {"ahb", "psg", "hb", "nag", "ema", "adagrad", "rmsprop", "adam", "amsgrad", "nadam", "adamnc"});
template <>
inline constexpr auto kNames<hinge::StopReason> =
    std::to_array<std::string_view>({"certified", "max_steps", "stalled", "interrupted"});

}  // namespace tenfill
