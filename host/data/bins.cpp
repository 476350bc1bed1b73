#include "data/bins.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "data/dates.hpp"
#include "data/labels.hpp"
#include "data/time_order.hpp"
#include "runtime/collectives.hpp"
#include "tenfill/error.hpp"

namespace tenfill {
namespace {

/// The most empty bins in a gap that is filled. The shortest gaps come first, as far as the mode
/// can afford them.
std::size_t longest_filled_gap(std::vector<std::size_t> gaps) {
  // A gap that dwarfs all the rest is that to a stray date, such as 1970-01-01 for an unset one.
  constexpr std::size_t kNeverStray = 1000;
  constexpr std::size_t kDwarfs = 10;
  std::ranges::sort(gaps);
  std::size_t empty = 0;
  for (const std::size_t gap : gaps) {
    const bool is_stray = gap > kNeverStray && gap > kDwarfs * (empty + gaps.size());
    if (is_stray || empty + gap > most_empty_slices(gaps.size() + 1)) return gap - 1;
    empty += gap;
  }
  return SIZE_MAX;
}

/// The shortest of the usual lengths that cuts so many seconds into no more than so many bins.
std::string_view usual_length(double seconds, double bins) {
  constexpr auto kLengths =
      std::to_array<std::pair<std::string_view, double>>({{"1s", 1},
                                                          {"10s", 10},
                                                          {"1m", 60},
                                                          {"5m", 300},
                                                          {"15m", 900},
                                                          {"1h", 3600},
                                                          {"6h", 21600},
                                                          {"1d", 86400},
                                                          {"1w", 7 * 86400},
                                                          {"4w", 28 * 86400}});
  for (const auto& [name, length] : kLengths) {
    if (seconds / length <= bins) return name;
  }
  return "52w";
}

std::vector<std::string> with_empty_bins(const std::vector<std::string>& labels,
                                         std::int64_t bin_seconds,
                                         std::vector<std::string>& cautions) {
  const TimeKeys starts = seconds_of_dates(labels);
  if (!starts) throw InputError("the times cannot be binned, since not all of them are dates");
  const auto start_of = [&](std::size_t n) { return static_cast<std::int64_t>((*starts)[n]); };
  std::vector<std::size_t> gaps(labels.size() - 1);
  for (std::size_t n = 0; n < gaps.size(); ++n)
    gaps[n] = std::max<std::int64_t>((start_of(n + 1) - start_of(n)) / bin_seconds - 1, 0);
  const std::size_t longest_filled = longest_filled_gap(gaps);

  std::vector<std::string> bins = {labels.front()};
  for (std::size_t n = 0; n < gaps.size(); ++n) {
    for (std::size_t step = 1; gaps[n] <= longest_filled && step <= gaps[n]; ++step)
      bins.push_back(date_label(start_of(n) + static_cast<std::int64_t>(step) * bin_seconds));
    bins.push_back(labels[n + 1]);
  }
  if (const auto open =
          std::ranges::count_if(gaps, [&](auto gap) { return gap > longest_filled; })) {
    const std::size_t n = std::ranges::max_element(gaps) - gaps.begin();
    std::string caution =
        fmt::format("no entry lies between {} and {}, so the {} bins there are left out{}",
                    labels[n], labels[n + 1], fmt::group_digits(gaps[n]),
                    open > 1 ? fmt::format(", as are those of {} shorter gaps", open - 1)
                             : "; is one of these a stray date?");
    if (std::ranges::count(cautions, caution) == 0) cautions.push_back(std::move(caution));
  }
  return bins;
}

}  // namespace

void fill_bins(Tensor& tensor, int threads) {
  const Schema& schema = tensor.schema;
  if (schema.bin_seconds == 0) return;
  Labels wider = tensor.labels;
  std::vector<std::string>& times = wider[schema.time_mode.value_or(wider.size() - 1)];
  times = with_empty_bins(times, schema.bin_seconds, tensor.notes.cautions);
  widen(tensor, std::move(wider), threads);
}

void require_shared_times(const Context& context, const Tensor& tensor) {
  constexpr double kLeastTimes = 50;
  constexpr double kEnoughForATime = 3;  // Entries, on average.
  constexpr std::int64_t kRawStep = 60;  // Logs are written to the minute, or more finely.
  constexpr double kLeastDensity = 0.05;
  const Schema& schema = tensor.schema;
  if (!schema.time_mode || schema.bin_seconds != 0 || schema.is_wide() ||
      tensor.notes.columns.empty()) {
    return;
  }
  const std::vector<std::string>& labels = tensor.labels[*schema.time_mode];
  const auto times = static_cast<double>(labels.size());
  const auto entries = static_cast<double>(total(context.team, tensor.entries.size()));
  const auto records = entries + static_cast<double>(tensor.missing);
  double series = 1 / times;
  for (const std::size_t size : sizes_of(tensor.labels)) series *= static_cast<double>(size);
  if (times < kLeastTimes || series < 1.5 || records >= kEnoughForATime * times) return;
  const TimeKeys seconds = seconds_of_times(labels);
  if (!seconds) return;

  const auto [first, last] = std::ranges::minmax(*seconds);
  std::int64_t step = 0;
  for (const double time : *seconds) step = std::gcd(step, std::llround(time - first));
  const double steps = std::max(times, (last - first) / static_cast<double>(std::max(step, 1L)));
  if (step > kRawStep || records >= kLeastDensity * series * steps) return;
  // A bin should hold about one entry of each series. Sparse data still get some dozens of bins.
  const double bins = std::max(entries / series, std::min(entries / 30, 100.0));
  throw InputError(fmt::format(
      "{}{}{} has {} distinct times for {} entries, so the series hardly share one; pass ⟦bin {}⟧ "
      "or another length, or ⟦time none⟧ to take the times as names",
      tensor.notes.source, tensor.notes.source.empty() ? "" : ": ", schema.name(*schema.time_mode),
      fmt::group_digits(labels.size()), fmt::group_digits(std::llround(entries)),
      usual_length(last - first, bins)));
}

}  // namespace tenfill
