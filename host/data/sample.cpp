#include "data/sample.hpp"

#include <algorithm>
#include <cmath>

#include "data/canonical.hpp"
#include "data/labels.hpp"
#include "data/timeline.hpp"
#include "runtime/collectives.hpp"
#include "runtime/parallel.hpp"

namespace tenfill {
namespace {

/// The share of each axis's rows to keep, for that share of the cells. Long axes give up the most.
std::array<double, kAxes> row_shares(const std::array<double, kAxes>& rows, double cell_share) {
  constexpr double kStep = 0.9;
  std::array<double, kAxes> shares = {1, 1, 1};
  const auto rows_left = [&](std::size_t axis) { return shares[axis] * rows[axis]; };
  while (shares[0] * shares[1] * shares[2] > cell_share)
    shares[std::ranges::max(std::array<std::size_t, kAxes>{0, 1, 2}, {}, rows_left)] *= kStep;
  return shares;
}

/// Keeps that share of the times, in one stretch that has the time `around` in it.
std::vector<std::uint8_t> stretch_of(const Timeline& timeline, double share, std::uint32_t around) {
  std::vector<std::uint32_t> ticks = timeline.ticks;
  std::ranges::sort(ticks);
  const auto length =
      static_cast<std::size_t>(std::ceil(share * static_cast<double>(ticks.size())));
  const std::size_t middle =
      std::ranges::lower_bound(ticks, timeline.ticks[around]) - ticks.begin();
  const std::size_t first = std::min(middle - std::min(middle, length / 2), ticks.size() - length);
  std::vector<std::uint8_t> is_kept;
  is_kept.reserve(ticks.size());
  for (const std::uint32_t tick : timeline.ticks)
    is_kept.push_back(tick >= ticks[first] && tick <= ticks[first + length - 1] ? 1 : 0);
  return is_kept;
}

/// For each row of each axis, whether it is in a sample of that share of the cells.
std::array<std::vector<std::uint8_t>, kAxes> choose_rows(const TensorPart& part, double share,
                                                         std::span<const Entry> wanted,
                                                         std::uint64_t seed,
                                                         const std::optional<Timeline>& timeline) {
  const Shape shape = part.shape();
  const auto axis_for = [&](std::optional<std::size_t> mode) {
    return mode && *mode >= prefix_modes(part.modes()) ? axis_of(*mode, part.modes()) : kAxes;
  };
  const std::size_t time_axis = timeline ? axis_for(timeline->mode) : kAxes;
  const std::size_t slot_axis = timeline ? axis_for(timeline->slot_mode) : kAxes;
  std::array<double, kAxes> rows{};
  for (std::size_t axis = 0; axis < kAxes; ++axis) {
    const std::size_t in_day =
        timeline && axis == time_axis && can_fold(*timeline) ? timeline->period : 1;
    rows[axis] =
        axis == slot_axis ? 0 : static_cast<double>(shape[axis]) / static_cast<double>(in_day);
  }
  const std::array<double, kAxes> shares = row_shares(rows, share);
  std::array<std::vector<std::uint8_t>, kAxes> is_kept;
  for (std::size_t axis = 0; axis < kAxes; ++axis) {
    if (timeline && axis == time_axis)
      is_kept[axis] = stretch_of(*timeline, shares[axis], wanted.front().index[axis]);
    Random random(hash(hash(seed, "sample"), axis));
    while (is_kept[axis].size() < shape[axis])
      is_kept[axis].push_back(random.uniform() < shares[axis] ? 1 : 0);
    for (const Entry& entry : wanted) is_kept[axis][entry.index[axis]] = 1;
  }
  return is_kept;
}

}  // namespace

Tensor sample_of(const Context& context, const TensorPart& part, std::size_t size,
                 std::span<const Entry> wanted, std::uint64_t seed,
                 const std::optional<Timeline>& timeline) {
  constexpr std::size_t kGrain = 1 << 18;
  const Shape shape = part.shape();
  const auto entries = static_cast<double>(total(context.team, part.entries.size()));
  const auto is_kept =
      choose_rows(part, static_cast<double>(size) / entries, wanted, seed, timeline);

  Tensor sample = {.prefixes = part.prefixes};
  sample.entries = parallel_collect<Buffer<Entry>>(
      part.entries.size(), kGrain, context.threads,
      [&](std::size_t begin, std::size_t end, Buffer<Entry>& found) {
        for (const Entry& entry : part.entries.subspan(begin, end - begin)) {
          const auto [i, j, k] = entry.index;
          if ((is_kept[0][i] & is_kept[1][j] & is_kept[2][k]) != 0) found.push_back(entry);
        }
      });
  join_lists(context.team, sample.entries);
  sample.labels.resize(part.modes());
  if (context.team.size() > 1) sort_entries(sample.entries, shape, context.threads);
  sort_prefixes(sample);
  keep_used_ids(sample, sizes_of(part.labels),
                [&](std::size_t mode, std::size_t id) { return part.labels[mode][id]; });
  return sample;
}

}  // namespace tenfill
