#include "fit/model_plan.hpp"

#include "correction/layout.hpp"
#include "data/find_timeline.hpp"
#include "fit/choose_designs.hpp"
#include "fit/choose_rescalings.hpp"
#include "fit/correction_fit.hpp"
#include "fit/options.hpp"
#include "fit/quick_fit.hpp"
#include "model/extremes.hpp"
#include "runtime/collectives.hpp"

namespace tenfill {
namespace {

ModelPlan plan_update(const Context& context, const Parts& parts, const Request& request) {
  const ModelUpdate& update = *request.update;
  ModelPlan plan = {.timeline = update.timeline};
  for (const WarmStart& warm : update.warm) {
    const QuickFit quick = update.correction || update.warm.size() > 1
                               ? quick_warm_fit(request.options, parts, warm.member)
                               : QuickFit{request.options};
    plan.members.push_back({extended(context, {warm.member.view, !request.is_plain, warm.frozen},
                                     parts.train, request),
                            quick.options, quick.refit_iterations});
  }
  if (update.correction) {
    plan.correction = update.correction;
    plan.correction->transform =
        extend_transform(context, parts.train, update.correction->transform, /*keeps_all=*/false);
  }
  return plan;
}

/// Variables that are sorted by size look ordered too. So an order that only the values suggest, in
/// a mode where time is not usually found, is given up if each of its ids needs a scale of its own.
std::vector<RescalingKind> needed_rescalings(const Context& context, const Parts& parts,
                                             std::optional<Timeline>& timeline,
                                             const TrainOptions& options) {
  if (!timeline || parts.schema.time_mode || is_time(*timeline, parts.train.modes() - 1))
    return choose_rescalings(context, parts, timeline, options);
  std::vector<RescalingKind> needed = choose_rescalings(context, parts, {}, options);
  const auto is_of_time = [&](std::size_t mode) { return timeline && is_time(*timeline, mode); };
  for (const RescalingKind& kind : needed) {
    if (std::ranges::any_of(kind.modes, is_of_time)) timeline.reset();
  }
  return needed;
}

ModelPlan plan_default(const Context& context, const Parts& parts, std::optional<Timeline> timeline,
                       const Request& request) {
  const TrainOptions& options = request.options;
  const std::vector<RescalingKind> needed = needed_rescalings(context, parts, timeline, options);
  ModelPlan plan = {.timeline = timeline,
                    .correction = plan_correction(context, parts, timeline, needed)};
  DesignChoice choice = {{{.rescalings = needed}}};
  const bool may_correct = !options.factors_only;
  const std::vector<std::size_t> sizes = sizes_of(parts.train.labels);
  const bool has_negative_values =
      plan.correction && value_range(context, parts.seen_entries()).lowest < 0;
  if (plan.correction) {
    const Timeline order = order_of(sizes, timeline, *plan.correction);
    choice =
        choose_designs(context, parts, timeline,
                       possible_designs(sizes.size(), has_negative_values, order, needed, options),
                       may_correct, options);
  }
  if (!may_correct) plan.correction.reset();
  plan.counts_on_correction = choice.correction_helps;
  const std::vector<Design>& designs = choice.designs;
  // If the validation entries cannot teach the gate, the hold-out of a second member must.
  constexpr std::size_t kLeastValid = 10'000;
  const bool valid_teaches = parts.valid_count >= kLeastValid && parts.holdout != Holdout::kPairs;
  const std::size_t members =
      std::max<std::size_t>(count_members(parts.train_count, parts.gaps), valid_teaches ? 1 : 2);
  if (!plan.counts_on_correction)
    plan.members = {{present(context, parts, timeline, designs.front()), options}};
  for (std::size_t n = 0; plan.counts_on_correction && n < members; ++n) {
    const Design& design = designs[n % designs.size()];
    Presentation presentation = n < designs.size() ? present(context, parts, timeline, design)
                                                   : plan.members[n - designs.size()].presentation;
    const QuickFit quick = quick_fit(options, parts, design, shape_of(presentation.view, sizes),
                                     has_negative_values, n);
    plan.members.push_back({std::move(presentation), quick.options, quick.refit_iterations});
  }
  const Shape shape = shape_of(plan.members.front().presentation.view, sizes);
  plan.takes_mean = plan.counts_on_correction && std::ranges::count(shape, 1) >= 2;
  if (plan.takes_mean) {
    // The fit is then only for the report, which has its history.
    plan.members.front().options =
        with_candidate(options, {Form::kCp, 1, Solver::kAls, Weights::kEqual});
    plan.members.front().options.max_iterations = 1;
  }
  if (request.resumes_plain_view)
    plan.members.front() = {present(context, parts, timeline, {}), options};
  return plan;
}

}  // namespace

MemberFit fit_as_planned(const FitContext& context, const Parts& parts, const MemberPlan& plan,
                         const WarmStart* warm) {
  MemberFit fit = fit_member(context, parts, plan.presentation, plan.options, warm);
  fit.refit_iterations = plan.refit_iterations;
  return fit;
}

ModelPlan plan_model(const Context& context, const Parts& parts,
                     const std::optional<Timeline>& timeline, const Request& request) {
  if (request.warm() != nullptr) return plan_update(context, parts, request);
  if (request.is_plain) return {.members = {{{plain_view(parts.train.modes())}, request.options}}};
  // The test entries had a say in that timeline, which may shape the split but not the model.
  const bool asks_again = on_any_rank(context.team, !parts.split.test.empty());
  return plan_default(context, parts,
                      asks_again ? find_timeline(context, parts.train, parts.schema) : timeline,
                      request);
}

Presentation extended(const Context& context, Presentation presentation, const TensorPart& part,
                      const Request& request) {
  std::vector<Rescaling>& transform = presentation.view.transform;
  transform = extend_transform(context, part, transform, /*keeps_all=*/request.lacks_old_entries());
  return presentation;
}

}  // namespace tenfill
