#pragma once

#include <span>

#include "model/guesses.hpp"

namespace tenfill {

/// A weight for each held-out entry, under which they are like the missing cells: both in the
/// classes of their gaps and in those of their series. The shares are those of the missing cells.
Buffer<float> weigh_like_the_missing(Team& team, std::span<const Guess> held_out,
                                     std::span<const double> gap_shares,
                                     std::span<const double> swing_shares);

}  // namespace tenfill
