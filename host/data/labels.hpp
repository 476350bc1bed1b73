#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <string_view>
#include <vector>

#include "tenfill/tensor.hpp"

namespace tenfill {

/// The row number of an id that has no row.
inline constexpr std::uint32_t kUnknownRow = std::numeric_limits<std::uint32_t>::max();

/// For each mode, maps the row numbers under one set of labels to those under another.
struct RowMap {
  std::array<std::vector<std::uint32_t>, kAxes> rows;

  Index operator()(const Index& index) const {
    return {rows[0][index[0]], rows[1][index[1]], rows[2][index[2]]};
  }
};

inline bool is_known(const Index& index) {
  return index[0] != kUnknownRow && index[1] != kUnknownRow && index[2] != kUnknownRow;
}

/// Finds each label of `from` in `to`; one that is absent maps to kUnknownRow.
RowMap match_labels(const Labels& from, const Labels& to);

/// "first", "first + 1" and so on.
std::vector<std::string> numbered_labels(std::size_t first, std::size_t count);

/// The order of `Labels`.
bool label_less(std::string_view a, std::string_view b);

/// Gives the tensor `wider`, which must hold all its labels, and be in order.
void widen(Tensor& tensor, Labels wider, int threads);

/// Every bin from the first of `labels` to the last. Throws InputError if too many would be empty.
std::vector<std::string> all_bins(const std::vector<std::string>& labels, std::int64_t bin_seconds);

/// Widens a binned third mode to all its bins.
void fill_bins(Tensor& tensor, int threads);

/// The cells of the records, in their order.
Queries to_queries(Tensor records);

}  // namespace tenfill
