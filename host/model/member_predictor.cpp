#include "model/member_predictor.hpp"

#include <algorithm>

namespace tenfill {

MemberPredictor::MemberPredictor(const Member& member, const std::vector<std::size_t>& sizes,
                                 const std::vector<bool>& has_unknown)
    : member_(member),
      factors_(member.factors),
      rows_of_(member.view),
      level_of_(member.view.transform) {
  for (std::size_t axis = 0; axis < kAxes; ++axis) {
    const std::vector<std::size_t>& modes = member.view.axes[axis].modes;
    if (modes.size() != 1 || has_unknown[modes[0]] ||
        std::ranges::count(factors_.counts[axis], 0) > 0)
      stand_ins_[axis] = stand_in_for(axis, sizes);
  }
}

inline MemberPredictor::Row MemberPredictor::stored_row(std::size_t axis, std::size_t row) const {
  return {factors_.pairwise[axis].data() + row * factors_.pairwise_rank,
          factors_.cp[axis].data() + row * factors_.cp_rank,
          factors_.has_biases() ? factors_.biases[axis][row] : 0};
}

MemberPredictor::StandIn MemberPredictor::stand_in_for(
    std::size_t axis, const std::vector<std::size_t>& sizes) const {
  const Groups& groups = member_.view.axes[axis];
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

MemberPredictor::Row MemberPredictor::stand_in_row(std::size_t axis, const Cell& cell,
                                                   std::vector<float>& room) const {
  const auto& [mean, shifts] = stand_ins_[axis];
  room = mean;
  for (std::size_t n = 0; n < shifts.size(); ++n) {
    const std::uint32_t id = cell[member_.view.axes[axis].modes[n]];
    if (id == kUnknownRow) continue;
    for (std::size_t at = 0; at < room.size(); ++at) room[at] += shifts[n][id * room.size() + at];
  }
  return {room.data(), room.data() + factors_.pairwise_rank, room.back()};
}

void MemberPredictor::add(std::span<const Cell> cells, std::span<double> sums) const {
  const std::size_t pairwise_rank = factors_.pairwise_rank;
  const std::size_t cp_rank = factors_.cp_rank;
  std::array<std::vector<float>, kAxes> rooms;
  for (std::size_t n = 0; n < cells.size(); ++n) {
    const Index index = rows_of_(cells[n]);
    const auto row_on = [&](std::size_t axis) {
      const bool is_trained = index[axis] != kUnknownRow && factors_.is_trained(axis, index[axis]);
      return is_trained ? stored_row(axis, index[axis]) : stand_in_row(axis, cells[n], rooms[axis]);
    };
    const Row i = row_on(0);
    const Row j = row_on(1);
    const Row k = row_on(2);
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (std::size_t r = 0; r < pairwise_rank; ++r) {
      sum += double{i.pairwise[r]} * j.pairwise[r] +
             (double{i.pairwise[r]} + j.pairwise[r]) * k.pairwise[r];
    }
#pragma omp simd reduction(+ : sum)
    for (std::size_t r = 0; r < cp_rank; ++r) sum += double{i.cp[r]} * j.cp[r] * k.cp[r];
    sum += double{i.bias} + j.bias + k.bias;
    sums[n] += level_of_(cells[n]).to_data(sum);
  }
}

}  // namespace tenfill
