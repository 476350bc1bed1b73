#include "fit/correction_fit.hpp"

#include <cmath>

#include "correction/learn_gate.hpp"
#include "model/check_time.hpp"
#include "model/grouping.hpp"
#include "model/local_predictor.hpp"

namespace tenfill {
namespace {

/// The longest mode that a view with these rescalings leaves to itself.
std::optional<std::size_t> stand_in_for_time(const Context& context, const TensorPart& train,
                                             const std::vector<RescalingKind>& rescalings) {
  View view = balanced_view(context, train);
  for (const RescalingKind& kind : rescalings) view.transform.push_back({{kind.modes}});
  std::optional<std::size_t> longest;
  for (std::size_t mode = 0; mode < train.modes(); ++mode) {
    if (keeps_time_apart(view, {mode}) &&
        train.labels[mode].size() >= train.labels[longest.value_or(mode)].size())
      longest = mode;
  }
  return longest;
}

bool is_dense(const Extent& extent) {
  constexpr double kCellsForOneEntry = 4;
  return count_cells(extent.sizes) <= kCellsForOneEntry * static_cast<double>(extent.entries);
}

/// Brings the values to a size of about 1. Any size near that will do, so a few entries decide it.
Rescaling overall_scale(const Context& context, const TensorPart& train,
                        const std::vector<Rescaling>& earlier) {
  constexpr std::size_t kSample = 1024;
  std::vector<Entry> sample;
  for (std::size_t n = 0; n < train.entries.size(); n += 1 + train.entries.size() / kSample)
    sample.push_back(train.entries[n]);
  return measure_step(context, train.with(sample), earlier, {{}, false, true});
}

Buffer<Entry> choose_hidden(const Parts& parts, const std::vector<Entry>& wild,
                            const Layout& layout, std::size_t most, int threads) {
  // A panel is worked on as a whole, so it pays to leave whole ones out, if many remain.
  constexpr double kLeastPanels = 300;
  constexpr std::size_t kPanelsInRun = 8;  // They share the panels beside them.
  constexpr std::size_t kGrain = 1 << 16;
  const EntryPlacer placer(parts.train, layout.order, layout.keys);
  const RowMap to_train = match_rows(parts.valid, parts.train);
  const double share = static_cast<double>(most) / static_cast<double>(parts.valid_count);
  const std::uint64_t panels = layout.keys.count() / layout.panel_rows;
  const bool takes_panels = share * static_cast<double>(panels) >= kLeastPanels;
  const auto choose = [&](std::size_t begin, std::size_t end, Buffer<Entry>& hidden) {
    for (std::size_t n = begin; n < end; ++n) {
      const Entry entry = {to_train(parts.valid.entries[n].index), parts.valid.entries[n].value};
      if (!is_known(entry.index)) continue;
      const std::uint64_t piece =
          takes_panels ? placer.key_of(entry.index) / layout.panel_rows / kPanelsInRun : n;
      if (to_unit(mix(piece + 1)) < share &&
          !std::ranges::binary_search(wild, entry.index, {}, &Entry::index))
        hidden.push_back(entry);
    }
  };
  return parallel_collect<Buffer<Entry>>(parts.valid.entries.size(), kGrain, threads, choose);
}

}  // namespace

std::optional<Correction> plan_correction(const Context& context, const Parts& parts,
                                          const std::optional<Timeline>& timeline,
                                          const std::vector<RescalingKind>& needed) {
  Extent extent = {sizes_of(parts.train.labels), parts.train_count, parts.train_count,
                   context.team.size()};
  Correction correction;
  if (timeline) {
    if (parts.gaps == nullptr) return std::nullopt;
    if (timeline->mode == parts.gaps->timeline.mode) extent.series = parts.gaps->series_count;
  } else {
    if (extent.sizes.size() < 2 || !is_dense(extent)) return std::nullopt;
    const std::optional<std::size_t> mode = stand_in_for_time(context, parts.train, needed);
    if (!mode) return std::nullopt;
    correction.series_along = *mode;
  }
  choose_layout(extent, timeline, correction);
  if (!timeline && correction.directions.empty()) return std::nullopt;
  correction.transform = measure_transform(context, parts.train, needed);
  correction.transform.push_back(overall_scale(context, parts.train, correction.transform));
  return correction;
}

void narrow_for_members(std::size_t members, Calibration& calibration) {
  constexpr float kUsualMembers = 6;
  const float factor = std::cbrt(std::min(1.0F, kUsualMembers / static_cast<float>(members)));
  for (float& quantile : calibration.quantiles) quantile *= factor;
}

std::vector<Index> indices_of(const std::vector<Entry>& entries) {
  std::vector<Index> indices(entries.size());
  std::ranges::transform(entries, indices.begin(), &Entry::index);
  return indices;
}

Lesson lesson_from(const Context& context, const Member& member, const Parts& parts,
                   const std::vector<Entry>& wild, const std::optional<Timeline>& timeline,
                   Correction correction, std::size_t most) {
  correction.wild = indices_of(wild);
  const Layout layout(sizes_of(parts.train.labels), timeline, correction);
  Lesson lesson = {choose_hidden(parts, wild, layout, most, context.threads)};
  const LocalPredictor local(context, {&member, 1}, timeline, correction, parts.train,
                             parts.train.with(lesson.hidden));
  const SeriesQueries queries =
      places_by_series(parts.train.with(lesson.hidden), layout.order, layout.keys, context.threads);
  lesson.examples = examples_for(local.corrector, layout.sources, queries, lesson.hidden, context);
  return lesson;
}

}  // namespace tenfill
