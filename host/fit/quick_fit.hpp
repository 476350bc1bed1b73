#pragma once

// A correction makes up for what factors leave undone. So the members of a corrected model get no
// search, and only so much work as the data's size allows. Work is counted, and never timed, so
// that one seed gives one model.

#include "fit/design.hpp"

namespace tenfill {

inline constexpr Candidate kQuickNag = {Form::kPairwise, kDefaultRank, Solver::kNag,
                                        Weights::kEqual};
inline constexpr std::size_t kQuickNagIterations = 60;

/// Large data pin the factors down, and need no average.
std::size_t count_members(std::size_t entries, const GapProfile* gaps);

struct QuickFit {
  TrainOptions options;  ///< They leave no choice.
  std::optional<std::size_t> refit_iterations;
};

/// For the member of this number. `shape` is that of its view.
QuickFit quick_fit(TrainOptions options, const Parts& parts, const Design& design,
                   const Shape& shape, bool has_negative_values, std::size_t number);

/// For an update of such a member, which has only a little to learn.
QuickFit quick_warm_fit(TrainOptions options, const Parts& parts, const Member& member);

}  // namespace tenfill
