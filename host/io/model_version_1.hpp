#pragma once

// All that is particular to version 1 of the model file. It is the plain layout of version 2, for
// three modes and without negative numbers, except that it has the tuning only in its `meta`.

#include <string>

#include "tenfill/model.hpp"

namespace tenfill {

/// Whether a reader of version 1 would take the model rightly. Then it is saved as that.
bool fits_version_1(const Model& model);

/// Anyone may have written the text, so what is absent or out of range is left at its default.
Tuning tuning_of_version_1(const std::string& meta);

/// The model's meta, with what version 1 has no array for.
std::string meta_of_version_1(const Model& model);

/// Takes that out of the meta of a model that was just read, and completes its schema. A file
/// without it was read with every id by its value, and with bins in UTC. Throws Fault.
void adopt_version_1(Model& model);

}  // namespace tenfill
