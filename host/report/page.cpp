#include "report/page.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "report/markup.hpp"

namespace tenfill::report {
namespace {

constexpr std::string_view kPageStyle = R"(
:root { color-scheme: light dark; --rule: #8884 }
body { font: 15px/1.5 system-ui, sans-serif; max-width: 1280px; margin: 2em auto; padding: 0 1em }
h1 { font-size: 1.5em; overflow-wrap: anywhere }
h2 { font-size: 1.05em; margin: 0 0 .3em }
body > h2 { font-size: 1.25em; margin-top: 2em }
.lead { font-size: 1.2em }
p { max-width: 56em }
.table { overflow-x: auto; margin: 1em 0 }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; white-space: nowrap }
th, td { padding: .2em .9em; text-align: right; border-bottom: 1px solid var(--rule) }
th:first-child { text-align: left; padding-left: 0 }
.plots { display: grid; gap: 2em; margin-top: 1em;
  grid-template-columns: repeat(auto-fit, minmax(min(100%, 480px), 1fr)) }
figure { margin: 0; max-width: 800px }
figcaption { font-size: .9em; opacity: .75 }
)";

std::string figure_of(const auto& drawing) {
  return fmt::format("<figure><h2>{}</h2>{}<figcaption>{}</figcaption></figure>\n",
                     escaped(drawing.title), to_svg(drawing), escaped(drawing.caption));
}

}  // namespace

std::string figure(double value, int digits) {
  if (std::isnan(value)) return "–";
  // Read more easily than 1.23e+04.
  const bool is_whole = std::abs(value) >= std::pow(10, digits - 1) && std::abs(value) < 1e9;
  return is_whole ? fmt::format("{:.0f}", value) : fmt::format("{:.{}g}", value, digits);
}

std::string to_text(const Table& table) {
  std::vector<std::size_t> widths(table.front().size());
  for (const auto& row : table) {
    for (std::size_t n = 0; n < row.size(); ++n) widths[n] = std::max(widths[n], row[n].size());
  }
  std::string text;
  for (const auto& row : table) {
    text += fmt::format("{:<{}}", row[0], widths[0]);
    for (std::size_t n = 1; n < row.size(); ++n) text += fmt::format("  {:>{}}", row[n], widths[n]);
    text += '\n';
  }
  return text;
}

Page::Page(std::string_view title)
    : html_(fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{0}</title>
<style>{1}{2}</style>
</head>
<body>
<h1>{0}</h1>
)",
                        escaped(title), kPageStyle, kPlotStyle)) {}

void Page::add_heading(std::string_view text) {
  html_ += fmt::format("<h2>{}</h2>\n", escaped(text));
}

void Page::add_paragraph(std::string_view text) {
  html_ += fmt::format("<p>{}</p>\n", escaped(text));
}

void Page::add_lead(std::string_view text) {
  html_ += fmt::format("<p class=\"lead\">{}</p>\n", escaped(text));
}

void Page::add_table(const Table& table) {
  html_ += "<div class=\"table\"><table>\n";
  for (std::size_t row = 0; row < table.size(); ++row) {
    html_ += "<tr>";
    for (std::size_t column = 0; column < table[row].size(); ++column) {
      html_ += fmt::format("<{0}>{1}</{0}>", row == 0 || column == 0 ? "th" : "td",
                           escaped(table[row][column]));
    }
    html_ += "</tr>\n";
  }
  html_ += "</table></div>\n";
}

void Page::add_plots(const std::vector<Plot>& plots) {
  html_ += "<div class=\"plots\">\n";
  for (const Plot& plot : plots) html_ += figure_of(plot);
  html_ += "</div>\n";
}

void Page::add_grid(const ShadedGrid& grid) { html_ += figure_of(grid); }

std::string Page::html() const { return html_ + "</body>\n</html>\n"; }

}  // namespace tenfill::report
