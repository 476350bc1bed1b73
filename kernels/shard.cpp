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

void Shard::to_own_rows(std::span<Entry> entries) const {
  if (is_whole()) return;
  std::vector<std::uint32_t> own(pieces_.back().rows.end());
  for (std::uint32_t row = 0; const std::uint32_t place : places()) own[place] = row++;
  for (Entry& entry : entries) entry.index[axis_] = own[entry.index[axis_]];
}

void Shard::to_whole_rows(std::span<Entry> entries) const {
  if (is_whole()) return;
  const std::vector<std::uint32_t> whole = places();
  for (Entry& entry : entries) entry.index[axis_] = whole[entry.index[axis_]];
}

Shape Shard::own(Shape whole) const {
  if (!is_whole()) whole[axis_] = std::max<std::size_t>(1, own_rows_);
  return whole;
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
