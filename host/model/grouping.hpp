#pragma once

// Makes the groups of a view from the entries that they are for.

#include "model/view.hpp"
#include "runtime/context.hpp"

namespace tenfill {

/// Groups by these modes, with a combination for each that the entries of any rank have.
Groups groups_of(const Context& context, const TensorPart& part, std::vector<std::size_t> modes);

/// The groups of both, which must be by the same modes.
Groups united(const Groups& some, const Groups& others);

/// The modes whose ids tell the series apart: all but those of time, or else all but the last.
std::vector<std::size_t> series_modes(std::size_t modes, const std::optional<Timeline>& timeline);

/// A view without a transform. Time keeps its own axis, or two if it came folded or `folds_time`.
/// While the other modes are too many for the axes that are left, the two with the fewest rows
/// become one. That gives the fewest rows, and so the most entries for each. No CP structure is
/// lost, since a merged row can hold the product of its ids' factors.
View balanced_view(const Context& context, const TensorPart& part,
                   const std::optional<Timeline>& timeline = {}, bool folds_time = false);

/// A text for each group that names it whatever other ids there are: its ids' labels, joined.
std::vector<std::string> group_labels(const Groups& groups, const Labels& labels);

/// How many entries of all ranks each row has.
std::array<std::vector<std::uint32_t>, kAxes> count_rows(const Context& context,
                                                         const TensorPart& part, const View& view);

}  // namespace tenfill
