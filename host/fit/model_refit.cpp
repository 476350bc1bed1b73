#include "fit/model_refit.hpp"

#include <algorithm>

#include "fit/further_members.hpp"
#include "fit/run_report.hpp"
#include "model/extremes.hpp"
#include "model/modes.hpp"
#include "runtime/collectives.hpp"

namespace tenfill {
namespace {

/// For each member, its refit. There is none before the member `first`, or where memory is too
/// small.
std::vector<std::optional<MemberFit>> refit_each(const FitContext& context, const TensorPart& all,
                                                 const Parts& parts, const Request& request,
                                                 std::vector<MemberFit> fits, std::size_t first) {
  std::vector<std::optional<MemberFit>> refits(fits.size());
  for_members(context, fits.size() - first, [&](const FitContext& own, std::size_t task) {
    const std::size_t n = first + task;
    const WarmStart* warm = request.warm(n);
    const Presentation presentation = {fits[n].member.view, !request.is_plain,
                                       warm != nullptr ? warm->frozen : RowFlags()};
    refits[n] = refit_member(own, parts, extended(own, presentation, all, request),
                             std::move(fits[n]), warm);
  });
  if (!std::ranges::all_of(std::span(refits).subspan(first), &std::optional<MemberFit>::has_value))
    context.on_warning("memory is too small for the refit, so the scored model is kept");
  return refits;
}

void adopt_refits(std::vector<std::optional<MemberFit>> refits, Model& model, TrainReport& report) {
  for (std::size_t n = 0; n < refits.size(); ++n) {
    std::optional<MemberFit>& fit = refits[n];
    if (!fit) continue;
    if (fit->result.stop_reason == StopReason::kInterrupted)
      report.stop_reason = StopReason::kInterrupted;
    model.members[n] = std::move(fit->member);
  }
}

}  // namespace

void refit_model(const FitContext& context, const Tensor& tensor, const Parts& parts,
                 const Request& request, MemberFits members, Model& model, TrainReport& report) {
  const TensorPart all(tensor);
  const bool first_lacks_entries = parts.train_count < total(context.team, all.entries.size());
  const bool refits = request.options.refit && report.stop_reason != StopReason::kInterrupted;
  const std::vector<Rescaling> first_transform = members.fits.front().member.view.transform;
  std::optional<std::vector<Entry>> wild;
  if (refits && members.means) {
    model.members = {
        means_member(context, all, model.timeline, members.fits.front().member, *members.means)};
  } else if (refits) {
    // Further members hold out entries of their own, unless they are warm.
    const std::size_t complete = request.warm() != nullptr ? members.fits.size() : 1;
    auto refitted = refit_each(context, all, parts, request, std::move(members.fits),
                               first_lacks_entries ? 0 : complete);
    if (const std::optional<MemberFit>& first = refitted.front()) {
      add_refit(*first, tensor, report);
      wild = first->wild;
    }
    adopt_refits(std::move(refitted), model, report);
  }
  if (!first_lacks_entries) return;
  if (refits && (members.means || wild)) count_ids(context, all, model);
  if (refits) model.bounds = bounds_for(context, request, all.entries, report.wild_values);
  if (model.correction)
    model.correction->wild = indices_of(wild ? *wild : wild_entries(context, all, first_transform));
}

Bounds bounds_for(const Context& context, const Request& request, std::span<const Entry> entries,
                  std::span<const WildValue> wild) {
  if (const std::optional<Bounds>& given = request.options.bounds)
    return {given->lowest, given->highest, true};
  if (request.is_plain) return {};
  const Bounds bounds = bounds_of(context, entries, wild);
  if (!request.lacks_old_entries()) return bounds;
  return bounds_unless_passed(request.update->earlier_bounds, value_range(context, entries),
                              bounds);
}

}  // namespace tenfill
