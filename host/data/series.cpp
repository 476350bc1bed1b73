#include "data/series.hpp"

#include <numeric>

namespace tenfill {
namespace {

constexpr std::size_t kTasks = 256;

/// In order of key, and else in the order that they have.
std::vector<SeriesRange> sorted_runs(std::vector<std::vector<SeriesRange>> lists,
                                     std::uint64_t keys) {
  constexpr std::size_t kKeysForOneRun = 4;
  std::size_t count = 0;
  for (const std::vector<SeriesRange>& list : lists) count += list.size();
  std::vector<SeriesRange> runs;
  if (keys > kKeysForOneRun * count) {
    for (const std::vector<SeriesRange>& list : lists)
      runs.insert(runs.end(), list.begin(), list.end());
    if (!std::ranges::is_sorted(runs, {}, &SeriesRange::key))
      std::ranges::sort(runs, {},
                        [](const SeriesRange& run) { return std::pair(run.key, run.begin); });
    return runs;
  }
  std::vector<std::uint32_t> starts(keys);
  for (const std::vector<SeriesRange>& list : lists) {
    for (const SeriesRange& run : list) ++starts[run.key];
  }
  std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), 0U);
  runs.resize(count);
  for (std::vector<SeriesRange>& list : lists) {
    for (const SeriesRange& run : std::exchange(list, {})) runs[starts[run.key]++] = run;
  }
  return runs;
}

/// Makes one run of those that only the end of a task divided.
template <class Payload>
void mend_runs(const Buffer<Point<Payload>>& points, std::vector<SeriesRange>& runs) {
  std::size_t kept = 0;
  for (const SeriesRange& run : runs) {
    SeriesRange* last = kept > 0 ? &runs[kept - 1] : nullptr;
    if (last != nullptr && last->key == run.key && last->end == run.begin &&
        points[run.begin - 1].tick <= points[run.begin].tick) {
      last->end = run.end;
    } else {
      runs[kept++] = run;
    }
  }
  runs.resize(kept);
}

/// They are mostly in order already, or two such parts, as training and validation entries are.
template <class Payload>
void put_in_order(std::span<Point<Payload>> points) {
  constexpr auto kTick = &Point<Payload>::tick;
  const auto middle = std::ranges::is_sorted_until(points, {}, kTick);
  if (middle == points.end()) return;
  if (!std::ranges::is_sorted(middle, points.end(), {}, kTick))
    std::ranges::sort(middle, points.end(), {}, kTick);
  const std::vector copy(points.begin(), points.end());
  const auto second = copy.begin() + (middle - points.begin());
  std::ranges::merge(copy.begin(), second, second, copy.end(), points.begin(), {}, kTick, kTick);
}

/// Copies the runs of one series to `to`, in order of time.
template <class Payload>
void merge_runs(const Buffer<Point<Payload>>& points, std::span<const SeriesRange> runs,
                Point<Payload>* to) {
  constexpr auto kTick = &Point<Payload>::tick;
  const auto points_of = [&](const SeriesRange& run) {
    return std::span(points.data() + run.begin, points.data() + run.end);
  };
  if (runs.size() == 2) {
    std::ranges::merge(points_of(runs[0]), points_of(runs[1]), to, {}, kTick, kTick);
    return;
  }
  Point<Payload>* end = to;
  for (const SeriesRange& run : runs) end = std::ranges::copy(points_of(run), end).out;
  put_in_order(std::span(to, end));
}

}  // namespace

SeriesKeys::SeriesKeys(const std::vector<std::size_t>& sizes, const Timeline& timeline,
                       const std::vector<std::size_t>& last_modes) {
  for (std::size_t mode = 0; mode < sizes.size(); ++mode) {
    if (!is_time(timeline, mode) && std::ranges::count(last_modes, mode) == 0)
      digits_.push_back({mode, sizes[mode]});
  }
  for (const std::size_t mode : last_modes) digits_.push_back({mode, sizes[mode]});
  for (std::size_t n = digits_.size(); n-- > 0;)
    digits_[n].weight = std::exchange(count_, count_ * digits_[n].size);
}

bool SeriesKeys::can_number(const std::vector<std::size_t>& sizes) {
  return count_cells(sizes) < 0x1p62;
}

Cell SeriesKeys::ids_of(std::uint64_t key) const {
  Cell ids{};
  for (const auto& [mode, size, weight] : digits_)
    ids[mode] = static_cast<std::uint32_t>(key / weight % size);
  return ids;
}

EntryPlacer::EntryPlacer(const TensorPart& part, const Timeline& timeline, const SeriesKeys& keys) {
  const Shape shape = part.shape();
  for (std::size_t axis = 0; axis < kAxes; ++axis) {
    terms_[axis].resize(shape[axis]);
    // What a row adds to the numbers of the first cell, which only the first axis's terms include.
    const Cell first = part.cell({});
    const Term of_first =
        axis > 0 ? Term{keys.key_of(first), tenfill::tick_of(timeline, first)} : Term{};
    for (Entry entry{}; entry.index[axis] < shape[axis]; ++entry.index[axis]) {
      const Cell cell = part.cell(entry);
      terms_[axis][entry.index[axis]] = {keys.key_of(cell) - of_first.key,
                                         tenfill::tick_of(timeline, cell) - of_first.tick};
    }
  }
}

template <class Payload>
BySeries<Payload> join_runs(Buffer<Point<Payload>> points,
                            std::vector<std::vector<SeriesRange>> runs, std::uint64_t keys,
                            int threads) {
  std::vector<SeriesRange> sorted = sorted_runs(std::move(runs), keys);
  mend_runs(points, sorted);
  if (std::ranges::adjacent_find(sorted, {}, &SeriesRange::key) == sorted.end())
    return {std::move(sorted), std::move(points)};

  BySeries<Payload> joined;
  std::vector<std::size_t> first_runs;
  std::uint32_t count = 0;
  for (std::size_t n = 0; n < sorted.size(); ++n) {
    if (n == 0 || sorted[n].key != sorted[n - 1].key) {
      first_runs.push_back(n);
      joined.series.push_back({sorted[n].key, count});
    }
    joined.series.back().end = count += sorted[n].end - sorted[n].begin;
  }
  first_runs.push_back(sorted.size());
  joined.points = with_spare_room<Point<Payload>>(count);
  parallel_ranges(joined.series.size(), divide_up(joined.series.size(), kTasks), threads,
                  [&](std::size_t begin, std::size_t end) {
                    for (std::size_t n = begin; n < end; ++n) {
                      merge_runs(points,
                                 {sorted.data() + first_runs[n], sorted.data() + first_runs[n + 1]},
                                 &joined.points[joined.series[n].begin]);
                    }
                  });
  return joined;
}

std::vector<SeriesRange> start_series(std::vector<std::vector<std::uint32_t>>& counts) {
  std::vector<SeriesRange> series;
  std::uint32_t end = 0;
  for (std::size_t key = 0; key < counts.front().size(); ++key) {
    const std::uint32_t begin = end;
    for (std::vector<std::uint32_t>& of_task : counts) end += std::exchange(of_task[key], end);
    if (end > begin) series.push_back({key, begin, end});
  }
  return series;
}

template <class Payload>
void sort_in_time(BySeries<Payload>& arranged, int threads) {
  const std::size_t count = arranged.series.size();
  parallel_ranges(count, 1 + count / kTasks, threads, [&](std::size_t begin, std::size_t end) {
    for (const SeriesRange& one : std::span(arranged.series).subspan(begin, end - begin))
      put_in_order(std::span(&arranged.points[one.begin], one.end - one.begin));
  });
}

template void sort_in_time(SeriesValues&, int);
template void sort_in_time(SeriesQueries&, int);
template SeriesValues join_runs(Buffer<TimedValue>, std::vector<std::vector<SeriesRange>>,
                                std::uint64_t, int);
template SeriesQueries join_runs(Buffer<Point<std::uint32_t>>,
                                 std::vector<std::vector<SeriesRange>>, std::uint64_t, int);

SeriesValues values_by_series(const TensorPart& part, const Timeline& timeline,
                              const SeriesKeys& keys, int threads,
                              std::span<const Index> left_out) {
  const EntryPlacer placer(part, timeline, keys);
  return by_series<float>(
      part.entries.size(), keys.count(), threads, [&](std::size_t n, TimedValue& point) {
        const Entry& entry = part.entries[n];
        point = {placer.tick_of(entry.index), entry.value};
        const bool is_left_out =
            !left_out.empty() && std::ranges::binary_search(left_out, entry.index);
        return is_left_out ? kNoSeries : placer.key_of(entry.index);
      });
}

SeriesQueries places_by_series(const TensorPart& part, const Timeline& timeline,
                               const SeriesKeys& keys, int threads) {
  const EntryPlacer placer(part, timeline, keys);
  return by_series<std::uint32_t>(part.entries.size(), keys.count(), threads,
                                  [&](std::uint32_t n, Point<std::uint32_t>& point) {
                                    point = {placer.tick_of(part.entries[n].index), n};
                                    return placer.key_of(part.entries[n].index);
                                  });
}

SeriesValues sample_series(const TensorPart& part, const Timeline& timeline, const SeriesKeys& keys,
                           std::size_t count, int threads) {
  tsl::robin_set<std::uint64_t> wanted;
  for (std::size_t n = 0; n < count && !part.entries.empty(); ++n)
    wanted.insert(keys.key_of(part.cell(part.entries[mix(n + 1) % part.entries.size()])));
  // Where time comes last, a series is one range of the entries, and the others need not be read.
  const bool has_ranges = timeline.mode + 1 == part.modes() && !timeline.slot_mode;
  const auto key_of = [&](const Entry& entry) { return keys.key_of(part.cell(entry)); };
  Buffer<Entry> entries;
  if (has_ranges) {
    for (const std::uint64_t key : wanted)
      std::ranges::copy(std::ranges::equal_range(part.entries, key, {}, key_of),
                        std::back_inserter(entries));
  } else {
    std::ranges::copy_if(part.entries, std::back_inserter(entries),
                         [&](const Entry& entry) { return wanted.contains(key_of(entry)); });
  }
  return values_by_series(part.with(entries), timeline, keys, threads);
}

}  // namespace tenfill
