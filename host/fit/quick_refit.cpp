#include "fit/quick_refit.hpp"

#include <algorithm>
#include <numeric>
#include <ranges>

#include "fit/follows.hpp"
#include "fit/row_refit.hpp"
#include "model/grouping.hpp"
#include "model/modes.hpp"
#include "model/rescaling.hpp"

namespace tenfill {
namespace {

std::size_t learnt_entries(const std::vector<std::uint32_t>& counts) {
  return std::reduce(counts.begin(), counts.end(), std::size_t{0});
}

/// The rows of one member that stay as they are, and the entries that the others are fitted to.
class RowsToFit {
 public:
  /// A row moves if the new entries add a tenth to those that trained it. A slice or a day always
  /// does, and so does a newcomer, which has few entries and far fewer than the others.
  RowsToFit(const Context& context, const Member& member, const TensorPart& unseen,
            const std::optional<Timeline>& timeline)
      : rows_of_(member.view) {
    constexpr std::uint64_t kOldForOneNew = 10;
    constexpr std::uint64_t kUsualForNewcomer = 4;
    const auto added = count_rows(context, unseen, member.view);
    for (std::size_t axis = 0; axis < kAxes; ++axis) {
      const Groups& groups = member.view.axes[axis];
      const bool is_of_time =
          timeline && groups.modes == std::vector{timeline->mode} && groups.fold != Fold::kSlot;
      const std::uint64_t newcomer_below =
          std::min<std::uint64_t>(kEntriesOfGrownRow, learnt_entries(member.factors.counts[axis]) /
                                                          (kUsualForNewcomer * added[axis].size()));
      for (std::size_t row = 0; row < added[axis].size(); ++row) {
        const std::uint64_t old = member.factors.counts[axis][row];
        const bool moves = added[axis][row] > 0 && (is_of_time || old < newcomer_below ||
                                                    kOldForOneNew * added[axis][row] >= old);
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

/// Unless nothing would be left to fit.
void leave_out(const std::vector<Index>& indices, Buffer<Entry>& entries) {
  const auto is_listed = [&](const Entry& entry) {
    return std::ranges::binary_search(indices, entry.index);
  };
  if (!indices.empty() && !std::ranges::all_of(entries, is_listed))
    std::erase_if(entries, is_listed);
}

/// A row's count is that of its last fit, so the counts show how many entries have not reached it.
bool are_all_rows_due(const Member& member, std::size_t entries) {
  constexpr std::size_t kEntriesForOneUnlearnt = 8;
  return std::ranges::any_of(member.factors.counts, [&](const std::vector<std::uint32_t>& counts) {
    return kEntriesForOneUnlearnt * (entries - std::min(learnt_entries(counts), entries)) >=
           entries;
  });
}

/// Fits the member's rows that `unseen` matter to. It leaves out the entries at `left_out`.
MemberFit refit_some_rows(const FitContext& context, WarmStart start, const TensorPart& all,
                          const Request& request, const std::vector<Index>& left_out) {
  const ModelUpdate& update = *request.update;
  const RowsToFit rows(context, start.member, all.with(update.unseen), update.timeline);
  start.frozen = rows.frozen();
  Buffer<Entry> entries = rows.entries(all, update.unseen, context.threads);
  leave_out(left_out, entries);
  return refit_rows(context, start, all, entries, request.options);
}

MemberFit refit_all_rows(const FitContext& context, const WarmStart& start, Tensor& tensor,
                         const Request& request, const std::vector<Index>& wild) {
  Buffer<Entry> tame = wild.empty() ? Buffer<Entry>() : tensor.entries;
  leave_out(wild, tame);
  return refit_rows(context, start, TensorPart(tensor), wild.empty() ? tensor.entries : tame,
                    request.options);
}

/// With numbers for the groups that are new.
WarmStart start_of(const Context& context, const TensorPart& all, const ModelUpdate& update,
                   std::size_t member) {
  WarmStart start = update.warm[member];
  std::vector<Rescaling>& transform = start.member.view.transform;
  transform = extend_transform(context, all.with(update.unseen), transform, /*keeps_all=*/true);
  return start;
}

/// `refit(context, start)` fits one member. They are fitted side by side.
template <typename Refit>
std::vector<MemberFit> refit_each(const FitContext& context, const TensorPart& all,
                                  const ModelUpdate& update, const Refit& refit) {
  const FitContext unwatched = {context.alone()};
  std::vector<MemberFit> fits(update.warm.size());
  parallel_for(fits.size(), context.threads, [&](std::size_t n) {
    fits[n] = refit(unwatched, start_of(unwatched, all, update, n));
  });
  return fits;
}

/// A new row can fit almost any few entries. So the members are fitted without a part of the new
/// ones, and are judged on those.
bool can_follow(const FitContext& context, const TensorPart& all, const Request& request,
                const std::vector<Index>& wild) {
  constexpr std::size_t kMostJudged = 20'000;
  constexpr std::size_t kEntriesForOneJudged = 3;
  const ModelUpdate& update = *request.update;
  const double share =
      std::min(1.0 / kEntriesForOneJudged, kMostJudged / static_cast<double>(update.unseen.size()));
  Buffer<Entry> judged;
  std::ranges::copy_if(update.unseen, std::back_inserter(judged), [&](const Entry& entry) {
    return to_unit(CellHash()(all.cell(entry))) < share &&
           !std::ranges::binary_search(wild, entry.index);
  });
  if (judged.empty()) return true;
  std::vector<Index> left_out;
  std::ranges::merge(wild, judged | std::views::transform(&Entry::index),
                     std::back_inserter(left_out));
  std::vector<MemberFit> fits =
      refit_each(context, all, update, [&](const FitContext& own, WarmStart start) {
        return refit_some_rows(own, std::move(start), all, request, left_out);
      });
  Model model = make_model(all.labels, {.dates = DateOrder::kNone}, members_of(fits));
  model.timeline = update.timeline;
  // Nothing can be expected of an id that has no other entry.
  const RowFinder rows_of(model.members.front().view);
  std::erase_if(judged, [&](const Entry& entry) {
    const auto [i, j, k] = rows_of(all.cell(entry));
    const Factors& factors = model.members.front().factors;
    return !factors.is_trained(0, i) || !factors.is_trained(1, j) || !factors.is_trained(2, k);
  });
  // One series that changes a little is what a correction is for.
  return judged.empty() ||
         fits_as_before(context, model, all.with(judged), model.members.front().tuning,
                        /*minds_single_ids=*/!update.correction);
}

}  // namespace

std::vector<MemberFit> refit_quickly(const FitContext& context, Tensor& tensor,
                                     const Request& request, const std::vector<Index>& wild) {
  const ModelUpdate& update = *request.update;
  const TensorPart all(tensor);
  const Member& first = update.warm.front().member;
  const bool fits_all_rows = are_all_rows_due(first, all.entries.size());
  // A few steps on all rows would undo what the mean of many draws has gained.
  if ((fits_all_rows && first.tuning.is_drawn) || !can_follow(context, all, request, wild))
    return {};
  return refit_each(context, all, update, [&](const FitContext& own, WarmStart start) {
    return fits_all_rows ? refit_all_rows(own, start, tensor, request, wild)
                         : refit_some_rows(own, std::move(start), all, request, wild);
  });
}

std::vector<Member> members_of(std::vector<MemberFit>& fits) {
  std::vector<Member> members(fits.size());
  std::ranges::transform(fits, members.begin(),
                         [](MemberFit& fit) { return std::move(fit.member); });
  return members;
}

}  // namespace tenfill
