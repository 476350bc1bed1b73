#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <vector>

#include "fit/fit_context.hpp"
#include "fit/fit_state.hpp"
#include "fit/recipe.hpp"
#include "runtime/stopwatch.hpp"

namespace tenfill {

/// What the search found of one candidate. One that did not fit into memory has no iterations.
struct Verdict {
  Candidate candidate;
  bool took_the_lead = false;
};

/// The checkpoint file of one run: the verdicts of its search, and the fit of the candidate in the
/// lead. It holds a fingerprint, so that no other run resumes from it or replaces it. In a team,
/// only rank 0 touches the file.
class Checkpoints {
 public:
  /// The run is known by any of `fingerprints`, and a new file gets the first. `shard` is that of
  /// its parameters. Throws InputError if the file is damaged, or another run's, and so does
  /// `load`.
  Checkpoints(const FitContext& context, CheckpointOptions options, Shard shard,
              const std::vector<std::uint64_t>& fingerprints);

  /// Whether there is a file of the run with this fingerprint.
  static bool exist(const Context& context, const CheckpointOptions& options,
                    std::uint64_t fingerprint);

  /// At first, those of the file. The search adds to them.
  std::vector<Verdict>& verdicts() { return verdicts_; }

  /// The fit in the file, which is of this recipe. Nothing without a file, or after the first call.
  std::optional<Snapshot> load(const Geometry& geometry, const Recipe& recipe);

  /// Ask after each round or candidate, with the reason to stop if there is one.
  bool is_due(std::optional<StopReason> stop) const;

  /// A failure leaves the last checkpoint whole, and is only a warning: the fit is worth more.
  void save(const Snapshot& snapshot, const Geometry& geometry);

  /// Whether the run goes on from a file of that version.
  bool is_of_version_1() const { return is_of_version_1_; }

  /// Empty unless the file was read or written.
  std::filesystem::path used_path() const { return used_ ? path_ : ""; }

  /// The iteration of the fit that was loaded, or 0.
  std::size_t resumed_at() const { return resumed_at_; }

  /// Throws InputError, saying why the file is of no use.
  [[noreturn]] void refuse(std::string_view cause) const;

 private:
  std::vector<Verdict> open(const std::vector<std::uint64_t>& fingerprints) const;

  CheckpointOptions options_;
  std::function<void(const std::string&)> on_warning_;
  Shard shard_;
  std::uint64_t fingerprint_ = 0;
  std::filesystem::path path_;
  std::vector<Verdict> verdicts_;
  Stopwatch since_saving_;
  std::size_t resumed_at_ = 0;
  bool is_to_load_ = false;
  bool is_of_version_1_ = false;
  bool used_ = false;
  bool warned_ = false;
};

}  // namespace tenfill
