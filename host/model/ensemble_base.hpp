#pragma once

#include <vector>

#include "correction/base.hpp"
#include "model/ensemble.hpp"

namespace tenfill {

/// The mean of some members, as the base of a correction. No transform may differ from tick to
/// tick.
class EnsembleBase final : public Base {
 public:
  /// The members and the correction's transform must outlive it.
  EnsembleBase(std::span<const Member> members, const std::vector<std::size_t>& sizes,
               const Timeline& order, const std::vector<Rescaling>& transform);

  Level level_of(const Cell& series) const override { return level_of_(series); }
  void write_rows(std::span<const LevelledSeries> series, std::span<float> rows) const override;
  void write_at(const LevelledSeries& series, std::span<const std::uint32_t> ticks,
                float* to) const override;

 private:
  /// With two of its three rows fixed, a member's formula is linear in the third. So its
  /// predictions along time are the product of a line of coefficients with a table that has a
  /// column for each row of the fastest axis: its pairwise and three-way factors, its bias, and 1.
  struct Table {
    std::size_t axis, columns, stride;
    Buffer<float> numbers;
  };

  void add_member(std::size_t number, std::span<const LevelledSeries> series,
                  std::span<float> rows) const;

  Ensemble ensemble_;
  LevelFinder level_of_;
  std::vector<Table> tables_;
};

}  // namespace tenfill
