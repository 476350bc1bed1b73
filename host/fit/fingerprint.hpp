#pragma once

// Hashes that tell one run from any other, so that none resumes from another's checkpoint. Stored
// checkpoints depend on them.

#include <cstdint>
#include <span>

#include "problem.hpp"
#include "tenfill/train.hpp"

namespace tenfill {

/// Of the entries, and of the implied options that shape the model. It is the same for any number
/// of threads and ranks.
std::uint64_t fingerprint_of(const Problem& data, const TrainOptions& options, int threads);

/// Of factors that a fit goes on from.
std::uint64_t fingerprint_of(const Factors& factors);

/// `print`, followed by the values.
std::uint64_t hash_floats(std::uint64_t print, std::span<const float> values);

}  // namespace tenfill
