#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "report/page.hpp"
#include "tenfill/compare.hpp"
#include "tenfill/names.hpp"

namespace tenfill {
namespace {

using Run = Comparison::Run;

std::vector<std::string> protocol_sentences(const Comparison& c) {
  return {
      fmt::format("{} entries of a {} tensor, on {}.", fmt::group_digits(c.entries),
                  fmt::join(c.shape, " x "), c.device),
      fmt::format("Folds: {}. Repeats: {}. Figures are means, with standard deviations.", c.folds,
                  c.repeats),
      fmt::format("Errors are on the test entries, times {:.5g}, which maps the values to [0, 5].",
                  c.scale)};
}

report::Table figures_table(const Comparison& comparison) {
  constexpr auto kMethods = std::to_array<const char*>(
      {"gradient descent", "multiplicative", "with momentum", "NAG, swarm", "NAG, swarm, biases"});
  report::Table table = {{"Model", "RMSE", "MAE", "Iterations", "Seconds"}};
  for (const Comparison::Result& result : comparison.results) {
    const auto cell = [&](double Run::* figure, int decimals) {
      const auto [mean, deviation] = result.spread(figure);
      return fmt::format("{:.{}f}", mean, decimals) +
             (std::isnan(deviation) ? "" : fmt::format(" ({:.{}f})", deviation, decimals));
    };
    const Contender& preset = result.contender;
    table.push_back(
        {fmt::format("{} {}", name_of(preset),
                     preset ? kMethods.at(static_cast<std::size_t>(*preset)) : "(the default)"),
         cell(&Run::rmse, 4), cell(&Run::mae, 4), cell(&Run::iterations, 0),
         cell(&Run::seconds, 2)});
  }
  return table;
}

report::Plot convergence_plot(const Comparison& comparison, const std::string& name,
                              std::optional<double> HistoryPoint::* error, bool over_time) {
  report::Plot plot = {.title = fmt::format("{} by {}", name, over_time ? "time" : "iteration"),
                       .caption = "On the validation entries of the first fold.",
                       .x = {over_time ? "seconds" : "iteration", true},
                       .y = {name}};
  for (const Comparison::Result& result : comparison.results) {
    report::Series& series = plot.series.emplace_back(report::Series{name_of(result.contender)});
    for (const HistoryPoint& point : result.history) {
      series.points.push_back({over_time ? point.seconds : static_cast<double>(point.iteration),
                               (point.*error).value_or(NAN)});
    }
  }
  return plot;
}

}  // namespace

std::string name_of(const Contender& contender) { return contender ? name_of(*contender) : "auto"; }

Comparison::Spread Comparison::Result::spread(double Run::* figure) const {
  const auto count = static_cast<double>(runs.size());
  double sum = 0;
  for (const Run& run : runs) sum += run.*figure;
  double squares = 0;
  for (const Run& run : runs) squares += std::pow(run.*figure - sum / count, 2);
  return {sum / count, runs.size() > 1 ? std::sqrt(squares / (count - 1)) : NAN};
}

std::string to_text(const Comparison& comparison) {
  return fmt::format("{}\n\n{}", fmt::join(protocol_sentences(comparison), "\n"),
                     report::to_text(figures_table(comparison)));
}

std::string to_html(const Comparison& comparison, std::string_view name) {
  report::Page page(fmt::format("The paper's models on {}", name));
  page.add_paragraph(fmt::format("{}", fmt::join(protocol_sentences(comparison), " ")));
  page.add_table(figures_table(comparison));
  std::vector<report::Plot> plots;
  for (const bool over_time : {false, true}) {
    plots.push_back(convergence_plot(comparison, "RMSE", &HistoryPoint::valid_rmse, over_time));
    plots.push_back(convergence_plot(comparison, "MAE", &HistoryPoint::valid_mae, over_time));
  }
  page.add_plots(plots);
  return page.html();
}

}  // namespace tenfill
