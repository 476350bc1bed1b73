#include "io/to_tensor.hpp"

#include <algorithm>

#include "data/bins.hpp"
#include "data/deal.hpp"
#include "data/random.hpp"
#include "io/fault.hpp"
#include "tenfill/error.hpp"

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

void require_no_high_mark(Team& team, const Tensor& tensor) {
  constexpr std::size_t kSample = 4096;
  const Buffer<Entry>& entries = tensor.entries;
  std::vector<float> own(std::min(entries.size(), kSample));
  Random random(0);
  for (std::size_t n = 0; n < own.size(); ++n)
    own[n] = entries[own.size() == entries.size() ? n : random.bits() % entries.size()].value;
  if (const std::optional<std::string> cause = find_high_mark(joined<float>(team, own))) {
    const std::string& source = tensor.notes.source;
    throw InputError(fmt::format("{}{}the value {}", source, source.empty() ? "" : ": ", *cause));
  }
}

void note_idle_marks(Team& team, Records& records, const ReadOptions& options) {
  records.mark_counts.resize(options.missing.size());
  team.sum(std::span(records.mark_counts));
  for (std::size_t n = 0; n < options.missing.size(); ++n) {
    if (records.mark_counts[n] > 0) continue;
    records.tensor.notes.cautions.push_back(fmt::format(
        "no value matches {}, which was to mark missing cells", excerpt(options.missing[n])));
  }
}

/// The first rows of a long table may look wide. But a wide one repeats a time only by accident.
void require_distinct_times(const Context& context, const Tensor& tensor) {
  constexpr std::size_t kEntriesForOneRepeat = 10;
  if (kEntriesForOneRepeat * tensor.merged <= total(context.team, tensor.entries.size())) return;
  throw InputError(fmt::format(
      "{}: its first rows look like a wide table, but its times repeat; pass ⟦wide⟧ if it is one, "
      "or else name the ids and the value with ⟦columns⟧",
      tensor.notes.source));
}

}  // namespace

Tensor to_tensor(const Context& context, Records records, const ReadOptions& options) {
  const bool is_signed = judge_signs(context.team, records, options);
  if (!options.is_signed) require_no_high_mark(context.team, records.tensor);
  note_idle_marks(context.team, records, options);
  Tensor tensor = std::move(records.tensor);
  records = {};
  tensor.schema.is_signed = is_signed;
  tensor.schema.id_names.resize(tensor.labels.size());
  fill_bins(tensor, context.threads);
  put_in_order(context, tensor);
  if (tensor.schema.is_wide() && !options.is_wide && !options.like && options.bin_seconds == 0)
    require_distinct_times(context, tensor);
  return tensor;
}

}  // namespace tenfill
