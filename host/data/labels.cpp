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
namespace {

std::vector<std::uint32_t> match_mode(const std::vector<std::string>& from,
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

}  // namespace

RowMap match_labels(const Labels& from, const Labels& to) {
  RowMap map;
  for (std::size_t mode = 0; mode < kAxes; ++mode) {
    map.rows[mode] = match_mode(from[mode], to[mode]);
  }
  return map;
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
  const RowMap to_wider = match_labels(tensor.labels, wider);
  parallel_ranges(tensor.entries.size(), kGrain, threads, [&](std::size_t begin, std::size_t end) {
    for (std::size_t n = begin; n < end; ++n)
      tensor.entries[n].index = to_wider(tensor.entries[n].index);
  });
  tensor.labels = std::move(wider);
}

std::vector<std::string> all_bins(const std::vector<std::string>& labels,
                                  std::int64_t bin_seconds) {
  const auto seconds_of = [](const std::string& label) {
    const std::optional<Stamp> stamp = parse_stamp(label);
    const auto seconds = stamp ? to_seconds(*stamp, DateOrder::kAuto) : std::nullopt;
    if (!seconds) throw InputError(fmt::format("the time {:?} cannot be binned", label));
    return *seconds;
  };
  const std::int64_t first = seconds_of(labels.front());
  const auto count =
      static_cast<std::size_t>((seconds_of(labels.back()) - first) / bin_seconds + 1);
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
  if (const std::int64_t bin = tensor.schema.bin_seconds; bin != 0)
    widen(tensor, {tensor.labels[0], tensor.labels[1], all_bins(tensor.labels[2], bin)}, threads);
}

Queries to_queries(Tensor records) {
  Queries queries{std::move(records.labels), std::vector<Index>(records.entries.size())};
  std::ranges::transform(records.entries, queries.cells.begin(), &Entry::index);
  return queries;
}

}  // namespace tenfill
