#include <nlohmann/json.hpp>

#include "results.hpp"

namespace tenfill::cli {
namespace {

using Json = nlohmann::ordered_json;

/// ASCII only, so that no control code reaches a terminal, and valid even if a name is not UTF-8.
std::string dump(const Json& json) {
  return json.dump(-1, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace) + '\n';
}

void add_counts(Json& scores, const InputCounts& counts) {
  scores["missing"] = counts.missing;
  scores["merged"] = counts.merged;
}

Json text_or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

}  // namespace

std::string train_json(const TrainOutcome& outcome) {
  Json json = Json::parse(to_json(outcome.report));
  if (outcome.report.valid && outcome.valid_file) add_counts(json["valid"], *outcome.valid_file);
  if (outcome.report.test && outcome.test_file) add_counts(json["test"], *outcome.test_file);
  json["checkpoint"] = text_or_null(outcome.report.checkpoint.string());
  json["output"] = outcome.output.string();
  return dump(json);
}

std::string eval_json(const Scores& scores, const InputCounts& counts) {
  Json json = Json::parse(to_json(scores));
  add_counts(json, counts);
  return dump(json);
}

std::string top_json(const Schema& schema, const Labels& slice,
                     const std::vector<RankedCell>& cells) {
  Json list = Json::array();
  for (const auto& [cell, prediction] : cells) {
    list.push_back({{"ids", Json::array({slice[0][cell[0]], slice[1][cell[1]], slice[2][cell[2]]})},
                    {"prediction", prediction.value},
                    {"known", prediction.known}});
  }
  return dump(
      {{"modes", Json::array({schema.name(0), schema.name(1), schema.name(2)})}, {"top", list}});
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

std::string hinge_json(const hinge::Options& options, const HingeOutcome& outcome) {
  Json json = Json::parse(to_json(options, outcome.report));
  const auto& test = outcome.test;
  json["test"] =
      test ? Json{{"rows", test->rows}, {"accuracy", test->accuracy}, {"loss", test->loss}}
           : Json();
  json["output"] = outcome.output.string();
  return dump(json);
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
