#include "io/model_version_1.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "tenfill/names.hpp"

namespace tenfill {

bool fits_version_1(const Model& model) {
  return model.is_plain() && model.modes.size() == kAxes && !model.members[0].tuning.is_signed &&
         !model.has_signed_values;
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
