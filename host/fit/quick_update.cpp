#include "fit/quick_update.hpp"

#include <algorithm>
#include <bit>

#include "fit/correction_fit.hpp"
#include "fit/held_out_scores.hpp"
#include "fit/options.hpp"
#include "fit/quick_refit.hpp"
#include "fit/run_report.hpp"
#include "model/extremes.hpp"
#include "model/grouping.hpp"
#include "model/modes.hpp"
#include "model/rescaling.hpp"
#include "runtime/stopwatch.hpp"

namespace tenfill {
namespace {

bool asks_for_more(const TrainingData& data, const TrainOptions& options, const Tuning& tuning) {
  const auto is_usual = [](const HeldOut& part) {
    return part.share == 0 || part.share == HeldOut().share;
  };
  return asks_for_plain_model(options) || says_when_to_stop(options) || options.holdout ||
         options.lambda || options.momentum || options.particles ||
         options.weights != Weights::kAuto || options.path != Path::kAuto ||
         options.loss != tuning.loss || !options.refit || data.valid.given ||
         !is_usual(data.valid) || !is_usual(data.test);
}

/// The offset and the scale of a new series come from its first values. They are measured again, by
/// a full update, whenever its entries have grown fourfold, until they are enough.
bool has_young_groups(const Context& context, const Member& member, const TensorPart& unseen,
                      const ModelUpdate& update) {
  const auto is_grouped = [](const Rescaling& step) { return !step.groups.modes.empty(); };
  const auto has_groups = [&](const WarmStart& one) {
    return std::ranges::any_of(one.member.view.transform, is_grouped);
  };
  if (std::ranges::none_of(update.warm, has_groups)) return false;
  const auto fourfolds = [](std::uint32_t count) { return (std::bit_width(count) + 1) / 2; };
  const auto added = count_rows(context, unseen, member.view);
  for (std::size_t axis = 0; axis < kAxes; ++axis) {
    const std::vector<std::size_t>& modes = member.view.axes[axis].modes;
    if (modes.empty() || !update.timeline || is_time(*update.timeline, modes.front())) continue;
    for (std::size_t row = 0; row < added[axis].size(); ++row) {
      const std::uint32_t old = member.factors.counts[axis][row];
      if (old > 0 && old < kEntriesOfGrownRow && fourfolds(old + added[axis][row]) > fourfolds(old))
        return true;
    }
  }
  return false;
}

bool suits(const Context& context, const TrainingData& data, const Request& request) {
  // With more new entries, an update of all rows costs little more, and has scores.
  constexpr std::size_t kEntriesForOneNew = 16;
  const std::size_t entries = data.tensor.entries.size();
  const std::size_t unseen = request.update->unseen.size();
  return context.team.size() == 1 && !request.options.factors_only && request.warm() != nullptr &&
         entries >= kLeastEntriesToHurry && unseen > 0 && kEntriesForOneNew * unseen <= entries &&
         !asks_for_more(data, request.options, request.warm()->member.tuning) &&
         !has_young_groups(context, request.warm()->member, {data.tensor, request.update->unseen},
                           *request.update);
}

/// At most `most` of the entries, evenly spread.
Buffer<Entry> every_nth(std::span<const Entry> entries, std::size_t most) {
  Buffer<Entry> sample(std::min(most, entries.size()));
  for (std::size_t n = 0; n < sample.size(); ++n)
    sample[n] = entries[n * entries.size() / sample.size()];
  return sample;
}

/// Only if a new value stands out from a sample of the old ones need all be looked at.
std::optional<std::vector<Entry>> wild_if_any_is_new(const Context& context, const TensorPart& all,
                                                     std::span<const Entry> unseen,
                                                     const View& view) {
  constexpr std::size_t kSample = 8192;
  Buffer<Entry> some = every_nth(all.entries, kSample);
  some.insert(some.end(), unseen.begin(), unseen.end());
  const std::vector<Extreme> ends = extremes_of(context, all.with(some), view.transform);
  std::vector<double> values(ends.size());
  std::ranges::transform(ends, values.begin(), &Extreme::value);
  const std::span<const double> tame = tame_part(values, some.size());
  const bool stands_out = std::ranges::any_of(ends, [&](const Extreme& one) {
    return (one.value < tame.front() || one.value > tame.back()) &&
           std::ranges::binary_search(unseen, one.entry.index, {}, &Entry::index);
  });
  return stands_out ? std::optional(wild_entries(context, all, view.transform)) : std::nullopt;
}

Model model_of(const Context& context, const Tensor& tensor, const Request& request,
               std::vector<MemberFit>& fits) {
  const ModelUpdate& update = *request.update;
  const TensorPart unseen(tensor, update.unseen);
  Model model = make_model(tensor.labels, tensor.schema, members_of(fits));
  model.timeline = update.timeline;
  model.calibrations = update.earlier_calibrations;
  const ValueRange values = value_range(context, update.unseen);
  model.bounds =
      bounds_unless_passed(update.earlier_bounds, values, {values.lowest >= 0 ? 0 : -kUnbounded});
  if (const std::optional<Bounds>& given = request.options.bounds)
    model.bounds = {given->lowest, given->highest, true};
  if (!update.timeline) return model;
  // Rows of days and of slots do not show which times have entries.
  std::vector<std::uint32_t>& counts = model.modes[update.timeline->mode].counts =
      update.earlier_time_counts;
  for (const Entry& entry : update.unseen) ++counts[unseen.cell(entry)[update.timeline->mode]];
  return model;
}

/// Scores a named test file, and diagnoses on that or else on the new entries.
void examine_update(const Context& context, TrainingData& data, const Request& request,
                    TrainResult& result) {
  const TensorPart all(data.tensor);
  const std::optional<Timeline>& timeline = result.model.timeline;
  const std::optional<GapProfile> gaps =
      timeline ? profile_gaps(context, all, *timeline) : std::nullopt;
  data.valid.share = data.test.share = 0;
  const Parts parts =
      hold_out(context, data, {}, {.holdout = Holdout::kCells}, gaps ? &*gaps : nullptr);
  const bool is_given = data.test.given.has_value();
  std::optional<Findings> findings =
      examine(context, result.model, parts,
              {is_given ? parts.test : all.with(request.update->unseen), data.test, all, true,
               is_given, request.options.diagnose});
  if (!findings) return;
  if (is_given) result.report.test = findings->scores;
  result.report.entries.test = parts.test_count;
  add_findings(std::move(*findings), result.report);
}

}  // namespace

std::optional<TrainResult> update_quickly(const FitContext& context, TrainingData& data,
                                          const Request& request) {
  if (!suits(context, data, request)) return std::nullopt;
  const ModelUpdate& update = *request.update;
  const TensorPart all(data.tensor);
  const std::optional<std::vector<Entry>> wild_anew =
      wild_if_any_is_new(context, all, update.unseen, request.warm()->member.view);
  const std::vector<Index> wild = wild_anew ? indices_of(*wild_anew) : update.wild;

  Stopwatch stopwatch;
  std::vector<MemberFit> fits = refit_quickly(context, data.tensor, request, wild);
  if (fits.empty()) return std::nullopt;
  fits.front().fit_seconds = stopwatch.lap();
  fits.front().wild = wild_anew.value_or(std::vector<Entry>());
  const Parts parts = {.train = all,
                       .valid = all.with({}),
                       .test = all.with({}),
                       .train_count = all.entries.size(),
                       .schema = data.tensor.schema};
  TrainResult result = {.report = report_on(fits.front(), parts, data.tensor)};
  Model& model = result.model = model_of(context, data.tensor, request, fits);

  if (update.correction) {
    Correction& correction = model.correction.emplace(*update.correction);
    correction.transform = extend_transform(context, all.with(update.unseen), correction.transform,
                                            /*keeps_all=*/true);
    correction.wild = wild;
  }
  if (data.test.given || request.options.diagnose) examine_update(context, data, request, result);
  result.report.seconds.score = stopwatch.lap();
  result.report.continuation = update.counts;
  result.report.continuation->is_quick = true;
  return result;
}

}  // namespace tenfill
