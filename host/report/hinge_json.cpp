#include "report/hinge_json.hpp"

#include "report/dump.hpp"
#include "tenfill/hinge_compare.hpp"

namespace tenfill::hinge {
namespace {

Json outcome_of(const Options& options, const Report& report) {
  Json trials = Json::array();
  for (const auto& [radius, held_out] : report.trials) {
    trials.push_back(
        {{"radius", radius}, {"loss", held_out.loss}, {"accuracy", held_out.accuracy}});
  }
  return {{"rows", report.rows},
          {"features", report.features},
          {"values", report.values},
          {"method", name_of(options.method)},
          {"alpha", options.alpha ? Json(*options.alpha) : Json()},
          {"batch", report.batch},
          {"gap", options.gap},
          {"seed", options.seed},
          {"radius", report.radius},
          {"radius_trials", trials},
          {"steps", report.steps},
          {"newton_steps", report.newton_steps},
          {"stop_reason", name_of(report.stop_reason)},
          {"objective", report.objective},
          {"lower_bound", report.lower_bound},
          {"certified", report.certified},
          {"l1_norm", report.l1_norm},
          {"nonzeros", report.nonzeros},
          {"intercept", report.intercept},
          {"first_feature", report.first_feature},
          {"last_feature", report.last_feature},
          {"train_accuracy", report.accuracy}};
}

Json json_of(const MethodResult& result) {
  Json sweep = Json::array();
  for (const auto [alpha, error] : result.sweep) {
    sweep.push_back({{"alpha", alpha}, {"last_error", error}});
  }
  Json curve = Json::array();
  for (const CurvePoint& point : result.curve) {
    curve.push_back({{"step", point.step},
                     {"last_error", point.last_error},
                     {"averaged_error", point.averaged_error},
                     {"nonzeros", point.nonzeros}});
    if (result.method == Method::kAhb) curve.back()["theorem_bound"] = point.theorem_bound;
  }
  const CurvePoint& end = result.curve.back();
  return {{"method", name_of(result.method)},
          {"alpha", result.alpha},
          {"last_error", end.last_error},
          {"lowest_error", result.lowest_error},
          {"highest_error", result.highest_error},
          {"averaged_error", end.averaged_error},
          {"nonzeros", end.nonzeros},
          {"decades", result.decades},
          {"sweep", sweep},
          {"curve", curve}};
}

}  // namespace

std::string model_meta(const Options& options, const Report& report) {
  return dump(outcome_of(options, report));
}

std::string to_json(const Options& options, const Report& report, const std::optional<Scores>& test,
                    const std::filesystem::path& output) {
  Json json = outcome_of(options, report);
  const auto& seconds = report.seconds;
  json["seconds"] = {{"read", seconds.read},
                     {"prepare", seconds.prepare},
                     {"search", seconds.search},
                     {"fit", seconds.fit},
                     {"total", seconds.total}};
  json["test"] =
      test ? Json{{"rows", test->rows}, {"accuracy", test->accuracy}, {"loss", test->loss}}
           : Json();
  json["output"] = path_or_null(output);
  return dump(json);
}

std::string to_json(const Comparison& comparison) {
  Json methods = Json::array();
  for (const MethodResult& result : comparison.methods) methods.push_back(json_of(result));
  return dump({{"rows", comparison.rows},
               {"features", comparison.features},
               {"radius", comparison.radius},
               {"batch", comparison.batch},
               {"steps", comparison.steps},
               {"seeds", comparison.seeds},
               {"objective", comparison.objective},
               {"lower_bound", comparison.lower_bound},
               {"nonzeros", comparison.nonzeros},
               {"tolerance", comparison.tolerance},
               {"methods", methods}});
}

}  // namespace tenfill::hinge
