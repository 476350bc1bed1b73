#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <vector>

#include "problem.hpp"
#include "runtime/stopwatch.hpp"
#include "tenfill/train.hpp"

namespace tenfill {

/// A fit between two rounds.
struct Snapshot {
  std::array<Buffer<float>, 3> sets;  ///< The current, the previous and the best parameters.
  std::vector<HistoryPoint> history;
  std::vector<std::uint64_t> words;  ///< The bits of every other number, in the fit's own order.
};

/// What the search found of one candidate. One that did not fit into memory has no iterations.
struct Verdict {
  Candidate candidate;
  bool took_the_lead = false;
};

/// The model that a fit continues.
struct Origin {
  const Model* model;
  /// The checkpoints of 0.1.0 have a fingerprint of these in its place, and are still taken up.
  std::span<const float> start;
};

/// The checkpoint file of one run: the verdicts of its search, and the fit of the candidate in the
/// lead. It holds a fingerprint, so that no other run resumes from it or replaces it. In a team,
/// only rank 0 touches the file.
class Checkpoints {
 public:
  /// Takes the implied options. Throws InputError if the file is damaged, or another run's, and so
  /// does `load`.
  Checkpoints(const Problem& problem, const TrainOptions& options,
              const std::optional<Origin>& origin);

  /// At first, those of the file. The search adds to them.
  std::vector<Verdict>& verdicts() { return verdicts_; }

  /// The fit in the file, which has this geometry. Nothing without a file, or after the first call.
  std::optional<Snapshot> load(const Geometry& geometry);

  /// Ask after each round or candidate, with the reason to stop if there is one.
  bool is_due(std::optional<StopReason> stop) const;

  /// A failure leaves the last checkpoint whole, and is only a warning: the fit is worth more.
  void save(const Snapshot& snapshot, const Geometry& geometry);

  /// Empty unless the file was read or written.
  std::filesystem::path used_path() const { return used_ ? path_ : ""; }

  /// The iteration of the fit that was loaded, or 0.
  std::size_t resumed_at() const { return resumed_at_; }

  /// Throws InputError, saying why the file is of no use.
  [[noreturn]] void refuse(std::string_view cause) const;

 private:
  std::vector<Verdict> open(std::uint64_t earlier_fingerprint) const;

  CheckpointOptions options_;
  std::function<void(const std::string&)> on_warning_;
  Shard shard_;
  std::uint64_t fingerprint_ = 0;
  std::filesystem::path path_;
  std::vector<Verdict> verdicts_;
  Stopwatch since_saving_;
  std::size_t resumed_at_ = 0;
  bool is_to_load_ = false;
  bool used_ = false;
  bool warned_ = false;
};

}  // namespace tenfill
