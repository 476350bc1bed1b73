#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "geometry.hpp"
#include "tenfill/team.hpp"

namespace tenfill {

/// What one rank of a team holds. One axis is cut into pieces: a rank has the rows of its pieces,
/// in their order, and their entries. The rows of the other two axes are shared, and every rank
/// has a copy. A rank without a piece has one spare row, so that no axis is ever empty.
class Shard {
 public:
  struct Piece {
    RowSpan rows;  ///< Of the whole axis.
    std::size_t rank;
  };

  /// Everything, for a process that works alone.
  Shard() = default;

  /// The pieces cover the axis, in order.
  Shard(Team& team, std::size_t axis, std::vector<Piece> pieces);

  Team& team() const { return *team_; }
  bool is_whole() const { return axis_ == kAxes; }

  /// The one that is cut, or kAxes.
  std::size_t axis() const { return axis_; }
  bool shares(std::size_t axis) const { return !is_whole() && axis != axis_; }
  const std::vector<Piece>& pieces() const { return pieces_; }

  /// In this rank's pieces, and so without a spare row.
  std::size_t own_rows() const { return own_rows_; }

  /// Where each of them is in the whole axis.
  std::vector<std::uint32_t> places() const;

  /// Gives this rank's entries the numbers that their cut rows have on this rank, and back.
  void to_own_rows(std::span<Entry> entries) const;
  void to_whole_rows(std::span<Entry> entries) const;

  /// The shape of this rank's rows, with any spare one.
  Shape own(Shape whole) const;

  /// The team that holds different rows of `axis`, and so must add up a sum over them.
  Team& team_across(std::size_t axis) const { return axis == axis_ ? *team_ : Team::alone(); }

  Geometry whole(Geometry own) const;

  /// The rows of each shared axis, in the parameter matrix.
  std::vector<RowSpan> shared_rows(const Geometry& geometry) const;

  /// The rows of the parameter matrix that `rank` solves and measures: an equal part of a shared
  /// axis, or all that it has of another.
  RowSpan duty(const Geometry& geometry, std::size_t axis, std::size_t rank) const;

 private:
  Team* team_ = &Team::alone();
  std::size_t axis_ = kAxes;
  std::vector<Piece> pieces_;
  std::size_t own_rows_ = 0;
};

}  // namespace tenfill
