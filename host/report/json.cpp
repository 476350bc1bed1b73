#include "report/json.hpp"

#include <fmt/format.h>

#include <cmath>
#include <optional>

#include "report/dump.hpp"
#include "tenfill/compare.hpp"
#include "tenfill/names.hpp"

namespace tenfill {
namespace {

template <class Number>
Json json_of(Number number) {
  if constexpr (std::is_enum_v<Number>) {
    return name_of(number);
  } else {
    return number;
  }
}

Json json_of(const Scores& scores) {
  return {{"rmse", scores.rmse},      {"mae", scores.mae},   {"nmae", scores.nmae},
          {"mre", scores.mre},        {"npre", scores.npre}, {"entries", scores.entries},
          {"unknown", scores.unknown}};
}

Json json_of(const BaselineScores& scores) { return {{"rmse", scores.rmse}, {"mae", scores.mae}}; }

Json json_of(const Baselines& baselines) {
  return {{"mean", json_of(baselines.mean)}, {"pair_mean", json_of(baselines.pair_mean)}};
}

Json json_of(const TrainReport::Continuation& counts) {
  return {{"new_ids", counts.new_ids}, {"kept_ids", counts.kept_ids}};
}

Json json_of(const TrainReport::Sharing& sharing) {
  Json ranks = Json::array();
  for (const auto& [entries, rows, threads, traffic] : sharing.ranks) {
    ranks.push_back({{"entries", entries},
                     {"rows", rows},
                     {"threads", threads},
                     {"bytes_sent", std::llround(traffic.bytes)},
                     {"seconds_waiting", traffic.waiting_seconds},
                     {"seconds_exchanging", traffic.exchanging_seconds}});
  }
  return {{"mode", sharing.mode}, {"ranks", ranks}};
}

template <class T>
Json json_of(const std::optional<T>& value) {
  return value ? json_of(*value) : Json();
}

Json json_of(const HistoryPoint& point) {
  return {{"iteration", point.iteration},
          {"seconds", point.seconds},
          {"train_rmse", point.train_rmse},
          {"valid_rmse", json_of(point.valid_rmse)},
          {"lambda", point.lambda},
          {"momentum", point.momentum},
          {"valid_mae", json_of(point.valid_mae)}};
}

Json json_of(const Candidate& candidate) {
  return {{"model", name_of(candidate.form)},    {"rank", candidate.rank},
          {"solver", name_of(candidate.solver)}, {"weights", name_of(candidate.weights)},
          {"iterations", candidate.iterations},  {"valid_error", candidate.valid_error}};
}

Json json_of(const Comparison::Run& run) {
  return {{"repeat", run.repeat},
          {"fold", run.fold},
          {"rmse", run.rmse},
          {"mae", run.mae},
          {"iterations", std::llround(run.iterations)},
          {"seconds", run.seconds}};
}

template <class T>
Json json_of(const std::vector<T>& items) {
  Json list = Json::array();
  for (const T& item : items) list.push_back(json_of(item));
  return list;
}

/// Anyone may have written a model's meta, so it counts only if it is three rows of three
/// strengths.
std::optional<Strengths> strengths_in(const Json& rows) {
  Strengths strengths{};
  for (std::size_t n = 0; n < kAxes * strengths[0].size(); ++n) {
    const Json::json_pointer place(fmt::format("/{}/{}", n / 3, n % 3));
    if (!rows.contains(place) || !rows[place].is_number() || rows[place] < 0) return std::nullopt;
    strengths[n / 3][n % 3] = rows[place];
  }
  return strengths;
}

/// What was asked for; null stands for a setting that was left to the solver.
Json settings_of(const TrainOptions& options) {
  return {{"preset", json_of(options.preset)},
          {"rank", json_of(options.rank)},
          {"bias", options.bias},
          {"extrapolation", json_of(options.extrapolation)},
          {"lambda", json_of(options.lambda)},
          {"momentum", json_of(options.momentum)},
          {"particles", json_of(options.particles)},
          {"max_iterations", options.max_iterations},
          {"tolerance", options.tolerance},
          {"max_seconds", json_of(options.max_seconds)},
          {"refit", options.refit},
          {"seed", options.seed}};
}

/// The part of a report that depends neither on the clock nor on the number of threads.
Json outcome_of(const TrainReport& report) {
  const TrainOptions& options = report.options;
  const auto& entries = report.entries;
  return {{"shape", report.shape},
          {"entries",
           {{"train", entries.train},
            {"valid", entries.valid},
            {"test", entries.test},
            {"missing", entries.missing},
            {"merged", entries.merged}}},
          {"model", name_of(options.form)},
          {"rank", json_of(options.rank)},
          {"solver", name_of(options.solver)},
          {"loss", json_of(options.loss)},
          {"weights", name_of(options.weights)},
          {"candidates", json_of(report.candidates)},
          {"settings", settings_of(options)},
          {"holdout", name_of(options.holdout)},
          {"run_length", report.run_length != 0 ? Json(report.run_length) : Json()},
          {"continuation", json_of(report.continuation)},
          {"device", report.device},
          {"path", name_of(report.path)},
          {"iterations", report.iterations},
          {"best_iteration", report.best_iteration},
          {"lambda", report.lambda},
          {"strengths", json_of(report.strengths)},
          {"stop_reason", name_of(report.stop_reason)},
          {"refit_iterations", report.refit_iterations},
          {"valid", json_of(report.valid)},
          {"test", json_of(report.test)},
          {"baselines", json_of(report.baselines)}};
}

}  // namespace

std::string model_meta(const TrainReport& report) { return dump(outcome_of(report)); }

std::string to_json(const TrainReport& report) {
  Json json = outcome_of(report);
  json["device_reason"] = report.device_reason.empty() ? Json() : Json(report.device_reason);
  json["resumed_at"] = report.resumed_at;
  const auto& seconds = report.seconds;
  json["seconds"] = {{"read", seconds.read},   {"prepare", seconds.prepare},
                     {"fit", seconds.fit},     {"score", seconds.score},
                     {"refit", seconds.refit}, {"total", seconds.total}};
  json["sharing"] = json_of(report.sharing);
  json["history"] = json_of(report.history);
  return dump(json);
}

std::string to_json(const Comparison& comparison) {
  using Run = Comparison::Run;
  Json presets = Json::object();
  for (const Comparison::Result& result : comparison.results) {
    Json& json = presets[name_of(result.contender)];
    for (const auto& [name, figure] : {std::pair{"rmse", &Run::rmse},
                                       {"mae", &Run::mae},
                                       {"iterations", &Run::iterations},
                                       {"seconds", &Run::seconds}}) {
      const auto [mean, deviation] = result.spread(figure);
      json[name] = mean;
      json[std::string(name) + "_sd"] = deviation;
    }
    json["runs"] = json_of(result.runs);
    json["history"] = json_of(result.history);
  }
  return dump({{"shape", comparison.shape},
               {"entries", comparison.entries},
               {"folds", comparison.folds},
               {"repeats", comparison.repeats},
               {"scale", comparison.scale},
               {"device", comparison.device},
               {"presets", presets}});
}

StoredFit stored_fit(const std::string& meta) {
  Json json = Json::parse(meta, nullptr, /*allow_exceptions=*/false);
  if (!json.is_object()) return {};
  StoredFit fit = {.strengths = strengths_in(json["strengths"])};
  if (json["lambda"].is_number()) fit.lambda = json["lambda"].get<double>();
  if (json["loss"] == name_of(Loss::kAbsolute)) fit.loss = Loss::kAbsolute;
  if (json["weights"] == name_of(Weights::kLevel)) fit.weights = Weights::kLevel;
  return fit;
}

std::string to_json(const Scores& scores) { return dump(json_of(scores)); }

}  // namespace tenfill
