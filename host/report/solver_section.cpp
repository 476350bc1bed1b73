#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>

#include "report/training_sections.hpp"
#include "tenfill/names.hpp"
#include "tenfill/text.hpp"

namespace tenfill::report {
namespace {

using Style = Series::Style;

/// More would only make the page large.
constexpr std::size_t kMostPoints = 1000;

/// `point(n)` for all n below `count`, or for an even choice of them with the first and the last.
std::vector<Point> sampled(std::size_t count, const std::function<Point(std::size_t)>& point) {
  std::vector<Point> points(std::min(count, kMostPoints));
  for (std::size_t n = 0; n < points.size(); ++n) {
    points[n] = point(n == 0 ? 0 : n * (count - 1) / (points.size() - 1));
  }
  return points;
}

class SolverSection {
 public:
  explicit SolverSection(const TrainResult& result)
      : model_(result.model),
        member_(model_.members.front()),
        report_(result.report),
        diagnostics_(report_.diagnostics),
        part_(scored_part(report_)) {}

  void add_to(Page& page) const {
    page.add_heading("The fit");
    page.add_paragraph(overview());
    if (report_.baselines) page.add_table(scores());
    std::vector<Plot> plots = {convergence(),
                               predicted_against_actual(),
                               setting("Regularisation λ", &HistoryPoint::lambda, {"λ", true}),
                               setting("Momentum μ", &HistoryPoint::momentum, {"μ"}),
                               errors_by_rank(),
                               errors_over_slices()};
    for (std::size_t axis = 0; axis < kAxes && member_.factors.term_rank() > 0; ++axis) {
      if (member_.view.axes[axis].modes == std::vector{last_mode()})
        plots.push_back(slice_factors(axis));
    }
    page.add_plots(plots);
    if (!report_.candidates.empty()) {
      page.add_heading("The models that were tried");
      if (tried_only_ranks()) page.add_plots({errors_by_components()});
      page.add_table(candidates());
    }
    page.add_heading("The ids with the largest errors");
    page.add_table(worst_ids());
  }

 private:
  std::string mode_name(std::size_t mode) const { return printable(report_.schema.name(mode)); }
  std::size_t modes() const { return model_.modes.size(); }
  std::size_t last_mode() const { return modes() - 1; }
  const std::vector<std::string>& slices() const { return model_.modes.back().labels; }

  bool has_scales() const {
    return std::ranges::any_of(report_.model.members.front().transform,
                               &MemberSummary::Rescaled::scales);
  }

  std::string overview() const {
    const auto& entries = report_.entries;
    const auto grouped = [](std::size_t count) { return fmt::group_digits(count); };
    std::vector<std::string> sizes(modes());
    for (std::size_t mode = 0; mode < modes(); ++mode)
      sizes[mode] = fmt::format("{} {}", grouped(report_.shape[mode]), mode_name(mode));
    return fmt::format(
        "{}, with {} training, {} validation and {} test entries. Model: {}. "
        "On {}: {} "
        "iterations in {:.2f} s, of which number {} was kept.{}",
        fmt::join(sizes, " × "), grouped(entries.train), grouped(entries.valid),
        grouped(entries.test), describe(report_.fitted()), report_.device, report_.iterations,
        report_.seconds.fit, report_.best_iteration,
        report_.refit_iterations != 0
            ? " Errors on entries that were split off are from before the refit."
            : "");
  }

  Table scores() const {
    Table table = {{"", "RMSE", "MAE", "NMAE", "MRE", "NPRE"}};
    const auto add = [&](const std::string& name, const std::optional<Scores>& scores) {
      if (!scores) return;
      table.push_back({name, figure(scores->rmse), figure(scores->mae), figure(scores->nmae),
                       figure(scores->mre), figure(scores->npre)});
    };
    add("Model, validation", report_.valid);
    add("Model, test", report_.test);
    const auto [mean, pair_mean, interpolation, last_value, seasonal, season] =
        report_.baselines.value_or(Baselines());
    add("Mean, " + part_, Scores{0, 0, mean.rmse, mean.mae, NAN, NAN, NAN});
    add("Pair mean, " + part_, Scores{0, 0, pair_mean.rmse, pair_mean.mae, NAN, NAN, NAN});
    for (const auto& [name, scores] : {std::pair{"Interpolation, ", interpolation},
                                       {"Last value, ", last_value},
                                       {"Seasonal, ", seasonal}}) {
      if (scores) add(name + part_, Scores{0, 0, scores->rmse, scores->mae, NAN, NAN, NAN});
    }
    return table;
  }

  bool tried_only_ranks() const {
    const Candidate& first = report_.candidates.front();
    return report_.candidates.size() > 1 &&
           std::ranges::all_of(report_.candidates, [&](const Candidate& one) {
             return one.form == first.form && one.solver == first.solver &&
                    one.weights == first.weights;
           });
  }

  Plot errors_by_components() const {
    Series curve = {"tried"};
    Series chosen = {.name = "chosen", .style = Style::kMarks};
    for (const Candidate& one : report_.candidates) {
      curve.points.push_back({static_cast<double>(one.rank), one.valid_error});
      if (one.rank == report_.options.rank) chosen.points = {curve.points.back()};
    }
    return {.title = "Error by rank",
            .caption = "The rank is the least after which further components hardly help.",
            .x = {"Rank"},
            .y = {report_.options.loss == Loss::kAbsolute ? "Validation MAE" : "Validation RMSE"},
            .series = {curve, chosen}};
  }

  Table candidates() const {
    Table table = {
        {"Model", "Iterations",
         report_.options.loss == Loss::kAbsolute ? "Validation MAE" : "Validation RMSE"}};
    for (const Candidate& candidate : report_.candidates) {
      table.push_back({describe(candidate) + (candidate.is_on_sample ? ", on a sample" : ""),
                       std::to_string(candidate.iterations), figure(candidate.valid_error)});
    }
    return table;
  }

  Series over_iterations(std::string name,
                         const std::function<double(const HistoryPoint&)>& quantity) const {
    const auto& history = report_.history;
    return {std::move(name), sampled(history.size(), [&](std::size_t n) {
              return Point{static_cast<double>(history[n].iteration), quantity(history[n])};
            })};
  }

  Plot convergence() const {
    Plot plot = {.title = "Convergence", .x = {"iteration"}, .y = {"RMSE"}};
    if (report_.valid) {
      plot.series.push_back(over_iterations(
          "validation", [](auto& point) { return point.valid_rmse.value_or(NAN); }));
    }
    plot.series.push_back(over_iterations("training", &HistoryPoint::train_rmse));
    if (has_scales()) {
      plot.caption = "Each error is divided by the scale of its group.";
    } else if (report_.baselines) {
      plot.caption = fmt::format("Dashed: the mean of each series over {}, on the {} entries.",
                                 mode_name(last_mode()), part_);
      plot.series.push_back(
          over_iterations("pair mean", [&](auto&) { return report_.baselines->pair_mean.rmse; }));
      plot.series.back().style = Style::kReference;
    }
    return plot;
  }

  Plot setting(std::string title, double HistoryPoint::* quantity, Axis axis) const {
    return {.title = std::move(title),
            .caption = quantity == &HistoryPoint::momentum
                           ? "As adopted in each round. A drop to 0 is a restart."
                           : "As adopted in each round.",
            .x = {"iteration"},
            .y = std::move(axis),
            .series = {over_iterations("adopted", quantity)}};
  }

  Plot predicted_against_actual() const {
    Series dots = {"entries", {}, Style::kDots};
    double lowest = INFINITY;
    double highest = -kUnbounded;
    for (const auto [actual, predicted] : diagnostics_.sample) {
      dots.points.push_back({actual, predicted});
      lowest = std::min<double>(lowest, actual);
      highest = std::max<double>(highest, actual);
    }
    return {
        .title = "Predicted against actual",
        .caption = fmt::format("{} of the {} entries, drawn at random.", dots.points.size(), part_),
        .x = {"actual"},
        .y = {"predicted"},
        .series = {dots, {"exact", {{lowest, lowest}, {highest, highest}}, Style::kReference}}};
  }

  /// The rows that have scored entries, from the largest error to the smallest.
  std::vector<std::size_t> by_error(std::size_t mode) const {
    const auto& ids = diagnostics_.ids[mode];
    std::vector<std::size_t> rows;
    for (std::size_t row = 0; row < ids.size(); ++row) {
      if (ids[row].entries > 0) rows.push_back(row);
    }
    std::ranges::sort(rows, {}, [&](std::size_t row) { return std::pair(-ids[row].rmse, row); });
    return rows;
  }

  Plot errors_by_rank() const {
    Plot plot = {
        .title = "Error by mode",
        .caption = fmt::format(
            "Each id's RMSE on its {} entries. A steep start means that a few ids hold the error.",
            part_),
        .x = {"% of the mode's ids, the worst first"},
        .y = {"RMSE"}};
    for (std::size_t mode = 0; mode < modes(); ++mode) {
      const std::vector<std::size_t> rows = by_error(mode);
      plot.series.push_back(
          {fmt::format("{:.11}", mode_name(mode)), sampled(rows.size(), [&](std::size_t n) {
             return Point{100 * (static_cast<double>(n) + 0.5) / static_cast<double>(rows.size()),
                          diagnostics_.ids[mode][rows[n]].rmse};
           })});
    }
    return plot;
  }

  Series over_slices(std::string name, const std::function<double(std::size_t)>& quantity) const {
    Series series = {std::move(name), sampled(slices().size(), [&](std::size_t k) {
                       return Point{static_cast<double>(k), quantity(k)};
                     })};
    std::erase_if(series.points, [](const Point& point) { return std::isnan(point.y); });
    return series;
  }

  Axis slice_axis() const { return {.label = mode_name(last_mode()), .names = slices()}; }

  Plot errors_over_slices() const {
    const auto& errors = diagnostics_.ids.back();
    return {.title = "Error by " + mode_name(last_mode()),
            .caption = fmt::format("On the {} entries of each slice.", part_),
            .x = slice_axis(),
            .y = {"RMSE"},
            .series = {over_slices(
                "RMSE", [&](std::size_t k) { return k < errors.size() ? errors[k].rmse : NAN; })}};
  }

  /// What a column of W adds to the mean prediction of a slice is W_kr (mean U_r + mean V_r), and
  /// for one of C it is C_kr mean A_r mean B_r.
  std::vector<std::pair<double, Series>> columns_by_variance(std::size_t axis,
                                                             bool three_way) const {
    const std::size_t rank = three_way ? member_.factors.cp_rank : member_.factors.pairwise_rank;
    const auto& factors = three_way ? member_.factors.cp : member_.factors.pairwise;
    const auto mean_of = [&](const std::vector<float>& matrix, std::size_t r,
                             const auto& transform) {
      double sum = 0;
      for (std::size_t at = r; at < matrix.size(); at += rank) sum += transform(matrix[at]);
      return sum * static_cast<double>(rank) / static_cast<double>(matrix.size());
    };
    std::vector<std::pair<double, Series>> columns;
    for (std::size_t r = 0; r < rank; ++r) {
      const double first = mean_of(factors[(axis + 1) % kAxes], r, std::identity());
      const double second = mean_of(factors[(axis + 2) % kAxes], r, std::identity());
      const double weight = three_way ? first * second : first + second;
      const double mean = mean_of(factors[axis], r, std::identity());
      columns.emplace_back(
          mean_of(factors[axis], r, [&](double x) { return std::pow(weight * (x - mean), 2); }),
          over_slices(fmt::format("{}[:, {}]", (three_way ? "ABC" : "UVW")[axis], r),
                      [&](std::size_t k) { return weight * factors[axis][k * rank + r]; }));
    }
    return columns;
  }

  Plot slice_factors(std::size_t axis) const {
    constexpr std::size_t kShown = 4;
    std::multimap<double, Series, std::greater<>> columns;
    for (const bool three_way : {false, true}) {
      for (auto& column : columns_by_variance(axis, three_way)) columns.insert(std::move(column));
    }
    Plot plot = {
        .title = "Factors of " + mode_name(last_mode()),
        .caption =
            "What the columns that vary most, and the bias, add to a slice's mean prediction.",
        .x = slice_axis(),
        .y = {has_scales() ? "in the scale of each group" : "in the data's units"}};
    for (const auto& [variance, series] : columns) {
      if (plot.series.size() < kShown) plot.series.push_back(series);
    }
    if (member_.factors.has_biases()) {
      plot.series.push_back(
          over_slices("bias", [&](std::size_t k) { return member_.factors.biases[axis][k]; }));
    }
    return plot;
  }

  Table worst_ids() const {
    constexpr std::size_t kShown = 5;
    Table table = {{"Mode", "Id", "Entries", "RMSE"}};
    for (std::size_t mode = 0; mode < modes(); ++mode) {
      std::vector<std::size_t> rows = by_error(mode);
      rows.resize(std::min(rows.size(), kShown));
      for (const std::size_t row : rows) {
        const Diagnostics::IdErrors& errors = diagnostics_.ids[mode][row];
        table.push_back({mode_name(mode), printable(model_.modes[mode].labels[row]),
                         std::to_string(errors.entries), figure(errors.rmse)});
      }
    }
    return table;
  }

  const Model& model_;
  const Member& member_;
  const TrainReport& report_;
  const Diagnostics& diagnostics_;
  std::string part_;  ///< The entries of the diagnostics and the baselines.
};

}  // namespace

void add_solver(const TrainResult& result, Page& page) { SolverSection(result).add_to(page); }

}  // namespace tenfill::report
