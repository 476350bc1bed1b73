#pragma once

// What the ends of the data's range show: values that are wild, and bounds at which values pile up.

#include <span>
#include <vector>

#include "data/cells.hpp"
#include "runtime/context.hpp"
#include "tenfill/train.hpp"

namespace tenfill {

struct ValueRange {
  float lowest = INFINITY, highest = -INFINITY;
};

/// Of the entries of all ranks.
ValueRange value_range(const Context& context, std::span<const Entry> entries);

/// Leaves out the wild values at both ends of a sorted list. They are about 2% at most, beyond a
/// gap that is ten times the range of all the others. `sorted` may be only the ends of `count`
/// values.
std::span<const double> tame_part(std::span<const double> sorted, std::size_t count);

/// An entry, and its value as a transform shows it.
struct Extreme {
  double value;
  Entry entry;
};

/// The few lowest and the few highest of the entries of all ranks, in rising order.
std::vector<Extreme> extremes_of(const Context& context, const TensorPart& part,
                                 const std::vector<Rescaling>& transform);

/// The entries whose transformed values are wild, in order. Far values that gather at one id, as
/// those of a service that is down do, confirm each other and are not among them.
std::vector<Entry> wild_entries(const Context& context, const TensorPart& part,
                                const std::vector<Rescaling>& transform);

/// An end of the range is a bound if values that are not wild pile up at it, as they do at five
/// stars. Without that, the only bound is 0, for data that have no negative value.
Bounds bounds_of(const Context& context, std::span<const Entry> entries,
                 std::span<const WildValue> wild = {});

/// The least step between two of the values, or of a sample: 1 for counts. No error below that
/// means anything.
double resolution_of(std::span<const Entry> entries);

/// The earlier bounds, but for one that these values pass. That gives way to `otherwise`.
Bounds bounds_unless_passed(const Bounds& earlier, const ValueRange& values,
                            const Bounds& otherwise);

}  // namespace tenfill
