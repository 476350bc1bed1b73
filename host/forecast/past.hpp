#pragma once

// What the past of one series says of a later tick. Time repeats after a cycle, which is a day if
// it has a period, and else one tick. The *usual* value of a tick is the faded mean of the values
// whole cycles before it, and a residual is a value less the usual one.

#include <array>
#include <span>
#include <vector>

#include "correction/batch.hpp"

namespace tenfill {

class Past {
 public:
  /// The simple method is the last value.
  static constexpr GateShape kShape = {.proposals = 28, .inputs = 42, .has_simple_method = true};

  /// What is the same for all series.
  struct Setting {
    std::uint32_t cycle;
    std::uint32_t farthest;  ///< The longest horizon that the gate has learnt.
    float typical;           ///< A small share of the mean change from one value to the next.
  };

  explicit Past(const Setting& setting);

  /// For the next series.
  void clear();

  /// In order of time.
  void add(std::uint32_t tick, float value);

  /// Writes the proposals and the inputs of the batch's next cell, and returns the usual value,
  /// which they correct. There must be a value, and none after `origin`. `members` are the
  /// predictions of the factors for the ticks up to `origin`.
  float propose(std::uint32_t origin, std::uint32_t target, std::span<const float> members,
                Batch& batch) const;

  std::uint32_t last_tick() const { return last_tick_; }
  Range range_at(std::uint32_t target) const;

 private:
  static constexpr std::size_t kMemories = 5;

  /// The values at one place in the cycle, or in a week of cycles.
  struct Slot {
    float sum = 0, count = 0, last = 0;
    std::uint32_t day = 0;  ///< Of the last value, and so that to which the sums have faded.

    Slot on(std::uint32_t later_day) const;
    void add(std::uint32_t new_day, float value);
  };

  struct Usual {
    float daily, weekly;
    Slot slot;
  };

  enum Sum : std::uint8_t {
    kCount,
    kValues,
    kResiduals,
    kWeeklyResiduals,
    kUsualValues,
    kDrifts,  ///< Changes from one cycle to the next.
    kSizes,   ///< Of the residuals.
    kJumps,   ///< The sizes of the changes from one value to the next.
    kSumKinds
  };

  /// For each length of memory, from a tick or two up to some hundreds.
  using Sums = std::array<std::array<float, kSumKinds>, kMemories>;

  Sums faded_to(std::uint32_t tick) const;
  Usual usual_at(std::uint32_t tick, float otherwise) const;
  std::array<float, 3> means_of(std::span<const float> members, std::uint32_t target) const;

  Setting setting_;
  std::vector<Slot> of_days_, of_weeks_;
  std::vector<std::uint32_t> used_;  ///< The places in `of_weeks_` that have a value.
  Sums sums_{};
  std::size_t count_ = 0;
  std::uint32_t first_tick_ = 0, last_tick_ = 0;
  float last_ = 0, before_last_ = 0, lowest_ = 0, highest_ = 0;
};

}  // namespace tenfill
