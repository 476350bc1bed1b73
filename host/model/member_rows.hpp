#pragma once

#include <array>
#include <vector>

#include "data/timeline.hpp"
#include "model/view.hpp"

namespace tenfill {

/// The tick of a cell that has no place on the timeline.
inline constexpr std::uint32_t kNoTick = kUnknownRow;

/// Finds the three rows of a member's factors that predict a cell, and makes up those that were not
/// trained. The member must outlive it.
class MemberRows {
 public:
  struct Row {
    const float* pairwise;
    const float* cp;
    float bias;
  };

  /// `sizes` are those of the modes. Without a timeline, no cell may have a tick.
  MemberRows(const Member& member, const std::vector<std::size_t>& sizes, bool meets_unknown_ids,
             const std::optional<Timeline>& timeline);

  /// A tick takes the place of the cell's ids in the modes of time. `room` holds the row's numbers
  /// if they have to be worked out.
  Row row_on(std::size_t axis, const Cell& cell, std::uint32_t tick,
             std::vector<float>& room) const {
    if (const InTime& time = in_time_[axis]; tick != kNoTick && !time.rows.empty()) {
      const std::uint32_t at = folded(tick, time.fold, period_);
      return at < time.first_ahead ? time.rows[at] : time.ahead[at % time.ahead.size()];
    }
    const std::uint32_t row = rows_of_.on(axis, cell);
    return row != kUnknownRow && factors_.is_trained(axis, row) ? stored_row(axis, row)
                                                                : stand_in_row(axis, cell, room);
  }

  /// The axis whose rows change from one tick to the next, and those rows. They repeat every day if
  /// time is folded.
  std::size_t fastest_axis() const;
  const std::vector<Row>& rows_in_time(std::size_t axis) const { return in_time_[axis].rows; }

 private:
  /// What stands in for a row that was not trained: the mean of the trained rows. On an axis of
  /// several modes, each known id adds how far the mean of its own rows is from that. The numbers
  /// of a row are its pairwise factors, its three-way factors and its bias.
  struct StandIn {
    std::vector<float> mean;
    std::vector<std::vector<float>> shifts;  ///< For each mode of the axis: ids x numbers.
  };

  /// The rows of an axis of time, for each tick, day or slot. One that was not trained lies on the
  /// line between the nearest that were. One after the last is the faded mean of the latest rows,
  /// at the same time of day or on the same day of the week.
  struct InTime {
    Fold fold = Fold::kNone;
    std::vector<Row> rows;
    std::vector<float> made_up;
    std::size_t first_ahead = SIZE_MAX;
    std::vector<Row> ahead;  ///< They repeat.
    std::vector<float> made_up_ahead;
  };

  Row stored_row(std::size_t axis, std::size_t row) const {
    return {factors_.pairwise[axis].data() + row * factors_.pairwise_rank,
            factors_.cp[axis].data() + row * factors_.cp_rank,
            factors_.has_biases() ? factors_.biases[axis][row] : 0};
  }

  StandIn stand_in_for(std::size_t axis, const std::vector<std::size_t>& sizes) const;
  Row stand_in_row(std::size_t axis, const Cell& cell, std::vector<float>& room) const;
  InTime arrange_in_time(std::size_t axis, const std::vector<std::size_t>& sizes,
                         const Timeline& timeline) const;
  // For both, `trained` are places among the rows, in order.
  void bridge_by_days(const std::vector<std::size_t>& trained, InTime& time) const;
  void look_ahead(const std::vector<std::size_t>& trained, InTime& time) const;
  Row between(const Row& before, const Row& after, float share, std::vector<float>& numbers) const;

  const View& view_;
  const Factors& factors_;
  RowFinder rows_of_;
  std::size_t period_;
  std::array<StandIn, kAxes> stand_ins_;
  std::array<InTime, kAxes> in_time_;
};

}  // namespace tenfill
