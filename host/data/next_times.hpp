#pragma once

#include <string>
#include <vector>

#include "tenfill/model.hpp"

namespace tenfill {

/// The labels of so many slices after the latest that has entries, spelt like that one. Slots that
/// are empty on every day, such as a shop's closed hours, are passed over. `times` is the
/// timeline's mode. Throws InputError if its labels do not show how they go on.
std::vector<std::string> next_times(const Timeline& timeline, const Mode& times, std::size_t count);

}  // namespace tenfill
