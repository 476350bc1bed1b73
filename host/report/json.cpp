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
  Json json = {{"rmse", scores.rmse},      {"mae", scores.mae},   {"nmae", scores.nmae},
               {"mre", scores.mre},        {"npre", scores.npre}, {"entries", scores.entries},
               {"unknown", scores.unknown}};
  if (scores.missing) json["missing"] = *scores.missing;
  if (scores.merged) json["merged"] = *scores.merged;
  return json;
}

Json json_of(const BaselineScores& scores) { return {{"rmse", scores.rmse}, {"mae", scores.mae}}; }

Json json_of(const Baselines& baselines) {
  const auto if_any = [](const std::optional<BaselineScores>& scores) {
    return scores ? json_of(*scores) : Json();
  };
  return {{"mean", json_of(baselines.mean)},
          {"pair_mean", json_of(baselines.pair_mean)},
          {"interpolation", if_any(baselines.interpolation)},
          {"last_value", if_any(baselines.last_value)},
          {"seasonal", if_any(baselines.seasonal)}};
}

Json json_of(const GapScores& gap) {
  const auto length = [](std::size_t slices) { return slices > 0 ? Json(slices) : Json(); };
  return {{"shortest", length(gap.shortest)},
          {"longest", length(gap.longest)},
          {"entries", gap.entries},
          {"share_of_missing", gap.share ? Json(*gap.share) : Json()},
          {"rmse", gap.model.rmse},
          {"mae", gap.model.mae},
          {"interpolation", json_of(gap.interpolation)},
          {"last_value", json_of(gap.last_value)},
          {"seasonal", gap.seasonal ? json_of(*gap.seasonal) : Json()}};
}

Json json_of(const ModelSummary::Time& time) {
  return {{"mode", time.mode},
          {"period", time.period != 0 ? Json(time.period) : Json()},
          {"slot_mode", time.slot_mode ? Json(*time.slot_mode) : Json()}};
}

Json json_of(const std::vector<Direction>& directions) {
  Json list = Json::array();
  for (const auto& [kind, mode] : directions)
    list.push_back(kind == Direction::Kind::kMode ? Json(mode) : Json(name_of(kind)));
  return {{"directions", list}};
}

Json json_of(const TrainReport::Continuation& counts) {
  return {{"new_ids", counts.new_ids},         {"kept_ids", counts.kept_ids},
          {"new_entries", counts.new_entries}, {"started_afresh", counts.started_afresh},
          {"quick", counts.is_quick},          {"follows", counts.follows}};
}

Json json_of(const TrainReport::Teamwork& teamwork) {
  Json ranks = Json::array();
  for (const auto& [entries, rows, threads, traffic] : teamwork.ranks) {
    ranks.push_back({{"entries", entries},
                     {"rows", rows},
                     {"threads", threads},
                     {"bytes_sent", std::llround(traffic.bytes)},
                     {"seconds_waiting", traffic.waiting_seconds},
                     {"seconds_exchanging", traffic.exchanging_seconds}});
  }
  return {{"mode", teamwork.axis}, {"ranks", ranks}};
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
          {"iterations", candidate.iterations},  {"valid_error", candidate.valid_error},
          {"on_sample", candidate.is_on_sample}};
}

Json json_of(const Comparison::Run& run) {
  return {{"repeat", run.repeat},
          {"fold", run.fold},
          {"rmse", run.rmse},
          {"mae", run.mae},
          {"iterations", std::llround(run.iterations)},
          {"seconds", run.seconds}};
}

Json json_of(const MemberSummary& member) {
  Json transform = Json::array();
  for (const auto& [modes, offsets, scales] : member.transform)
    transform.push_back({{"modes", modes}, {"offsets", offsets}, {"scales", scales}});
  return {{"model", member.rank > 0 ? name_of(member.form) : "means"},
          {"rank", member.rank},
          {"signed", member.is_signed},
          {"axes", member.axes},
          {"transform", transform},
          {"folds_time", member.folds_time},
          {"takes_root", member.takes_root}};
}

Json json_of(const WildValue& wild) { return {{"ids", wild.ids}, {"value", wild.value}}; }

template <class T>
Json json_of(const std::vector<T>& items) {
  Json list = Json::array();
  for (const T& item : items) list.push_back(json_of(item));
  return list;
}

/// The role of each column that was read. An array's axes stand in for them.
Json columns_of(const ReadNotes& notes, const Schema& schema) {
  std::vector<Column> columns = notes.columns;
  for (std::size_t mode = 0; notes.columns.empty() && mode < schema.id_names.size(); ++mode)
    columns.push_back({schema.name(mode), schema.time_mode == mode ? Role::kTime : Role::kId});
  if (notes.columns.empty()) columns.push_back({"value", Role::kValue});
  Json list = Json::array();
  for (const auto& [name, role] : columns)
    list.push_back({{"name", name}, {"role", name_of(role)}});
  return list;
}

Json reading_of(const ReadNotes& notes, const Schema& schema) {
  const auto& [titles, comments, repeated_headers, totals] = notes.skipped;
  return {{"columns", columns_of(notes, schema)},
          {"files", notes.files},
          {"skipped",
           {{"titles", titles},
            {"comments", comments},
            {"repeated_headers", repeated_headers},
            {"totals", totals}}},
          {"cautions", notes.cautions}};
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
          {"tolerance", json_of(options.tolerance)},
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
          {"members", json_of(report.model.members)},
          {"time", json_of(report.model.time)},
          {"correction", json_of(report.model.correction)},
          {"bounds", {report.model.bounds.lowest, report.model.bounds.highest}},
          {"observations", report.observations},
          {"candidates", json_of(report.candidates)},
          {"settings", settings_of(options)},
          {"holdout", json_of(options.holdout)},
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
          {"baselines", json_of(report.baselines)},
          {"season", report.baselines && report.baselines->seasonal ? Json(report.baselines->season)
                                                                    : Json()},
          {"by_gap", json_of(report.by_gap)}};
}

}  // namespace

std::string model_meta(const TrainReport& report) { return dump(outcome_of(report)); }

std::string to_json(const TrainReport& report, const std::filesystem::path& output) {
  Json json = outcome_of(report);
  json.update(reading_of(report.notes, report.schema));
  json["wild_values"] = json_of(report.wild_values);
  json["device_reason"] = report.device_reason.empty() ? Json() : Json(report.device_reason);
  json["resumed_at"] = report.resumed_at;
  const auto& seconds = report.seconds;
  json["seconds"] = {{"read", seconds.read},   {"prepare", seconds.prepare},
                     {"fit", seconds.fit},     {"correction", seconds.correction},
                     {"score", seconds.score}, {"refit", seconds.refit},
                     {"total", seconds.total}};
  json["sharing"] = json_of(report.teamwork);
  json["history"] = json_of(report.history);
  json["output"] = path_or_null(output);
  json["checkpoint"] = path_or_null(report.checkpoint);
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

std::string to_json(const Scores& scores) { return dump(json_of(scores)); }

std::string with_notes(const std::string& json, const Tensor& tensor) {
  Json object = Json::parse(json);
  object.update(reading_of(tensor.notes, tensor.schema));
  return dump(object);
}

}  // namespace tenfill
