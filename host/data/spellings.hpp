#pragma once

// Ids are kept as they were written, so a later file may spell one otherwise: 7.0 for 7, or 501 for
// 00501. Such an id is matched by its spelling, or else by its value if just one id has that.

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "data/labels.hpp"
#include "runtime/context.hpp"
#include "runtime/lazy.hpp"

namespace tenfill {

/// Finds labels among known ones, which must outlive it. Its tables are made when first needed.
class IdFinder {
 public:
  /// Under Ids::kText, values do not count.
  IdFinder(const std::vector<std::string>& known, Ids ids) : known_(known), ids_(ids) {}

  /// The place of each of the labels, or kUnknownRow.
  std::vector<std::uint32_t> operator()(const std::vector<std::string>& labels) const;

  /// Whether one is spelt just so.
  bool has(std::string_view label) const { return by_spelling().contains(label); }

 private:
  const PlacesOfLabels& by_spelling() const;

  const std::vector<std::string>& known_;
  Ids ids_;
  Lazy<PlacesOfLabels> by_spelling_;
  Lazy<tsl::robin_map<std::string, std::uint32_t>> by_value_;  ///< kUnknownRow if several have it.
};

/// The place in `known` of each of `labels`, or kUnknownRow.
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
