#pragma once

#include <functional>
#include <vector>

#include "io/ids.hpp"
#include "runtime/context.hpp"

namespace tenfill {

/// Joins what the threads and the ranks have collected of one column, and labels it.
class JoinedColumn {
 public:
  /// Empties the collectors.
  explicit JoinedColumn(const std::vector<IdCollector*>& collectors);

  /// `first_chunk` is what this rank's chunk numbers count from.
  void join_team(Team& team, std::size_t first_chunk);

  /// Throws PlacedFault.
  ColumnLabels label(const IdRules& rules, const std::function<std::string(Place)>& where);

  /// After that, the place among the labels of each number of a collector.
  std::vector<std::uint32_t>& places(std::size_t collector) { return numbers_[collector]; }

 private:
  void renumber(const std::vector<std::uint32_t>& new_numbers);

  IdTable all_;
  std::vector<std::vector<std::uint32_t>> numbers_;  ///< First in `all_`, then in the labels.
  bool has_local_days_ = false;
};

}  // namespace tenfill
