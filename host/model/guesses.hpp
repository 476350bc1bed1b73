#pragma once

// What simple methods make of a cell from its series, and what kind of cell it is.

#include <vector>

#include "data/gaps.hpp"
#include "model/locator.hpp"

namespace tenfill {

/// Series are classed by how widely their values swing, in powers of two. Class 0 has no values.
inline constexpr std::size_t kSwingClasses = 32;

struct Guess {
  float series_mean, interpolation, last_value;
  float last_day, last_week;  ///< At the same slot; the last value if there is none.
  std::uint8_t gap_class, swing_class;
};

class Guesser {
 public:
  /// The values and their keys must outlive it. For a test of forecasts, a cell's class is that of
  /// its distance from the last observed tick.
  Guesser(const Context& context, const KeyedValues& observed, const Timeline& timeline,
          bool tests_forecasts);

  double mean() const { return mean_; }

  /// `locator` takes the part's labels to the ids and the ticks of the observed entries.
  Buffer<Guess> operator()(const TensorPart& part, const Locator& locator, int threads) const;

  /// The share of the profile's missing cells that lies in series of each class. All ranks must
  /// ask.
  std::vector<double> missing_by_swing(const GapProfile& profile) const;

 private:
  /// Where the last cell was, which is mostly just before the next.
  struct Cursor {
    std::uint64_t key = kNoSeries;
    std::size_t series = 0;  ///< Its place, if it has points.
    std::span<const TimedValue> points;
    std::size_t next = 0;

    void move_to(std::uint32_t tick);
  };

  void move_to(std::uint64_t key, Cursor& cursor) const;
  Guess guess(const LocatedCells& located, std::size_t n, Cursor& cursor) const;

  Team& team_;
  const SeriesKeys& keys_;
  const SeriesValues& values_;
  GapFinder gaps_;
  std::vector<float> means_;           ///< Of each series.
  std::vector<std::uint8_t> swings_;   ///< Likewise.
  std::vector<std::uint32_t> places_;  ///< Of the series of each key, unless most keys have none.
  double mean_ = 0;
  std::uint32_t period_;
  std::uint32_t origin_ = kNoTick;
};

}  // namespace tenfill
