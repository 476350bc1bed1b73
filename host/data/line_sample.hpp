#pragma once

#include <array>
#include <span>
#include <vector>

#include "data/cells.hpp"
#include "runtime/context.hpp"

namespace tenfill {

/// Entries among which a cell's neighbours along any mode can be looked up. A process alone has
/// them all. In a team, some rows of each axis are chosen, and every rank gets all their entries:
/// those lie on whole lines along the other two axes.
class LineSample {
 public:
  /// The entries must be in order, and outlive it.
  LineSample(const Context& context, const TensorPart& part);

  /// In order.
  std::span<const Entry> entries() const { return entries_; }

  /// Those whose lines along an axis are whole. They may lie in `room`.
  std::span<const Entry> along(std::size_t axis, Buffer<Entry>& room) const;

 private:
  std::array<std::vector<std::uint8_t>, kAxes> is_chosen_;  ///< Empty if no entry is left out.
  Buffer<Entry> gathered_;
  std::span<const Entry> entries_;
};

}  // namespace tenfill
