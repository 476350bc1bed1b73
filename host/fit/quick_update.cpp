#include "fit/quick_update.hpp"

#include <algorithm>
#include <numeric>

#include "fit/correction_fit.hpp"
#include "fit/follows.hpp"
#include "fit/held_out_scores.hpp"
#include "fit/options.hpp"
#include "fit/row_refit.hpp"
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

bool suits(const Context& context, const TrainingData& data, const Request& request) {
  // With more new entries, an update of all rows costs little more, and has scores.
  constexpr std::size_t kEntriesForOneNew = 16;
  const std::size_t entries = data.tensor.entries.size();
  const std::size_t unseen = request.update->unseen.size();
  return context.team.size() == 1 && !request.options.factors_only && request.warm() != nullptr &&
         entries >= kLeastEntriesToHurry && unseen > 0 && kEntriesForOneNew * unseen <= entries &&
         !asks_for_more(data, request.options, request.warm()->member.tuning);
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

/// The rows of one member that stay as they are, and the entries that the others are fitted to.
class RowsToFit {
 public:
  /// A row moves if the new entries add a tenth to those that trained it. A slice or a day always
  /// does.
  RowsToFit(const Context& context, const Member& member, const TensorPart& unseen,
            const std::optional<Timeline>& timeline)
      : rows_of_(member.view) {
    constexpr std::uint64_t kOldForOneNew = 10;
    const auto added = count_rows(context, unseen, member.view);
    for (std::size_t axis = 0; axis < kAxes; ++axis) {
      const Groups& groups = member.view.axes[axis];
      const bool is_of_time =
          timeline && groups.modes == std::vector{timeline->mode} && groups.fold != Fold::kSlot;
      for (std::size_t row = 0; row < added[axis].size(); ++row) {
        const std::uint64_t old = member.factors.counts[axis][row];
        const bool moves =
            added[axis][row] > 0 && (is_of_time || kOldForOneNew * added[axis][row] >= old);
        frozen_[axis].push_back(old > 0 && !moves);
        needs_old_entries_[axis] = needs_old_entries_[axis] || (moves && old > 0);
      }
    }
  }

  const RowFlags& frozen() const { return frozen_; }

  Buffer<Entry> entries(const TensorPart& all, std::span<const Entry> unseen, int threads) const {
    constexpr std::size_t kGrain = 1 << 18;
    if (std::ranges::count(needs_old_entries_, true) == 0) return {unseen.begin(), unseen.end()};
    std::vector<std::vector<Entry>> found(divide_up(all.entries.size(), kGrain));
    parallel_ranges(all.entries.size(), kGrain, threads, [&](std::size_t begin, std::size_t end) {
      Cell cell{};
      for (const Entry& entry : all.entries.subspan(begin, end - begin)) {
        all.read_cell(entry, cell);
        if (is_in_moving_row(cell)) found[begin / kGrain].push_back(entry);
      }
    });
    Buffer<Entry> old;
    for (const std::vector<Entry>& some : found) old.insert(old.end(), some.begin(), some.end());
    Buffer<Entry> both;
    std::ranges::set_union(old, unseen, std::back_inserter(both), {}, &Entry::index, &Entry::index);
    return both;
  }

 private:
  bool is_in_moving_row(const Cell& cell) const {
    for (std::size_t axis = 0; axis < kAxes; ++axis) {
      if (needs_old_entries_[axis] && !frozen_[axis][rows_of_.on(axis, cell)]) return true;
    }
    return false;
  }

  RowFinder rows_of_;
  RowFlags frozen_;
  std::array<bool, kAxes> needs_old_entries_{};
};

/// A row's count is that of its last fit, so the counts show how many entries have not reached it.
bool are_all_rows_due(const Member& member, std::size_t entries) {
  constexpr std::size_t kEntriesForOneUnlearnt = 8;
  return std::ranges::any_of(member.factors.counts, [&](const std::vector<std::uint32_t>& counts) {
    const std::size_t learnt = std::reduce(counts.begin(), counts.end(), std::size_t{0});
    return kEntriesForOneUnlearnt * (entries - std::min(learnt, entries)) >= entries;
  });
}

std::vector<MemberFit> refit_members(const FitContext& context, Tensor& tensor,
                                     const Request& request, const std::vector<Index>& wild) {
  const ModelUpdate& update = *request.update;
  const TensorPart all(tensor);
  const TensorPart unseen = all.with(update.unseen);
  const bool fits_all_rows = are_all_rows_due(update.warm.front().member, all.entries.size());
  std::vector<MemberFit> fits(update.warm.size());
  const FitContext unwatched = {context.alone()};
  parallel_for(fits.size(), context.threads, [&](std::size_t n) {
    WarmStart start = update.warm[n];
    std::vector<Rescaling>& transform = start.member.view.transform;
    transform = extend_transform(unwatched, unseen, transform, /*keeps_all=*/true);
    Buffer<Entry> some;
    if (!fits_all_rows) {
      const RowsToFit rows(unwatched, start.member, unseen, update.timeline);
      start.frozen = rows.frozen();
      some = rows.entries(all, update.unseen, context.threads);
    } else if (!wild.empty()) {
      some = tensor.entries;
    }
    const auto is_wild = [&](const Entry& entry) {
      return std::ranges::binary_search(wild, entry.index);
    };
    if (!std::ranges::all_of(some, is_wild)) std::erase_if(some, is_wild);
    fits[n] =
        refit_rows(unwatched, start, all, some.empty() ? tensor.entries : some, request.options);
  });
  return fits;
}

Model model_of(const Context& context, const Tensor& tensor, const Request& request,
               std::vector<MemberFit>& fits) {
  const ModelUpdate& update = *request.update;
  const TensorPart unseen(tensor, update.unseen);
  std::vector<Member> members(fits.size());
  std::ranges::transform(fits, members.begin(),
                         [](MemberFit& fit) { return std::move(fit.member); });
  Model model = make_model(tensor.labels, tensor.schema, std::move(members));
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
      timeline ? profile_gaps(all, *timeline, context.threads) : std::nullopt;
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
  constexpr std::size_t kJudgedEntries = 20'000;
  if (!suits(context, data, request)) return std::nullopt;
  const ModelUpdate& update = *request.update;
  const TensorPart all(data.tensor);
  const std::optional<std::vector<Entry>> wild_anew =
      wild_if_any_is_new(context, all, update.unseen, request.warm()->member.view);
  const std::vector<Index> wild = wild_anew ? indices_of(*wild_anew) : update.wild;

  Stopwatch stopwatch;
  std::vector<MemberFit> fits = refit_members(context, data.tensor, request, wild);
  fits.front().fit_seconds = stopwatch.lap();
  fits.front().wild = wild_anew.value_or(std::vector<Entry>());
  const Parts parts = {.train = all,
                       .valid = all.with({}),
                       .test = all.with({}),
                       .train_count = all.entries.size(),
                       .schema = data.tensor.schema};
  TrainResult result = {.report = report_on(fits.front(), parts, data.tensor)};
  Model& model = result.model = model_of(context, data.tensor, request, fits);

  Buffer<Entry> judged = every_nth(update.unseen, kJudgedEntries);
  std::erase_if(judged,
                [&](const Entry& entry) { return std::ranges::binary_search(wild, entry.index); });
  // One series that changes is what a correction is for.
  if (!judged.empty() &&
      !fits_as_before(context, model, all.with(judged), model.members.front().tuning,
                      /*minds_single_ids=*/!update.correction))
    return std::nullopt;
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
