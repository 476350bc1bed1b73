#pragma once

// The gaps of the data: how long they are, and which series share them. A cell in the middle of a
// lost day is much harder to fill than one between two readings. So an honest test hides pieces of
// the same shapes, and weighs its errors by how common each shape is among the missing cells.

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "data/series.hpp"
#include "runtime/context.hpp"

namespace tenfill {

/// Gaps are classed by length, in powers of two: 1, 2 to 3, 4 to 7 and so on. The last class is for
/// a series that has no value at all. A second set of classes is for blackouts, in which no series
/// has a value.
inline constexpr std::size_t kGapLengths = 33;
inline constexpr std::size_t kWholeSeries = kGapLengths - 1;
inline constexpr std::size_t kGapClasses = 2 * kGapLengths;

/// Numbers the ticks without those slots that are empty on every day, such as the hours in which a
/// shop is closed. Nothing is missing there.
class OpenTicks {
 public:
  OpenTicks() = default;
  OpenTicks(const std::vector<std::uint64_t>& has_value, std::size_t period);

  /// For a closed tick, the number of the next open one.
  std::uint32_t number_of(std::uint32_t tick) const { return before_[tick]; }
  bool is_open(std::uint32_t tick) const { return before_[tick + 1] != before_[tick]; }
  std::uint32_t count() const { return before_.back(); }

  /// The open ticks of a day; 0 without a period.
  std::uint32_t period() const { return period_; }

 private:
  std::vector<std::uint32_t> before_;
  std::uint32_t period_ = 0;
};

/// Says what gap a cell lies in.
class GapFinder {
 public:
  /// Each rank of the team gives the series that it has.
  GapFinder(Team& team, const SeriesValues& values, const Timeline& timeline);

  const OpenTicks& open() const { return open_; }
  bool is_blackout(std::uint32_t tick) const { return blackouts_[tick] != 0; }
  std::uint32_t blackout_length(std::uint32_t tick) const { return blackouts_[tick]; }

  /// The open ticks from the value before `tick` to the one after it, both left out. `next` is the
  /// place among the series' points of the one after.
  std::uint32_t length(std::span<const TimedValue> points, std::size_t next) const;

  /// Of the gap of this length that a tick lies in, in a series that has a value.
  std::size_t class_of(std::uint32_t length, std::uint32_t tick) const;

 private:
  OpenTicks open_;
  std::uint32_t first_, end_;             ///< Of the ticks that the labels span.
  std::vector<std::uint32_t> blackouts_;  ///< For each tick, the length of its blackout, or 0.
};

/// A kind of piece to hold out.
struct GapShape {
  double share = 0;          ///< Of the missing cells.
  std::uint32_t length = 1;  ///< In open ticks; 0 for a whole series.
  /// A bit for each mode whose ids all lack their values together. That is every mode in a
  /// blackout, and that of the variables when a whole site is down.
  std::uint32_t shared_modes = 0;
};

struct GapProfile {
  Timeline timeline;
  SeriesKeys keys;
  OpenTicks open;
  /// Those of this rank that have a value. Only their lengths still count.
  std::vector<SeriesRange> series;
  std::size_t series_count = 0;  ///< On all ranks.
  std::uint32_t ticks = 0;       ///< The open ones at which a series could have a value.
  std::vector<GapShape> shapes;  ///< Empty if no cell is missing.
  std::array<double, kGapClasses> by_class{};  ///< The share of the missing cells in each class.
};

/// Nothing if the series are too short to have gaps, as those of ratings are. Each series must be
/// on one rank, and the shapes do not depend on which.
std::optional<GapProfile> profile_gaps(const Context& context, const TensorPart& part,
                                       const Timeline& timeline);

/// Whether the series have enough values, on average, for a cell to have neighbours.
bool has_neighbours(const SeriesValues& values, Team& team = Team::alone());

}  // namespace tenfill
