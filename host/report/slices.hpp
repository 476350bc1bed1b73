#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "data/timeline.hpp"
#include "tenfill/text.hpp"

namespace tenfill::report {

/// A tick that has labels, and its ids in the modes of time.
struct TimeSlice {
  std::uint32_t tick;
  Cell ids;
};

inline std::vector<TimeSlice> slices_in_order(const Timeline& timeline) {
  std::vector<TimeSlice> slices;
  const std::size_t slots = timeline.slot_mode ? timeline.period : 1;
  for (std::size_t n = 0; n < timeline.ticks.size() * slots; ++n) {
    Cell ids{};
    ids[timeline.mode] = static_cast<std::uint32_t>(n / slots);
    if (timeline.slot_mode) ids[*timeline.slot_mode] = static_cast<std::uint32_t>(n % slots);
    slices.push_back({tick_of(timeline, ids), ids});
  }
  std::ranges::sort(slices, {}, &TimeSlice::tick);
  return slices;
}

inline std::string name_of_slice(const Model& model, const Timeline& timeline,
                                 const TimeSlice& slice) {
  const auto label = [&](std::size_t mode) {
    return printable(model.modes[mode].labels[slice.ids[mode]]);
  };
  return timeline.slot_mode ? label(timeline.mode) + ", " + label(*timeline.slot_mode)
                            : label(timeline.mode);
}

}  // namespace tenfill::report
