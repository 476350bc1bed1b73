#pragma once

// A model is plain data. Its prediction for a cell is the mean of its members' predictions, kept
// within its bounds. A member sees the data through a view, and holds three-way factors of that.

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

/// Divides the cells into groups by their ids in some modes. Without a mode there is one group, and
/// with one there is a group for each id.
struct Groups {
  std::vector<std::size_t> modes;  ///< In rising order.
  /// With several modes, the combinations of ids that have a group: sorted, and 0 in other modes.
  std::vector<Cell> combinations;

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
  std::array<Groups, kAxes> axes;    ///< The rows of each axis. Every mode is in exactly one.
  std::vector<Rescaling> transform;  ///< Applied one after the other.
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
  std::optional<Strengths> strengths;  ///< Only kAls has them.
  /// On validation, in the data's units. Far larger errors on new entries show a change in the
  /// data.
  std::optional<double> valid_mae, valid_nmae;
  std::optional<std::size_t>
      chosen_on;  ///< How many entries the data had when all this was chosen.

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
};

struct Model {
  std::vector<Mode> modes;
  std::vector<Member> members;
  Bounds bounds;
  std::optional<Observations> observations;
  Schema schema;            ///< How its data were read.
  std::string meta = "{}";  ///< A JSON object for people: the settings and the scores.

  Labels labels() const;

  /// Whether it is no more than one set of factors, each of whose axes is a mode or is spare.
  bool is_plain() const;
};

struct Prediction {
  float value;
  bool known;  ///< Whether the model has seen all the ids.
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
/// rows. Here and elsewhere, `threads` = 0 means all available cores.
std::vector<Prediction> predict(const Model& model, const Queries& queries, int threads = 0);

Scores evaluate(const Model& model, const Tensor& tensor, int threads = 0);

/// The scores as one JSON object, with null for NaN.
std::string to_json(const Scores& scores);

/// A JSON object with the keys on how the tensor was read added, as `train --json` has them.
std::string with_notes(const std::string& json, const Tensor& tensor);

}  // namespace tenfill
