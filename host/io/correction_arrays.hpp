#pragma once

// The arrays of a model's timeline and of its correction. The readers throw Fault.

#include <optional>

#include "io/model_archive.hpp"
#include "tenfill/model.hpp"

namespace tenfill {

/// An empty one has no arrays.
void write_calibration(const Calibration& calibration, const std::string& prefix,
                       ModelWriter& file);
Calibration read_calibration(const ModelReader& file, const std::string& prefix);

/// `counts` are those of the timeline's mode.
void write_timeline(const Timeline& timeline, const std::vector<std::uint32_t>& counts,
                    ModelWriter& file);

/// Sets the timeline of a model that has its modes, and the counts of that mode.
void read_timeline(const ModelReader& file, Model& model);

void write_correction(const Correction& correction, ModelWriter& file);
std::optional<Correction> read_correction(const ModelReader& file);

}  // namespace tenfill
