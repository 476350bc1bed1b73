#include "data/labels.hpp"

#include <fmt/format.h>
#include <tsl/robin_map.h>

#include <algorithm>
#include <numeric>
#include <string>
#include <string_view>

#include "data/dates.hpp"
#include "data/decimal.hpp"
#include "runtime/parallel.hpp"
#include "tenfill/error.hpp"
#include "tenfill/limits.hpp"

namespace tenfill {

std::vector<std::uint32_t> match_ids(const std::vector<std::string>& from,
                                     const std::vector<std::string>& to) {
  std::vector<std::uint32_t> rows(from.size(), kUnknownRow);
  if (from == to) {
    std::iota(rows.begin(), rows.end(), 0U);
    return rows;
  }
  tsl::robin_map<std::string_view, std::uint32_t> row_of;
  row_of.reserve(to.size());
  for (std::uint32_t row = 0; row < to.size(); ++row) row_of.emplace(to[row], row);
  for (std::size_t row = 0; row < from.size(); ++row) {
    if (const auto found = row_of.find(from[row]); found != row_of.end()) rows[row] = found->second;
  }
  return rows;
}

void require_modes(std::size_t given, std::size_t needed) {
  if (given == needed) return;
  throw InputError(fmt::format("a cell has {} id{} here, and {} are given", needed,
                               needed == 1 ? "" : "s", given));
}

IdMap match_labels(const Labels& from, const Labels& to) {
  require_modes(from.size(), to.size());
  IdMap map;
  for (std::size_t mode = 0; mode < from.size(); ++mode)
    map.ids.push_back(match_ids(from[mode], to[mode]));
  return map;
}

RowMap add_prefixes(IdMap ids, std::vector<Cell> prefixes, std::vector<Cell>& all) {
  const std::size_t modes = ids.ids.size();
  RowMap rows = {{{{0}, {0}, {0}}}};
  if (modes > kAxes) rows.rows[0].clear();
  for (Cell& prefix : prefixes) {
    for (std::size_t mode = 0; mode < prefix_modes(modes); ++mode)
      prefix[mode] = ids.ids[mode][prefix[mode]];
    rows.rows[0].push_back(static_cast<std::uint32_t>(all.size()));
    all.push_back(prefix);
  }
  for (std::size_t mode = prefix_modes(modes); mode < modes; ++mode)
    rows.rows[axis_of(mode, modes)] = std::move(ids.ids[mode]);
  return rows;
}

RowMap match_rows(const TensorPart& from, const TensorPart& to) {
  std::vector<Cell> prefixes;
  RowMap rows = add_prefixes(match_labels(from.labels, to.labels), from.prefixes, prefixes);
  std::ranges::transform(prefixes, rows.rows[0].begin(), CellPlaces(to.prefixes));
  return rows;
}

std::vector<std::string> numbered_labels(std::size_t first, std::size_t count) {
  std::vector<std::string> labels(count);
  for (std::string& label : labels) label = std::to_string(first++);
  return labels;
}

bool label_less(std::string_view a, std::string_view b) {
  const bool a_is_number = parse_numeric_id(a).has_value();
  if (a_is_number != parse_numeric_id(b).has_value()) return a_is_number;
  return a_is_number ? spelling_less(a, b) : a < b;
}

void widen(Tensor& tensor, Labels wider, int threads) {
  if (wider == tensor.labels) return;
  constexpr std::size_t kGrain = 1 << 16;
  std::vector<Cell> prefixes = std::exchange(tensor.prefixes, {});
  const RowMap to_wider =
      add_prefixes(match_labels(tensor.labels, wider), std::move(prefixes), tensor.prefixes);
  parallel_ranges(tensor.entries.size(), kGrain, threads, [&](std::size_t begin, std::size_t end) {
    for (std::size_t n = begin; n < end; ++n)
      tensor.entries[n].index = to_wider(tensor.entries[n].index);
  });
  tensor.labels = std::move(wider);
}

void keep_used_ids(Tensor& tensor, const std::vector<std::size_t>& sizes,
                   const std::function<std::string(std::size_t, std::size_t)>& label_of) {
  IdMap to_used;
  for (const std::size_t size : sizes) to_used.ids.emplace_back(size, kUnknownRow);
  for (const Entry& entry : tensor.entries) {
    const Cell cell = cell_of(entry.index, sizes.size(), tensor.prefixes);
    for (std::size_t mode = 0; mode < sizes.size(); ++mode) to_used.ids[mode][cell[mode]] = 0;
  }
  tensor.labels.assign(sizes.size(), {});
  for (std::size_t mode = 0; mode < sizes.size(); ++mode) {
    for (std::size_t id = 0; id < sizes[mode]; ++id) {
      if (to_used.ids[mode][id] == kUnknownRow) continue;
      to_used.ids[mode][id] = static_cast<std::uint32_t>(tensor.labels[mode].size());
      tensor.labels[mode].push_back(label_of(mode, id));
    }
  }
  std::vector<Cell> prefixes = std::exchange(tensor.prefixes, {});
  const RowMap rows = add_prefixes(std::move(to_used), std::move(prefixes), tensor.prefixes);
  for (Entry& entry : tensor.entries) entry.index = rows(entry.index);
}

std::optional<std::int64_t> seconds_of(const std::string& label) {
  const std::optional<Stamp> stamp = parse_stamp(label);
  if (!stamp || stamp->form != Stamp::Form::kDate) return std::nullopt;
  return to_seconds(*stamp, DateOrder::kAuto);
}

std::vector<std::string> all_bins(const std::vector<std::string>& labels,
                                  std::int64_t bin_seconds) {
  const auto time_of = [](const std::string& label) {
    const std::optional<std::int64_t> seconds = seconds_of(label);
    if (!seconds) throw InputError(fmt::format("the time {:?} cannot be binned", label));
    return *seconds;
  };
  const std::int64_t first = time_of(labels.front());
  const auto count = static_cast<std::size_t>((time_of(labels.back()) - first) / bin_seconds + 1);
  if (count > labels.size() + kMaxEmptySlices) {
    throw InputError(fmt::format(
        "the times from {} to {} make {} bins, and at most {} may be empty; use a longer ⟦bin⟧",
        labels.front(), labels.back(), count, kMaxEmptySlices));
  }
  std::vector<std::string> bins(count);
  for (std::size_t n = 0; n < count; ++n) {
    bins[n] = date_label(first + static_cast<std::int64_t>(n) * bin_seconds);
  }
  return bins;
}

void fill_bins(Tensor& tensor, int threads) {
  if (tensor.schema.bin_seconds == 0) return;
  Labels wider = tensor.labels;
  wider.back() = all_bins(wider.back(), tensor.schema.bin_seconds);
  widen(tensor, std::move(wider), threads);
}

}  // namespace tenfill
