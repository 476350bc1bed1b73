// A model as an .npz, in one of two layouts (docs/formats.md).
//
// A plain model has its factors at the top, beside `labels_N`, so that a few lines of NumPy give
// its predictions. Any other has `ids_N`, and each member's arrays under `member_N/`. The names
// differ so that those lines raise on it, and never give the prediction of a part as that of the
// whole.

#include <fmt/format.h>

#include "io/byte_source.hpp"
#include "io/member_arrays.hpp"
#include "io/model_version_1.hpp"
#include "io/observed_arrays.hpp"
#include "model/check.hpp"
#include "model/modes.hpp"
#include "model/view.hpp"
#include "tenfill/error.hpp"
#include "tenfill/io.hpp"
#include "tenfill/limits.hpp"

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

/// What both saving and loading demand, so that a model that was saved can be loaded.
void require_sound(const Model& model) {
  if (const std::optional<std::string> flaw = find_flaw(model)) throw Fault(*flaw);
}

/// Only what departs from the default is stored.
void write_schema(const Schema& schema, ModelWriter& file) {
  std::vector<std::string> columns = schema.id_names;
  columns.push_back(schema.value_name);
  if (std::ranges::count(columns, "") < std::ssize(columns))
    file.add("columns", {columns.size()}, columns);
  if (schema.bin_seconds != 0)
    file.add_one("bin_seconds", static_cast<std::uint64_t>(schema.bin_seconds));
  if (schema.dates != DateOrder::kAuto) file.add_one("dates", name_of(schema.dates));
  if (schema.is_signed) file.add_one("signed_values", std::uint8_t{1});
}

Schema read_schema(const ModelReader& file, std::size_t modes) {
  std::vector<std::string> columns(modes + 1);
  if (file.has("columns")) columns = file.read<std::string>("columns", 1).items;
  if (columns.size() != modes + 1)
    throw Fault(fmt::format("the array columns has not {} names", modes + 1));
  const std::uint64_t bin_seconds = file.read_one<std::uint64_t>("bin_seconds").value_or(0);
  if (bin_seconds > kMaxBinSeconds) throw Fault("the array bin_seconds is out of range");
  return {.id_names = {columns.begin(), columns.end() - 1},
          .value_name = columns.back(),
          .bin_seconds = static_cast<std::int64_t>(bin_seconds),
          .dates = file.read_choice<DateOrder>("dates").value_or(DateOrder::kAuto),
          .is_signed = file.read_one<std::uint8_t>("signed_values").value_or(0) != 0};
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
      file.add(labels_name(true, axis), {model.modes[axis].labels.size()},
               model.modes[axis].labels);
    write_counts(member.factors, "", axis, file);
  }
  if (!fits_version_1(model)) write_tuning(member.tuning, "", file);
}

void write_members(const Model& model, ModelWriter& file) {
  for (std::size_t mode = 0; mode < model.modes.size(); ++mode)
    file.add(labels_name(false, mode), {model.modes[mode].labels.size()}, model.modes[mode].labels);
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
  if (model.observations) write_observations(*model.observations, model.modes, file);
}

ModelWriter encode_model(const Model& model, const std::filesystem::path& path) try {
  require_sound(model);
  ModelWriter file;
  (model.is_plain() ? write_plain : write_members)(model, file);
  write_schema(model.schema(), file);
  file.add_meta({kKind.name, fits_version_1(model) ? 1 : kKind.version}, model.meta);
  return file;
} catch (const Fault& fault) {
  throw InputError(fmt::format("{}: cannot save the model: {}", path.string(), fault.what()));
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
  const bool is_plain = is_version_1 || !file.has(labels_name(false, 0));
  const std::size_t least_modes = is_version_1 ? kAxes : 1;
  Labels labels;
  while (labels.size() < least_modes || (labels.size() < (is_plain ? kAxes : kMaxModes) &&
                                         file.has(labels_name(is_plain, labels.size())))) {
    labels.push_back(file.read<std::string>(labels_name(is_plain, labels.size()), 1).items);
  }
  const std::vector<std::size_t> sizes = sizes_of(labels);

  std::vector<Member> members;
  if (is_plain) {
    members.push_back(read_member(file, "", plain_view(sizes.size()), sizes));
    if (members[0].factors.term_rank() == 0) throw Fault("the array U is absent");
    if (is_version_1) members[0].tuning = tuning_of_version_1(meta);
  }
  for (std::string prefix;
       !is_plain && file.has((prefix = member_prefix(members.size())) + "axis_0_modes");)
    members.push_back(read_member(file, prefix, read_view(file, prefix), sizes));

  const Schema schema = read_schema(file, labels.size());
  Model model = make_model(std::move(labels), schema, {});
  model.members = std::move(members);
  if (!is_plain) model.bounds = read_bounds(file);
  model.meta = meta;
  require_sound(model);
  count_ids(model);
  return model;
}

template <class Read>
Model with_model_file(const std::filesystem::path& path, const Read& read) try {
  return read(ModelReader(path));
} catch (const Fault& fault) {
  throw InputError(fmt::format("{}: {}", path.string(), fault.what()));
}

}  // namespace

void save_model(const Model& model, const std::filesystem::path& path) {
  encode_model(model, path).save(path);
}

std::filesystem::path save_model_as_new(const Model& model, const std::filesystem::path& stem) {
  return encode_model(model, stem.string() + ".npz").save_as_new(stem);
}

std::string saved_kind(const std::filesystem::path& path) try {
  return ModelReader(path).kind();
} catch (const Fault&) {
  return {};
}

Model load_model(const std::filesystem::path& path) {
  return with_model_file(path, [&](const ModelReader& file) {
    Model model = read_model(file);
    if (count_observations(file) == 0) return model;
    model.observations = read_observations(file, model.modes);
    model.observations->readers = ByteSource(path).readers();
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
