#pragma once

#include <functional>
#include <vector>

#include "data/series.hpp"
#include "runtime/context.hpp"

namespace tenfill {

/// Each rank sends copies of its series `lent_to(rank)` to each other rank, which adds them to its
/// values. If no series was spread over several ranks, a rank's own points stay in front.
void borrow_series(const Context& context, const SeriesKeys& keys, SeriesValues& values,
                   const std::function<std::vector<SeriesRange>(std::size_t rank)>& lent_to);

}  // namespace tenfill
