#include "io/observed_arrays.hpp"

#include <algorithm>
#include <cmath>
#include <memory>
#include <mutex>
#include <numeric>

#include "data/cells.hpp"
#include "runtime/collectives.hpp"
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

/// Where each series begins among the entries, and last their number.
std::vector<std::uint32_t> series_starts(std::span<const Entry> entries, std::size_t modes) {
  std::vector<std::uint32_t> starts;
  std::uint64_t last = UINT64_MAX;
  for (std::uint32_t n = 0; n < entries.size(); ++n) {
    const std::uint64_t series = series_of(entries[n].index, modes);
    if (std::exchange(last, series) != series) starts.push_back(n);
  }
  starts.push_back(static_cast<std::uint32_t>(entries.size()));
  return starts;
}

/// Adds an array of which each rank has the next `rows` rows. `write(row, numbers)` gives one, and
/// `row_shape` is empty if that is a single number. Only rank 0's stream has the right bytes.
template <class Number, class Write>
void add_rows(Team& team, std::string_view name, std::size_t rows, ArrayShape row_shape,
              ModelWriter& file, const Write& write) {
  const std::size_t width = row_shape.empty() ? 1 : row_shape.front();
  const std::vector<std::uint64_t> counts = of_each_rank(team, rows);
  row_shape.insert(row_shape.begin(), std::reduce(counts.begin(), counts.end()));
  file.add_streamed<Number>(
      name, row_shape,
      [=, &team, rank = std::size_t{0}, done = std::size_t{0},
       block = std::vector<Number>()]() mutable {
        for (; done == counts[rank]; done = 0) ++rank;
        const std::size_t count = std::min(kBlockValues, counts[rank] - done);
        block.resize(count * width);
        for (std::size_t n = 0; n < count && rank == team.rank(); ++n)
          write(done + n, &block[n * width]);
        done += count;
        const std::span<std::byte> bytes = as_writable_bytes(std::span(block));
        if (rank != 0) pass_on(team, rank, bytes, 0, bytes);
        return std::string_view(reinterpret_cast<const char*>(bytes.data()), bytes.size());
      });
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

void write_observations(Team& team, const Observations& observations,
                        const std::vector<Mode>& modes, ModelWriter& file) {
  const std::span<const Entry> entries = observations.entries;
  if (total(team, entries.size()) != entries.size() + observations.elsewhere)
    throw Fault("other ranks hold a part of its entries, so the whole team must save it");
  const std::size_t last = modes.size() - 1;
  const auto starts =
      std::make_shared<const std::vector<std::uint32_t>>(series_starts(entries, modes.size()));
  add_rows<std::uint32_t>(team, kSeriesName, starts->size() - 1, {last}, file,
                          [=, &observations](std::size_t series, std::uint32_t* ids) {
                            const Cell cell = cell_of(entries[(*starts)[series]].index, last + 1,
                                                      observations.prefixes);
                            std::copy_n(cell.begin(), last, ids);
                          });
  add_rows<std::uint32_t>(team, kLengthsName, starts->size() - 1, {}, file,
                          [=](std::size_t series, std::uint32_t* length) {
                            *length = (*starts)[series + 1] - (*starts)[series];
                          });
  with_id_type(modes.back().labels.size(), [&]<class Id>(Id /*type*/) {
    add_rows<Id>(team, kLastIdsName, entries.size(), {}, file,
                 [entries, axis = last_axis(modes.size())](std::size_t n, Id* id) {
                   *id = static_cast<Id>(entries[n].index[axis]);
                 });
  });
  add_rows<float>(team, kValuesName, entries.size(), {}, file,
                  [entries](std::size_t n, float* value) { *value = entries[n].value; });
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
