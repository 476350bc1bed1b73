#pragma once

#include <memory>

#include "tenfill/team.hpp"

namespace tenfill {

class CorrectionDevice;

/// Who does a piece of work: this process's threads, together with the other ranks of its team.
/// Neither changes a result by more than rounding. A function that takes a Context is one that all
/// ranks must call.
struct Context {
  int threads = 0;  ///< 0 for all available cores.
  Team& team = Team::alone();
  std::shared_ptr<const CorrectionDevice> device;  ///< One that may correct cells, if any.

  /// For work that each rank does by itself.
  Context alone() const { return {threads, Team::alone(), device}; }
};

}  // namespace tenfill
