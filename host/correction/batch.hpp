#pragma once

#include <functional>
#include <vector>

#include "correction/base.hpp"
#include "data/series.hpp"
#include "proposals.hpp"

namespace tenfill {

/// Where the missing values of a series can be expected, to judge by its own.
struct Range {
  float lowest = -INFINITY, highest = INFINITY;
  float low_level = NAN;  ///< See low_end.hpp.
  float least = NAN;      ///< Its lowest value, if it has enough to show its sign.
};

/// The range of so many values, with a margin that is wider if they are few, and none if they are
/// too few. `further` adds to the margin, as a share of the range.
Range range_around(float lowest, float mean, float highest, std::size_t count, float further = 0);

/// The proposals for some cells, ready for a gate.
struct Batch {
  using Use = std::function<void(Batch&)>;

  struct Asked {
    std::uint64_t key;
    Point<std::uint32_t> query;
    Level level;
    float base;          ///< What the proposals would correct, in the level's units.
    float observed;      ///< In those units too; NaN if the cell is missing.
    Range range;         ///< Of its series, likewise.
    float widening = 1;  ///< What multiplies the spread that the gate gives it.
  };

  explicit Batch(const GateShape& gate_shape)
      : shape(gate_shape), proposals(shape.proposals), inputs(shape.inputs) {}

  GateShape shape;
  std::size_t count = 0;
  std::array<Asked, kBatchCells> cells;
  std::vector<Lanes> proposals, inputs;
  std::vector<Lanes> scratch;        ///< For whoever takes the batch.
  const Weighed* weighed = nullptr;  ///< From a device, in place of the proposals and the inputs.
};

/// What the gate makes of it, unless a device has worked that out already.
Weighed weigh(const Gate& gate, Batch& batch);

/// The unit of a cell's spread: the root of the mean square of its proposals.
float size_of(const Batch& batch, std::size_t cell);

/// The spread that a gate's last output stands for.
inline float spread_of(float size, float log_spread) {
  constexpr float kMostLog = 30;
  return size * quick_exp2(std::clamp(log_spread, -kMostLog, kMostLog));
}

}  // namespace tenfill
