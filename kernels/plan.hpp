#pragma once

#include "problem.hpp"
#include "tenfill/settings.hpp"

namespace tenfill {

/// What a back end would take, known before anything is built. In floating point, since the tables
/// of a sparse tensor can have more than 2^64 cells.
struct Cost {
  double bytes = 0;
  double seconds = 0;  ///< A rough figure for one step, good for comparing paths and devices.

  friend Cost operator+(const Cost& a, const Cost& b) {
    return {a.bytes + b.bytes, a.seconds + b.seconds};
  }
};

struct Plan {
  Path path;  ///< Never kAuto.
  Cost cost;
};

/// The path where it does not depend on the device, and else `path`. Weights need the entries. An
/// alternating step differs between the paths, so there the data alone decide.
Path settle_path(const Problem& problem, Path path);

/// Resolves kAuto to the faster path if both fit into `memory` bytes, and else to the smaller one.
Plan choose_plan(Path path, const Cost& tables, const Cost& entries, double memory);

}  // namespace tenfill
