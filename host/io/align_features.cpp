#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "tenfill/error.hpp"
#include "tenfill/hinge.hpp"

namespace tenfill::hinge {
namespace {

/// Only a feature that the model's numbering cannot have is a sign: sparse rows may lack any other.
void require_same_numbering(const Model& model, const Examples& examples) {
  const nlohmann::json meta =
      nlohmann::json::parse(model.meta, nullptr, /*allow_exceptions=*/false);
  const auto has = [&](const char* key, const nlohmann::json& value) {
    return meta.is_object() && meta.contains(key) && meta[key] == value;
  };
  const std::uint64_t first = examples.features.front();
  const std::uint64_t last = examples.features.back();
  const bool from_one =
      has("zero_based", false) || (!has("zero_based", true) && has("first_feature", 1));
  if (from_one && first == 0) {
    throw InputError(
        "the rows have a feature 0, and the model counts from 1; if they count from 0, as "
        "scikit-learn writes them, pass ⟦shift 1⟧, and else ⟦shift 0⟧");
  }
  if (has("first_feature", 0) && first == 1 && has("last_feature", last - 1)) {
    throw InputError(fmt::format(
        "the rows have the features 1 to {}, and the model 0 to {}; if they count from 1, pass "
        "⟦shift -1⟧, and else ⟦shift 0⟧",
        last, last - 1));
  }
}

}  // namespace

void align_features(const Model& model, Examples& examples, std::optional<int> shift) {
  std::vector<std::uint64_t>& features = examples.features;
  if (features.empty()) return;
  if (!shift) require_same_numbering(model, examples);
  for (std::uint64_t& feature : features) {
    if (__builtin_add_overflow(feature, shift.value_or(0), &feature))
      throw InputError(fmt::format("⟦shift {}⟧ takes an index out of range", shift.value_or(0)));
  }
}

}  // namespace tenfill::hinge
