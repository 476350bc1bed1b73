#include "model/rescaling.hpp"

#include <algorithm>
#include <numeric>
#include <ranges>

#include "model/extremes.hpp"
#include "model/grouping.hpp"
#include "runtime/collectives.hpp"
#include "runtime/parallel.hpp"

namespace tenfill {
namespace {

struct GroupValue {
  std::uint64_t group;
  double value;
};

/// What a group's values are like.
struct Spread {
  double count = 0, mean = 0, deviation = 0;

  double rms() const { return std::hypot(mean, deviation); }

  /// Whether the deviation says something about further values.
  bool is_telling() const { return count >= 4 && deviation > 0; }
};

Spread spread_of(std::span<double> values, std::uint64_t count) {
  if (values.empty()) return {};
  std::ranges::sort(values);
  const std::span<const double> tame = tame_part(values, values.size());
  const auto size = static_cast<double>(tame.size());
  const double mean = std::accumulate(tame.begin(), tame.end(), 0.0) / size;
  double squares = 0;
  for (const double value : tame) squares += (value - mean) * (value - mean);
  return {static_cast<double>(count), mean,
          tame.front() == tame.back() ? 0 : std::sqrt(squares / size)};
}

/// A large group is judged by a sample, which its cells decide, and so not the threads or ranks.
std::vector<Spread> spreads_of(const Context& context, const TensorPart& part,
                               const std::vector<Rescaling>& earlier, const Groups& groups) {
  constexpr double kSample = 1024;
  constexpr std::size_t kGrain = 16;
  constexpr std::size_t kEntryGrain = 1 << 16;
  const GroupFinder group_of(groups);
  Buffer<std::uint32_t> of_entries(part.entries.size());
  parallel_ranges(of_entries.size(), kEntryGrain, context.threads,
                  [&](std::size_t begin, std::size_t end) {
                    Cell ids{};
                    for (std::size_t n = begin; n < end; ++n) {
                      part.read_cell(part.entries[n], ids);
                      of_entries[n] = group_of(ids);
                    }
                  });
  std::vector<std::uint64_t> counts(count_groups(groups, sizes_of(part.labels)));
  for (const std::uint32_t group : of_entries) ++counts[group];
  context.team.sum(std::span(counts));

  const LevelFinder level_of(earlier);
  std::vector<std::vector<GroupValue>> samples(divide_up(of_entries.size(), kEntryGrain));
  parallel_ranges(
      of_entries.size(), kEntryGrain, context.threads, [&](std::size_t begin, std::size_t end) {
        std::vector<GroupValue> own;
        Cell ids{};
        for (std::size_t n = begin; n < end; ++n) {
          part.read_cell(part.entries[n], ids);
          const auto count = static_cast<double>(counts[of_entries[n]]);
          if (count <= kSample || to_unit(CellHash()(ids)) * count < kSample)
            own.push_back({of_entries[n], level_of(ids).to_view(part.entries[n].value)});
        }
        samples[begin / kEntryGrain] = std::move(own);
      });
  // Each group is measured by one rank.
  if (const std::size_t ranks = context.team.size(); ranks > 1) {
    std::vector<std::vector<GroupValue>> to(ranks);
    for (const GroupValue& one : std::views::join(samples)) to[one.group % ranks].push_back(one);
    samples = swap_lists<GroupValue>(context.team, {to.begin(), to.end()});
  }

  // A counting sort, after which the values of a group g lie from starts[g] to starts[g + 1].
  std::vector<std::size_t> starts(counts.size() + 1);
  for (const GroupValue& one : std::views::join(samples)) ++starts[one.group];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  Buffer<double> values(starts.back());
  for (const auto [group, value] : std::views::join(samples)) values[--starts[group]] = value;

  std::vector<Spread> spreads(counts.size());
  parallel_ranges(counts.size(), kGrain, context.threads, [&](std::size_t begin, std::size_t end) {
    for (std::size_t group = begin; group < end; ++group) {
      spreads[group] =
          spread_of(std::span(values).subspan(starts[group], starts[group + 1] - starts[group]),
                    counts[group]);
    }
  });
  sum_fields(context.team, std::span(spreads));
  return spreads;
}

double median_or(std::vector<double> values, double fallback) {
  if (values.empty()) return fallback;
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

/// A group with too few different values is taken to vary, for its size, as the others do. If it
/// has only zeros, it takes the least scale of any other.
std::vector<double> scales_of(const std::vector<Spread>& spreads, bool has_offsets) {
  std::vector<double> variations;
  for (const Spread& spread : spreads) {
    if (spread.is_telling()) variations.push_back(spread.deviation / spread.rms());
  }
  const double variation = median_or(std::move(variations), 1);
  std::vector<double> scales;
  double least = INFINITY;
  for (const Spread& spread : spreads) {
    const double deviation = spread.is_telling() ? spread.deviation : variation * spread.rms();
    if (scales.emplace_back(has_offsets ? deviation : spread.rms()) > 0)
      least = std::min(least, scales.back());
  }
  std::ranges::replace(scales, 0.0, std::isfinite(least) ? least : 1);
  return scales;
}

/// A cell in no group, or in one without entries, gets the mean numbers of all entries.
Rescaling to_step(Groups groups, const std::vector<Spread>& spreads, const RescalingKind& kind) {
  Rescaling step = {
      std::move(groups), std::vector(spreads.size(), 0.0),
      kind.scales ? scales_of(spreads, kind.offsets) : std::vector(spreads.size(), 1.0)};
  if (kind.offsets) std::ranges::transform(spreads, step.offsets.begin(), &Spread::mean);
  for (std::vector<double>* numbers : {&step.offsets, &step.scales}) {
    double sum = 0;
    double entries = 0;
    for (std::size_t group = 0; group < spreads.size(); ++group) {
      sum += static_cast<double>(spreads[group].count) * (*numbers)[group];
      entries += static_cast<double>(spreads[group].count);
    }
    numbers->push_back(sum / entries);
    for (std::size_t group = 0; group < spreads.size(); ++group) {
      if (spreads[group].count == 0) (*numbers)[group] = numbers->back();
    }
  }
  return step;
}

bool is_about_right(const Level& level, const Level& measured) {
  constexpr double kFactor = 3;
  return std::abs(measured.offset - level.offset) <= kFactor * level.scale &&
         measured.scale <= kFactor * level.scale && level.scale <= kFactor * measured.scale;
}

}  // namespace

Rescaling measure_step(const Context& context, const TensorPart& part,
                       const std::vector<Rescaling>& earlier, const RescalingKind& kind) {
  Groups groups = groups_of(context, part, kind.modes);
  const std::vector<Spread> spreads = spreads_of(context, part, earlier, groups);
  return to_step(std::move(groups), spreads, kind);
}

std::vector<Rescaling> measure_transform(const Context& context, const TensorPart& part,
                                         const std::vector<RescalingKind>& kinds) {
  std::vector<Rescaling> transform;
  transform.reserve(kinds.size());
  for (const RescalingKind& kind : kinds)
    transform.push_back(measure_step(context, part, transform, kind));
  return transform;
}

std::vector<Rescaling> extend_transform(const Context& context, const TensorPart& part,
                                        std::vector<Rescaling> transform, bool keeps_all) {
  std::vector<Rescaling> extended;
  for (Rescaling& old : transform) {
    if (old.groups.modes.empty()) {
      extended.push_back(std::move(old));
      continue;
    }
    const Groups groups = united(old.groups, groups_of(context, part, old.groups.modes));
    const std::vector<Spread> spreads = spreads_of(context, part, extended, groups);
    Rescaling step = to_step(groups, spreads, kind_of(old));
    const GroupFinder old_group_of(old.groups);
    const Level of_no_group = level_at(old, kUnknownRow);
    for (std::size_t group = 0; group < spreads.size(); ++group) {
      const Level level = level_at(old, old_group_of(ids_of_group(groups, group)));
      const bool was_measured = level != of_no_group;
      if (spreads[group].count > 0 && !(keeps_all && was_measured) &&
          !is_about_right(level, level_at(step, group)))
        continue;
      step.offsets[group] = level.offset;
      step.scales[group] = level.scale;
    }
    step.offsets.back() = of_no_group.offset;
    step.scales.back() = of_no_group.scale;
    extended.push_back(std::move(step));
  }
  return extended;
}

Rescaling mean_offsets(const Context& context, const TensorPart& part,
                       std::vector<std::size_t> modes) {
  const Groups groups = groups_of(context, part, std::move(modes));
  const GroupFinder group_of(groups);
  std::vector<double> sums(count_groups(groups, sizes_of(part.labels)));
  std::vector<double> counts(sums.size());
  for (const Entry& entry : part.entries) {
    const std::uint32_t group = group_of(part.cell(entry));
    sums[group] += entry.value;
    ++counts[group];
  }
  context.team.sum(std::span(sums));
  context.team.sum(std::span(counts));
  std::vector<Spread> spreads(sums.size());
  for (std::size_t group = 0; group < sums.size(); ++group)
    spreads[group] = {counts[group], sums[group] / std::max(1.0, counts[group])};
  return to_step(groups, spreads, {.offsets = true, .scales = false});
}

}  // namespace tenfill
