#pragma once

// A fit that begins at an earlier member, and not at random.

#include <cstdint>

#include "data/labels.hpp"
#include "fit/fit.hpp"
#include "fit/prepared.hpp"

namespace tenfill {

struct WarmStart {
  Member member;  ///< With the rows of the new data. One that it has not trained has a count of 0.
  RowFlags frozen;            ///< Its rows that must stay as they are; empty for none.
  std::uint64_t fingerprint;  ///< Of the factors as they were stored.
};

/// The member, with a row for each that it had and each that `part` needs. `ids` maps its ids to
/// those of `part`, which the timeline is for.
WarmStart warm_start_from(const Context& context, const Member& earlier, const IdMap& ids,
                          const TensorPart& part, const std::optional<Timeline>& timeline);

/// The same transform under other ids, of which there are `sizes`.
std::vector<Rescaling> with_ids(const std::vector<Rescaling>& transform, const IdMap& ids,
                                const std::vector<std::size_t>& sizes);

/// The trained rows for which `part` lacks entries that trained them, as far as their counts show.
/// Fitting such a row to the others alone would lose what those taught.
RowFlags rows_not_covered(const Context& context, const Member& member, const TensorPart& part);

/// Implied options for a short fit near the member, which leave no choice. Throws InputError.
TrainOptions options_near(const Member& member, TrainOptions options, bool has_validation,
                          bool has_all_entries, bool is_signed);

/// The member's rows, and their mean for each new one.
Start start_at(const Member& member, const Prepared& prepared, const Problem& problem, int threads);

/// Gives frozen rows their exact earlier values and counts, which a change of unit would round.
void restore_frozen(const WarmStart& start, Factors& factors);

}  // namespace tenfill
