#include "io/correction_arrays.hpp"

#include "io/member_arrays.hpp"
#include "model/check_time.hpp"
#include "model/modes.hpp"

namespace tenfill {
namespace {

std::string in_correction(std::string_view name) { return fmt::format("correction/{}", name); }

std::vector<Direction> read_directions(const ModelReader& file) {
  const Array<std::uint64_t> table = file.read<std::uint64_t>(in_correction("directions"), 2);
  std::vector<Direction> directions;
  for (std::size_t row = 0; row < table.shape[0]; ++row) {
    if (table.shape[1] != 2 || table.items[2 * row] >= kNames<Direction::Kind>.size())
      throw Fault("the array correction/directions is damaged");
    directions.push_back(
        {static_cast<Direction::Kind>(table.items[2 * row]), table.items[2 * row + 1]});
  }
  return directions;
}

std::vector<Index> read_wild(const ModelReader& file) {
  const Array<std::uint32_t> table = file.read<std::uint32_t>(in_correction("wild"), 2);
  std::vector<Index> wild;
  for (std::size_t at = 0; table.shape[1] == kAxes && at < table.items.size(); at += kAxes)
    wild.push_back({table.items[at], table.items[at + 1], table.items[at + 2]});
  if (wild.size() != table.shape[0] || !std::ranges::is_sorted(wild))
    throw Fault("the array correction/wild is damaged");
  return wild;
}

}  // namespace

void write_calibration(const Calibration& calibration, const std::string& prefix,
                       ModelWriter& file) {
  const auto& [edges, quantiles] = calibration;
  if (quantiles.empty()) return;
  file.add(prefix + "edges", {edges.size()}, edges);
  file.add(prefix + "quantiles", {edges.size() + 1, Calibration::kQuantiles}, quantiles);
}

Calibration read_calibration(const ModelReader& file, const std::string& prefix) {
  if (!file.has(prefix + "edges")) return {};
  return {file.read<float>(prefix + "edges", 1).items,
          file.read<float>(prefix + "quantiles", 2).items};
}

void write_timeline(const Timeline& timeline, const std::vector<std::uint32_t>& counts,
                    ModelWriter& file) {
  file.add_one("timeline/mode", std::uint64_t{timeline.mode});
  file.add("timeline/ticks", {timeline.ticks.size()}, timeline.ticks);
  file.add_one("timeline/period", std::uint64_t{timeline.period});
  if (timeline.slot_mode) file.add_one("timeline/slot_mode", std::uint64_t{*timeline.slot_mode});
  file.add("timeline/counts", {counts.size()}, counts);
}

void read_timeline(const ModelReader& file, Model& model) {
  const std::optional<std::uint64_t> mode = file.read_one<std::uint64_t>("timeline/mode");
  if (!mode) return;
  model.timeline = {*mode, file.read<std::uint32_t>("timeline/ticks", 1).items,
                    file.read<std::uint64_t>("timeline/period", 0).items[0],
                    file.read_one<std::uint64_t>("timeline/slot_mode")};
  if (const Flaw flaw = find_flaw(*model.timeline, sizes_of(model.modes))) throw Fault(*flaw);
  model.modes[*mode].counts = file.read<std::uint32_t>("timeline/counts", 1).items;
}

void write_correction(const Correction& correction, ModelWriter& file) {
  write_transform(correction.transform, in_correction(""), file);
  file.add_one(in_correction("series_along"), std::uint64_t{correction.series_along});
  file.add(in_correction("panel_modes"), {correction.panel_modes.size()}, correction.panel_modes);
  std::vector<std::uint64_t> directions;
  for (const auto& [kind, mode] : correction.directions)
    directions.insert(directions.end(), {static_cast<std::uint64_t>(kind), mode});
  file.add(in_correction("directions"), {correction.directions.size(), 2}, directions);
  file.add_one(in_correction("looks_beside"), static_cast<std::uint8_t>(correction.looks_beside));
  file.add_one(in_correction("solver_steps"), std::uint64_t{correction.solver_steps});
  const auto& [hidden, first, second, keeps_to_range, low_end, calibration] = correction.gate;
  if (low_end != 0) file.add_one(in_correction("low_end"), low_end);
  write_calibration(calibration, in_correction(""), file);
  if (keeps_to_range) file.add_one(in_correction("keeps_to_range"), std::uint8_t{1});
  file.add(in_correction("gate_first"), {hidden, first.size() / std::max<std::size_t>(hidden, 1)},
           first);
  file.add(in_correction("gate_second"), {second.size() / (hidden + 1), hidden + 1}, second);
  std::vector<std::uint32_t> wild;
  for (const Index& index : correction.wild) wild.insert(wild.end(), index.begin(), index.end());
  file.add(in_correction("wild"), {correction.wild.size(), kAxes}, wild);
}

std::optional<Correction> read_correction(const ModelReader& file) {
  if (!file.has(in_correction("directions"))) return std::nullopt;
  Array<float> first = file.read<float>(in_correction("gate_first"), 2);
  return Correction{
      .transform = read_transform(file, in_correction("")),
      .series_along = file.read<std::uint64_t>(in_correction("series_along"), 0).items[0],
      .panel_modes = file.read<std::uint64_t>(in_correction("panel_modes"), 1).items,
      .directions = read_directions(file),
      .looks_beside = file.read<std::uint8_t>(in_correction("looks_beside"), 0).items[0] != 0,
      .solver_steps = file.read<std::uint64_t>(in_correction("solver_steps"), 0).items[0],
      .gate = {first.shape[0], std::move(first.items),
               file.read<float>(in_correction("gate_second"), 2).items,
               file.read_one<std::uint8_t>(in_correction("keeps_to_range")).value_or(0) != 0,
               file.read_one<float>(in_correction("low_end")).value_or(0),
               read_calibration(file, in_correction(""))},
      .wild = read_wild(file)};
}

}  // namespace tenfill
