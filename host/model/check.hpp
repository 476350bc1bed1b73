#pragma once

// A Model is plain data that anyone can fill in, by hand or through a file. These say what is wrong
// with one, and give nothing if it is sound.

#include <optional>
#include <string>

#include "tenfill/model.hpp"

namespace tenfill {

using Flaw = std::optional<std::string>;

/// `sizes` are those of the modes.
Flaw find_flaw(const View& view, const std::vector<std::size_t>& sizes);

/// Looks at every label and number, except the observations.
Flaw find_flaw(const Model& model);

/// Throws InputError unless the model's arrays fit each other, so that it is safe to index them.
void check_sizes(const Model& model);

Flaw find_flaw(const std::vector<Rescaling>& transform, const std::vector<std::size_t>& sizes);

}  // namespace tenfill
