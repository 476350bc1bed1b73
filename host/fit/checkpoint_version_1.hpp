#pragma once

// All that is needed only to resume from a checkpoint of format version 1.

#include <cstdint>
#include <vector>

#include "fit/fit_state.hpp"
#include "fit/recipe.hpp"
#include "io/model_archive.hpp"

namespace tenfill {

/// Version 1 has one list in place of the fields, in an order that depends on the recipe. Throws
/// Fault.
Fields fields_of_version_1(const ModelReader& file, const Recipe& recipe);

/// The earliest files lack the arrays `valid_mae` and `search`. These give what they stand for.
std::vector<double> valid_maes_of_version_1(const ModelReader& file, std::size_t points);
Array<double> search_of_version_1(const ModelReader& file, std::size_t columns);

/// The earliest files of a fit that went on from a model have this fingerprint: that of the data
/// and the options, followed by the first parameters in place of the model.
std::uint64_t early_fingerprint(std::uint64_t of_data, std::span<const float> first_parameters);

/// Whether the options could lead to any file. Version 1 knew no views, so if its default search
/// left one for the values as they are, the fit must go on with those.
bool may_have_checkpoint(const CheckpointOptions& options);

}  // namespace tenfill
