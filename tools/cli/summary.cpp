#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <initializer_list>
#include <span>

#include "console.hpp"
#include "results.hpp"
#include "tenfill/names.hpp"
#include "tenfill/text.hpp"

namespace tenfill::cli {
namespace {

std::string entries_text(std::size_t count) { return counted(count, "entry", "entries"); }

std::string table_header() {
  return fmt::format("{:<20}{:>11}{:>11}{:>11}{:>11}{:>11}\n", "", "RMSE", "MAE", "NMAE", "MRE",
                     "NPRE");
}

std::string table_row(std::string_view name, std::initializer_list<double> scores) {
  std::string row = fmt::format("{:<20}", name);
  for (const double score : scores) {
    std::string cell = std::isnan(score) ? "-" : fmt::format("{:#.5g}", score);
    if (cell.find('.') == 5) cell.resize(5);  // After five whole digits, no more are known.
    row += fmt::format(" {:>10}", cell);
  }
  return row + '\n';
}

std::string table_row(std::string_view name, const Scores& scores) {
  return table_row(name, {scores.rmse, scores.mae, scores.nmae, scores.mre, scores.npre});
}

/// Gaps that were held out may be whole slices, which says nothing about the data.
std::string unknown_note(std::string_view part, const Scores& scores, bool holds_out_gaps = false) {
  if (scores.unknown == 0 || (holds_out_gaps && !scores.missing)) return {};
  return line("Unknown", fmt::format("{} of the {} with an id unseen in training",
                                     entries_text(scores.unknown), part));
}

bool goes_on(const TrainReport& report) {
  return report.continuation && !report.continuation->started_afresh;
}

bool is_quick(const TrainReport& report) {
  return report.continuation && report.continuation->is_quick;
}

std::string holdout_note(const TrainOutcome& outcome) {
  const TrainReport& report = outcome.report;
  if (!outcome.wanted_split || is_quick(report) ||
      (report.options.holdout == Holdout::kCells && !goes_on(report)))
    return {};
  std::string pieces = name_of(report.options.holdout.value_or(Holdout::kCells));
  if (report.options.holdout == Holdout::kGaps) pieces = "pieces like the data's own gaps";
  if (report.run_length != 0) pieces = fmt::format("runs of {} slices", report.run_length);
  if (report.options.holdout == Holdout::kFuture)
    pieces = fmt::format("the last {} for the test", counted(report.run_length, "slice", "slices"));
  return line(
      "Held out",
      pieces + (goes_on(report) ? ", only of entries that the saved model has not seen" : ""));
}

std::string start_notes(const TrainReport& report) {
  std::string notes;
  if (report.continuation) {
    const TrainReport::Continuation& update = *report.continuation;
    notes +=
        line("Start", fmt::format("a saved model, with {} new ids and {}{}",
                                  shape_text(update.new_ids, " + "),
                                  counted(update.new_entries, "new entry", "new entries"),
                                  update.started_afresh ? "; fitted afresh to old and new" : ""));
    if (std::ranges::max(update.kept_ids) > 0) {
      notes +=
          line("Kept", fmt::format("{} ids as they were: the data lack entries that trained them",
                                   shape_text(update.kept_ids, " + ")));
    }
  }
  if (report.resumed_at != 0)
    notes += line("Resumed", fmt::format("at iteration {}", grouped(report.resumed_at)));
  if (!report.checkpoint.empty()) {
    notes +=
        line("Resume", fmt::format("with the same command, from {}", report.checkpoint.string()));
  }
  return notes;
}

std::string wild_lines(const TrainReport& report) {
  constexpr std::size_t kShown = 3;
  const std::vector<WildValue>& all = report.wild_values;
  std::string lines;
  for (const auto& [ids, value] : std::span(all).first(std::min(kShown, all.size()))) {
    lines +=
        line("Wild", fmt::format("{} at {}: far from the other values, so the factors ignore it",
                                 value, fmt::join(ids, ", ")));
  }
  if (all.size() > kShown) {
    lines += line(
        "",
        fmt::format("and {} more, which --json lists; if they mark missing cells, pass --missing",
                    all.size() - kShown));
  }
  return lines;
}

std::string data_lines(const TrainOutcome& outcome) {
  const TrainReport& report = outcome.report;
  const auto& entries = report.entries;
  const Scores valid = report.valid.value_or(Scores());
  const Scores test = report.test.value_or(Scores());
  const bool holds_out_gaps =
      report.options.holdout == Holdout::kGaps || report.options.holdout == Holdout::kFuture;
  return column_lines(report.notes) + line("Shape", shape_text(report.shape)) +
         line("Entries", fmt::format("{} training, {} validation, {} test", grouped(entries.train),
                                     grouped(entries.valid), grouped(entries.test))) +
         holdout_note(outcome) +
         record_lines("data", report.schema, entries.missing, entries.merged) +
         record_lines("validation file", report.schema, valid.missing, valid.merged) +
         record_lines("test file", report.schema, test.missing, test.merged) + wild_lines(report) +
         unknown_note("validation set", valid, holds_out_gaps) +
         unknown_note("test set", test, holds_out_gaps) + start_notes(report);
}

std::string_view stop_text(const TrainReport& report) {
  switch (report.stop_reason) {
    case StopReason::kConverged:
      return "converged";
    case StopReason::kMaxIterations:
      // The members of a corrected model have a limit that the user did not set.
      return report.model.correction || report.model.members.size() > 1 || is_quick(report)
                 ? "stopped"
                 : "reached --max-iters";
    case StopReason::kMaxSeconds:
      return "reached --max-seconds";
    case StopReason::kInterrupted:
      break;
  }
  return "interrupted";
}

std::string choice_line(const TrainReport& report) {
  if (report.candidates.size() < 2) return {};
  return line("Chosen", fmt::format("on validation, from {} candidates; --json lists them",
                                    report.candidates.size()));
}

std::string ranks_line(const TrainReport& report) {
  if (!report.teamwork) return {};
  using Rank = TrainReport::Teamwork::Rank;
  const std::vector<Rank>& ranks = report.teamwork->ranks;
  const auto [least, most] = std::ranges::minmax(ranks, {}, &Rank::entries);
  return line("Ranks", fmt::format("{} of {}, with {} to {} training entries each", ranks.size(),
                                   counted(ranks.front().threads, "thread", "threads"),
                                   grouped(least.entries), grouped(most.entries)));
}

std::string fit_lines(const TrainReport& report) {
  const TrainOptions& options = report.options;
  const auto& seconds = report.seconds;
  const std::string why = report.device_reason.empty() ? "" : " (" + report.device_reason + ")";
  const std::string correction = report.model.correction && !is_quick(report)
                                     ? fmt::format(", correction {:.2f}", seconds.correction)
                                     : "";
  const std::string refit =
      report.refit_iterations == 0 ? "" : fmt::format(", refit {:.2f}", seconds.refit);
  const MemberSummary& member = report.model.members.front();
  const std::string model =
      member.rank == 0
          ? "only means, since factors did no better"
          : fmt::format("{}, rank {}{}{}, lambda {:.3g}{}{}", name_of(member.form), member.rank,
                        member.is_signed ? ", signed" : "", options.bias ? "" : ", no biases",
                        report.lambda, options.weights == Weights::kLevel ? ", level weights" : "",
                        options.loss == Loss::kAbsolute ? ", absolute loss" : "");
  return line("Model", model) + choice_line(report) +
         model_notes(report.schema, report.model, report.observations) +
         line("Device", fmt::format("{}, {} path{}", report.device, name_of(report.path), why)) +
         ranks_line(report) +
         line("Fit",
              fmt::format("{}, {} after {}; kept iteration {}", name_of(options.solver),
                          stop_text(report), counted(report.iterations, "iteration", "iterations"),
                          grouped(report.best_iteration))) +
         line("Time",
              fmt::format("{:.2f} s (read {:.2f}, prepare {:.2f}, fit {:.2f}{}{})", seconds.total,
                          seconds.read, seconds.prepare, seconds.fit, correction, refit));
}

/// Only where the gaps differ in length and the entries stand for them, or for forecasts.
std::string gap_table(const TrainReport& report) {
  constexpr double kLeastShare = 0.005;
  const bool is_future = report.options.holdout == Holdout::kFuture;
  std::string rows;
  std::size_t count = 0;
  for (const GapScores& gap : report.by_gap) {
    const double share = gap.share.value_or(0);
    if (!is_future && share < kLeastShare) continue;
    const std::string name = fmt::format("  {:<14}", describe_length(gap));
    rows += is_future ? table_row(name, {gap.model.mae, gap.seasonal ? gap.seasonal->mae : NAN,
                                         gap.last_value.mae})
                      : table_row(fmt::format("{}{:>3.0f}%", name, 100 * share),
                                  {gap.model.mae, gap.interpolation.mae, gap.last_value.mae});
    ++count;
  }
  if (count < 2) return {};
  return fmt::format("\n{:<20}{:>11}{:>11}{:>11}\n{}",
                     is_future ? "MAE by horizon" : "MAE by gap, share", "model",
                     is_future ? "seasonal" : "interp.", "last value", rows);
}

std::string score_table(const TrainOutcome& outcome) {
  const TrainReport& report = outcome.report;
  if (!report.valid && !report.test) {
    if (is_quick(report))
      return "So few new entries are all taken in at once, without scores. Name --test for some.\n";
    if (outcome.wanted_split && goes_on(report)) {
      return "There are no scores: the saved model may have trained on these entries. Name "
             "--test.\n";
    }
    return outcome.wanted_split
               ? "Too few entries: nothing could be held out, so there are no scores.\n"
               : "No entries were held out, so there are no scores.\n";
  }
  std::string table = table_header();
  if (report.valid) table += table_row("Validation", *report.valid);
  if (report.test) table += table_row("Test", *report.test);
  if (report.baselines) {  // They are scored on the same entries as the row above them.
    const Baselines& baselines = *report.baselines;
    table += table_row("  mean baseline", {baselines.mean.rmse, baselines.mean.mae});
    table += table_row("  pair-mean baseline", {baselines.pair_mean.rmse, baselines.pair_mean.mae});
    if (const auto& scores = baselines.interpolation)
      table += table_row("  interpolation", {scores->rmse, scores->mae});
    if (const auto& scores = baselines.last_value)
      table += table_row("  last value", {scores->rmse, scores->mae});
    if (const auto& scores = baselines.seasonal)
      table +=
          table_row(fmt::format("  seasonal, {}", baselines.season), {scores->rmse, scores->mae});
  }
  table += gap_table(report);
  if (report.refit_iterations != 0) {
    table +=
        "\nScores on entries that were split off are from before the refit, which took them in.\n";
  }
  return table;
}

}  // namespace

std::string train_summary(const TrainOutcome& outcome) {
  return fmt::format("{}{}\n{}{}Saved the model to {}\n", data_lines(outcome),
                     fit_lines(outcome.report), score_table(outcome),
                     outcome.report.refit_iterations == 0 ? "\n" : "",
                     printable(outcome.output.string()));
}

std::string eval_summary(const Scores& scores, const Tensor& tensor) {
  return reading_lines(tensor) + line("Entries", grouped(scores.entries)) +
         unknown_note("data", scores) + '\n' + table_header() + table_row("Model", scores);
}

std::string devices_summary(const std::vector<DeviceStatus>& devices) {
  std::string text;
  for (const DeviceStatus& device : devices) {
    const std::string state = device.problem.empty() ? "ready" : "unusable: " + device.problem;
    text +=
        line(device.name, device.description.empty() ? state : device.description + "; " + state);
  }
  const std::string& cublas = devices.back().cublas;
  if (!cublas.empty()) text += line("cuBLAS", printable(cublas));
  return text;
}

}  // namespace tenfill::cli
