#pragma once

#include <array>
#include <span>
#include <vector>

#include "model/view.hpp"

namespace tenfill {

/// Evaluates one member's formula in double, in which no product of two floats overflows or
/// vanishes, and takes the result back to the data's units. The member must outlive it.
class MemberPredictor {
 public:
  static constexpr std::size_t kBatch = 128;

  /// `sizes` are those of the modes, and `has_unknown` says in which of them an id may be unknown.
  MemberPredictor(const Member& member, const std::vector<std::size_t>& sizes,
                  const std::vector<bool>& has_unknown);

  /// Adds the prediction for each of at most kBatch cells, in the model's ids, to its sum.
  void add(std::span<const Cell> cells, std::span<double> sums) const;

 private:
  struct Row {
    const float* pairwise;
    const float* cp;
    float bias;
  };

  /// What stands in for a row that was not trained: the mean of the trained rows. On an axis of
  /// several modes, each known id adds how far the mean of its own rows is from that. The numbers
  /// of a row are its pairwise factors, its three-way factors and its bias.
  struct StandIn {
    std::vector<float> mean;
    std::vector<std::vector<float>> shifts;  ///< For each mode of the axis: ids x numbers.
  };

  StandIn stand_in_for(std::size_t axis, const std::vector<std::size_t>& sizes) const;
  Row stored_row(std::size_t axis, std::size_t row) const;

  /// `room` holds the numbers if they have to be worked out.
  Row stand_in_row(std::size_t axis, const Cell& cell, std::vector<float>& room) const;

  const Member& member_;
  const Factors& factors_;
  RowFinder rows_of_;
  LevelFinder level_of_;
  std::array<StandIn, kAxes> stand_ins_;
};

}  // namespace tenfill
