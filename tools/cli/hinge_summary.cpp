#include <fmt/format.h>

#include "console.hpp"
#include "results.hpp"
#include "tenfill/text.hpp"

namespace tenfill::cli {
namespace {

std::string radius_text(const hinge::Report& report) {
  std::string text = fmt::format("{:g}", report.radius);
  for (const auto& [radius, held_out] : report.trials) {
    if (radius != report.radius) continue;
    text += fmt::format(", the best of {} on held-out rows ({:.2f}% correct)", report.trials.size(),
                        100 * held_out.accuracy);
  }
  return text;
}

std::string fit_text(const hinge::Options& options, const hinge::Report& report) {
  std::string text =
      fmt::format("{}, {} on {}", name_of(options.method), counted(report.steps, "step", "steps"),
                  report.batch == report.rows ? "all rows" : "batches of " + grouped(report.batch));
  if (report.newton_steps != 0) {
    text += ", and " + counted(report.newton_steps, "Newton step", "Newton steps");
  }
  return text;
}

std::string_view why_not_certified(hinge::StopReason reason) {
  if (reason == hinge::StopReason::kMaxSteps) return "reached --steps";
  return reason == hinge::StopReason::kInterrupted ? "interrupted" : "no more progress";
}

std::string gap_text(const hinge::Options& options, const hinge::Report& report) {
  if (report.certified) return fmt::format("certified within {:g} of the optimum", options.gap);
  return fmt::format("NOT certified ({}): up to {:.3g} above the optimum, and {:g} was asked for",
                     why_not_certified(report.stop_reason), report.objective - report.lower_bound,
                     options.gap);
}

}  // namespace

std::string hinge_scores_text(const hinge::Scores& scores) {
  return fmt::format("{:.2f}% correct of {}, hinge loss {:.6f}", 100 * scores.accuracy,
                     counted(scores.rows, "row", "rows"), scores.loss);
}

std::string hinge_summary(const hinge::Options& options, const HingeOutcome& outcome) {
  const hinge::Report& report = outcome.report;
  const auto& seconds = report.seconds;
  const std::string search =
      report.trials.empty() ? "" : fmt::format(", radius search {:.2f}", seconds.search);
  return line("Radius", radius_text(report)) + line("Fit", fit_text(options, report)) +
         line(
             "Model",
             fmt::format("{} of {} have a weight, L1 norm {:g}{}", grouped(report.nonzeros),
                         counted(report.features, "feature", "features"), report.l1_norm,
                         options.radius ? "" : fmt::format("; intercept {:g}", report.intercept))) +
         line("Training", hinge_scores_text({report.rows, report.accuracy, report.objective})) +
         line("Bound", fmt::format("{:.6f}; {}", report.lower_bound, gap_text(options, report))) +
         (outcome.test ? line("Test", hinge_scores_text(*outcome.test)) : "") +
         line("Time", fmt::format("{:.2f} s (read {:.2f}{}, fit {:.2f})", seconds.total,
                                  seconds.read, search, seconds.fit)) +
         fmt::format("\nSaved the model to {}\n", printable(outcome.output.string()));
}

}  // namespace tenfill::cli
