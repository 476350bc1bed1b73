#include "io/observed_arrays.hpp"

#include <algorithm>
#include <cmath>
#include <mutex>
#include <numeric>

#include "data/cells.hpp"
#include "runtime/parallel.hpp"

namespace tenfill {
namespace {

constexpr std::string_view kSeriesName = "observed_series";
constexpr std::string_view kLengthsName = "observed_lengths";
constexpr std::string_view kLastIdsName = "observed_last_ids";
constexpr std::string_view kValuesName = "observed_values";
constexpr std::size_t kBlockValues = 1 << 18;

/// Calls `use` with the narrowest unsigned integer that can number so many ids.
template <class Use>
void with_id_type(std::size_t ids, const Use& use) {
  if (ids <= 1U << 8) {
    use(std::uint8_t{});
  } else if (ids <= 1U << 16) {
    use(std::uint16_t{});
  } else {
    use(std::uint32_t{});
  }
}

void write_series(const Observations& observations, std::size_t modes, ModelWriter& file) {
  const std::span<const Entry> entries = observations.entries;
  const auto begins_series = [&](std::size_t n) {
    return n == 0 || series_of(entries[n].index, modes) != series_of(entries[n - 1].index, modes);
  };
  std::size_t count = 0;
  for (std::size_t n = 0; n < entries.size(); ++n) count += begins_series(n) ? 1 : 0;
  std::vector<std::uint32_t> ids(count * (modes - 1));
  std::vector<std::uint32_t> lengths(count);
  for (std::size_t first = 0, series = 0; series < count; first += lengths[series++]) {
    const Cell cell = cell_of(entries[first].index, modes, observations.prefixes);
    for (std::size_t mode = 0; mode + 1 < modes; ++mode)
      ids[series * (modes - 1) + mode] = cell[mode];
    std::size_t end = first + 1;
    while (end < entries.size() && !begins_series(end)) ++end;
    lengths[series] = static_cast<std::uint32_t>(end - first);
  }
  file.add(kSeriesName, {count, modes - 1}, ids);
  file.add(kLengthsName, {count}, lengths);
}

void require_fitting(bool fits) {
  if (!fits) throw Fault("the observed entries are damaged");
}

/// The index of each series, with 0 for its last id.
std::vector<Index> read_series(const ModelReader& file, const std::vector<Mode>& modes,
                               std::vector<Cell>& prefixes) {
  const std::size_t last = modes.size() - 1;
  const Array<std::uint32_t> ids = file.read<std::uint32_t>(kSeriesName, 2);
  require_fitting(ids.shape[1] == last);
  Tensor firsts;
  firsts.entries.reserve(std::min<std::size_t>(ids.shape[0], ids.items.size() + 1));
  Cell cell{};
  for (std::size_t n = 0; n < ids.shape[0]; ++n) {
    const Cell before = cell;
    for (std::size_t mode = 0; mode < last; ++mode) {
      cell[mode] = ids.items[n * last + mode];
      require_fitting(cell[mode] < modes[mode].labels.size());
    }
    require_fitting(n == 0 || before < cell);
    append_cell(firsts, modes.size(), cell, 0);
  }
  prefixes = std::move(firsts.prefixes);
  std::vector<Index> series(firsts.entries.size());
  std::ranges::transform(firsts.entries, series.begin(), &Entry::index);
  return series;
}

/// Threads take turns to read a block of the last ids and of the values, and each makes entries of
/// its own. `ends` has the end of each series among the entries.
template <class Id>
void read_entries(const ModelReader& file, const std::vector<Index>& series,
                  const std::vector<std::size_t>& ends, const std::vector<Mode>& modes,
                  Buffer<Entry>& entries, int threads) {
  constexpr std::size_t kEntriesForOneSpare = 16;
  const std::size_t count = ends.back();
  const auto read_ids = file.open_list<Id>(kLastIdsName, count);
  const auto read_values = file.open_list<float>(kValuesName, count);
  // Room for an update costs nothing until it is used.
  entries.reserve(count + count / kEntriesForOneSpare);
  entries.resize(count);
  const std::size_t axis = last_axis(modes.size());
  std::mutex mutex;
  std::size_t taken = 0;
  parallel_for(divide_up(count, kBlockValues), threads, [&](std::size_t /*task*/) {
    std::unique_lock lock(mutex);
    const std::size_t first = std::exchange(taken, std::min(count, taken + kBlockValues));
    Buffer<Id> ids(taken - first);
    Buffer<float> values(ids.size());
    read_ids(ids);
    read_values(values);
    lock.unlock();
    require_fitting(std::ranges::max(ids) < modes.back().labels.size());
    bool is_sound = true;
    for (std::size_t n = 0, own = std::ranges::upper_bound(ends, first) - ends.begin();
         n < ids.size(); ++own) {
      const std::size_t begin = n;
      for (const std::size_t end = std::min(ids.size(), ends[own] - first); n < end; ++n) {
        Entry& entry = entries[first + n] = {series[own], values[n]};
        entry.index[axis] = ids[n];
        is_sound &= std::isfinite(values[n]) && (n == begin || ids[n - 1] < ids[n]);
      }
    }
    require_fitting(is_sound);
  });
  for (std::size_t first = kBlockValues; first < count; first += kBlockValues)
    require_fitting(entries[first - 1].index < entries[first].index);
}

}  // namespace

void write_observations(const Observations& observations, const std::vector<Mode>& modes,
                        ModelWriter& file) {
  const std::span<const Entry> entries = observations.entries;
  write_series(observations, modes.size(), file);
  with_id_type(modes.back().labels.size(), [&]<class Id>(Id /*type*/) {
    std::vector<Id> ids(entries.size());
    std::ranges::transform(entries, ids.begin(),
                           [axis = last_axis(modes.size())](const Entry& entry) {
                             return static_cast<Id>(entry.index[axis]);
                           });
    file.add(kLastIdsName, {ids.size()}, ids);
  });
  file.add_floats(kValuesName, entries.size(),
                  [left = entries, block = std::vector<float>()]() mutable {
                    block.resize(std::min(kBlockValues, left.size()));
                    std::ranges::transform(left.first(block.size()), block.begin(), &Entry::value);
                    left = left.subspan(block.size());
                    return std::string_view(reinterpret_cast<const char*>(block.data()),
                                            block.size() * sizeof(float));
                  });
  file.restrict_to(observations.readers);
}

std::size_t count_observations(const ModelReader& file) {
  if (!file.has(kValuesName)) return 0;
  const std::vector<std::uint32_t> lengths = file.read<std::uint32_t>(kLengthsName, 1).items;
  const std::size_t count = std::reduce(lengths.begin(), lengths.end(), std::size_t{0});
  require_fitting(count > 0);
  return count;
}

Observations read_observations(const ModelReader& file, const std::vector<Mode>& modes,
                               int threads) {
  const std::vector<std::uint32_t> lengths = file.read<std::uint32_t>(kLengthsName, 1).items;
  Observations observations;
  const std::vector<Index> series = read_series(file, modes, observations.prefixes);
  require_fitting(!series.empty() && series.size() == lengths.size() &&
                  std::ranges::min(lengths) > 0);
  std::vector<std::size_t> ends(lengths.size());
  std::inclusive_scan(lengths.begin(), lengths.end(), ends.begin(), std::plus(), std::size_t{0});
  with_id_type(modes.back().labels.size(), [&]<class Id>(Id /*type*/) {
    read_entries<Id>(file, series, ends, modes, observations.entries, threads);
  });
  return observations;
}

}  // namespace tenfill
