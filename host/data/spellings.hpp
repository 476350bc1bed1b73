#pragma once

// Ids are kept as they were written, so a later file may spell one otherwise: 7.0 for 7, or 501 for
// 00501. Such an id is matched by its spelling, or else by its value if just one id has that.

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "data/labels.hpp"
#include "runtime/context.hpp"

namespace tenfill {

/// The place in `known` of each of `labels`, or kUnknownRow. Under Ids::kText, values do not count.
std::vector<std::uint32_t> find_ids(const std::vector<std::string>& labels,
                                    const std::vector<std::string>& known, Ids ids);

IdMap find_labels(const Labels& labels, const Labels& known, Ids ids);

/// The first two of these sorted labels that are one number.
std::optional<std::pair<std::string, std::string>> find_twins(
    const std::vector<std::string>& labels);

/// What is said of such a pair where it is refused.
std::string twins_refusal(const std::pair<std::string, std::string>& twins);

/// Gives the tensor's ids the spellings of the `known` ones that they match, by the rule of each
/// mode. Cells that then coincide are merged.
void respell(const Context& context, Tensor& tensor, const Labels& known,
             const std::vector<Ids>& rules);

}  // namespace tenfill
