#pragma once

#include <optional>

#include "data/cells.hpp"
#include "runtime/context.hpp"
#include "tenfill/model.hpp"

namespace tenfill {

/// The time of these entries, which must be in order: the mode that the schema names or else the
/// one whose neighbours are most alike, with its period. Nothing if no mode is ordered.
std::optional<Timeline> find_timeline(const Context& context, const TensorPart& part,
                                      const Schema& schema);

}  // namespace tenfill
