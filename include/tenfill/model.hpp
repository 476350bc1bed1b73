#pragma once

// A model is plain data. Its prediction for a cell is the mean of its members' predictions,
// corrected from the observed cells around it, and kept within its bounds. A member sees the data
// through a view, and holds three-way factors of that.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "tenfill/settings.hpp"
#include "tenfill/tensor.hpp"

namespace tenfill {

/// One kind of id, such as the user or the day.
struct Mode {
  std::vector<std::string> labels;
  std::vector<std::uint32_t> counts;  ///< The entries that trained each id; empty if not known.

  bool is_trained(std::size_t id) const { return counts.empty() || counts[id] > 0; }
};

/// The order of the cells in time. Time is counted in ticks, one for each slice, whether or not the
/// data have that slice. A period of ticks is called a day, and a place within it a slot.
struct Timeline {
  std::size_t mode = 0;
  std::vector<std::uint32_t> ticks;  ///< Of each id of that mode.
  std::size_t period = 0;            ///< 0 if time does not repeat.
  /// For time that came folded: the mode whose ids are the slots. `ticks` then counts days.
  std::optional<std::size_t> slot_mode;

  friend bool operator==(const Timeline&, const Timeline&) = default;
};

/// The part of a time that a group stands for.
enum class Fold : std::uint8_t { kNone, kDay, kSlot };

/// Divides the cells into groups by their ids in some modes. Without a mode there is one group, and
/// with one there is a group for each id, unless that mode is a time that is folded.
struct Groups {
  std::vector<std::size_t> modes;  ///< In rising order.
  /// With several modes, the combinations of ids that have a group: sorted, and 0 in other modes.
  std::vector<Cell> combinations;
  Fold fold = Fold::kNone;
  std::vector<std::uint32_t> of_times;  ///< If it is folded, the day or the slot of each id.

  friend bool operator==(const Groups&, const Groups&) = default;
};

/// Turns a value y into (y - offset) / scale, by the numbers of its cell's group. Each list has one
/// more at the end, for a cell that is in no group.
struct Rescaling {
  Groups groups;
  std::vector<double> offsets, scales;
};

/// How a member sees the data: as a three-way tensor, with values that factors can fit.
struct View {
  /// The rows of each axis. Every mode is in exactly one, but a folded time is in two.
  std::array<Groups, kAxes> axes;
  std::vector<Rescaling> transform;  ///< Applied one after the other.
  bool takes_root = false;           ///< Whether the square root of the result is fitted.
};

/// z(i, j, k) = U_i.V_j + U_i.W_k + V_j.W_k  +  sum over r of A_ir B_jr C_kr  +  a_i + b_j + c_k.
/// Each array has a row for each row of its axis, and is row-major.
struct Factors {
  std::size_t pairwise_rank = 0, cp_rank = 0;      ///< 0 for a term that is left out.
  std::array<std::vector<float>, kAxes> pairwise;  ///< U, V and W.
  std::array<std::vector<float>, kAxes> cp;        ///< A, B and C.
  std::array<std::vector<float>, kAxes> biases;    ///< a, b and c; empty without biases.
  /// The entries that trained each row; empty if not known. A row with none is the mean row.
  std::array<std::vector<std::uint32_t>, kAxes> counts;

  Form form() const {
    if (cp_rank == 0) return Form::kPairwise;
    return pairwise_rank == 0 ? Form::kCp : Form::kFull;
  }

  /// Of each term that it has.
  std::size_t term_rank() const { return std::max(pairwise_rank, cp_rank); }

  bool has_biases() const { return !biases[0].empty(); }

  bool is_trained(std::size_t axis, std::size_t row) const {
    return counts[axis].empty() || counts[axis][row] > 0;
  }

  friend bool operator==(const Factors&, const Factors&) = default;
};

/// How strongly kAls holds rows to their axis's mean: for each axis, its pairwise factors, its bias
/// and its three-way factors.
using Strengths = std::array<std::array<double, 3>, kAxes>;

/// What a fit that goes on from a member needs to know of the one that made it.
struct Tuning {
  bool is_signed = false;  ///< Whether the factors may be negative.
  Loss loss = Loss::kSquared;
  Weights weights = Weights::kEqual;
  std::optional<double> lambda;
  std::optional<Strengths> strengths;  ///< Only kAls and kBayes have them.
  /// On validation, in the data's units. Far larger errors on new entries show a change in the
  /// data.
  std::optional<double> valid_mae, valid_nmae;
  std::optional<std::size_t>
      chosen_on;          ///< How many entries the data had when all this was chosen.
  bool is_drawn = false;  ///< Whether kBayes made the factors.

  friend bool operator==(const Tuning&, const Tuning&) = default;
};

struct Member {
  View view;
  Factors factors;
  Tuning tuning;
};

inline constexpr double kUnbounded = std::numeric_limits<double>::infinity();

struct Bounds {
  double lowest = -kUnbounded, highest = kUnbounded;
  bool are_given = false;  ///< By the user, and so kept when the model is updated.

  bool any() const { return std::isfinite(lowest) || std::isfinite(highest); }
};

/// The entries that a model was trained on, laid out as in a Tensor with the model's labels.
struct Observations {
  Buffer<Entry> entries;
  std::vector<Cell> prefixes;
  std::filesystem::perms readers = std::filesystem::perms::all;
  WideText wide_text;
  /// After training in a team, the entries that other ranks hold. Each has a stretch of the list.
  std::size_t elsewhere = 0;
};

/// A way to lay out cells as a matrix, so that a cell can be estimated from the others of its
/// column.
struct Direction {
  enum class Kind : std::uint8_t {
    kMode,    ///< A row for each id of one mode.
    kSeries,  ///< A row for each combination of ids of the panel's modes.
    kDays,
    kSlots,  ///< Without a period, a row for each slice.
  };
  Kind kind;
  std::size_t mode = 0;  ///< For kMode.

  friend bool operator==(const Direction&, const Direction&) = default;
};

/// How errors were spread on entries that the model had not seen. Cells are classed by a number,
/// such as their prediction, and each class has the quantiles of its errors.
struct Calibration {
  /// Quantile n is that of the probability 1 / (1 + exp(8 - n / 4)).
  static constexpr std::size_t kQuantiles = 65;

  std::vector<float> edges;      ///< Between the classes, in rising order.
  std::vector<float> quantiles;  ///< Of the value less the prediction. Empty if nothing is known.
};

/// A network with one hidden layer, which weighs the proposals for a cell by its circumstances.
/// Both matrices are row-major, and have the biases in their last column.
struct Gate {
  std::size_t hidden = 0;       ///< 0 if every cell gets the same weights.
  std::vector<float> first;     ///< A row for each hidden unit.
  std::vector<float> second;    ///< A row for each proposal, and one for the log2 of the spread.
  bool keeps_to_range = false;  ///< Whether an estimate stays near the range of its series' values.
  /// Estimates below this give way to the low level of their series. 0 if none do.
  float low_end = 0;
  Calibration calibration;  ///< Of errors in units of the spread, classed by its log2.
};

/// How the members' mean is corrected from the observations. See docs/gaps.md.
struct Correction {
  std::vector<Rescaling> transform;      ///< To the units that it works in.
  std::size_t series_along = 0;          ///< Without a timeline, the mode that stands in for time.
  std::vector<std::size_t> panel_modes;  ///< The short modes, across which series are compared.
  std::vector<Direction> directions;
  bool looks_beside =
      false;  ///< Whether a cell is compared with those of the panels next to its own.
  std::size_t solver_steps = 0;  ///< By which a direction allows for a column's missing cells.
  Gate gate;
  std::vector<Index> wild;  ///< The observations that it ignores, in order.
};

struct Model {
  std::vector<Mode> modes;
  std::vector<Member> members;
  Bounds bounds;
  std::optional<Observations> observations;
  Schema schema;            ///< How its data were read.
  std::string meta = "{}";  ///< A JSON object for people: the settings and the scores.
  std::optional<Timeline> timeline;
  std::optional<Correction> correction;  ///< It needs the observations.
  /// For cells that no gate predicts, classed by the prediction: first for those whose ids are all
  /// known, then for an unknown id in each mode. Empty if nothing validated the model.
  std::vector<Calibration> calibrations;

  Labels labels() const;

  /// Whether it is no more than one set of factors, each of whose axes is a mode or is spare.
  bool is_plain() const;

  /// Whether it knows its errors well enough to give intervals.
  bool has_intervals() const;
};

struct Prediction {
  float value;
  bool known;  ///< Whether the model has seen all the ids.
};

/// Where a value is expected. It holds the prediction, and lies within the model's bounds.
struct Interval {
  float lower, upper;
};

/// Errors in the data's units. A score that is undefined for the entries at hand is NaN.
struct Scores {
  std::size_t entries = 0;
  std::size_t unknown = 0;  ///< Entries with an id that the model has not seen.
  double rmse = 0;
  double mae = 0;
  double nmae = 0;  ///< MAE over the mean of |value|.
  double mre = 0;   ///< The median of |error / value|, over the entries whose value is not 0.
  double npre = 0;  ///< The 90th percentile of the same.
  /// As in the Tensor that was scored, if it was one of its own and not split off.
  std::optional<std::size_t> missing, merged;
};

/// One prediction for each cell. An id that the model has not seen takes the mean of its axis's
/// rows, unless it is a time that can be interpolated or forecast. Here and elsewhere, `threads` =
/// 0 means all available cores.
std::vector<Prediction> predict(const Model& model, const Queries& queries, int threads = 0);

Scores evaluate(const Model& model, const Tensor& tensor, int threads = 0);

/// The scores as one JSON object, with null for NaN.
std::string to_json(const Scores& scores);

/// A JSON object with the keys on how the tensor was read added, as `train --json` has them.
std::string with_notes(const std::string& json, const Tensor& tensor);

}  // namespace tenfill
