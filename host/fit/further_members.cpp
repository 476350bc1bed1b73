#include "fit/further_members.hpp"

#include "runtime/collectives.hpp"
#include "runtime/stopwatch.hpp"

namespace tenfill {
namespace {

/// All entries but those for the test, in order.
Tensor seen_tensor(const Parts& parts) {
  Tensor seen = {.labels = parts.train.labels, .prefixes = parts.train.prefixes};
  seen.entries.resize(parts.seen_entries().size());
  std::ranges::merge(parts.split.train, parts.split.valid, seen.entries.begin(), {}, &Entry::index,
                     &Entry::index);
  return seen;
}

}  // namespace

std::size_t most_examples(std::size_t members) {
  constexpr std::size_t kExamples = 250'000;
  return kExamples / members;
}

void for_members(const FitContext& context, std::size_t count,
                 const std::function<void(const FitContext&, std::size_t)>& work) {
  if (count > 1 && context.team.size() == 1) {
    const FitContext unwatched = {context.alone()};
    parallel_for(count, context.threads, [&](std::size_t n) { work(unwatched, n); });
    return;
  }
  for (std::size_t n = 0; n < count; ++n) work(context.without_progress(), n);
}

std::vector<FurtherMember> fit_further_members(const FitContext& context, const Parts& parts,
                                               const ModelPlan& plan, const MemberFit& first,
                                               const Request& request,
                                               std::optional<Baseline> means) {
  constexpr double kHiddenShare = 0.15;
  std::vector<FurtherMember> further(plan.members.size() - 1);
  if (further.empty()) return further;
  const Stopwatch stopwatch;
  const Tensor seen = request.warm() != nullptr ? Tensor() : seen_tensor(parts);
  for_members(context, further.size(), [&](const FitContext& own_context, std::size_t n) {
    auto& [fit, examples] = further[n];
    MemberPlan own_plan = plan.members[n + 1];
    TrainOptions& options = own_plan.options;
    options.checkpoint = {};
    options.seed = hash(options.seed, n);
    if (first.placement.device.kind == Device::Kind::kCpu) options.device = first.placement.device;
    if (options.max_seconds) {
      options.max_seconds =
          std::max(0.0, *options.max_seconds -
                            of_first_rank(context.team, first.fit_seconds + stopwatch.seconds()));
    }
    if (const WarmStart* warm = request.warm(n + 1)) {
      fit = fit_as_planned(own_context, parts, own_plan, warm);
      return;
    }
    if (options.max_seconds == 0 || first.result.stop_reason == StopReason::kInterrupted ||
        own_context.interrupted())
      return;
    TrainingData data = {seen, {kHiddenShare}, {0}};
    const Parts own = hold_out(own_context, data, parts.shard, {.seed = options.seed}, parts.gaps);
    const auto learn_from = [&](const Member& member, const std::vector<Entry>& wild) {
      return lesson_from(context, member, own, wild, plan.timeline, *plan.correction,
                         most_examples(plan.members.size()))
          .examples;
    };
    if (means) {
      examples = learn_from(
          means_member(own_context, own.train, plan.timeline, first.member, *means), first.wild);
      return;
    }
    // The validation entries are for the gate. Stopping by so few would only add noise.
    fit = fit_as_planned(own_context, own.without_validation(), own_plan);
    // One that was cut short would only spoil the average.
    if (fit->result.stop_reason == StopReason::kInterrupted) fit.reset();
    if (fit) examples = learn_from(fit->member, fit->wild);
  });
  return further;
}

}  // namespace tenfill
