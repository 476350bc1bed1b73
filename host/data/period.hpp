#pragma once

#include "data/cells.hpp"
#include "tenfill/model.hpp"

namespace tenfill {

/// The ticks after which the series repeat themselves, or 0.
std::size_t find_period(const TensorPart& part, const Timeline& timeline, int threads);

}  // namespace tenfill
