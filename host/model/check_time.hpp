#pragma once

#include "model/check.hpp"

namespace tenfill {

/// Whether the timeline fits modes of these sizes.
Flaw find_flaw(const Timeline& timeline, const std::vector<std::size_t>& sizes);

/// Whether the timeline, the members and the correction fit each other. Each member must be sound.
Flaw flaw_in_time(const Model& model);

/// Whether the view has the modes of time alone on their axes, and rescales by none of them.
bool keeps_time_apart(const View& view, const Timeline& timeline);

}  // namespace tenfill
