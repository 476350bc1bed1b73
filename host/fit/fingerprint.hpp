#pragma once

#include <cstdint>
#include <span>

#include "problem.hpp"
#include "tenfill/train.hpp"

namespace tenfill {

/// A hash of the entries and of the settings that shape the model, whatever the number of threads
/// and ranks. The problem must have the method of the implied options. Checkpoints depend on it.
std::uint64_t fingerprint_of(const Problem& problem, const TrainOptions& options);

/// `print`, followed by the values.
std::uint64_t hash_floats(std::uint64_t print, std::span<const float> values);

/// Tells a model that is continued from any other.
std::uint64_t fingerprint_of(const Model& model);

}  // namespace tenfill
