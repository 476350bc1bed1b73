#include "data/cells.hpp"

#include <algorithm>

#include "runtime/collectives.hpp"

namespace tenfill {

Shape TensorPart::shape() const {
  Shape rows = {1, 1, 1};
  for (std::size_t mode = prefix_modes(modes()); mode < modes(); ++mode)
    rows[axis_of(mode, modes())] = labels[mode].size();
  if (modes() > kAxes) rows[0] = prefixes.size();
  return rows;
}

std::vector<Cell> sorted_union(const CellSet& own, Team& team) {
  std::vector<Cell> cells = joined<Cell>(team, std::vector<Cell>(own.begin(), own.end()));
  std::ranges::sort(cells);
  cells.erase(std::ranges::unique(cells).begin(), cells.end());
  return cells;
}

CellPlaces::CellPlaces(const std::vector<Cell>& cells) {
  places_.reserve(cells.size());
  for (std::uint32_t place = 0; place < cells.size(); ++place) places_.emplace(cells[place], place);
}

void set_prefixes(Tensor& tensor, std::vector<Cell> prefixes) {
  if (prefixes == tensor.prefixes) return;
  std::vector<std::uint32_t> places(tensor.prefixes.size());
  std::ranges::transform(tensor.prefixes, places.begin(), CellPlaces(prefixes));
  for (Entry& entry : tensor.entries) entry.index[0] = places[entry.index[0]];
  tensor.prefixes = std::move(prefixes);
}

void sort_prefixes(Tensor& tensor, Team& team) {
  if (tensor.labels.size() <= kAxes) return;
  CellSet used;
  for (const Entry& entry : tensor.entries) used.insert(tensor.prefixes[entry.index[0]]);
  set_prefixes(tensor, sorted_union(used, team));
}

Queries to_queries(Tensor records) {
  std::vector<Cell> cells(records.entries.size());
  std::ranges::transform(records.entries, cells.begin(),
                         [&](const Entry& entry) { return cell_of(entry, records); });
  return {std::move(records.labels), std::move(cells), std::move(records.notes)};
}

}  // namespace tenfill
