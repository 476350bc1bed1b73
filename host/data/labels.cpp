#include "data/labels.hpp"

#include <fmt/format.h>
#include <tsl/robin_map.h>

#include <algorithm>
#include <numeric>
#include <string>
#include <string_view>

#include "data/decimal.hpp"
#include "runtime/parallel.hpp"
#include "tenfill/error.hpp"

namespace tenfill {

std::vector<std::uint32_t> match_ids(const std::vector<std::string>& from,
                                     const std::vector<std::string>& to) {
  if (from != to) return match_ids(from, places_of(to));
  std::vector<std::uint32_t> places(from.size());
  std::iota(places.begin(), places.end(), 0U);
  return places;
}

PlacesOfLabels places_of(const std::vector<std::string>& labels) {
  PlacesOfLabels places;
  places.reserve(labels.size());
  for (std::uint32_t place = 0; place < labels.size(); ++place)
    places.emplace(labels[place], place);
  return places;
}

std::vector<std::uint32_t> match_ids(const std::vector<std::string>& from,
                                     const PlacesOfLabels& to) {
  std::vector<std::uint32_t> places(from.size(), kUnknownRow);
  for (std::size_t n = 0; n < from.size(); ++n) {
    if (const auto found = to.find(from[n]); found != to.end()) places[n] = found->second;
  }
  return places;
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

std::vector<std::string> with_further_ids(std::vector<std::string> ids,
                                          const std::vector<std::string>& more) {
  const std::vector<std::uint32_t> places = match_ids(more, ids);
  for (std::size_t n = 0; n < more.size(); ++n) {
    if (places[n] == kUnknownRow) ids.push_back(more[n]);
  }
  return ids;
}

bool label_less(std::string_view a, std::string_view b) {
  const std::optional<Decimal> first = parse_numeric_id(a);
  const std::optional<Decimal> second = parse_numeric_id(b);
  if (first.has_value() != second.has_value()) return first.has_value();
  const std::strong_ordering by_value =
      first && second ? compare(*first, *second) : std::strong_ordering::equal;
  return by_value != 0 ? by_value < 0 : a < b;
}

void relabel(Tensor& tensor, Labels labels, IdMap ids, int threads) {
  constexpr std::size_t kGrain = 1 << 16;
  std::vector<Cell> prefixes = std::exchange(tensor.prefixes, {});
  const RowMap rows = add_prefixes(std::move(ids), std::move(prefixes), tensor.prefixes);
  parallel_ranges(tensor.entries.size(), kGrain, threads, [&](std::size_t begin, std::size_t end) {
    for (std::size_t n = begin; n < end; ++n)
      tensor.entries[n].index = rows(tensor.entries[n].index);
  });
  tensor.labels = std::move(labels);
}

void widen(Tensor& tensor, Labels wider, int threads) {
  if (wider == tensor.labels) return;
  IdMap to_wider = match_labels(tensor.labels, wider);
  relabel(tensor, std::move(wider), std::move(to_wider), threads);
}

void keep_used_ids(Tensor& tensor, const std::vector<std::size_t>& sizes,
                   const std::function<std::string(std::size_t, std::size_t)>& label_of) {
  IdMap to_used;
  for (const std::size_t size : sizes) to_used.ids.emplace_back(size, kUnknownRow);
  for (const Entry& entry : tensor.entries) {
    const Cell cell = cell_of(entry.index, sizes.size(), tensor.prefixes);
    for (std::size_t mode = 0; mode < sizes.size(); ++mode) to_used.ids[mode][cell[mode]] = 0;
  }
  Labels labels;
  labels.resize(sizes.size());
  for (std::size_t mode = 0; mode < sizes.size(); ++mode) {
    for (std::size_t id = 0; id < sizes[mode]; ++id) {
      if (to_used.ids[mode][id] == kUnknownRow) continue;
      to_used.ids[mode][id] = static_cast<std::uint32_t>(labels[mode].size());
      labels[mode].push_back(label_of(mode, id));
    }
  }
  relabel(tensor, std::move(labels), std::move(to_used), /*threads=*/1);
}

}  // namespace tenfill
