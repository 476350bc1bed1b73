#include "io/to_tensor.hpp"

#include <algorithm>

#include "data/canonical.hpp"
#include "data/deal.hpp"
#include "data/labels.hpp"

namespace tenfill {
namespace {

/// Returns whether any value is negative.
bool judge_signs(Team& team, const Records& records, const ReadOptions& options) {
  LowestValues lowest;
  for (const auto& [value, place] : joined<LowestValues::Found>(team, records.lowest.list()))
    lowest.note(value, place);
  if (!lowest.any() || options.is_signed) return lowest.any();

  float highest = lowest.list().front().value;
  for (const Entry& entry : records.tensor.entries) highest = std::max(highest, entry.value);
  highest = std::ranges::max(joined<float>(team, {&highest, 1}));
  if (const auto mark = find_mark(lowest, highest, options.like && options.like->is_signed))
    records.refuse(mark->found.place, mark->cause);
  return true;
}

}  // namespace

Tensor to_tensor(const Context& context, Records records, const ReadOptions& options) {
  const bool is_signed = judge_signs(context.team, records, options);
  Tensor tensor = std::move(records.tensor);
  tensor.schema.is_signed = is_signed;
  tensor.schema.id_names.resize(tensor.labels.size());
  sort_prefixes(tensor, context.team);
  fill_bins(tensor, context.threads);
  if (deal_out(context, tensor).is_whole()) sort_and_merge(tensor, context.threads);
  return tensor;
}

}  // namespace tenfill
