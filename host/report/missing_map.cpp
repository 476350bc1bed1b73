#include <fmt/format.h>

#include <algorithm>

#include "correction/layout.hpp"
#include "model/modes.hpp"
#include "report/slices.hpp"
#include "report/training_sections.hpp"

namespace tenfill::report {
namespace {

/// Cuts some items into at most so many bands of neighbours.
struct Bands {
  Bands(std::size_t item_count, std::size_t most)
      : items(item_count), count(std::min(items, most)) {}

  std::size_t of(std::size_t item) const { return item * count / items; }
  std::size_t first(std::size_t band) const { return divide_up(band * items, count); }
  double size(std::size_t band) const { return static_cast<double>(first(band + 1) - first(band)); }

  std::size_t items, count;
};

}  // namespace

// Time runs across, or else the last mode does. The first of the other modes runs down.
void add_missing_map(const Model& model, Page& page) {
  constexpr std::size_t kMostColumns = 160;
  constexpr std::size_t kMostRows = 48;
  if (!model.observations) return;
  const std::vector<std::size_t> sizes = sizes_of(model.modes);
  const Timeline order = order_of(sizes, model.timeline, {.series_along = sizes.size() - 1});
  const std::vector<TimeSlice> slices = slices_in_order(order);
  std::size_t down = 0;
  while (down < sizes.size() && is_time(order, down)) ++down;
  const bool has_rows = down < sizes.size();
  const Bands columns(slices.size(), kMostColumns);
  const Bands rows(has_rows ? sizes[down] : 1, kMostRows);

  std::vector<std::size_t> column_of(slices.back().tick + 1);
  for (std::size_t n = 0; n < slices.size(); ++n) column_of[slices[n].tick] = columns.of(n);
  ShadedGrid grid = {.x = {printable(model.schema.name(order.mode))},
                     .shares = std::vector<double>(rows.count * columns.count)};
  for (const Entry& entry : model.observations->entries) {
    const Cell cell = cell_of(entry.index, sizes.size(), model.observations->prefixes);
    ++grid.shares[rows.of(has_rows ? cell[down] : 0) * columns.count +
                  column_of[tick_of(order, cell)]];
  }
  const double cells = count_cells(sizes);
  const double behind_each = cells / static_cast<double>(rows.items * columns.items);
  for (std::size_t n = 0; n < grid.shares.size(); ++n)
    grid.shares[n] = 1 - grid.shares[n] / (behind_each * rows.size(n / columns.count) *
                                           columns.size(n % columns.count));
  for (std::size_t column = 0; column < columns.count; ++column)
    grid.x.names.push_back(name_of_slice(model, order, slices[columns.first(column)]));
  for (std::size_t row = 0; row < rows.count; ++row)
    grid.y.names.push_back(has_rows ? printable(model.modes[down].labels[rows.first(row)]) : "");

  const double missing = 1 - static_cast<double>(model.observations->entries.size()) / cells;
  page.add_heading("What is missing");
  // The map of very sparse data would be solid throughout.
  constexpr double kMostMissing = 0.97;
  if (missing == 0 || missing > kMostMissing) {
    page.add_paragraph(missing == 0 ? "Every cell has a value."
                                    : fmt::format("Only {}% of the cells have a value.",
                                                  figure(100 * (1 - missing), 2)));
    return;
  }
  grid.title = fmt::format("{}% of the cells have no value", figure(100 * missing, 2));
  grid.caption = fmt::format(
      "The deeper the colour, the more is missing.{}",
      has_rows ? fmt::format(" The rows are by {}.", printable(model.schema.name(down))) : "");
  page.add_grid(grid);
}

}  // namespace tenfill::report
