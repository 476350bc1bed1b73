#pragma once

#include "tenfill/team.hpp"

namespace tenfill {

/// Who does a piece of work: this process's threads, together with the other ranks of its team.
/// Neither changes a result by more than rounding. A function that takes a Context is one that all
/// ranks must call.
struct Context {
  int threads = 0;  ///< 0 for all available cores.
  Team& team = Team::alone();

  /// For work that each rank does by itself.
  Context alone() const { return {threads}; }
};

}  // namespace tenfill
