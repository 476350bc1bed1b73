#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "data/timeline.hpp"
#include "report/training_sections.hpp"
#include "tenfill/names.hpp"
#include "tenfill/text.hpp"

namespace tenfill::report {
namespace {

struct Rival {
  std::string name;
  BaselineScores scores;
};

using Methods = std::vector<std::pair<std::string, std::optional<BaselineScores>>>;

/// By the mean error, which the verdict leads with.
Rival best_of(const Methods& methods) {
  Rival best = {"", {INFINITY, INFINITY}};
  for (const auto& [name, scores] : methods) {
    if (scores && !(scores->mae >= best.scores.mae)) best = {name, *scores};
  }
  return best;
}

/// Such as "31% lower" or "about the same".
std::string compared(double own, double other) {
  constexpr double kSame = 0.01;
  if (std::abs(own - other) <= kSame * other) return "about the same";
  if (own < other) return fmt::format("{:.0f}% lower", 100 * (1 - own / other));
  return own < 2 * other ? fmt::format("{:.0f}% higher", 100 * (own / other - 1)) : "far higher";
}

bool tests_forecasts(const TrainReport& report) {
  return report.options.holdout == Holdout::kFuture;
}

std::string headline(const TrainReport& report, const Scores& scores, const Baselines& baselines) {
  Methods methods = {{"the mean of all values", baselines.mean},
                     {"the mean of each series", baselines.pair_mean},
                     {"linear interpolation", baselines.interpolation},
                     {"the last value", baselines.last_value},
                     {"the value one season earlier", baselines.seasonal}};
  for (std::size_t mode = 0; const BaselineScores& of_ids : report.diagnostics.id_means)
    methods.emplace_back("the mean for each " + report.schema.name(mode++), of_ids);
  const auto [name, rival] = best_of(methods);
  return fmt::format(
      "{} is off by {} on average{}. The best simple method, {}, is off by {}, so the model's "
      "error is {}. By the "
      "RMSE, in which large errors count more, it is {}: {} against {}.",
      tests_forecasts(report) ? "A forecast" : "A filled value", figure(scores.mae, 3),
      std::isnan(scores.nmae)
          ? ""
          : fmt::format(", which is {}% of the values' mean size", figure(100 * scores.nmae, 2)),
      name, figure(rival.mae, 3), compared(scores.mae, rival.mae),
      compared(scores.rmse, rival.rmse), figure(scores.rmse, 3), figure(rival.rmse, 3));
}

std::string grounds(const TrainReport& report, const Scores& scores) {
  std::string text =
      fmt::format("This is measured on {} {} entries that the model had not been fitted to",
                  fmt::group_digits(scores.entries), scored_part(report));
  if (tests_forecasts(report)) {
    text += fmt::format(": the last {} slices", report.run_length);
  } else if (report.options.holdout == Holdout::kGaps && !scores.missing) {
    text += ", hidden in pieces like the data's own gaps";
  }
  if (const std::optional<double> coverage = report.diagnostics.coverage) {
    text += fmt::format(". Their {:g}% intervals held {:.0f}% of them", 100 * Diagnostics::kLevel,
                        100 * *coverage);
  }
  return text + '.';
}

Table by_length(const TrainReport& report) {
  const bool has_shares = report.by_gap.front().share.has_value();
  Table table = {{tests_forecasts(report) ? "Slices ahead" : "Length of gap",
                  has_shares ? "Share of the missing" : "Entries", "Mean error",
                  "Best simple method", "Its error", "The model's is"}};
  for (const GapScores& gap : report.by_gap) {
    const auto [name, rival] =
        best_of({{gap.shortest > 0 ? "last value" : "mean of all", gap.last_value},
                 {"interpolation", gap.interpolation},
                 {"seasonal", gap.seasonal}});
    table.push_back({describe_length(gap),
                     has_shares ? fmt::format("{:.0f}%", 100 * gap.share.value_or(0))
                                : std::to_string(gap.entries),
                     figure(gap.model.mae, 3), name, figure(rival.mae, 3),
                     compared(gap.model.mae, rival.mae)});
  }
  return table;
}

/// The first mode whose ids needed scales of their own, or else the shortest, if a table can hold
/// it.
std::optional<std::size_t> mode_of_variables(const Model& model) {
  constexpr std::size_t kMostRows = 40;
  const auto size = [&](std::size_t mode) { return model.modes[mode].labels.size(); };
  std::vector<std::size_t> modes;
  for (std::size_t mode = 0; mode < model.modes.size(); ++mode) {
    if (size(mode) > 1 && size(mode) <= kMostRows &&
        !(model.timeline && is_time(*model.timeline, mode)))
      modes.push_back(mode);
  }
  if (modes.empty()) return std::nullopt;
  for (const Rescaling& step : model.members.front().view.transform) {
    if (step.groups.modes.size() == 1 && std::ranges::count(modes, step.groups.modes[0]) > 0)
      return step.groups.modes[0];
  }
  return std::ranges::min(modes, {}, size);
}

Table by_variable(const Model& model, std::size_t mode,
                  const std::vector<Diagnostics::IdErrors>& ids) {
  const bool has_rival =
      std::ranges::any_of(ids, [](const auto& id) { return !std::isnan(id.simple_mae); });
  Table table = {{printable(model.schema.name(mode)), "Entries", "Mean error"}};
  if (has_rival)
    table.front().insert(table.front().end(), {"Of the best simple method", "The model's is"});
  for (std::size_t id = 0; id < ids.size(); ++id) {
    const auto [entries, rmse, mae, simple_mae] = ids[id];
    if (entries == 0) continue;
    table.push_back(
        {printable(model.modes[mode].labels[id]), std::to_string(entries), figure(mae, 3)});
    if (has_rival)
      table.back().insert(table.back().end(), {figure(simple_mae, 3), compared(mae, simple_mae)});
  }
  return table;
}

}  // namespace

void add_verdict(const TrainResult& result, Page& page) {
  const auto& [model, report] = result;
  const std::optional<Scores>& scores = report.test ? report.test : report.valid;
  if (!scores || !report.baselines) {
    page.add_lead(
        "No entries were held out, so this run cannot say how good the filled values are.");
    return;
  }
  page.add_lead(headline(report, *scores, *report.baselines));
  page.add_paragraph(grounds(report, *scores));
  if (!report.by_gap.empty()) page.add_table(by_length(report));
  if (const std::optional<std::size_t> mode = mode_of_variables(model);
      mode && !report.diagnostics.ids.empty())
    page.add_table(by_variable(model, *mode, report.diagnostics.ids[*mode]));
}

}  // namespace tenfill::report
