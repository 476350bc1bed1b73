#include "model/ensemble.hpp"

#include <algorithm>

namespace tenfill {

Ensemble::Ensemble(std::span<const Member> members, const std::vector<std::size_t>& sizes,
                   bool meets_unknown_ids, const std::optional<Timeline>& timeline) {
  for (const Member& member : members) {
    members_.push_back(
        {member, {member, sizes, meets_unknown_ids, timeline}, LevelFinder(member.view.transform)});
  }
}

void Ensemble::predict(std::span<const Cell> cells, const std::uint32_t* ticks,
                       double* means) const {
  const double share = 1 / static_cast<double>(members_.size());
  std::fill_n(means, cells.size(), 0.0);
  std::array<std::vector<float>, kAxes> rooms;
  for (const auto& [member, rows, level_of] : members_) {
    const std::size_t pairwise_rank = member.factors.pairwise_rank;
    const std::size_t cp_rank = member.factors.cp_rank;
    for (std::size_t n = 0; n < cells.size(); ++n) {
      const MemberRows::Row i = rows.row_on(0, cells[n], ticks[n], rooms[0]);
      const MemberRows::Row j = rows.row_on(1, cells[n], ticks[n], rooms[1]);
      const MemberRows::Row k = rows.row_on(2, cells[n], ticks[n], rooms[2]);
      double sum = 0;
#pragma omp simd reduction(+ : sum)
      for (std::size_t r = 0; r < pairwise_rank; ++r) {
        sum += double{i.pairwise[r]} * j.pairwise[r] +
               (double{i.pairwise[r]} + j.pairwise[r]) * k.pairwise[r];
      }
#pragma omp simd reduction(+ : sum)
      for (std::size_t r = 0; r < cp_rank; ++r) sum += double{i.cp[r]} * j.cp[r] * k.cp[r];
      sum += double{i.bias} + j.bias + k.bias;
      means[n] +=
          share * level_of(cells[n]).to_data(member.view.takes_root ? signed_square(sum) : sum);
    }
  }
}

}  // namespace tenfill
