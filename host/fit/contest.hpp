#pragma once

#include <optional>
#include <vector>

#include "fit/fit.hpp"
#include "fit/parameters.hpp"
#include "runtime/stopwatch.hpp"

namespace tenfill {

struct Choice {
  Candidate winner;
  std::vector<Candidate> candidates;  ///< Those that were tried.
  std::optional<Snapshot> snapshot;   ///< Where the winner's probe or the checkpoint ended.
  bool cut_short = false;             ///< By an interruption or by the time limit.
  TrainOptions options;               ///< Those of the winner.
};

struct ContestRules {
  std::size_t rounds;  ///< Of a probe.
  /// A probe ends early if it would not catch up with the leader at its pace in so many rounds.
  std::size_t pace_rounds = rounds / 2;
  /// A rival must gain this share, since it is chosen on the very entries that show the gain.
  double least_gain = 1e-3;
  double least_absolute_gain = 0;  ///< In the data's units.
  /// The mean of a few draws is far from what it will be, so its error counts as lower by this
  /// share.
  double lead_of_draws = 0;
  /// Whether level weights also win by the MAE, if they lose less than a standard error of the
  /// RMSE.
  bool breaks_ties_by_mae = false;
  bool spares_the_swarm = false;  ///< Whether kNag takes fixed settings.
};

/// Gives candidates a short fit each, and keeps that of the leader, which is the best on the
/// validation entries so far. A candidate that the checkpoints have a verdict on is not tried
/// again.
class Contest {
 public:
  /// `first` leads until one has been tried. All references must outlive it.
  Contest(const FitContext& context, const Problem& data, const RowSeeds& seeds,
          const TrainOptions& options, const ContestRules& rules, Checkpoints& checkpoints,
          const Candidate& first);

  /// Returns whether it took the lead. One that does not fit into memory is left out.
  bool try_out(Candidate candidate);

  const Candidate& leader() const { return leader_; }
  const std::vector<Candidate>& tried() const { return tried_; }
  const ContestRules& rules() const { return rules_; }
  Problem problem_of(const Candidate& candidate) const;

  Choice result() &&;

 private:
  TrainOptions options_for(const Candidate& candidate) const;
  Recipe recipe_for(const Candidate& candidate) const;
  double error_to_beat(const Candidate& candidate) const;
  bool may_win_by_mae(const Candidate& candidate) const;
  bool is_enough(const Candidate& candidate, std::span<const double> errors) const;
  double seconds() const;
  void set_clock(Snapshot& snapshot) const;
  void take_up_checkpoint();
  void save_checkpoint(std::optional<StopReason> stop);
  std::optional<Probe> run_probe(const Candidate& candidate);
  bool beats_the_leader(const Candidate& candidate, const Probe& rival,
                        const std::function<Buffer<float>()>& best_parameters) const;
  bool follow(const Verdict& verdict);

  FitContext context_;
  const Problem& data_;
  const RowSeeds& seeds_;
  const TrainOptions& options_;
  ContestRules rules_;
  Checkpoints& checkpoints_;
  Stopwatch stopwatch_;
  double earlier_seconds_ = 0;  ///< Of the run that left a checkpoint.
  std::size_t turns_ = 0;
  Candidate leader_;
  std::optional<Snapshot> best_;  ///< The leader's.
  std::vector<Candidate> tried_;
  bool cut_short_ = false;
};

}  // namespace tenfill
