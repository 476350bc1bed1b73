#include "io/joined_column.hpp"

#include <utility>

#include "data/id_exchange.hpp"
#include "runtime/collectives.hpp"

namespace tenfill {

JoinedColumn::JoinedColumn(const std::vector<IdCollector*>& collectors) {
  std::vector<IdTable*> tables;
  for (IdCollector* collector : collectors) {
    tables.push_back(&collector->table());
    has_local_days_ = has_local_days_ || collector->clock().has_cut_local_days();
  }
  numbers_ = join_ids(tables, all_);
}

void JoinedColumn::join_team(Team& team, std::size_t first_chunk) {
  if (team.size() == 1) return;
  all_.shift_places(first_chunk);
  const IdTable own = std::exchange(all_, ids_of_team(team, all_));
  renumber(all_.absorb(own));
  has_local_days_ = on_any_rank(team, has_local_days_);
}

ColumnLabels JoinedColumn::label(const IdRules& rules,
                                 const std::function<std::string(Place)>& where) {
  ColumnLabels column = to_labels(std::exchange(all_, {}), rules, where);
  column.has_local_days = column.has_local_days || has_local_days_;
  renumber(column.rows);
  return column;
}

void JoinedColumn::renumber(const std::vector<std::uint32_t>& new_numbers) {
  for (std::vector<std::uint32_t>& list : numbers_) {
    for (std::uint32_t& number : list) number = new_numbers[number];
  }
}

}  // namespace tenfill
