#include <tsl/robin_set.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "io/fault.hpp"
#include "io/model_archive.hpp"
#include "tenfill/error.hpp"
#include "tenfill/io.hpp"
#include "tenfill/limits.hpp"
#include "tenfill/names.hpp"

namespace tenfill {
namespace {

using ModeNames = std::array<std::string_view, kAxes>;

constexpr ModelKind kKind = {.name = "tensor", .version = 1};
constexpr ModeNames kFactorNames = {"U", "V", "W"};
constexpr ModeNames kBiasNames = {"a", "b", "c"};
constexpr ModeNames kThreeWayNames = {"A", "B", "C"};
constexpr ModeNames kCountNames = {"counts_0", "counts_1", "counts_2"};
constexpr ModeNames kLabelNames = {"labels_0", "labels_1", "labels_2"};

void check_parameters(const std::vector<float>& values, std::size_t count) {
  if (values.size() != count) {
    throw Fault(fmt::format("has {} values where {} are needed", values.size(), count));
  }
  for (const float value : values) {
    if (!std::isfinite(value)) throw Fault("holds a value that is not finite");
    if (value < 0) throw Fault("holds a negative value");
  }
}

void check_labels(const std::vector<std::string>& labels) {
  if (labels.empty()) throw Fault("is empty");
  tsl::robin_set<std::string_view> seen;
  seen.reserve(labels.size());
  for (const std::string& label : labels) {
    if (!seen.insert(label).second) throw Fault(fmt::format("repeats the id {}", excerpt(label)));
  }
}

bool has_biases(const Model& model) {
  return std::ranges::any_of(model.biases,
                             [](const std::vector<float>& bias) { return !bias.empty(); });
}

/// What both saving and loading demand, so that a model that was saved can be loaded.
void check_model(const Model& model) {
  if (const std::size_t rank = model.term_rank(); rank == 0 || rank > kMaxRank) {
    throw Fault(fmt::format("the rank is {}, not from 1 to {}", rank, kMaxRank));
  }
  for (std::size_t mode = 0; mode < kAxes; ++mode) {
    const std::size_t rows = model.labels[mode].size();
    for_array(kLabelNames[mode], [&] { check_labels(model.labels[mode]); });
    for_array(kFactorNames[mode],
              [&] { check_parameters(model.factors[mode], rows * model.rank); });
    for_array(kThreeWayNames[mode],
              [&] { check_parameters(model.cp_factors[mode], rows * model.cp_rank); });
    if (has_biases(model)) {
      for_array(kBiasNames[mode], [&] { check_parameters(model.biases[mode], rows); });
    }
    if (const auto& counts = model.counts[mode];
        !counts.empty() && (counts.size() != rows || std::ranges::max(counts) == 0)) {
      throw Fault(fmt::format("the array {} does not fit the labels", kCountNames[mode]));
    }
  }
}

/// Only what departs from the default is stored.
void write_schema(const Schema& schema, ModelWriter& writer) {
  const auto& columns = schema.columns;
  if (columns != Schema().columns) {
    writer.add("columns", {columns.size()}, std::vector(columns.begin(), columns.end()));
  }
  if (schema.bin_seconds != 0) {
    writer.add("bin_seconds", {}, std::vector{static_cast<std::uint64_t>(schema.bin_seconds)});
  }
  if (schema.dates != DateOrder::kAuto) writer.add("dates", {}, std::vector{name_of(schema.dates)});
}

Schema read_schema(const ModelReader& file) {
  Schema schema;
  if (file.has("columns")) {
    const std::vector<std::string> names = file.read<std::string>("columns", 1).items;
    if (names.size() != schema.columns.size()) throw Fault("the array columns has not four names");
    std::ranges::copy(names, schema.columns.begin());
  }
  if (file.has("bin_seconds")) {
    const std::uint64_t seconds = file.read<std::uint64_t>("bin_seconds", 0).items[0];
    if (seconds > kMaxBinSeconds) throw Fault("the array bin_seconds is out of range");
    schema.bin_seconds = static_cast<std::int64_t>(seconds);
  }
  if (file.has("dates")) {
    const auto& names = kNames<DateOrder>;
    const auto place = static_cast<std::size_t>(
        std::ranges::find(names, file.read<std::string>("dates", 0).items[0]) - names.begin());
    if (place == names.size()) throw Fault("the array dates names no order");
    schema.dates = static_cast<DateOrder>(place);
  }
  return schema;
}

ModelWriter encode_model(const Model& model, const std::filesystem::path& path) try {
  check_model(model);
  const Shape shape = shape_of(model.labels);
  ModelWriter writer;
  for (std::size_t mode = 0; mode < kAxes && model.rank > 0; ++mode) {
    writer.add(kFactorNames[mode], {shape[mode], model.rank}, model.factors[mode]);
  }
  for (std::size_t mode = 0; mode < kAxes && has_biases(model); ++mode) {
    writer.add(kBiasNames[mode], {shape[mode]}, model.biases[mode]);
  }
  for (std::size_t mode = 0; mode < kAxes && model.cp_rank > 0; ++mode) {
    writer.add(kThreeWayNames[mode], {shape[mode], model.cp_rank}, model.cp_factors[mode]);
  }
  for (std::size_t mode = 0; mode < kAxes; ++mode) {
    writer.add(kLabelNames[mode], {shape[mode]}, model.labels[mode]);
    if (!model.counts[mode].empty())
      writer.add(kCountNames[mode], {shape[mode]}, model.counts[mode]);
  }
  write_schema(model.schema, writer);
  writer.add_meta(kKind, model.meta);
  return writer;
} catch (const Fault& fault) {
  throw InputError(fmt::format("{}: cannot save the model: {}", path.string(), fault.what()));
}

bool has_any(const ModelReader& file, const ModeNames& names) {
  return std::ranges::any_of(names, [&](std::string_view name) { return file.has(name); });
}

/// Returns the term's rank.
std::size_t read_term(const ModelReader& file, const ModeNames& names, const Labels& labels,
                      std::array<std::vector<float>, kAxes>& factors) {
  std::size_t rank = 0;
  for (std::size_t mode = 0; mode < kAxes; ++mode) {
    Array<float> factor = file.read<float>(names[mode], 2);
    if (mode == 0) rank = factor.shape[1];
    const ArrayShape expected = {labels[mode].size(), rank};
    if (factor.shape != expected) {
      throw Fault(fmt::format("the array {} has the shape {}, not {}", names[mode],
                              shape_text(factor.shape), shape_text(expected)));
    }
    factors[mode] = std::move(factor.items);
  }
  return rank;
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

Model load_model(const std::filesystem::path& path) try {
  const ModelReader file(path);
  Model model{.meta = file.meta(kKind), .schema = read_schema(file)};
  for (std::size_t mode = 0; mode < kAxes; ++mode) {
    model.labels[mode] = file.read<std::string>(kLabelNames[mode], 1).items;
    if (file.has(kCountNames[mode])) {
      model.counts[mode] = file.read<std::uint32_t>(kCountNames[mode], 1).items;
    }
    if (has_any(file, kBiasNames)) {
      model.biases[mode] = file.read<float>(kBiasNames[mode], 1).items;
    }
  }
  const bool three_way = has_any(file, kThreeWayNames);
  if (three_way) model.cp_rank = read_term(file, kThreeWayNames, model.labels, model.cp_factors);
  if (!three_way || has_any(file, kFactorNames)) {
    model.rank = read_term(file, kFactorNames, model.labels, model.factors);
  }
  check_model(model);
  return model;
} catch (const Fault& fault) {
  throw InputError(fmt::format("{}: {}", path.string(), fault.what()));
}

}  // namespace tenfill
