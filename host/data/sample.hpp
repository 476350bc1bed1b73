#pragma once

#include <cstdint>
#include <span>

#include "data/cells.hpp"
#include "runtime/context.hpp"

namespace tenfill {

/// A small tensor that is like the entries of all ranks, and is the same on each of them.
///
/// It has all entries of a random choice of ids, so it is as dense as the data are. The choice is
/// made for about `size` entries, and always has the ids of `wanted`. Of a
/// timeline it takes one stretch of whole days, around the first of those, so that cells keep their
/// neighbours.
Tensor sample_of(const Context& context, const TensorPart& part, std::size_t size,
                 std::span<const Entry> wanted, std::uint64_t seed,
                 const std::optional<Timeline>& timeline = {});

}  // namespace tenfill
