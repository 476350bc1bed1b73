#include "fit/model_fit.hpp"

#include "correction/learn_gate.hpp"
#include "fit/fallback.hpp"
#include "fit/follows.hpp"
#include "fit/further_members.hpp"
#include "fit/held_out_scores.hpp"
#include "fit/model_refit.hpp"
#include "fit/run_report.hpp"
#include "model/member_margins.hpp"
#include "model/modes.hpp"
#include "runtime/collectives.hpp"
#include "runtime/stopwatch.hpp"

namespace tenfill {
namespace {

class ModelFit {
 public:
  ModelFit(const FitContext& context, const TrainingData& data, const Parts& parts, ModelPlan plan,
           const Request& request)
      : context_(context),
        data_(data),
        parts_(parts),
        request_(request),
        plan_(std::move(plan)),
        model_(make_model(data.tensor.labels, data.tensor.schema, {})) {
    model_.timeline = plan_.timeline;
  }

  TrainResult run() && {
    fit_first_member();
    // A quick fit is never left to converge, but it overfits only on data that have several
    // members. A lone one is doubted only if its correction fails.
    const bool is_fresh = !request_.is_plain && request_.warm() == nullptr && !is_interrupted();
    const bool is_lone = plan_.counts_on_correction && plan_.members.size() == 1;
    judge_first_member(
        is_fresh && !is_lone &&
        (plan_.counts_on_correction || report_.stop_reason == StopReason::kConverged));
    fit_the_rest();
    if (is_fresh && is_lone && !means_ && !model_.correction) {
      judge_first_member(/*may_give_way=*/true);
      if (means_) fit_the_rest();
    }
    score_split_off_parts();
    refit_model(context_, data_.tensor, parts_, request_, {std::move(fits_), means_}, model_,
                report_);
    report_.seconds.refit = stage_.lap();
    score_given_parts();
    note_tuning();
    return {std::move(model_), std::move(report_)};
  }

 private:
  bool is_interrupted() const { return report_.stop_reason == StopReason::kInterrupted; }
  TensorPart seen() const { return parts_.train.with(parts_.seen_entries()); }

  /// The fit keeps all but the factors, which it has as parameters too.
  static Member take_member(MemberFit& fit) {
    return {fit.member.view, std::move(fit.member.factors), fit.member.tuning};
  }

  void fit_first_member() {
    fits_.push_back(fit_as_planned(context_, parts_, plan_.members.front(), request_.warm()));
    report_ = report_on(fits_.front(), parts_, data_.tensor);
    stage_.lap();
    model_.bounds = bounds_for(context_, request_, parts_.seen_entries(), report_.wild_values);
    model_.members.push_back(take_member(fits_.front()));
    count_ids(context_, parts_.train, model_);
  }

  /// Scores it alone. If it may give way, and plain means clearly beat it, they take the place of
  /// all factors.
  void judge_first_member(bool may_give_way) {
    const Examination alone = {.held_out = parts_.valid,
                               .origin = data_.valid,
                               .observed = parts_.train,
                               .compares = may_give_way,
                               .weighs = false};
    std::optional<Findings> findings = examine(context_, model_, parts_, alone);
    if (findings && findings->baselines && may_give_way)
      means_ = clearly_better(*findings->baselines, findings->scores, request_.loss());
    if (plan_.takes_mean) means_ = Baseline::kMean;
    if (means_) {
      model_.members = {
          means_member(context_, parts_.train, plan_.timeline, fits_.front().member, *means_)};
      findings = examine(context_, model_, parts_, alone);
    }
    if (findings) report_.valid = first_valid_ = findings->scores;
    // The few new entries of an update say less than those that validated the model.
    model_.calibrations = request_.warm() != nullptr ? request_.update->earlier_calibrations
                                                     : std::vector<Calibration>();
    if (model_.calibrations.empty())
      model_.calibrations = calibrate_members(context_, model_, parts_.valid);
    report_.seconds.score += stage_.lap();
  }

  /// `examples` are those of the further members.
  void learn_correction(std::vector<Examples> examples) {
    if (!plan_.correction || is_interrupted()) return;
    Lesson first =
        lesson_from(context_, model_.members.front(), parts_, fits_.front().wild, plan_.timeline,
                    *plan_.correction, most_examples(plan_.members.size()));
    hidden_ = std::move(first.hidden);
    examples.insert(examples.begin(), std::move(first.examples));
    Examples all = joined(std::move(examples));
    // Without an example, the gate would interpolate. That surely beats only means.
    if (total(context_.team, all.size()) == 0 && !means_) return;
    auto [gate, helps] =
        learn_gate(context_, std::move(all), {request_.loss(), request_.options.seed});
    narrow_for_members(plan_.members.size(), gate.calibration);
    if (helps) model_.correction.emplace(*plan_.correction).gate = std::move(gate);
  }

  /// The model gets its correction, but not yet the further members.
  void fit_the_rest() {
    std::vector<Examples> examples;
    for (FurtherMember& one :
         fit_further_members(context_, parts_, plan_, fits_.front(), request_, means_)) {
      if (one.fit) fits_.push_back(std::move(*one.fit));
      examples.push_back(std::move(one.examples));
    }
    if (!examples.empty() && context_.interrupted()) report_.stop_reason = StopReason::kInterrupted;
    report_.seconds.fit += stage_.lap();
    if (request_.warm() != nullptr) {
      model_.correction = plan_.correction;
    } else {
      learn_correction(std::move(examples));
    }
    if (model_.correction) model_.correction->wild = indices_of(fits_.front().wild);
    report_.seconds.correction += stage_.lap();
  }

  /// The last part that has entries is the one that the baselines and the diagnostics are for.
  void score(std::optional<Scores>& scores, const TensorPart& held_out, const HeldOut& origin,
             const TensorPart& observed) {
    const bool is_last = &origin == &data_.test || parts_.test_count == 0;
    std::optional<Findings> findings =
        examine(context_, model_, parts_,
                {held_out, origin, observed, !request_.options.factors_only, is_last,
                 is_last && request_.options.diagnose});
    if (!findings) return;
    scores = findings->scores;
    if (is_last) add_findings(std::move(*findings), report_);
  }

  void score_split_off_parts() {
    // The further members have trained on the first one's validation entries, unless they are warm.
    const bool has_valid_score =
        !model_.correction && parts_.test_count > 0 && parts_.holdout != Holdout::kGaps;
    // A second pass over all of large data would add little to a score on those that the gate took.
    const bool takes_sample = parts_.test_count > 0 && parts_.valid_count > most_examples(1) &&
                              on_any_rank(context_.team, !hidden_.empty());
    if (!data_.valid.given && !has_valid_score)
      score(report_.valid, takes_sample ? parts_.train.with(hidden_) : parts_.valid, data_.valid,
            parts_.train);
    for (MemberFit& fit : std::span(fits_).subspan(1)) model_.members.push_back(take_member(fit));
    if (!data_.test.given) score(report_.test, parts_.test, data_.test, seen());
    if (request_.options.diagnose && parts_.valid_count + parts_.test_count == 0) {
      const std::optional<Findings> findings = examine(
          context_, model_, parts_,
          {parts_.train, data_.valid, parts_.train, !request_.options.factors_only, false, true});
      if (findings) report_.diagnostics = findings->diagnostics;
    }
    if (request_.warm() != nullptr) {
      // It is the factors that must follow, and a correction would hide that they do not.
      std::optional<Correction> correction = std::exchange(model_.correction, {});
      report_.continuation.emplace().follows = follows(context_, model_, *request_.update, parts_);
      model_.correction = std::move(correction);
    }
    report_.seconds.score += stage_.lap();
  }

  /// Given entries are still unseen, so they can score the very model that is returned.
  void score_given_parts() {
    const TensorPart all(data_.tensor);
    if (data_.valid.given) score(report_.valid, parts_.valid, data_.valid, all);
    if (data_.test.given) score(report_.test, parts_.test, data_.test, all);
    report_.seconds.score += stage_.lap();
  }

  /// Notes what a later update compares its errors and its data with. After a warm start, those are
  /// still the figures of the fit that made the choices.
  void note_tuning() {
    Tuning& tuning = model_.members.front().tuning;
    const WarmStart* warm = request_.warm();
    tuning.chosen_on = total(context_.team, data_.tensor.entries.size());
    if (warm != nullptr && warm->member.tuning.chosen_on)
      tuning.chosen_on = warm->member.tuning.chosen_on;
    if (warm != nullptr && warm->member.tuning.valid_mae) {
      tuning.valid_mae = warm->member.tuning.valid_mae;
      tuning.valid_nmae = warm->member.tuning.valid_nmae;
    } else if (first_valid_) {
      tuning.valid_mae = first_valid_->mae;
      tuning.valid_nmae = first_valid_->nmae;
    }
  }

  const FitContext& context_;
  const TrainingData& data_;
  const Parts& parts_;
  const Request& request_;
  ModelPlan plan_;
  Model model_;
  TrainReport report_;
  Stopwatch stage_;
  std::vector<MemberFit> fits_;
  Buffer<Entry> hidden_;  ///< The validation entries that the gate learnt from.
  std::optional<Baseline> means_;
  std::optional<Scores> first_valid_;
};

}  // namespace

TrainResult fit_model(const FitContext& context, const TrainingData& data, const Parts& parts,
                      const std::optional<Timeline>& timeline, const Request& request) {
  return ModelFit(context, data, parts, plan_model(context, parts, timeline, request), request)
      .run();
}

}  // namespace tenfill
