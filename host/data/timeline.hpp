#pragma once

// From the labels of a mode to ticks, and from cells to their places in time.

#include <optional>
#include <string>
#include <vector>

#include "tenfill/model.hpp"

namespace tenfill {

/// In days, whatever the period is that counts as one.
inline constexpr std::uint32_t kWeek = 7;

/// Gives each label its tick, with empty ticks where slices are absent. Dates also give the period.
/// Nothing if the labels have no order.
std::optional<Timeline> timeline_of(const Labels& labels, std::size_t mode);

/// The timeline for other labels, under which the ids that both have keep their slots.
std::optional<Timeline> carry_over(const Timeline& timeline, const Labels& from, const Labels& to);

/// From tick 0 to the end of the last day.
std::size_t count_ticks(const Timeline& timeline);

/// The place of a cell in time. Its ids in the modes of time must be known.
inline std::uint32_t tick_of(const Timeline& timeline, const Cell& cell) {
  const std::uint32_t tick = timeline.ticks[cell[timeline.mode]];
  if (!timeline.slot_mode) return tick;
  return tick * static_cast<std::uint32_t>(timeline.period) + cell[*timeline.slot_mode];
}

inline bool is_time(const Timeline& timeline, std::size_t mode) {
  return mode == timeline.mode || mode == timeline.slot_mode;
}

/// Whether one mode of time can be spread over two axes, of days and of slots.
inline bool can_fold(const Timeline& timeline) {
  return timeline.period != 0 && !timeline.slot_mode;
}

/// The day or the slot of a tick; without a fold, the tick itself.
inline std::uint32_t folded(std::uint32_t tick, Fold fold, std::size_t period) {
  if (fold == Fold::kNone) return tick;
  const auto slots = static_cast<std::uint32_t>(period);
  return fold == Fold::kDay ? tick / slots : tick % slots;
}

Groups folded_groups(const Timeline& timeline, Fold fold);

/// Places other times among `labels`, which are those of the timeline's mode. Both must outlive it.
class TimeFinder {
 public:
  TimeFinder(const Timeline& timeline, const std::vector<std::string>& labels);

  /// Between two labels, a time has a tick with a fraction, and after the last it has the nearest
  /// later tick. It has NaN before the first, and so has a label that is no such time.
  std::vector<double> operator()(const std::vector<std::string>& others) const;

 private:
  double tick_of(double key) const;

  const Timeline& timeline_;
  const std::vector<std::string>& labels_;
  std::vector<double> keys_;        ///< Empty if the labels have no order.
  std::vector<std::uint32_t> ids_;  ///< In order of time.
  double step_;
};

/// The last id in time that has entries. `times` is the timeline's mode.
std::uint32_t latest_id(const Timeline& timeline, const Mode& times);

/// The last tick of that id, after which all is future.
std::uint32_t origin_of(const Timeline& timeline, const Mode& times);

/// The distance from one tick to the next, in the keys of these labels. They must have an order.
struct TickLength {
  explicit TickLength(const std::vector<std::string>& labels);

  double length;
  int months = 0;  ///< If it is so many months of the calendar, and `length` is only their mean.
};

}  // namespace tenfill
