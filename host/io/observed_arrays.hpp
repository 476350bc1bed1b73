#pragma once

// The observations in a model file. Sorted entries come in series that differ only in the last id,
// so the other ids are stored once for each series. Dense data then take 5 or 6 bytes an entry.

#include "io/model_archive.hpp"
#include "tenfill/model.hpp"
#include "tenfill/team.hpp"

namespace tenfill {

/// The observations must last until the file is saved.
void write_observations(Team& team, const Observations& observations,
                        const std::vector<Mode>& modes, ModelWriter& file);

/// 0 if the file has none. Throws Fault.
std::size_t count_observations(const ModelReader& file);

/// Throws Fault unless they are sorted, within the modes, and finite.
Observations read_observations(const ModelReader& file, const std::vector<Mode>& modes,
                               int threads);

}  // namespace tenfill
