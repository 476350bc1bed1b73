#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tenfill/answers.hpp"
#include "tenfill/model.hpp"
#include "tenfill/settings.hpp"
#include "tenfill/team.hpp"
#include "tenfill/tensor.hpp"

namespace tenfill {

inline constexpr std::size_t kMaxParticles = 64;
inline constexpr double kDefaultTolerance = 5e-4;

/// Entries kept out of training: those given, which never train, or else a share of the data.
struct HeldOut {
  double share = 0.1;  ///< 0 for none.
  std::optional<Tensor> given;
};

struct TrainingData {
  Tensor tensor;
  HeldOut valid;  ///< Tunes and stops.
  HeldOut test;   ///< Is only ever scored.
  /// A model to go on from. If it has observations, the tensor is added to those. Only entries that
  /// it cannot have trained on are split off. See "Continuing" in docs/commands.md.
  std::optional<Model> start;
  /// Moves the split round by this share of the entries. The folds of a cross-validation are one
  /// test share apart.
  double rotation = 0;
};

/// The adopted model after one round of iterations. Errors are in the data's units or, if
/// the member's view has scales, in those of the view.
struct HistoryPoint {
  std::size_t iteration = 0;
  double seconds = 0;                ///< Since the fit began.
  double train_rmse = 0;             ///< At the point from which the last update was computed.
  std::optional<double> valid_rmse;  ///< Over the entries whose ids all occur in training.
  double lambda = 0;  ///< For kAls, the geometric mean of the strengths of shrinkage.
  double momentum = 0;
  std::optional<double> valid_mae;
};

/// A fit saves its state now and then, and when interrupted. The same fit, run again, resumes from
/// the file and ends with the model of an uninterrupted one. The caller removes the file.
struct CheckpointOptions {
  std::filesystem::path path;  ///< Empty for none.
  /// Whether `path` is only a stem, to which a fingerprint of the data and the settings is added.
  /// Such a checkpoint is written only once the fit has run for `seconds`.
  bool automatic = false;
  double seconds = 60;
};

/// A model that was tried out for a few iterations, before one was chosen.
struct Candidate {
  Form form;
  std::size_t rank;
  Solver solver;
  Weights weights;
  std::size_t iterations = 0;
  double valid_error = 0;     ///< The RMSE or, under the absolute loss, the MAE.
  bool is_on_sample = false;  ///< Whether it was fitted and scored on only a part of the entries.
};

/// What is kAuto or not given is chosen on validation, as docs/method.md says. Giving or implying
/// a form or a solver asks for a plain model, which is only factors of the values as they are.
struct TrainOptions {
  std::optional<Preset> preset;  ///< Sets the form, the solver and the biases.
  Form form = Form::kAuto;
  Solver solver = Solver::kAuto;
  std::optional<Loss> loss;  ///< kSquared unless given.
  Weights weights = Weights::kAuto;
  std::optional<Extrapolation> extrapolation;  ///< kProjected for kAls, and else kGeometric.
  std::optional<std::size_t> rank;  ///< Of each term. kDefaultRank, unless the form is chosen too.
  bool bias = true;
  std::optional<double> lambda;          ///< Searched or learnt unless given.
  std::optional<double> momentum;        ///< Searched unless given.
  std::optional<std::size_t> particles;  ///< 5 for kNag and 1 for kMu unless given.
  std::size_t max_iterations = 1000;
  /// The share by which validation must keep improving; 0 never stops. kDefaultTolerance unless
  /// given, and ten times that in a fit that goes on from a model.
  std::optional<double> tolerance;
  std::optional<double> max_seconds;
  bool refit = true;  ///< After scoring, take in the entries that were split off.
  Device device;
  Path path = Path::kAuto;
  int threads = 0;
  std::uint64_t seed = 0;
  std::optional<Holdout> holdout;  ///< Unless given, kCells for a plain model and else kGaps.
  std::optional<std::size_t> run_length;  ///< The slices of kRuns, or of kFuture.
  CheckpointOptions checkpoint;
  bool diagnose = false;  ///< Whether to fill in the report's diagnostics.
  std::function<void(const std::string&)> on_warning;
  std::function<void(const Candidate&)> on_candidate;    ///< Called before each one is tried.
  std::function<void(const HistoryPoint&)> on_progress;  ///< Called for each point of the history.
  std::function<bool()> interrupted;  ///< Asked after each round; true keeps the best model so far.
  std::optional<Bounds> bounds;       ///< Of the predictions. Unless given, the data show them.
  bool factors_only = false;          ///< Leaves out the observations, and so the correction.
  /// With Form::kCp and no rank: takes the least rank that validation needs, and not kDefaultRank.
  bool chooses_rank = false;
};

enum class StopReason : std::uint8_t { kConverged, kMaxIterations, kMaxSeconds, kInterrupted };

struct BaselineScores {
  double rmse = 0;
  double mae = 0;
};

struct Baselines {
  BaselineScores mean;       ///< The mean training value.
  BaselineScores pair_mean;  ///< The mean of each series, or `mean` for one without entries.
  /// Along time, if there is one: the line between a cell's neighbours, and the earlier of them.
  std::optional<BaselineScores> interpolation, last_value;
  /// For a future that was held out, if time has a period: the last value at that time of day or,
  /// if that does better, of the week. `season` is so many slices.
  std::optional<BaselineScores> seasonal;
  std::size_t season = 0;
};

/// The scores on those held-out entries that lie in gaps of some length, or that far in the future.
struct GapScores {
  std::size_t shortest, longest;  ///< In slices. Both are 0 for a series without any value.
  std::size_t entries;
  std::optional<double> share;  ///< Of the cells that are really missing, if gaps were held out.
  BaselineScores model, interpolation, last_value;
  std::optional<BaselineScores> seasonal;
};

/// Where the scored model errs: on the test entries or, without any, on validation or training.
struct Diagnostics {
  struct Pair {
    float actual, predicted;
  };
  struct IdErrors {
    std::size_t entries = 0;
    double rmse = 0, mae = 0;
    /// The MAE of the simple method that is best for this id; NaN if the data have no time.
    double simple_mae = NAN;
  };
  static constexpr double kLevel = 0.9;
  static constexpr std::size_t kAnomalies = 10;

  std::vector<Pair> sample;                ///< A few thousand at most.
  std::vector<std::vector<IdErrors>> ids;  ///< By the model's modes and ids.
  std::optional<double> coverage;  ///< The share of the values that lay within intervals of kLevel.
  /// The few least expected values: of all, or of those entries alone if the data are large.
  Anomalies anomalies;
  bool has_judged_all = false;
  /// Unless the data have gaps in time: for each mode, the errors of the mean of each of its ids.
  std::vector<BaselineScores> id_means;
};

/// A value so far from all others that the factors were fitted without it.
struct WildValue {
  std::vector<std::string> ids;
  float value;
};

/// What a member is, without its numbers.
struct MemberSummary {
  struct Rescaled {
    std::vector<std::size_t> modes;  ///< Those whose ids make up the groups.
    bool offsets, scales;            ///< Whether it has any other than 0, and than 1.
  };
  Form form;
  std::size_t rank;  ///< 0 for a member that only predicts means.
  bool is_signed;
  std::array<std::vector<std::size_t>, kAxes> axes;  ///< The modes of each.
  std::vector<Rescaled> transform;
  bool folds_time = false;  ///< Into days and slots.
  bool takes_root = false;
};

MemberSummary summarise(const Member& member);

/// What a model is, without its numbers.
struct ModelSummary {
  struct Time {
    std::size_t mode, period;
    std::optional<std::size_t> slot_mode;
  };
  std::vector<MemberSummary> members;
  std::optional<Time> time;
  std::optional<std::vector<Direction>> correction;  ///< Nothing if it has none.
  Bounds bounds;
};

ModelSummary summarise(const Model& model);

struct TrainReport {
  TrainOptions options;  ///< As they applied: with what was chosen, or set by a continued model.
  std::vector<Candidate> candidates;   ///< Empty if there was nothing to choose.
  std::optional<Strengths> strengths;  ///< In the units of the member's view.
  ModelSummary model;
  std::vector<WildValue> wild_values;
  std::size_t observations = 0;  ///< The entries that the model holds.
  Schema schema;
  ReadNotes notes;  ///< Of the training data.
  std::vector<std::size_t> shape;
  struct {
    std::size_t train = 0, valid = 0, test = 0;
    std::size_t missing = 0, merged = 0;  ///< As in Tensor, for the training data.
  } entries;
  std::string device;         ///< "cpu" or "cuda:N".
  std::string device_reason;  ///< Why Device::Kind::kAuto chose the CPU; otherwise empty.
  Path path = Path::kAuto;    ///< The one that ran.
  std::size_t iterations = 0;
  std::size_t best_iteration = 0;  ///< The one whose model was kept.
  double lambda = 0;               ///< At the best iteration.
  StopReason stop_reason = StopReason::kConverged;
  std::size_t refit_iterations = 0;  ///< Entries that were split off are scored before the refit.
  struct {
    double read = 0;  ///< Left to the caller, who adds it to `total` too.
    double prepare = 0, fit = 0, correction = 0, score = 0, refit = 0, total = 0;
  } seconds;
  std::optional<Scores> valid;
  std::optional<Scores> test;
  std::optional<Baselines> baselines;  ///< On the test entries or, without any, on validation.
  std::vector<GapScores> by_gap;       ///< On the same entries, if the data have a time.
  std::vector<HistoryPoint> history;  ///< Of the first member, as are the other figures of the fit.
  std::size_t run_length = 0;         ///< 0 unless runs or the future were held out.
  struct Continuation {
    std::vector<std::size_t> new_ids;  ///< For each mode.
    /// For each mode, the ids whose rows stayed as they were, since the data lack their old
    /// entries.
    std::vector<std::size_t> kept_ids;
    std::size_t new_entries = 0;  ///< Those that the model's observations lack, or have otherwise.
    bool started_afresh = false;  ///< Whether the old factors were given up for a new fit.
    bool is_quick = false;        ///< Whether it took only a few steps, and held nothing out.
    bool follows = true;  ///< Whether the model fits the new entries about as it did the old.
  };
  std::optional<Continuation> continuation;
  std::filesystem::path checkpoint;  ///< The file that was written or resumed from, if any.
  std::size_t resumed_at = 0;        ///< The iteration of the checkpoint that was resumed from.
  Diagnostics diagnostics;
  struct Teamwork {
    struct Rank {
      std::size_t entries, rows, threads;  ///< Its training entries, and its rows of the cut axis.
      Team::Traffic traffic;               ///< During `seconds.fit`.
    };
    std::size_t axis;  ///< The one that was cut.
    std::vector<Rank> ranks;
  };
  std::optional<Teamwork> teamwork;  ///< For a team of several ranks.

  Candidate fitted() const {
    return {options.form, options.rank.value_or(0), options.solver, options.weights};
  }
};

struct TrainResult {
  Model model;
  TrainReport report;
};

/// Throws InputError for a setting out of range. `train` checks too; this fails before any reading.
void validate(const TrainOptions& options);

/// Splits, fits, scores and refits. One seed gives one model on one device, whatever the number of
/// threads. Throws InputError and DeviceError. In a team, every rank passes the same labels and
/// options, and cells that no other rank has. Each gets the model with a part of the
/// observations, which `save_model` puts together; with `diagnose`, rank 0 gets them all.
TrainResult train(TrainingData data, const TrainOptions& options, Team& team = Team::alone());

/// The same as with `data.start`, for a model that the caller keeps. It spares a copy of that.
TrainResult train_from(const Model& start, TrainingData data, const TrainOptions& options);

/// A plain model of the same data, which holds none of them: the model's own factors if those give
/// its predictions, and else new ones that are fitted to its observations. Throws InputError if it
/// has none, or has more than three modes.
Model plain_model(Model model, int threads = 0);

/// The report as one JSON object, as `tenfill train --json` prints it for a model saved to
/// `output`.
std::string to_json(const TrainReport& report, const std::filesystem::path& output = {});

/// A page that needs no other file. `name` is what it calls the data. It needs the diagnostics.
std::string to_html(const TrainResult& result, std::string_view name);

/// About the most memory that `train` needs on the CPU, the tensor included.
double training_bytes(const Tensor& tensor, const TrainOptions& options);

}  // namespace tenfill
