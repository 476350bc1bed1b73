// A model as an .npz, in one of two layouts (docs/formats.md).
//
// A plain model has its factors at the top, beside `labels_N`, so that a few lines of NumPy give
// its predictions. Any other has `ids_N`, and each member's arrays under `member_N/`. The names
// differ so that those lines raise on it, and never give the prediction of a part as that of the
// whole.

#include <fmt/format.h>

#include "io/byte_source.hpp"
#include "io/correction_arrays.hpp"
#include "io/member_arrays.hpp"
#include "io/model_version_1.hpp"
#include "io/observed_arrays.hpp"
#include "io/schema_arrays.hpp"
#include "model/check_time.hpp"
#include "model/modes.hpp"
#include "model/view.hpp"
#include "tenfill/error.hpp"
#include "tenfill/io.hpp"

namespace tenfill {
namespace {

constexpr ModelKind kKind = {.name = "tensor", .version = 2};

std::string labels_name(bool is_plain, std::size_t mode) {
  return fmt::format("{}_{}", is_plain ? "labels" : "ids", mode);
}

std::string counts_name(const std::string& prefix, std::size_t axis) {
  return fmt::format("{}counts_{}", prefix, axis);
}

std::string member_prefix(std::size_t number) { return fmt::format("member_{}/", number); }

std::string errors_prefix(std::size_t number) { return fmt::format("errors_{}/", number); }

/// What both saving and loading demand, so that a model that was saved can be loaded.
void require_sound(const Model& model) {
  if (const std::optional<std::string> flaw = find_flaw(model)) throw Fault(*flaw);
}

void write_counts(const Factors& factors, const std::string& prefix, std::size_t axis,
                  ModelWriter& file) {
  const std::vector<std::uint32_t>& counts = factors.counts[axis];
  if (!counts.empty()) file.add(counts_name(prefix, axis), {counts.size()}, counts);
}

void write_plain(const Model& model, ModelWriter& file) {
  const Member& member = model.members.front();
  write_factors(member.factors, shape_of(member.view, sizes_of(model.modes)), "", file);
  for (std::size_t axis = 0; axis < kAxes; ++axis) {
    if (axis < model.modes.size())
      write_texts(labels_name(true, axis), model.modes[axis].labels, file);
    write_counts(member.factors, "", axis, file);
  }
}

void write_members(Team& team, const Model& model, ModelWriter& file) {
  for (std::size_t mode = 0; mode < model.modes.size(); ++mode)
    write_texts(labels_name(false, mode), model.modes[mode].labels, file);
  for (std::size_t number = 0; number < model.members.size(); ++number) {
    const auto& [view, factors, tuning] = model.members[number];
    const std::string prefix = member_prefix(number);
    write_view(view, prefix, file);
    write_factors(factors, shape_of(view, sizes_of(model.modes)), prefix, file);
    for (std::size_t axis = 0; axis < kAxes; ++axis) write_counts(factors, prefix, axis, file);
    write_tuning(tuning, prefix, file);
  }
  const Bounds& bounds = model.bounds;
  file.add(bounds.are_given ? "given_bounds" : "bounds", {2},
           std::vector{bounds.lowest, bounds.highest});
  if (model.timeline)
    write_timeline(*model.timeline, model.modes[model.timeline->mode].counts, file);
  if (model.correction) write_correction(*model.correction, file);
  if (model.correction && !model.observations) throw Fault("its correction lacks the observations");
  if (!model.observations) return;
  write_observations(team, *model.observations, model.modes, file);
  write_wide_text(model.observations->wide_text, file);
}

ModelWriter encode_model(Team& team, const Model& model, const std::filesystem::path& path) try {
  require_sound(model);
  ModelWriter file;
  if (model.is_plain()) {
    write_plain(model, file);
  } else {
    write_members(team, model, file);
  }
  for (std::size_t n = 0; n < model.calibrations.size(); ++n)
    write_calibration(model.calibrations[n], errors_prefix(n), file);
  const bool is_version_1 = fits_version_1(model);
  if (model.is_plain() && !is_version_1) write_tuning(model.members.front().tuning, "", file);
  write_schema(model.schema, is_version_1, file);
  file.add_meta({kKind.name, is_version_1 ? 1 : kKind.version},
                is_version_1 ? meta_of_version_1(model) : model.meta);
  return file;
} catch (const Fault& fault) {
  throw InputError(fmt::format("{}: cannot save the model: {}", path.string(), fault.what()));
}

/// The part that every other rank has in rank 0's `encode_model` and in writing its result.
void send_observations(Team& team, const Model& model) {
  if (!model.observations) return;
  ModelWriter file;
  write_observations(team, *model.observations, model.modes, file);
  file.drain();
}

Member read_member(const ModelReader& file, const std::string& prefix, View view,
                   const std::vector<std::size_t>& sizes) {
  if (const std::optional<std::string> flaw = find_flaw(view, sizes)) throw Fault(*flaw);
  Factors factors = read_factors(file, shape_of(view, sizes), prefix);
  for (std::size_t axis = 0; axis < kAxes; ++axis) {
    if (file.has(counts_name(prefix, axis)))
      factors.counts[axis] = file.read<std::uint32_t>(counts_name(prefix, axis), 1).items;
  }
  return {std::move(view), std::move(factors), read_tuning(file, prefix)};
}

Bounds read_bounds(const ModelReader& file) {
  const bool are_given = file.has("given_bounds");
  const std::vector<double> ends =
      file.read<double>(are_given ? "given_bounds" : "bounds", 1).items;
  if (ends.size() != 2) throw Fault("the array bounds has not two numbers");
  return {ends[0], ends[1], are_given};
}

/// All but the observations.
Model read_model(const ModelReader& file) {
  const std::string meta = file.meta(kKind);
  const bool is_version_1 = file.version() == 1;
  const bool is_plain = is_version_1 || !has_texts(file, labels_name(false, 0));
  const std::size_t least_modes = is_version_1 ? kAxes : 1;
  Labels labels;
  while (labels.size() < least_modes || (labels.size() < (is_plain ? kAxes : kMaxModes) &&
                                         has_texts(file, labels_name(is_plain, labels.size())))) {
    labels.push_back(read_texts(file, labels_name(is_plain, labels.size())));
  }
  const std::vector<std::size_t> sizes = sizes_of(labels);

  const Schema schema = read_schema(file, labels);
  Model model = make_model(std::move(labels), schema, {});
  std::vector<Member>& members = model.members;
  if (is_plain) {
    members.push_back(read_member(file, "", plain_view(sizes.size()), sizes));
    if (members[0].factors.term_rank() == 0) throw Fault("the array U is absent");
    if (is_version_1) members[0].tuning = tuning_of_version_1(meta);
  } else {
    read_timeline(file, model);
    for (std::string prefix; file.has((prefix = member_prefix(members.size())) + "axis_0_modes");)
      members.push_back(read_member(file, prefix, read_view(file, prefix, model.timeline), sizes));
    model.correction = read_correction(file);
    model.bounds = read_bounds(file);
  }
  for (std::size_t n = 0; n <= sizes.size() && file.has(errors_prefix(n) + "edges"); ++n)
    model.calibrations.push_back(read_calibration(file, errors_prefix(n)));
  model.meta = meta;
  if (is_version_1) adopt_version_1(model);
  require_sound(model);
  count_ids(model);
  return model;
}

void add_observations(const ModelReader& file, const std::filesystem::path& path, Model& model,
                      int threads) {
  if (count_observations(file) == 0) {
    if (model.correction) throw Fault("its correction lacks the observations");
    return;
  }
  model.observations = read_observations(file, model.modes, threads);
  model.observations->readers = ByteSource(path).readers();
  if (const Flaw flaw = flaw_in_time(model)) throw Fault(*flaw);
}

template <class Read>
Model with_model_file(const std::filesystem::path& path, const Read& read) try {
  return read(ModelReader(path));
} catch (const Fault& fault) {
  throw InputError(fmt::format("{}: {}", path.string(), fault.what()));
}

}  // namespace

void save_model(const Model& model, const std::filesystem::path& path, Team& team) {
  if (!team.leads()) {
    send_observations(team, model);
    return;
  }
  check_output_kind(path, FileKind::kTensorModel);
  encode_model(team, model, path).save(path);
}

std::filesystem::path save_model_as_new(const Model& model, const std::filesystem::path& stem,
                                        Team& team) {
  if (team.leads()) return encode_model(team, model, stem.string() + ".npz").save_as_new(stem);
  send_observations(team, model);
  return {};
}

std::string saved_kind(const std::filesystem::path& path) try {
  return ModelReader(path).kind();
} catch (const Fault&) {
  return {};
}

Model load_model(const std::filesystem::path& path, int threads) {
  return with_model_file(path, [&](const ModelReader& file) {
    Model model = read_model(file);
    add_observations(file, path, model, threads);
    if (model.observations) model.observations->wide_text = read_wide_text(file);
    return model;
  });
}

Model load_model_for_predictions(const std::filesystem::path& path, int threads) {
  return with_model_file(path, [&](const ModelReader& file) {
    Model model = read_model(file);
    if (model.correction || model.timeline) add_observations(file, path, model, threads);
    return model;
  });
}

Model load_model_without_observations(const std::filesystem::path& path, std::size_t* entries) {
  return with_model_file(path, [&](const ModelReader& file) {
    Model model = read_model(file);
    if (entries != nullptr) *entries = count_observations(file);
    return model;
  });
}

}  // namespace tenfill
