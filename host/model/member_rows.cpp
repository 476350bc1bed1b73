#include "model/member_rows.hpp"

#include <algorithm>

namespace tenfill {

MemberRows::MemberRows(const Member& member, const std::vector<std::size_t>& sizes,
                       bool meets_unknown_ids, const std::optional<Timeline>& timeline)
    : view_(member.view),
      factors_(member.factors),
      rows_of_(member.view),
      period_(timeline ? timeline->period : 0) {
  for (std::size_t axis = 0; axis < kAxes; ++axis) {
    const std::vector<std::size_t>& modes = view_.axes[axis].modes;
    if (modes.size() != 1 || meets_unknown_ids || std::ranges::count(factors_.counts[axis], 0) > 0)
      stand_ins_[axis] = stand_in_for(axis, sizes);
    if (timeline && modes.size() == 1 && is_time(*timeline, modes[0]))
      in_time_[axis] = arrange_in_time(axis, sizes, *timeline);
  }
}

std::size_t MemberRows::fastest_axis() const {
  return std::ranges::find_if(
             in_time_,
             [](const InTime& time) { return !time.rows.empty() && time.fold != Fold::kDay; }) -
         in_time_.begin();
}

MemberRows::StandIn MemberRows::stand_in_for(std::size_t axis,
                                             const std::vector<std::size_t>& sizes) const {
  const Groups& groups = view_.axes[axis];
  const std::size_t numbers = factors_.pairwise_rank + factors_.cp_rank + 1;
  // The mean row of each of `classes`, among which `class_of` divides the trained rows.
  const auto mean_rows = [&](std::size_t classes, const auto& class_of) {
    std::vector<double> sums(classes * numbers);
    std::vector<double> rows(classes);
    for (std::size_t row = 0, count = count_groups(groups, sizes); row < count; ++row) {
      if (!factors_.is_trained(axis, row)) continue;
      const auto [pairwise, cp, bias] = stored_row(axis, row);
      double* sum = &sums[class_of(row) * numbers];
      sum = std::transform(pairwise, pairwise + factors_.pairwise_rank, sum, sum, std::plus());
      *std::transform(cp, cp + factors_.cp_rank, sum, sum, std::plus()) += bias;
      ++rows[class_of(row)];
    }
    std::vector<float> means(sums.size());
    for (std::size_t at = 0; at < sums.size(); ++at)
      means[at] = static_cast<float>(sums[at] / std::max(rows[at / numbers], 1.0));
    return means;
  };

  StandIn stand_in = {mean_rows(1, [](std::size_t /*row*/) { return std::size_t{0}; })};
  if (groups.modes.size() < 2) return stand_in;
  for (const std::size_t mode : groups.modes) {
    std::vector<float>& shifts = stand_in.shifts.emplace_back(
        mean_rows(sizes[mode], [&](std::size_t row) { return groups.combinations[row][mode]; }));
    for (std::size_t at = 0; at < shifts.size(); ++at) shifts[at] -= stand_in.mean[at % numbers];
  }
  return stand_in;
}

MemberRows::Row MemberRows::stand_in_row(std::size_t axis, const Cell& cell,
                                         std::vector<float>& room) const {
  const auto& [mean, shifts] = stand_ins_[axis];
  room = mean;
  for (std::size_t n = 0; n < shifts.size(); ++n) {
    const std::uint32_t id = cell[view_.axes[axis].modes[n]];
    if (id == kUnknownRow) continue;
    for (std::size_t at = 0; at < room.size(); ++at) room[at] += shifts[n][id * room.size() + at];
  }
  return {room.data(), room.data() + factors_.pairwise_rank, room.back()};
}

/// Appends its numbers to `numbers`, which must have room for them.
MemberRows::Row MemberRows::between(const Row& before, const Row& after, float share,
                                    std::vector<float>& numbers) const {
  const auto append = [&](const float* from, const float* to, std::size_t count) {
    for (std::size_t r = 0; r < count; ++r) numbers.push_back(std::lerp(from[r], to[r], share));
    return numbers.data() + numbers.size() - count;
  };
  return {append(before.pairwise, after.pairwise, factors_.pairwise_rank),
          append(before.cp, after.cp, factors_.cp_rank), std::lerp(before.bias, after.bias, share)};
}

MemberRows::InTime MemberRows::arrange_in_time(std::size_t axis,
                                               const std::vector<std::size_t>& sizes,
                                               const Timeline& timeline) const {
  const Groups& groups = view_.axes[axis];
  const bool has_ticks = groups.fold == Fold::kNone && groups.modes[0] == timeline.mode;
  InTime time = {groups.fold};
  if (timeline.slot_mode) time.fold = has_ticks ? Fold::kDay : Fold::kSlot;
  const std::size_t ticks = count_ticks(timeline);
  time.rows.resize(folded(static_cast<std::uint32_t>(ticks - 1), time.fold, period_) + 1);
  std::vector<std::size_t> trained;
  for (std::size_t row = 0, rows = count_groups(groups, sizes); row < rows; ++row) {
    if (factors_.is_trained(axis, row))
      time.rows[trained.emplace_back(has_ticks ? timeline.ticks[row] : row)] =
          stored_row(axis, row);
  }
  if (!std::ranges::is_sorted(trained)) std::ranges::sort(trained);
  std::fill_n(time.rows.begin(), trained.front(), time.rows[trained.front()]);
  std::fill(time.rows.begin() + static_cast<std::ptrdiff_t>(trained.back()) + 1, time.rows.end(),
            time.rows[trained.back()]);
  time.made_up.reserve(2 * (time.rows.size() - trained.size()) *
                       (factors_.pairwise_rank + factors_.cp_rank));
  for (std::size_t n = 1; n < trained.size(); ++n) {
    const std::size_t before = trained[n - 1];
    for (std::size_t at = before + 1; at < trained[n]; ++at) {
      const float share = static_cast<float>(at - before) / static_cast<float>(trained[n] - before);
      time.rows[at] = between(time.rows[before], time.rows[trained[n]], share, time.made_up);
    }
  }
  if (time.fold == Fold::kNone && period_ != 0) bridge_by_days(trained, time);
  if (time.fold != Fold::kSlot) look_ahead(trained, time);
  return time;
}

/// A line across most of a day would miss its rhythm. So there, and before the first trained row, a
/// row lies between the nearest that were trained at its time of day.
void MemberRows::bridge_by_days(const std::vector<std::size_t>& trained, InTime& time) const {
  constexpr std::size_t kNone = SIZE_MAX;
  // For each tick, the latest trained one at its time of day, and the earliest; it may be itself.
  std::vector<std::size_t> earlier(trained.back() + 1, kNone);
  for (const std::size_t at : trained) earlier[at] = at;
  std::vector<std::size_t> later = earlier;
  for (std::size_t at = period_; at < earlier.size(); ++at) {
    if (earlier[at] == kNone) earlier[at] = earlier[at - period_];
    const std::size_t mirrored = earlier.size() - 1 - at;
    if (later[mirrored] == kNone) later[mirrored] = later[mirrored + period_];
  }
  for (std::size_t first = 0; const std::size_t end : trained) {
    const bool is_long = first == 0 || 2 * (end - first) > period_;
    for (std::size_t at = first; is_long && at < end; ++at) {
      const std::size_t before = earlier[at];
      const std::size_t after = later[at];
      if (before != kNone && after != kNone) {
        const float share = static_cast<float>(at - before) / static_cast<float>(after - before);
        time.rows[at] = between(time.rows[before], time.rows[after], share, time.made_up);
      } else if (before != after) {
        time.rows[at] = time.rows[std::min(before, after)];
      }
    }
    first = end + 1;
  }
}

void MemberRows::look_ahead(const std::vector<std::size_t>& trained, InTime& time) const {
  constexpr std::size_t kMostCycles = 24;
  constexpr float kRho = 0.85F;
  const std::size_t span = trained.back() - trained.front() + 1;
  std::size_t cycle = time.fold == Fold::kDay ? kWeek : period_;
  if (cycle == 0 || span < 2 * cycle) cycle = 1;
  const std::size_t width = factors_.pairwise_rank + factors_.cp_rank;
  time.first_ahead = trained.back() + 1;
  time.ahead.resize(cycle);
  time.made_up_ahead.reserve(cycle * width);
  std::array<std::vector<float>, 2> rooms;
  const std::size_t cycles = std::min(span / cycle, kMostCycles);
  for (std::size_t next = time.first_ahead; next < time.first_ahead + cycle; ++next) {
    Row mean = time.rows[next - cycles * cycle];
    float weight = 1;
    for (std::size_t back = cycles - 1; back > 0; --back) {
      std::vector<float>& room = back == 1 ? time.made_up_ahead : rooms[back % 2];
      if (back > 1) {
        room.clear();
        room.reserve(width);
      }
      weight = kRho * weight + 1;
      mean = between(mean, time.rows[next - back * cycle], 1 / weight, room);
    }
    time.ahead[next % cycle] = mean;
  }
  for (std::size_t at = time.first_ahead; at < time.rows.size(); ++at)
    time.rows[at] = time.ahead[at % cycle];
}

}  // namespace tenfill
