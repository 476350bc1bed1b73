#include "model/modes.hpp"

#include "data/labels.hpp"
#include "model/view.hpp"

namespace tenfill {
namespace {

std::optional<TimeAxis> time_axis_of(const std::vector<std::string>& labels) {
  TimeAxis time;
  for (const std::string& label : labels) {
    const std::optional<std::int64_t> seconds = seconds_of(label);
    if (!seconds) return std::nullopt;
    time.seconds.push_back(*seconds);
  }
  return time;
}

}  // namespace

std::vector<std::size_t> sizes_of(const std::vector<Mode>& modes) {
  std::vector<std::size_t> sizes(modes.size());
  std::ranges::transform(modes, sizes.begin(), [](const Mode& mode) { return mode.labels.size(); });
  return sizes;
}

Model make_model(Labels labels, const Schema& schema, std::vector<Member> members) {
  Model model = {.members = std::move(members),
                 .value_name = schema.value_name,
                 .dates = schema.dates,
                 .has_signed_values = schema.is_signed};
  for (std::size_t n = 0; n < labels.size(); ++n) {
    Mode& mode = model.modes.emplace_back(
        Mode{n < schema.id_names.size() ? schema.id_names[n] : "", std::move(labels[n])});
    if (schema.dates != DateOrder::kNone) mode.time = time_axis_of(mode.labels);
  }
  if (schema.bin_seconds != 0) {
    Mode& binned = model.modes.back();
    binned.time = time_axis_of(binned.labels).value_or(TimeAxis());
    binned.time->bin_seconds = schema.bin_seconds;
  }
  if (!model.members.empty()) count_ids(model);
  return model;
}

void count_ids(Model& model) {
  const auto& [view, factors, tuning] = model.members.front();
  for (std::size_t axis = 0; axis < kAxes; ++axis) {
    const std::vector<std::uint32_t>& of_rows = factors.counts[axis];
    for (const std::size_t n : view.axes[axis].modes) {
      Mode& mode = model.modes[n];
      mode.counts.assign(of_rows.empty() ? 0 : mode.labels.size(), 0);
      for (std::size_t row = 0; row < of_rows.size(); ++row)
        mode.counts[ids_of_group(view.axes[axis], row)[n]] += of_rows[row];
    }
  }
}

Labels Model::labels() const {
  Labels all;
  for (const Mode& mode : modes) all.push_back(mode.labels);
  return all;
}

Schema Model::schema() const {
  Schema schema = {.value_name = value_name, .dates = dates, .is_signed = has_signed_values};
  for (const Mode& mode : modes) {
    schema.id_names.push_back(mode.name);
    schema.bin_seconds = mode.time ? mode.time->bin_seconds : 0;
  }
  return schema;
}

bool Model::is_plain() const {
  return members.size() == 1 && modes.size() <= kAxes && !observations && !bounds.any() &&
         members[0].factors.term_rank() > 0 && members[0].view.transform.empty() &&
         members[0].view.axes == plain_view(modes.size()).axes;
}

}  // namespace tenfill
