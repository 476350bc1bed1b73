#pragma once

// Labels, and maps from the numbers under one set of labels to those under another.

#include <tsl/robin_map.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "data/cells.hpp"

namespace tenfill {

/// The place in `to` of each label of `from`; kUnknownRow for one that is absent.
std::vector<std::uint32_t> match_ids(const std::vector<std::string>& from,
                                     const std::vector<std::string>& to);

/// It refers to the labels, which must outlive it.
using PlacesOfLabels = tsl::robin_map<std::string_view, std::uint32_t>;
PlacesOfLabels places_of(const std::vector<std::string>& labels);
std::vector<std::uint32_t> match_ids(const std::vector<std::string>& from,
                                     const PlacesOfLabels& to);

/// Such a map for each mode.
struct IdMap {
  std::vector<std::vector<std::uint32_t>> ids;

  Cell operator()(Cell cell) const {
    for (std::size_t mode = 0; mode < ids.size(); ++mode) cell[mode] = ids[mode][cell[mode]];
    return cell;
  }
};

/// Throws InputError unless there are as many modes on both sides.
void require_modes(std::size_t given, std::size_t needed);

IdMap match_labels(const Labels& from, const Labels& to);

/// Such a map for each axis on which entries are stored.
struct RowMap {
  std::array<std::vector<std::uint32_t>, kAxes> rows;

  Index operator()(const Index& index) const {
    return {rows[0][index[0]], rows[1][index[1]], rows[2][index[2]]};
  }
};

/// Appends `prefixes` to `all` with their ids mapped, and returns the map for indices that used
/// them.
RowMap add_prefixes(IdMap ids, std::vector<Cell> prefixes, std::vector<Cell>& all);

RowMap match_rows(const TensorPart& from, const TensorPart& to);

/// Whether a cell or an index has no kUnknownRow.
bool is_known(const auto& numbers) { return std::ranges::count(numbers, kUnknownRow) == 0; }

/// "first", "first + 1" and so on.
std::vector<std::string> numbered_labels(std::size_t first, std::size_t count);

/// `ids`, followed by those of `more` that it lacks.
std::vector<std::string> with_further_ids(std::vector<std::string> ids,
                                          const std::vector<std::string>& more);

/// The order of `Labels`.
bool label_less(std::string_view a, std::string_view b);

/// Gives the tensor other labels. `ids` maps its own to them, and may map two to one.
void relabel(Tensor& tensor, Labels labels, IdMap ids, int threads);

/// Gives the tensor `wider`, which must hold all its labels, and be in order.
void widen(Tensor& tensor, Labels wider, int threads);

/// Renumbers the ids of each mode, which go up to its size, so that only those with an entry are
/// left. `label_of(mode, old id)` gives their labels.
void keep_used_ids(Tensor& tensor, const std::vector<std::size_t>& sizes,
                   const std::function<std::string(std::size_t, std::size_t)>& label_of);

}  // namespace tenfill
