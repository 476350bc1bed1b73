#include <nlohmann/json.hpp>

#include "results.hpp"

namespace tenfill::cli {
namespace {

using Json = nlohmann::ordered_json;

/// ASCII only, so that no control code reaches a terminal, and valid even if a name is not UTF-8.
std::string dump(const Json& json) {
  return json.dump(-1, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace) + '\n';
}

Json text_or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

}  // namespace

std::string top_json(const Schema& schema, const Answers& answers) {
  Json list = Json::array();
  for (std::size_t n = 0; n < answers.cells.size(); ++n) {
    Json ids = Json::array();
    for (std::size_t mode = 0; mode < answers.labels.size(); ++mode)
      ids.push_back(answers.labels[mode][answers.cells[n][mode]]);
    const auto [value, known] = answers.predictions[n];
    list.push_back({{"ids", ids}, {"prediction", value}, {"known", known}});
    if (answers.intervals.empty()) continue;
    list.back()["lower"] = answers.intervals[n].lower;
    list.back()["upper"] = answers.intervals[n].upper;
  }
  return dump({{"modes", schema.names(answers.labels.size())}, {"top", list}});
}

std::string devices_json(const std::vector<DeviceStatus>& devices) {
  Json list = Json::array();
  for (const DeviceStatus& device : devices) {
    list.push_back({{"name", device.name},
                    {"description", text_or_null(device.description)},
                    {"usable", device.problem.empty()},
                    {"problem", text_or_null(device.problem)},
                    {"cublas", text_or_null(device.cublas)}});
  }
  return dump({{"devices", list}});
}

std::string hinge_predictions_json(const hinge::Model& model, const std::vector<double>& values,
                                   const std::optional<hinge::Scores>& scores) {
  Json predictions = Json::array();
  for (const double value : values) predictions.push_back(class_of(model, value));
  return dump({{"rows", values.size()},
               {"accuracy", scores ? Json(scores->accuracy) : Json()},
               {"loss", scores ? Json(scores->loss) : Json()},
               {"predictions", predictions},
               {"scores", values}});
}

}  // namespace tenfill::cli
