#pragma once

// Entries as cells of the data's own modes, and sets of such cells.

#include <tsl/robin_map.h>
#include <tsl/robin_set.h>

#include <algorithm>
#include <bit>
#include <limits>
#include <span>
#include <utility>
#include <vector>

#include "data/random.hpp"
#include "tenfill/model.hpp"
#include "tenfill/team.hpp"
#include "tenfill/tensor.hpp"

namespace tenfill {

/// The number of an id, a row or a group that does not exist.
inline constexpr std::uint32_t kUnknownRow = std::numeric_limits<std::uint32_t>::max();

/// Some entries of a tensor, with what their indices refer to.
struct TensorPart {
  explicit TensorPart(const Tensor& tensor) : TensorPart(tensor, tensor.entries) {}
  TensorPart(const Tensor& tensor, std::span<const Entry> some)
      : labels(tensor.labels), prefixes(tensor.prefixes), entries(some) {}
  TensorPart(const Labels& ids, const Observations& observations)
      : labels(ids), prefixes(observations.prefixes), entries(observations.entries) {}

  /// Other entries of the same tensor.
  TensorPart with(std::span<const Entry> others) const {
    TensorPart part = *this;
    part.entries = others;
    return part;
  }

  std::size_t modes() const { return labels.size(); }
  Cell cell(const Entry& entry) const { return cell_of(entry.index, modes(), prefixes); }

  /// The same for a loop that reads the ids at once, where a copy of the whole cell would have to
  /// wait for its parts. Ids beyond the last mode may be left as they are.
  void read_cell(const Entry& entry, Cell& ids) const {
    if (modes() > kAxes) {
      ids = cell(entry);
    } else {
      std::ranges::copy(entry.index, ids.begin());
    }
  }

  /// Of the axes on which the entries are stored.
  Shape shape() const;

  const Labels& labels;
  const std::vector<Cell>& prefixes;
  std::span<const Entry> entries;
};

/// Of modes of these sizes. It may be far beyond any integer.
inline double count_cells(const std::vector<std::size_t>& sizes) {
  double cells = 1;
  for (const std::size_t size : sizes) cells *= static_cast<double>(size);
  return cells;
}

/// The axis on which a tensor of so many modes stores a mode. The first has those of the prefixes.
inline std::size_t axis_of(std::size_t mode, std::size_t modes) {
  return modes > kAxes ? std::max(mode + kAxes, modes) - modes : mode;
}

/// The order of the indices, with fewer branches than a comparison of the arrays takes.
inline constexpr auto kComesBefore = [](const Entry& a, const Entry& b) {
  const auto series = [](const Index& index) { return std::uint64_t{index[0]} << 32 | index[1]; };
  return series(a.index) < series(b.index) + (a.index[2] < b.index[2] ? 1 : 0);
};

/// That of its last mode. The axes before it tell the series apart.
inline std::size_t last_axis(std::size_t modes) { return axis_of(modes - 1, modes); }

/// A number that is the same for the entries of one series, and rises with their order.
inline std::uint64_t series_of(const Index& index, std::size_t modes) {
  return std::uint64_t{modes > 1 ? index[0] : 0} << 32 | (modes > 2 ? index[1] : 0);
}

/// The modes that a tensor's prefixes hold: none unless it has more than three.
inline std::size_t prefix_modes(std::size_t modes) { return modes > kAxes ? modes - 2 : 0; }

/// Where an entry keeps its id of `mode`: in its index, or in its prefix.
inline std::uint32_t& id_in(Entry& entry, std::vector<Cell>& prefixes, std::size_t modes,
                            std::size_t mode) {
  if (mode < prefix_modes(modes)) return prefixes[entry.index[0]][mode];
  return entry.index[axis_of(mode, modes)];
}

struct CellHash {
  std::size_t operator()(const Cell& cell) const {
    std::uint64_t bits = 0;
    for (const std::uint64_t two_ids : std::bit_cast<std::array<std::uint64_t, 4>>(cell))
      bits = (std::rotl(bits, 29) ^ two_ids) * kGoldenRatio;
    return mix(bits);
  }
};

using CellSet = tsl::robin_set<Cell, CellHash>;

/// The cells that any rank has, in order.
std::vector<Cell> sorted_union(const CellSet& own, Team& team);

/// Finds the place of a cell in a list.
class CellPlaces {
 public:
  explicit CellPlaces(const std::vector<Cell>& cells);

  /// kUnknownRow if it is not there.
  std::uint32_t operator()(const Cell& cell) const {
    const auto found = places_.find(cell);
    return found != places_.end() ? found->second : kUnknownRow;
  }

 private:
  tsl::robin_map<Cell, std::uint32_t, CellHash> places_;
};

/// Adds an entry at the end. Its prefix is added too, unless it is that of the entry before, so
/// `sort_prefixes` must follow.
inline void append_cell(Tensor& tensor, std::size_t modes, Cell cell, float value) {
  if (modes <= kAxes) {
    tensor.entries.push_back({{cell[0], cell[1], cell[2]}, value});
    return;
  }
  Index index = {0, std::exchange(cell[modes - 2], 0), std::exchange(cell[modes - 1], 0)};
  if (tensor.prefixes.empty() || tensor.prefixes.back() != cell) tensor.prefixes.push_back(cell);
  index[0] = static_cast<std::uint32_t>(tensor.prefixes.size() - 1);
  tensor.entries.push_back({index, value});
}

/// Gives the tensor other prefixes, which must include those of all its entries.
void set_prefixes(Tensor& tensor, std::vector<Cell> prefixes);

/// Replaces prefixes that repeat or are in no order by the sorted ones of all ranks.
void sort_prefixes(Tensor& tensor, Team& team = Team::alone());

/// The cells of the records, in their order.
Queries to_queries(Tensor records);

/// Whether so few of the cells have an entry that a cell has no neighbours to speak of.
constexpr bool is_sparse(std::size_t entries, double cells) {
  constexpr double kCellsForOneEntry = 20;
  return cells > kCellsForOneEntry * static_cast<double>(entries);
}

}  // namespace tenfill
