#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace tenfill::report {

struct Axis {
  std::string label;
  bool logarithmic = false;
  std::vector<std::string> names;  ///< If any, the axis spans them: value n is names[n].
};

struct Point {
  double x, y;
};

struct Series {
  enum class Style : std::uint8_t {
    kPlain,
    kBold,
    kReference,
    kDots,
    kMarks,  ///< Solid dots, for few points.
    kBand,   ///< The points go round an area.
  };

  std::string name;
  std::vector<Point> points;  ///< One that the axes cannot show, such as NaN, breaks the line.
  Style style = Style::kPlain;
};

/// Lines with a legend. The nth series has the same colour in every plot.
struct Plot {
  std::string title;
  std::string caption;
  Axis x, y;
  std::vector<Series> series;
};

/// The drawing alone, without title and caption. It needs kPlotStyle on its page.
std::string to_svg(const Plot& plot);

/// A grid of shares, from 0, which is blank, to 1, which is solid. Both axes need names, one for
/// each column or row.
struct ShadedGrid {
  std::string title;
  std::string caption;
  Axis x, y;
  std::vector<double> shares;  ///< Row by row, from the top.
};

std::string to_svg(const ShadedGrid& grid);

inline constexpr std::string_view kPlotStyle = R"(
svg { width: 100%; height: auto; font-size: 13px; fill: currentColor }
.grid { stroke: var(--rule) }
.series path { fill: none; stroke-width: 1.4; stroke-linejoin: round; stroke-linecap: round }
.bold path { stroke-width: 3 }
.bold text { font-weight: bold }
.dots path { stroke-width: 4; stroke-opacity: .45 }
.band path { fill: #3b7dd8; fill-opacity: .25; stroke: #3b7dd8; stroke-opacity: .25 }
.marks path { stroke-width: 3.5 }
.shade { fill: #e0322d; shape-rendering: crispEdges }
.reference path { stroke: currentColor; stroke-dasharray: 6 5 }
.series { cursor: default }
svg:has(.series:hover) .series:not(:hover) { opacity: .15 }
)";

}  // namespace tenfill::report
