#include "shard.hpp"

#include <utility>

namespace tenfill {

Shard::Shard(Team& team, std::size_t axis, std::vector<Piece> pieces)
    : team_(&team), axis_(axis), pieces_(std::move(pieces)) {
  for (const Piece& piece : pieces_) own_rows_ += piece.rank == team.rank() ? piece.rows.count : 0;
}

std::vector<std::uint32_t> Shard::places() const {
  std::vector<std::uint32_t> places;
  places.reserve(own_rows_);
  for (const auto& [rows, rank] : pieces_) {
    for (auto row = rows.first; rank == team_->rank() && row < rows.end(); ++row)
      places.push_back(static_cast<std::uint32_t>(row));
  }
  return places;
}

Geometry Shard::whole(Geometry own) const {
  if (!is_whole()) own.shape[axis_] = pieces_.back().rows.end();
  return own;
}

std::vector<RowSpan> Shard::shared_rows(const Geometry& geometry) const {
  std::vector<RowSpan> rows;
  for (std::size_t axis = 0; axis < kAxes; ++axis) {
    if (shares(axis)) rows.push_back(geometry.rows_of(axis));
  }
  return rows;
}

RowSpan Shard::duty(const Geometry& geometry, std::size_t axis, std::size_t rank) const {
  const RowSpan all = geometry.rows_of(axis);
  if (!shares(axis)) return all;
  const std::size_t before = all.count * rank / team_->size();
  return {all.first + before, all.count * (rank + 1) / team_->size() - before};
}

}  // namespace tenfill
