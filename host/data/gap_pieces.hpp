#pragma once

#include <cstdint>
#include <vector>

#include "data/gaps.hpp"

namespace tenfill {

/// Draws pieces that are shaped like the gaps of a profile, and that cover about `share` of the
/// entries. Sets `marks` to `mark` for the entries in them. The draw depends on no value.
void mark_gap_pieces(const TensorPart& part, const GapProfile& profile, double share,
                     std::uint64_t seed, std::uint8_t mark, std::span<std::uint8_t> marks,
                     int threads);

}  // namespace tenfill
