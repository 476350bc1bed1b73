#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "report/plot.hpp"

namespace tenfill::report {

/// Rows of cells. The first row heads the columns, and the first column names the rows.
using Table = std::vector<std::vector<std::string>>;

/// To so many significant digits, or a dash for NaN.
std::string figure(double value, int digits = 5);

/// Aligned columns for a terminal.
std::string to_text(const Table& table);

/// An HTML page that runs no script and needs no other file. All text that it is given stays text.
class Page {
 public:
  explicit Page(std::string_view title);

  void add_heading(std::string_view text);
  void add_paragraph(std::string_view text);
  void add_lead(std::string_view text);  ///< A paragraph that stands out.
  void add_table(const Table& table);

  /// Side by side, where the window is wide enough.
  void add_plots(const std::vector<Plot>& plots);

  void add_grid(const ShadedGrid& grid);

  std::string html() const;

 private:
  std::string html_;
};

}  // namespace tenfill::report
