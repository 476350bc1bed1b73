#include "model/modes.hpp"

#include "model/grouping.hpp"

namespace tenfill {

std::vector<std::size_t> sizes_of(const std::vector<Mode>& modes) {
  std::vector<std::size_t> sizes(modes.size());
  std::ranges::transform(modes, sizes.begin(), [](const Mode& mode) { return mode.labels.size(); });
  return sizes;
}

SeriesKeys keys_of(const Model& model, const Timeline& order) {
  return {sizes_of(model.modes), order,
          model.correction ? model.correction->panel_modes : std::vector<std::size_t>()};
}

Model make_model(Labels labels, const Schema& schema, std::vector<Member> members) {
  Model model = {.members = std::move(members), .schema = schema};
  model.schema.id_names.resize(labels.size());
  for (std::vector<std::string>& ids : labels) model.modes.push_back({std::move(ids)});
  if (!model.members.empty()) count_ids(model);
  return model;
}

void count_ids(Model& model) {
  const auto& [view, factors, tuning] = model.members.front();
  for (std::size_t axis = 0; axis < kAxes; ++axis) {
    if (view.axes[axis].fold != Fold::kNone) continue;
    const std::vector<std::uint32_t>& of_rows = factors.counts[axis];
    for (const std::size_t n : view.axes[axis].modes) {
      Mode& mode = model.modes[n];
      mode.counts.assign(of_rows.empty() ? 0 : mode.labels.size(), 0);
      for (std::size_t row = 0; row < of_rows.size(); ++row)
        mode.counts[ids_of_group(view.axes[axis], row)[n]] += of_rows[row];
    }
  }
}

void count_ids(const Context& context, const TensorPart& trained, Model& model) {
  count_ids(model);
  for (const Groups& axis : model.members.front().view.axes) {
    if (axis.fold != Fold::kDay) continue;
    const View by_time = {{Groups{axis.modes}}};
    model.modes[axis.modes[0]].counts = count_rows(context, trained, by_time)[0];
  }
}

Labels Model::labels() const {
  Labels all;
  for (const Mode& mode : modes) all.push_back(mode.labels);
  return all;
}

bool Model::has_intervals() const {
  return !calibrations.empty() && !(correction && correction->gate.calibration.quantiles.empty());
}

bool Model::is_plain() const {
  return members.size() == 1 && modes.size() <= kAxes && !observations && !bounds.any() &&
         !timeline && members[0].factors.term_rank() > 0 &&
         is_plain_view(members[0].view, modes.size());
}

}  // namespace tenfill
