#include <fmt/format.h>

#include "report/training_sections.hpp"
#include "tenfill/text.hpp"

namespace tenfill {

void report::add_anomalies(const TrainResult& result, Page& page) {
  const Diagnostics& diagnostics = result.report.diagnostics;
  const auto& [expected, values, scores] = diagnostics.anomalies;
  if (values.empty()) return;
  page.add_heading("The least expected values");
  page.add_paragraph(fmt::format(
      "{}, each judged without itself. A score of 1 is at the end of the {:g}% interval, and 2 is "
      "twice as far "
      "out. Among many values, some will score 2 or 3 by chance.",
      diagnostics.has_judged_all ? "Of all values"
                                 : fmt::format("Of the {} entries", scored_part(result.report)),
      100 * Diagnostics::kLevel));
  const std::size_t modes = expected.labels.size();
  Table table = {result.model.schema.names(modes)};
  for (std::string& name : table.front()) name = printable(name);
  table.front().insert(table.front().end(), {"Value", "Expected", "Interval", "Score"});
  for (std::size_t n = 0; n < values.size(); ++n) {
    std::vector<std::string>& row = table.emplace_back();
    for (std::size_t mode = 0; mode < modes; ++mode)
      row.push_back(printable(expected.labels[mode][expected.cells[n][mode]]));
    const auto [lower, upper] = expected.intervals[n];
    row.insert(row.end(),
               {figure(values[n]), figure(expected.predictions[n].value, 4),
                fmt::format("{} to {}", figure(lower, 4), figure(upper, 4)), figure(scores[n], 3)});
  }
  page.add_table(table);
}

std::string to_html(const TrainResult& result, std::string_view name) {
  report::Page page(fmt::format("Completion of {}", name));
  add_verdict(result, page);
  add_examples(result.model, page);
  add_missing_map(result.model, page);
  add_anomalies(result, page);
  add_solver(result, page);
  return page.html();
}

}  // namespace tenfill
