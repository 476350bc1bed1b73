#pragma once

#include <deque>
#include <span>
#include <vector>

#include "model/member_rows.hpp"

namespace tenfill {

/// The mean of some members' predictions, cell by cell. It works in double, in which no product of
/// two floats overflows or vanishes. Any number of threads may call it.
class Ensemble {
 public:
  /// A member, ready to predict.
  struct Ready {
    const Member& member;
    MemberRows rows;
    LevelFinder level_of;
  };

  /// The members must outlive it. The other arguments are those of MemberRows.
  Ensemble(std::span<const Member> members, const std::vector<std::size_t>& sizes,
           bool meets_unknown_ids, const std::optional<Timeline>& timeline);

  /// In the data's units, for cells in the model's ids. Each has a tick, or kNoTick.
  void predict(std::span<const Cell> cells, const std::uint32_t* ticks, double* means) const;

  const std::deque<Ready>& members() const { return members_; }

 private:
  std::deque<Ready> members_;
};

}  // namespace tenfill
