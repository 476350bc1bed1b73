#pragma once

#include <memory>
#include <span>
#include <vector>

#include "problem.hpp"
#include "tenfill/buffer.hpp"
#include "tenfill/settings.hpp"

// The seam between the one training loop and the back ends. The loop decides which steps to try; a
// back end owns the data layout and the parameter sets, and returns only errors.

namespace tenfill {

/// One set of parameters in a back end's memory. It is of use only to the back end that made it.
class Parameters {
 public:
  Parameters() = default;
  Parameters(const Parameters&) = delete;
  Parameters& operator=(const Parameters&) = delete;
  virtual ~Parameters() = default;
};

/// The scalars of one step. With x the look-ahead point, n a row's count, and the slope s of the
/// prediction in x, the sums over a row's entries are  top = sum w y s,  bottom = sum w yhat s, and
///
///     next = max(floor, x (top / (bottom + lambda n x))^(1 / root))    or, given a rate,
///     next = max(floor, x + rate (top - bottom - lambda n x) / n).
///
/// A row that is frozen or has no entries stays at x.
struct Update {
  Extrapolation extrapolation = Extrapolation::kGeometric;
  float momentum = 0;
  float lambda = 0;
  unsigned root = 1;  ///< 1, 2 or 3.
  float floor = 0;
  float rate = 0;
  float smoothing = 1;  ///< Of Weighting::kAbsolute.
};

/// What an alternating step adds to the loss for each parameter x of one axis and column, where
/// `weight` is the sum of w over the entries of its row:
///
///     strength (x - mean)^2 + weight (curvature x^2 + 2 pull x).
struct Prior {
  float mean = 0, strength = 0, curvature = 0, pull = 0;
};

/// Turns an alternating step into a draw from the posterior. Once a row is solved, each of its
/// parameters x moves by  deviation / sqrt(the diagonal of its equations),  up or down at random.
struct Draw {
  float deviation = 0;  ///< The opposite one gives the opposite moves.
  std::uint64_t seed = 0;
  float share = 1;  ///< The weight of the result in the mean of the draws.
};

struct Step {
  const Parameters* current;
  const Parameters* previous;
  Parameters* next;  ///< May be `previous`, but not `current`.
  Update update;
  std::span<const Prior> priors;  ///< [axis][column of the stride], for an alternating step.
  // A back end's steps must all have these or all lack them. With them, `previous` is the mean of
  // the earlier draws, and the update has no momentum.
  const Parameters* centres = nullptr;  ///< What each parameter adds to the mean of its prior.
  Parameters* mean = nullptr;           ///< Gets the new mean, which is what is scored.
  Draw draw;
};

/// Steps that run one after the other. The result of the last one is scored.
using Trial = std::vector<Step>;

/// Sums over entries, with r = y - yhat in the problem's unit. The last two are defined only for
/// the training entries, and a plain problem's training errors need only have the first.
struct Errors {
  double squared = 0;   ///< r^2
  double absolute = 0;  ///< |r|
  double weighted = 0;  ///< w r^2
  double weight = 0;    ///< w

  Errors& operator+=(const Errors& other) {
    *this = {squared + other.squared, absolute + other.absolute, weighted + other.weighted,
             weight + other.weight};
    return *this;
  }
};

/// Sums over the trained rows of one axis and column, after an alternating step.
struct Moments {
  struct Sums {
    double offset = 0;       ///< x - the prior's mean
    double square = 0;       ///< The square of that.
    double uncertainty = 0;  ///< 1 / the diagonal of the row's equations; 0 in a frozen row.
  };
  Sums by_row;
  Sums by_entry;  ///< Each row counts as often as it has entries.

  Moments& operator+=(const Moments& other) {
    const auto sum = [](const Sums& a, const Sums& b) {
      return Sums{a.offset + b.offset, a.square + b.square, a.uncertainty + b.uncertainty};
    };
    *this = {sum(by_row, other.by_row), sum(by_entry, other.by_entry)};
    return *this;
  }
};

struct Outcome {
  Errors train;                  ///< At the point from which the last update was computed.
  Errors valid;                  ///< Of the last step's result.
  std::vector<Moments> moments;  ///< Laid out as the priors are.
};

/// The passes that make up a trial. They may only queue their work.
class Passes {
 public:
  virtual ~Passes() = default;

  /// Finds the look-ahead point.
  virtual void extrapolate(const Step& step) = 0;

  /// Sums top and bottom over the training entries, at the look-ahead point.
  virtual void accumulate(const Step& step) = 0;

  /// In a team, adds the other ranks' sums to those of the shared rows.
  virtual void sum_over_team() = 0;

  /// Writes `step.next`. In a plain problem, the prediction has degree 2 in the factors and 1 in
  /// the biases, so by Euler's theorem the sums also give the training error:
  ///
  ///     sum (y - yhat)^2 = sum y^2 + sum over parameters of x (bottom - 2 top) / degree.
  virtual void apply(const Step& step) = 0;

  /// Sums the errors of the last result over the validation entries.
  virtual void score() = 0;
};

inline void run_passes(Passes& passes, const Trial& trial) {
  for (const Step& step : trial) {
    passes.extrapolate(step);
    passes.accumulate(step);
    passes.sum_over_team();
    passes.apply(step);
  }
  passes.score();
}

class Backend {
 public:
  virtual ~Backend() = default;

  /// A set whose values are undefined. It must not outlive the back end.
  virtual std::unique_ptr<Parameters> allocate() = 0;

  /// Host values are laid out as the problem's Geometry says.
  virtual void upload(std::span<const float> values, Parameters& to) = 0;
  virtual Buffer<float> download(const Parameters& from) = 0;

  /// Whether several trials in one call gain anything. If not, the loop passes them one by one, and
  /// keeps only the best so far, which takes fewer sets.
  virtual bool overlaps_trials() const = 0;

  /// Runs the trials, concurrently if it can, and waits. No trial may write what another one uses.
  virtual std::vector<Outcome> run(std::span<const Trial> trials) = 0;
};

}  // namespace tenfill
