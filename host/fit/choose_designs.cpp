#include "fit/choose_designs.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "correction/layout.hpp"
#include "correction/learn_gate.hpp"
#include "correction/linear_weights.hpp"
#include "data/deal.hpp"
#include "data/sample.hpp"
#include "fit/correction_fit.hpp"
#include "fit/options.hpp"
#include "fit/quick_fit.hpp"
#include "model/check_time.hpp"

namespace tenfill {
namespace {

/// The errors of a short fit, in the correction's units.
struct DesignErrors {
  double alone = INFINITY, corrected = INFINITY;
};

/// A mean of |error|^power, and its root. Under the squared loss, a power of 2 would let a few
/// spikes of a sample decide.
DesignErrors errors_on(const Examples& examples, Loss loss) {
  const double power = loss == Loss::kAbsolute ? 1 : 1.5;
  const std::vector<float> corrections = correct_linearly(examples);
  DesignErrors sums = {0, 0};
  for (std::size_t n = 0; n < examples.size(); ++n) {
    sums.alone += std::pow(std::abs(examples.answers[n].residual), power);
    sums.corrected += std::pow(std::abs(examples.answers[n].residual - corrections[n]), power);
  }
  const auto count = static_cast<double>(examples.size());
  // A correction that does harm would be switched off.
  return {std::pow(sums.alone / count, 1 / power),
          std::pow(std::min(sums.alone, sums.corrected) / count, 1 / power)};
}

TrainOptions short_fit_for(const Design& design, bool has_time, const TrainOptions& given) {
  constexpr std::size_t kRank = 15;
  // Without time, a correction must show its worth on factors that have had their chance.
  const std::size_t iterations = has_time ? 10 : 40;
  const TrainOptions options = {
      .loss = given.loss,
      .max_iterations = design.suits_nag ? kQuickNagIterations : iterations,
      .device = {Device::Kind::kCpu},
      .seed = given.seed};
  return with_candidate(options, design.suits_nag
                                     ? kQuickNag
                                     : Candidate{Form::kCp, kRank, Solver::kAls, Weights::kEqual});
}

/// A part of the training entries, with a hold-out of its own. It is the same on every rank.
class Rehearsal {
 public:
  Rehearsal(const Context& context, const Parts& parts, const std::optional<Timeline>& timeline,
            const std::vector<RescalingKind>& needed, std::uint64_t seed)
      : context_(context.alone()),
        data_{take_sample(context, parts, timeline, seed), {kValidShare}, {0}},
        timeline_(timeline ? carry_over(*timeline, parts.train.labels, data_.tensor.labels)
                           : std::nullopt),
        gaps_(timeline_ ? profile_gaps(context_, TensorPart(data_.tensor), *timeline_)
                        : std::nullopt),
        parts_(hold_out(context_, data_, {}, {.seed = hash(seed, "design")},
                        gaps_ ? &*gaps_ : nullptr)) {
    // With fewer, chance would choose.
    constexpr std::size_t kLeastValid = 100;
    if (timeline.has_value() == timeline_.has_value() && parts_.valid_count >= kLeastValid)
      correction_ = plan_correction(context_, parts_, timeline_, needed);
    if (correction_)
      correction_->solver_steps = std::min<std::size_t>(correction_->solver_steps, 2);
  }

  bool can_tell() const { return correction_.has_value(); }

  /// It takes one thread, and any number may call it.
  DesignErrors try_out(const Design& design, const TrainOptions& options) const {
    if (!correction_) return {};
    const FitContext one = {{.threads = 1}};
    const Presentation presentation = present(one, parts_, timeline_, design);
    if (!keeps_time_apart(presentation.view,
                          order_of(sizes_of(parts_.train.labels), timeline_, *correction_)))
      return {};
    const MemberFit fit = fit_member(one, parts_, presentation,
                                     short_fit_for(design, timeline_.has_value(), options));
    const Examples examples =
        lesson_from(one, fit.member, parts_, fit.wild, timeline_, *correction_, parts_.valid_count)
            .examples;
    return examples.size() > 0 ? errors_on(examples, options.loss.value_or(Loss::kSquared))
                               : DesignErrors();
  }

 private:
  static constexpr double kValidShare = 0.15;

  static Tensor take_sample(const Context& context, const Parts& parts,
                            const std::optional<Timeline>& timeline, std::uint64_t seed) {
    constexpr std::size_t kEntries = 80'000;
    std::vector<Entry> middle;
    if (timeline)
      middle = {{indices_at(context.team, parts.train.entries, {parts.train_count / 2}).front()}};
    return sample_of(context, parts.train, kEntries, middle, seed, timeline);
  }

  Context context_;
  TrainingData data_;
  std::optional<Timeline> timeline_;
  std::optional<GapProfile> gaps_;
  Parts parts_;
  std::optional<Correction> correction_;
};

/// Those that come close to the best after the correction, in order. NHLFT-NAG is quick, and so
/// comes first if it is about as good, but only then. A sample errs by a few percent. With only one
/// member no average makes up for that, so the views that cost the least are given that much.
std::vector<Design> best_corrected(const std::vector<Design>& designs,
                                   const std::vector<DesignErrors>& errors, bool has_one_member) {
  constexpr double kClose = 1.08;
  // Values that are not evened out are fitted under the very loss that the user will judge by.
  constexpr double kCloseIfUneven = 1.2;
  const double as_good = has_one_member ? 1.03 : 1.01;
  // Longer fits and an average improve the factors, so these count for more than a short fit shows.
  const auto merit = [&](std::size_t n) {
    return (has_one_member && designs[n].evening ? as_good : 1) *
           std::cbrt(errors[n].alone * errors[n].corrected * errors[n].corrected);
  };
  std::vector<std::size_t> ranking(designs.size());
  std::iota(ranking.begin(), ranking.end(), 0);
  std::ranges::sort(ranking, {}, [&](std::size_t n) { return std::pair(merit(n), n); });
  const double least = merit(ranking.front());
  const double least_corrected = errors[ranking.front()].corrected;
  std::vector<Design> best;
  for (const std::size_t n : ranking) {
    const bool lacks_uneven =
        std::ranges::all_of(best, [](const Design& design) { return design.evening.has_value(); });
    if (designs[n].suits_nag && errors[n].corrected <= as_good * least_corrected) {
      best.insert(best.begin(), designs[n]);
    } else if (!designs[n].suits_nag &&
               merit(n) <=
                   (lacks_uneven && !designs[n].evening ? kCloseIfUneven : kClose) * least) {
      best.push_back(designs[n]);
    }
  }
  return best;
}

}  // namespace

DesignChoice choose_designs(const Context& context, const Parts& parts,
                            const std::optional<Timeline>& timeline,
                            const std::vector<Design>& designs, bool may_correct,
                            const TrainOptions& options) {
  // Sparse data lose much by quick fits, so there the correction must help more.
  const bool has_close_neighbours =
      timeline && (parts.gaps == nullptr ||
                   !is_sparse(parts.train_count,
                              static_cast<double>(parts.gaps->series_count) * parts.gaps->ticks));
  const double least_help = timeline ? 0.9 : 0.97;
  // A short fit on a sample says little of a full one, so the plainest view is left only for a
  // clear gain.
  constexpr double kClearlyBetter = 0.9;
  const Rehearsal rehearsal(context, parts, timeline, designs.front().rescalings, options.seed);
  if (!rehearsal.can_tell()) return {{designs.front()}, may_correct && timeline};
  std::vector<DesignErrors> errors(designs.size(), {0, 0});
  share_tasks(context.team, designs.size(), context.threads,
              [&](std::size_t n) { errors[n] = rehearsal.try_out(designs[n], options); });
  sum_fields(context.team, std::span(errors));
  const auto alone = std::ranges::min_element(errors, {}, &DesignErrors::alone);
  const double corrected = std::ranges::min(errors, {}, &DesignErrors::corrected).corrected;
  if (may_correct && (has_close_neighbours || corrected < least_help * alone->alone))
    return {best_corrected(designs, errors, count_members(parts.train_count, parts.gaps) == 1),
            true};
  return {
      {designs[alone->alone < kClearlyBetter * errors.front().alone ? alone - errors.begin() : 0]}};
}

}  // namespace tenfill
