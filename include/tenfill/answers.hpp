#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tenfill/model.hpp"

// Questions to a model. A slice is given as the labels of each mode that it spans. A `level` is the
// share of the values that intervals are to hold, such as 0.9. All of these throw InputError.

namespace tenfill {

struct ReadyParts;

/// A model, with what its answers have in common: the tables of its ids, its correction and its
/// forecaster. Each is made by the first question that needs it, and kept. A Model converts to one,
/// which then serves a single question; for many, keep it. Any number of threads may share it.
class ReadyModel {
 public:
  /// The model must outlive it, and must not change.
  ReadyModel(const Model& model);  // NOLINT(google-explicit-constructor)

  /// With a GPU for large calls, or under Device::Kind::kCuda for all. They then throw DeviceError
  /// if it cannot be used. Its answers differ from the CPU's by rounding.
  ReadyModel(const Model& model, Device device);

  const Model& model() const;
  const ReadyParts& parts() const { return *parts_; }

 private:
  friend class Predictor;
  std::shared_ptr<const ReadyParts> parts_;
};

/// The label that a user means by `text` in a mode of the model: that very label if there is one,
/// the trained id that is last in time for "latest", the slice after that for "next", and else
/// what `text` would match in a table.
std::string label_for(const ReadyModel& ready, std::size_t mode, std::string_view text);

/// All trained ids of the mode if `text` is "each", unless that is an id too.
std::optional<std::vector<std::string>> labels_for_each(const ReadyModel& ready, std::size_t mode,
                                                        std::string_view text);

/// A sentence on those of `labels` that match an id of the model only by value; empty if none does.
std::string note_on_spellings(const Model& model, const Labels& labels);

/// Some cells, and what a model says of each.
struct Answers {
  Labels labels;
  std::vector<Cell> cells;  ///< As places in `labels`.
  std::vector<Prediction> predictions;
  std::vector<Interval> intervals;  ///< Empty unless a level was given.
  std::size_t unknown = 0;  ///< The cells that have an unknown id, other than a time in the future.
};

/// `predict`, with intervals if there is a level.
Answers answer(const ReadyModel& ready, Queries queries, std::optional<double> level,
               int threads = 0);

Scores evaluate(const ReadyModel& ready, const Tensor& tensor, int threads = 0);

inline constexpr std::size_t kMostForecastSteps = 100'000;

/// Every series that has a value, for each of the next `steps` slices.
Answers forecast(const ReadyModel& ready, std::size_t steps, std::optional<double> level = {},
                 int threads = 0);

struct RankOptions {
  std::size_t count = 10;
  bool highest = false;
  /// Leaves out the cells that were observed. At a time that the model has no entry for, and in
  /// data such as ratings, where a series has hardly more than one value, it leaves out observed
  /// series.
  bool only_unseen = false;
  std::optional<double> level;
  int threads = 0;
};

/// For each combination of the slice's ids in the other modes, the cells along `mode` that have the
/// lowest or highest predictions, the best first. Ids of `mode` that were never trained are left
/// out.
Answers rank(const ReadyModel& ready, Labels slice, std::size_t mode,
             const RankOptions& options = {});

struct RankedCell {
  Cell cell;  ///< Within the slice.
  Prediction prediction;
};

/// One such ranking. `slice` must have one label in every mode but `mode`.
std::vector<RankedCell> top(const ReadyModel& ready, const Labels& slice, std::size_t mode,
                            std::size_t count, bool highest);

struct AnomalyOptions {
  std::size_t count = 20;
  double level = 0.9;
  int threads = 0;
};

/// Values that the model did not expect, the most unexpected first.
struct Anomalies {
  Answers expected;
  std::vector<float> values;
  /// How far each is from its prediction, in distances from that to the end of its interval.
  std::vector<float> scores;
};

/// Among the model's own observations, each of which is judged without itself.
Anomalies anomalies(const ReadyModel& ready, const AnomalyOptions& options = {});

/// Among other entries, which are judged by what `predict` gives for their cells.
Anomalies anomalies(const ReadyModel& ready, const Tensor& entries,
                    const AnomalyOptions& options = {});

struct FillReport {
  std::size_t cells = 0;
  std::size_t observed = 0;           ///< Cells that kept their value.
  std::size_t left_out = 0;           ///< Entries of `observed` that lie outside the slice.
  std::filesystem::path labels_file;  ///< Empty for CSV, which has the labels in it.
  std::size_t unknown = 0;  ///< Of a wide table, the gaps whose series or time has no value at all.
};

/// Where the labels are listed of a file that has only row numbers.
inline std::filesystem::path labels_beside(std::filesystem::path path) {
  return path += ".labels.csv";
}

/// Where `fill` lists the labels of a `.tns` or `.npy`; empty for any other name.
std::filesystem::path labels_file_for(const std::filesystem::path& path);

/// Streams every cell of `slice` to `path`, with its value in `observed` or else among the model's
/// observations, and its prediction if it is in neither. The name decides the format: `.tns`,
/// `.npy`, `.tsv` or else CSV, gzipped with `.gz`. In the last two, the model of a wide table gives
/// that table back. Only an earlier output of `fill` is replaced. With a level, the format must be
/// CSV or `.tsv`, and there is a row for each cell in any case.
FillReport fill(const ReadyModel& ready, const Labels& slice, const Tensor& observed,
                const std::filesystem::path& path, int threads = 0,
                std::optional<double> level = {});

}  // namespace tenfill
