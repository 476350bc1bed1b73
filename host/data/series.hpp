#pragma once

// Cells arranged by series and in order of time, whichever mode the time is. A series is the cells
// that differ only in their time. An arrangement takes memory in proportion to what it holds.

#include <algorithm>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "data/cells.hpp"
#include "data/timeline.hpp"
#include "runtime/parallel.hpp"

namespace tenfill {

inline constexpr std::uint64_t kNoSeries = std::numeric_limits<std::uint64_t>::max();

/// Gives each series a number, its key, whose digits are its ids.
class SeriesKeys {
 public:
  /// `sizes` are those of all modes. The ids of `last_modes` are the lowest digits.
  SeriesKeys(const std::vector<std::size_t>& sizes, const Timeline& timeline,
             const std::vector<std::size_t>& last_modes = {});

  /// Whether the keys of such data fit into 64 bits.
  static bool can_number(const std::vector<std::size_t>& sizes);

  struct Digit {
    std::size_t mode, size;
    std::uint64_t weight;
  };

  /// The highest first.
  const std::vector<Digit>& digits() const { return digits_; }

  /// Of all series that the ids allow.
  std::uint64_t count() const { return count_; }

  std::uint64_t key_of(const Cell& cell) const {
    std::uint64_t key = 0;
    for (const Digit& digit : digits_) key += digit.weight * cell[digit.mode];
    return key;
  }

  /// With 0 in the modes of time.
  Cell ids_of(std::uint64_t key) const;

 private:
  std::vector<Digit> digits_;
  std::uint64_t count_ = 1;
};

/// The key and the tick of an entry. Each is a sum of one term for each axis.
class EntryPlacer {
 public:
  EntryPlacer(const TensorPart& part, const Timeline& timeline, const SeriesKeys& keys);

  std::uint64_t key_of(const Index& index) const {
    return terms_[0][index[0]].key + terms_[1][index[1]].key + terms_[2][index[2]].key;
  }

  std::uint32_t tick_of(const Index& index) const {
    return terms_[0][index[0]].tick + terms_[1][index[1]].tick + terms_[2][index[2]].tick;
  }

 private:
  struct Term {
    std::uint64_t key;
    std::uint32_t tick;
  };

  std::array<std::vector<Term>, kAxes> terms_;
};

/// Consecutive points of one series.
struct SeriesRange {
  std::uint64_t key;
  std::uint32_t begin, end;
};

template <class Payload>
struct Point {
  std::uint32_t tick;
  Payload payload;
};

template <class Payload>
struct BySeries {
  std::vector<SeriesRange> series;  ///< In order of key. None is empty.
  Buffer<Point<Payload>> points;    ///< Those of a series are in order of time.

  std::span<const Point<Payload>> points_of(const SeriesRange& one) const {
    return {points.data() + one.begin, points.data() + one.end};
  }

  std::span<const Point<Payload>> points_of(std::uint64_t key) const {
    const auto found = std::ranges::lower_bound(series, key, {}, &SeriesRange::key);
    if (found == series.end() || found->key != key) return {};
    return points_of(*found);
  }
};

using TimedValue = Point<float>;
using SeriesValues = BySeries<float>;
using SeriesQueries = BySeries<std::uint32_t>;  ///< Each payload is a place in a list of cells.

/// The place of the first point that is not before `tick`.
inline std::size_t first_from(std::span<const TimedValue> points, std::uint32_t tick) {
  return std::ranges::lower_bound(points, tick, {}, &TimedValue::tick) - points.begin();
}

/// A rank of a team adds copies of the series around its own. Room costs nothing until it is used.
template <class T>
Buffer<T> with_spare_room(std::size_t count) {
  Buffer<T> items;
  items.reserve(count + count / 3);
  items.resize(count);
  return items;
}

/// Sorts out `points`, of which each of `runs` is a part that is already in order.
template <class Payload>
BySeries<Payload> join_runs(Buffer<Point<Payload>> points,
                            std::vector<std::vector<SeriesRange>> runs, std::uint64_t keys,
                            int threads);

/// Takes how many points each task has for each key, and leaves where the first of those goes.
std::vector<SeriesRange> start_series(std::vector<std::vector<std::uint32_t>>& counts);

template <class Payload>
void sort_in_time(BySeries<Payload>& arranged, int threads);

/// A counting sort, for items of which few in a row are of one series. `place` is as below.
template <class Payload, class Place>
BySeries<Payload> scatter_by_series(std::size_t count, std::size_t keys, int threads,
                                    const Place& place) {
  constexpr std::size_t kItemsForOneCounter = 4;
  const std::size_t tasks =
      std::clamp<std::size_t>(count / keys / kItemsForOneCounter, 1, thread_count(threads));
  const std::size_t grain = divide_up(count, tasks);
  std::vector<std::vector<std::uint32_t>> cursors(tasks, std::vector<std::uint32_t>(keys));
  const auto for_items = [&](const auto& use) {
    parallel_ranges(count, grain, threads, [&](std::size_t begin, std::size_t end) {
      std::uint32_t* own = cursors[begin / grain].data();
      for (auto n = static_cast<std::uint32_t>(begin); n < end; ++n) {
        Point<Payload> point{};
        if (const std::uint64_t key = place(n, point); key != kNoSeries) use(own[key], point);
      }
    });
  };
  for_items([](std::uint32_t& cursor, const Point<Payload>& /*point*/) { ++cursor; });
  BySeries<Payload> arranged = {start_series(cursors)};
  arranged.points =
      with_spare_room<Point<Payload>>(arranged.series.empty() ? 0 : arranged.series.back().end);
  for_items([&](std::uint32_t& cursor, const Point<Payload>& point) {
    arranged.points[cursor++] = point;
  });
  sort_in_time(arranged, threads);
  return arranged;
}

/// Arranges fewer than 2^32 items. `place(n, point)` sets the point of item n, and returns its key,
/// which is below `keys`, or kNoSeries to leave it out.
template <class Payload, class Place>
BySeries<Payload> by_series(std::size_t count, std::uint64_t keys, int threads,
                            const Place& place) {
  constexpr std::size_t kGrain = 1 << 16;
  constexpr std::uint32_t kProbes = 16;
  std::uint32_t changes = 0;
  for (std::uint32_t probe = 0; probe < kProbes && count > 1; ++probe) {
    const auto n = static_cast<std::uint32_t>(mix(probe) % (count - 1));
    Point<Payload> point{};
    changes += place(n, point) != place(n + 1, point) ? 1 : 0;
  }
  if (2 * changes > kProbes && keys <= count)
    return scatter_by_series<Payload>(count, keys, threads, place);

  Buffer<Point<Payload>> points = with_spare_room<Point<Payload>>(count);
  std::vector<std::vector<SeriesRange>> runs(divide_up(count, kGrain));
  parallel_ranges(count, kGrain, threads, [&](std::size_t begin, std::size_t end) {
    std::vector<SeriesRange> own;
    SeriesRange run = {kNoSeries};
    std::uint32_t last_tick = 0;
    for (auto n = static_cast<std::uint32_t>(begin); n < end; ++n) {
      Point<Payload> point{};
      const std::uint64_t key = place(n, point);
      if (key != run.key || point.tick < last_tick) {
        if (run.key != kNoSeries) own.push_back({run.key, run.begin, n});
        run = {key, n};
      }
      last_tick = point.tick;
      points[n] = point;
    }
    if (run.key != kNoSeries) own.push_back({run.key, run.begin, static_cast<std::uint32_t>(end)});
    runs[begin / kGrain] = std::move(own);
  });
  return join_runs(std::move(points), std::move(runs), keys, threads);
}

/// Values, with the keys that their series have.
struct KeyedValues {
  const SeriesKeys& keys;
  const SeriesValues& values;
  std::size_t own_points = SIZE_MAX;  ///< Those after so many are copies of other ranks' points.
};

/// The values of the entries, which need not be in order, but for those at `left_out`, which is.
SeriesValues values_by_series(const TensorPart& part, const Timeline& timeline,
                              const SeriesKeys& keys, int threads,
                              std::span<const Index> left_out = {});

/// The places of the entries.
SeriesQueries places_by_series(const TensorPart& part, const Timeline& timeline,
                               const SeriesKeys& keys, int threads);

/// The values of at most so many of the series, each of them whole. The entries must be in order.
SeriesValues sample_series(const TensorPart& part, const Timeline& timeline, const SeriesKeys& keys,
                           std::size_t count, int threads);

}  // namespace tenfill
