#include "io/observed_arrays.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "data/cells.hpp"

namespace tenfill {
namespace {

constexpr std::string_view kSeriesName = "observed_series";
constexpr std::string_view kLengthsName = "observed_lengths";
constexpr std::string_view kLastIdsName = "observed_last_ids";
constexpr std::string_view kValuesName = "observed_values";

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

}  // namespace

void write_observations(const Observations& observations, const std::vector<Mode>& modes,
                        ModelWriter& file) {
  static constexpr std::size_t kBlockValues = 1 << 18;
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

Observations read_observations(const ModelReader& file, const std::vector<Mode>& modes) {
  const std::size_t last = modes.size() - 1;
  const Array<std::uint32_t> series = file.read<std::uint32_t>(kSeriesName, 2);
  const std::vector<std::uint32_t> lengths = file.read<std::uint32_t>(kLengthsName, 1).items;
  const std::vector<float> values = file.read<float>(kValuesName, 1).items;
  require_fitting(series.shape == ArrayShape{lengths.size(), last} &&
                  values.size() == count_observations(file));
  Tensor tensor;
  tensor.entries.reserve(values.size());
  with_id_type(modes.back().labels.size(), [&]<class Id>(Id /*type*/) {
    const std::vector<Id> last_ids = file.read<Id>(kLastIdsName, 1).items;
    require_fitting(last_ids.size() == values.size());
    Cell cell{};
    for (std::size_t n = 0, at = 0; n < lengths.size(); ++n) {
      cell[last] = 0;
      const Cell before = cell;
      for (std::size_t mode = 0; mode < last; ++mode) {
        cell[mode] = series.items[n * last + mode];
        require_fitting(cell[mode] < modes[mode].labels.size());
      }
      require_fitting(lengths[n] > 0 && (n == 0 || before < cell));
      for (const std::size_t first = at; at < first + lengths[n]; ++at) {
        require_fitting(last_ids[at] < modes[last].labels.size() && std::isfinite(values[at]) &&
                        (at == first || last_ids[at] > last_ids[at - 1]));
        cell[last] = last_ids[at];
        append_cell(tensor, modes.size(), cell, values[at]);
      }
    }
  });
  return {std::move(tensor.entries), std::move(tensor.prefixes)};
}

}  // namespace tenfill
