#include "report/plot.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "report/markup.hpp"

namespace tenfill::report {
namespace {

constexpr double kWidth = 640;
constexpr double kHeight = 380;
constexpr double kLeft = 64;
constexpr double kRight = 520;
constexpr double kTop = 12;
constexpr double kBottom = 332;
constexpr double kLegendLine = 21;

/// Of middle lightness, so that they show on a light and on a dark page.
constexpr std::array kColours = {"#e0322d", "#3b7dd8", "#1fa187", "#e08e0b", "#9966cc", "#8a9a1b",
                                 "#e069b0", "#1fb5d6", "#a8703f", "#7f8c9a", "#3fb43f"};

bool can_show(const Axis& axis, double value) {
  return std::isfinite(value) && (!axis.logarithmic || value > 0);
}

bool can_show(const Plot& plot, const Point& point) {
  return can_show(plot.x, point.x) && can_show(plot.y, point.y);
}

std::string superscript(int number) {
  constexpr std::array kDigits = {"⁰", "¹", "²", "³", "⁴", "⁵", "⁶", "⁷", "⁸", "⁹"};
  std::string text;
  for (const char c : std::to_string(number)) text += c == '-' ? "⁻" : kDigits[c - '0'];
  return text;
}

/// Maps values to pixels. Its ends are round numbers, or powers of ten on a logarithmic axis.
class Scale {
 public:
  struct Tick {
    double pixel;
    std::string label;
  };

  Scale(const Axis& axis, std::vector<double> values, double first_pixel, double last_pixel)
      : names_(axis.names),
        logarithmic_(axis.logarithmic),
        first_pixel_(first_pixel),
        last_pixel_(last_pixel) {
    constexpr double kMostIntervals = 8;
    if (!names_.empty()) {
      step_ = std::max<double>(1, static_cast<double>(names_.size() - 1));
      return;
    }
    if (values.empty()) values = {1};
    const auto [lowest, highest] = std::ranges::minmax(values);
    const double span = place(highest) - place(lowest);
    const double least_step = (span > 0 ? span : 1) / kMostIntervals;
    if (logarithmic_) {
      step_ = std::ceil(least_step);
    } else {
      const double decade = std::pow(10, std::floor(std::log10(least_step)));
      for (const double multiple : {10, 5, 2, 1}) {
        if (multiple * decade >= least_step) step_ = multiple * decade;
      }
    }
    first_ = std::floor(place(lowest) / step_);
    intervals_ = std::max(1, static_cast<int>(std::ceil(place(highest) / step_) - first_));
  }

  double operator()(double value) const { return pixel(place(value) / step_ - first_); }

  std::vector<Tick> ticks() const {
    std::vector<Tick> ticks;
    if (!names_.empty()) {
      constexpr std::size_t kIntervals = 3;  // A timestamp is wide.
      for (std::size_t n = 0; n <= kIntervals; ++n) {
        const std::size_t at = (names_.size() - 1) * n / kIntervals;
        ticks.push_back(
            {(*this)(static_cast<double>(at)), escaped(fmt::format("{:.19}", names_[at]))});
      }
      return ticks;
    }
    for (int n = 0; n <= intervals_; ++n) {
      const double at = (first_ + n) * step_ + 0.0;
      const bool as_power = logarithmic_ && (at < -2 || at > 3);
      ticks.push_back({pixel(n), as_power
                                     ? "10" + superscript(static_cast<int>(at))
                                     : fmt::format("{:g}", logarithmic_ ? std::pow(10, at) : at)});
    }
    return ticks;
  }

 private:
  double place(double value) const { return logarithmic_ ? std::log10(value) : value; }
  double pixel(double steps) const {
    return std::lerp(first_pixel_, last_pixel_, steps / intervals_);
  }

  const std::vector<std::string>& names_;
  bool logarithmic_;
  double first_pixel_, last_pixel_;
  double step_ = 1;
  double first_ = 0;  ///< In steps.
  int intervals_ = 1;
};

std::string open_svg(const std::string& title) {
  return fmt::format(R"(<svg viewBox="0 0 {} {}" role="img" aria-label="{}">)", kWidth, kHeight,
                     escaped(title));
}

std::string draw_x_axis(const Axis& axis, const Scale& x) {
  std::string svg;
  const std::vector<Scale::Tick> ticks = x.ticks();
  for (const auto& [pixel, label] : ticks) {
    svg += fmt::format(R"(<path class="grid" d="M{0:.1f} {1}V{2}"/>)"
                       R"(<text x="{0:.1f}" y="{3}" text-anchor="middle">{4}</text>)",
                       pixel, kTop, kBottom, kBottom + 19, label);
  }
  return svg + fmt::format(R"(<text x="{:.1f}" y="{}" text-anchor="middle">{}</text>)",
                           (ticks.front().pixel + ticks.back().pixel) / 2, kHeight - 6,
                           escaped(axis.label));
}

std::string draw_axes(const Plot& plot, const Scale& x, const Scale& y) {
  std::string svg = draw_x_axis(plot.x, x);
  for (const auto& [pixel, label] : y.ticks()) {
    svg += fmt::format(R"(<path class="grid" d="M{1} {0:.1f}H{2}"/>)"
                       R"(<text x="{3}" y="{0:.1f}" dy="4" text-anchor="end">{4}</text>)",
                       pixel, kLeft, kRight, kLeft - 7, label);
  }
  return svg +
         fmt::format(
             R"svg(<text transform="rotate(-90)" x="{}" y="14" text-anchor="middle">{}</text>)svg",
             -(kTop + kBottom) / 2, escaped(plot.y.label));
}

/// The line and its entry in the legend are one group, so pointing at either picks out both.
std::string draw_series(const Plot& plot, std::size_t number, const Scale& x, const Scale& y) {
  const Series& series = plot.series[number];
  constexpr std::array kClasses = {"plain", "bold", "reference", "dots", "marks", "band"};
  const double legend = kTop + 8 + kLegendLine * static_cast<double>(number);
  std::string path = fmt::format("M{} {}h18", kRight + 16, legend);
  const bool is_line =
      series.style != Series::Style::kDots && series.style != Series::Style::kMarks;
  bool goes_on = false;
  for (const Point& point : series.points) {
    // A move and a line of no length make a dot, as a single point must be too.
    if (can_show(plot, point))
      path += fmt::format("{}{:.1f} {:.1f}{}", goes_on ? 'L' : 'M', x(point.x), y(point.y),
                          goes_on ? "" : "h0");
    goes_on = is_line && can_show(plot, point);
  }
  return fmt::format(R"(<g class="series {0}"><title>{1}</title><path stroke="{2}" d="{3}"/>)"
                     R"(<text x="{4}" y="{5}" dy="4">{1}</text></g>)",
                     kClasses[static_cast<std::size_t>(series.style)], escaped(series.name),
                     kColours[number % kColours.size()], path, kRight + 41, legend);
}

}  // namespace

std::string to_svg(const Plot& plot) {
  std::vector<double> xs;
  std::vector<double> ys;
  for (const Series& series : plot.series) {
    for (const Point point : series.points) {
      if (!can_show(plot, point)) continue;
      xs.push_back(point.x);
      ys.push_back(point.y);
    }
  }
  const Scale x(plot.x, xs, kLeft, kRight);
  const Scale y(plot.y, ys, kBottom, kTop);
  std::string svg = open_svg(plot.title) + draw_axes(plot, x, y);
  // Backwards, so that the first series lies on top.
  for (std::size_t n = plot.series.size(); n-- > 0;) svg += draw_series(plot, n, x, y);
  return svg + "</svg>";
}

std::string to_svg(const ShadedGrid& grid) {
  constexpr std::size_t kShades = 10;
  constexpr std::size_t kMostRowNames = 20;
  constexpr double kGridLeft = 110;
  constexpr double kGridRight = kWidth - 60;
  const std::size_t columns = grid.x.names.size();
  const std::size_t rows = grid.y.names.size();
  const double width = (kGridRight - kGridLeft) / static_cast<double>(columns);
  const double height = (kBottom - kTop) / static_cast<double>(rows);
  std::array<std::string, kShades + 1> paths;
  for (std::size_t n = 0; n < grid.shares.size(); ++n) {
    // Rounded up, so that a single gap shows.
    const auto shade =
        static_cast<std::size_t>(std::ceil(std::clamp(grid.shares[n], 0.0, 1.0) * kShades));
    paths[shade] += fmt::format("M{} {}h1v1h-1z", n % columns, n / columns);
  }
  std::string svg =
      open_svg(grid.title) +
      fmt::format(R"svg(<g class="shade" transform="matrix({:.4f} 0 0 {:.4f} {} {})">)svg", width,
                  height, kGridLeft, kTop);
  for (std::size_t shade = 1; shade <= kShades; ++shade)
    svg += fmt::format(R"(<path opacity="{}" d="{}"/>)", static_cast<double>(shade) / kShades,
                       paths[shade]);
  svg += "</g>";
  for (std::size_t row = 0; row < rows; row += 1 + (rows - 1) / kMostRowNames) {
    svg += fmt::format(R"(<text x="{}" y="{:.1f}" dy="4" text-anchor="end">{}</text>)",
                       kGridLeft - 7, kTop + (static_cast<double>(row) + 0.5) * height,
                       escaped(fmt::format("{:.13}", grid.y.names[row])));
  }
  const Scale x(grid.x, {}, kGridLeft + width / 2, kGridRight - width / 2);
  return svg + draw_x_axis(grid.x, x) + "</svg>";
}

}  // namespace tenfill::report
