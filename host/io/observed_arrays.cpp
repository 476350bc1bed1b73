#include "io/observed_arrays.hpp"

#include <algorithm>
#include <cmath>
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
  std::vector<std::uint32_t> ids;
  std::vector<std::uint32_t> lengths;
  std::uint64_t series = 0;
  for (const Entry& entry : observations.entries) {
    const std::uint64_t own = series_of(entry.index, modes);
    if (std::exchange(series, own) != own || lengths.empty()) {
      const Cell cell = cell_of(entry.index, modes, observations.prefixes);
      ids.insert(ids.end(), cell.begin(), cell.begin() + modes - 1);
      lengths.push_back(0);
    }
    ++lengths.back();
  }
  file.add(kSeriesName, {lengths.size(), modes - 1}, ids);
  file.add(kLengthsName, {lengths.size()}, lengths);
}

void require_fitting(bool fits) {
  if (!fits) throw Fault("the observed entries are damaged");
}

/// The index of each series, with 0 for its last id.
std::vector<Index> read_series(const ModelReader& file, const std::vector<Mode>& modes, std::vector<Cell>& prefixes) {
  const std::size_t last = modes.size() - 1;
  const Array<std::uint32_t> ids = file.read<std::uint32_t>(kSeriesName, 2);
  require_fitting(ids.shape[1] == last);
  Tensor firsts;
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

template <class Id>
void spread_series(const std::vector<Index>& series, const std::vector<std::uint32_t>& lengths,
                   const std::vector<Id>& last_ids, const std::vector<Mode>& modes, std::span<Entry> entries, int threads) {
  constexpr std::size_t kTasks = 64;
  std::vector<std::size_t> starts(lengths.size());
  std::exclusive_scan(lengths.begin(), lengths.end(), starts.begin(), std::size_t{0});
  const std::size_t axis = last_axis(modes.size());
  parallel_ranges(series.size(), divide_up(series.size(), kTasks), threads, [&](std::size_t begin, std::size_t end) {
    for (std::size_t n = begin; n < end; ++n) {
      const std::span ids(&last_ids[starts[n]], lengths[n]);
      require_fitting(std::ranges::adjacent_find(ids, std::greater_equal()) == ids.end() && ids.back() < modes.back().labels.size());
      Entry* entry = &entries[starts[n]];
      for (const Id id : ids) {
        entry->index = series[n];
        entry++->index[axis] = id;
      }
    }
  });
}

void read_values(const ModelReader& file, std::span<Entry> entries) {
  const std::function<void(std::span<float>)> read = file.open_floats(kValuesName, entries.size());
  for (std::vector<float> block; !entries.empty(); entries = entries.subspan(block.size())) {
    block.resize(std::min(kBlockValues, entries.size()));
    read(block);
    bool are_finite = true;
    for (std::size_t n = 0; n < block.size(); ++n) {
      entries[n].value = block[n];
      are_finite = are_finite && std::isfinite(block[n]);
    }
    require_fitting(are_finite);
  }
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

Observations read_observations(const ModelReader& file, const std::vector<Mode>& modes, int threads) {
  constexpr std::size_t kEntriesForOneSpare = 16;
  const std::vector<std::uint32_t> lengths = file.read<std::uint32_t>(kLengthsName, 1).items;
  const std::size_t count = std::reduce(lengths.begin(), lengths.end(), std::size_t{0});
  Observations observations;
  const std::vector<Index> series = read_series(file, modes, observations.prefixes);
  require_fitting(count > 0 && series.size() == lengths.size() && std::ranges::min(lengths) > 0);
  with_id_type(modes.back().labels.size(), [&]<class Id>(Id /*type*/) {
    const std::vector<Id> last_ids = file.read<Id>(kLastIdsName, 1).items;
    require_fitting(last_ids.size() == count);
    // Room for an update costs nothing until it is used.
    observations.entries.reserve(count + count / kEntriesForOneSpare);
    observations.entries.resize(count);
    spread_series(series, lengths, last_ids, modes, observations.entries, threads);
  });
  read_values(file, observations.entries);
  return observations;
}

}  // namespace tenfill
