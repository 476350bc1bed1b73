#pragma once

#include "correction/examples.hpp"
#include "forecast/past.hpp"
#include "tenfill/team.hpp"

namespace tenfill {

/// Predicts the ticks after the last observed one, which is the origin. It learns a gate by going
/// back to earlier origins, from which it looks only at what was known then.
class Forecaster {
 public:
  /// What it works from. All must outlive the forecaster.
  struct Grounds {
    KeyedValues observed;
    const Timeline& timeline;
    std::uint32_t origin;
    const Base& members;
  };

  /// It learns from the series with these keys, which are in order.
  Forecaster(const Grounds& grounds, const std::vector<std::uint64_t>& keys, Loss loss,
             int threads);

  const Gate& gate() const { return gate_; }

  /// With the units that the gate works in.
  LevelledSeries levelled(std::uint64_t key) const;

  /// Each query must lie after the origin. It is in one batch, or in none if its series has no
  /// value. Several threads may call `use` at once.
  void for_batches(const SeriesQueries& queries, int threads, const Batch::Use& use) const;

 private:
  /// Queries in order of their origins within a series, and the origin and the value of each.
  struct Exercises {
    SeriesQueries queries;
    std::vector<std::uint32_t> origins;
    std::vector<float> values;
  };

  /// The last `most` of a series' values up to the origin.
  std::span<const TimedValue> recent(std::uint64_t key, std::size_t most) const;
  void measure(const std::vector<std::uint64_t>& keys);
  Exercises draw_exercises(const std::vector<std::uint64_t>& keys) const;

  /// Without `origins`, all queries have the forecaster's.
  void sweep(const SeriesQueries& queries, std::span<const std::uint32_t> origins,
             std::size_t window, int threads, const Batch::Use& use) const;

  Grounds grounds_;
  Past::Setting setting_;
  std::uint32_t first_tick_ = 0;  ///< Of the values that the gate learns from.
  double unit_ = 1;
  Gate gate_;
};

/// This rank's part of a sample of the series, which does not depend on how they are dealt out.
std::vector<SeriesRange> series_to_learn_from(Team& team, const SeriesValues& values);

}  // namespace tenfill
