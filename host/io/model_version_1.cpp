#include "io/model_version_1.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "data/dates.hpp"
#include "data/decimal.hpp"
#include "data/time_order.hpp"
#include "io/schema_arrays.hpp"
#include "tenfill/names.hpp"

namespace tenfill {
namespace {

using OrderedJson = nlohmann::ordered_json;

constexpr const char* kReadingKey = "reading";

/// Whether a reader of version 1, which rewrites every number and date, would leave it as it is.
bool is_in_one_spelling(const std::string& label, bool is_time) {
  if (const std::optional<Decimal> number = parse_numeric_id(label))
    return canonical_spelling(*number) == label;
  const std::optional<Stamp> stamp = is_time ? std::nullopt : parse_stamp(label);
  return !label.empty() && !stamp;
}

}  // namespace

bool fits_version_1(const Model& model) {
  const Schema& schema = model.schema;
  if (!model.is_plain() || model.modes.size() != kAxes || model.members[0].tuning.is_signed ||
      schema.is_signed || schema.has_local_days || (!schema.zone.empty() && schema.zone != "UTC") ||
      schema.merge != Merge::kMean || schema.dates > DateOrder::kNone ||
      (schema.bin_seconds != 0 && schema.time_mode.value_or(kAxes - 1) != kAxes - 1)) {
    return false;
  }
  for (std::size_t mode = 0; mode < kAxes; ++mode) {
    const bool is_time =
        schema.time_mode == mode || schema.ids == Ids::kValue || schema.dates == DateOrder::kNone;
    const std::vector<std::string>& labels = model.modes[mode].labels;
    const auto fits = [&](const std::string& label) { return is_in_one_spelling(label, is_time); };
    if (pads_too_much(labels) || !std::ranges::all_of(labels, fits)) return false;
  }
  return true;
}

std::string meta_of_version_1(const Model& model) {
  OrderedJson meta = OrderedJson::parse(model.meta, nullptr, /*allow_exceptions=*/false);
  const Schema& schema = model.schema;
  const bool is_read_as_released =
      schema.ids == Ids::kValue && schema.zone == "UTC" && !schema.is_timeless;
  if (!meta.is_object() || is_read_as_released) return model.meta;
  meta[kReadingKey] = {{"ids", name_of(schema.ids)},
                       {"utc", schema.zone == "UTC"},
                       {"time_mode", schema.time_mode ? OrderedJson(*schema.time_mode) : nullptr},
                       {"timeless", schema.is_timeless}};
  return meta.dump();
}

void adopt_version_1(Model& model) try {
  OrderedJson meta = OrderedJson::parse(model.meta);
  Schema& schema = model.schema;
  if (!meta.contains(kReadingKey)) {
    schema.ids = Ids::kValue;
    schema.zone = "UTC";
    for (std::size_t mode = 0; mode < kAxes && schema.dates != DateOrder::kNone; ++mode) {
      if (seconds_of_dates(model.modes[mode].labels)) schema.time_mode = mode;
    }
    if (schema.bin_seconds != 0) schema.time_mode = kAxes - 1;
    return;
  }
  const OrderedJson reading = meta[kReadingKey];
  for (const Ids ids : {Ids::kText, Ids::kValue}) {
    if (reading.at("ids") == name_of(ids)) schema.ids = ids;
  }
  if (reading.at("utc").get<bool>()) schema.zone = "UTC";
  if (const OrderedJson& mode = reading.at("time_mode"); !mode.is_null())
    schema.time_mode = std::min(mode.get<std::size_t>(), kAxes - 1);
  schema.is_timeless = reading.at("timeless").get<bool>();
  meta.erase(kReadingKey);
  model.meta = meta.dump();
} catch (const nlohmann::json::exception&) {
  throw Fault("the key reading of meta is damaged");
}

Tuning tuning_of_version_1(const std::string& meta) {
  const nlohmann::json flat = nlohmann::json::parse(meta).flatten();
  const auto amount = [&](const std::string& pointer) -> std::optional<double> {
    const nlohmann::json value = flat.is_object() ? flat.value(pointer, nlohmann::json()) : nullptr;
    return value.is_number() && value >= 0 ? std::optional(value.get<double>()) : std::nullopt;
  };
  const auto is = [&](const char* pointer, auto choice) {
    return flat.contains(pointer) && flat[pointer] == name_of(choice);
  };
  Tuning tuning = {.loss = is("/loss", Loss::kAbsolute) ? Loss::kAbsolute : Loss::kSquared,
                   .weights = is("/weights", Weights::kLevel) ? Weights::kLevel : Weights::kEqual,
                   .lambda = amount("/lambda"),
                   .valid_mae = amount("/valid/mae"),
                   .valid_nmae = amount("/valid/nmae")};
  Strengths strengths{};
  for (std::size_t axis = 0; axis < kAxes; ++axis) {
    for (std::size_t term = 0; term < strengths[axis].size(); ++term) {
      const std::optional<double> strength = amount(fmt::format("/strengths/{}/{}", axis, term));
      if (!strength) return tuning;
      strengths[axis][term] = *strength;
    }
  }
  tuning.strengths = strengths;
  return tuning;
}

}  // namespace tenfill
