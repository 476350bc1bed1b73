#pragma once

// Fits the members of a model again, as far as a few new entries matter to them.

#include <vector>

#include "fit/member_fit.hpp"
#include "fit/request.hpp"

namespace tenfill {

/// A row with fewer entries is still moved by each new one.
inline constexpr std::uint32_t kEntriesOfGrownRow = 64;

/// The tensor has the old entries and the new ones, which `request.update` describes. Those at
/// `wild` are left out. It gives nothing if the members cannot follow the new entries, or if draws
/// are due.
std::vector<MemberFit> refit_quickly(const FitContext& context, Tensor& tensor,
                                     const Request& request, const std::vector<Index>& wild);

/// Takes the members out of their fits.
std::vector<Member> members_of(std::vector<MemberFit>& fits);

}  // namespace tenfill
