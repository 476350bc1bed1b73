#include "model/local_predictor.hpp"

#include "data/labels.hpp"

namespace tenfill {
namespace {

/// Those of the entries whose series the labels have, in order.
std::vector<std::uint64_t> panels_of(const TensorPart& part, const Labels& labels,
                                     const Layout& layout) {
  const IdMap to_labels = match_labels(part.labels, labels);
  tsl::robin_set<std::uint64_t> found;
  std::uint64_t last_key = kNoSeries;
  Cell cell{};
  for (const Entry& entry : part.entries) {
    part.read_cell(entry, cell);
    std::uint64_t key = 0;
    bool is_known = true;
    for (const auto& [mode, size, weight] : layout.keys.digits()) {
      const std::uint32_t id = to_labels.ids[mode][cell[mode]];
      is_known &= id != kUnknownRow;
      key += weight * id;
    }
    if (is_known && std::exchange(last_key, key) != key) found.insert(key / layout.panel_rows);
  }
  std::vector<std::uint64_t> panels(found.begin(), found.end());
  std::ranges::sort(panels);
  return panels;
}

SeriesValues values_around(const Context& context, const Layout& layout,
                           std::span<const Index> wild, const TensorPart& observed,
                           const TensorPart& asked) {
  SeriesValues values =
      values_by_series(observed, layout.order, layout.keys, context.threads, wild);
  // Without a direction, a cell needs only its own series, which is on its rank.
  if (context.team.size() > 1 && layout.is_dense())
    borrow_panels(context, layout, panels_of(asked, observed.labels, layout), values);
  return values;
}

}  // namespace

LocalPredictor::LocalPredictor(const Context& context, std::span<const Member> members,
                               const std::optional<Timeline>& timeline,
                               const Correction& correction, const TensorPart& observed,
                               const TensorPart& asked)
    : layout(sizes_of(observed.labels), timeline, correction),
      values(values_around(context, layout, correction.wild, observed, asked)),
      base(members, sizes_of(observed.labels), layout.order, correction.transform),
      corrector(context, layout, values, base) {}

}  // namespace tenfill
