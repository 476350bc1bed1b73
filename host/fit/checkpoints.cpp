#include "fit/checkpoints.hpp"

#include <algorithm>
#include <cmath>
#include <deque>

#include "fit/checkpoint_version_1.hpp"
#include "fit/set_stream.hpp"
#include "io/model_archive.hpp"
#include "runtime/collectives.hpp"
#include "tenfill/error.hpp"

namespace tenfill {
namespace {

constexpr ModelKind kKind = {.name = "checkpoint", .version = 2};
constexpr auto kSetNames = std::to_array<std::string_view>({"current", "previous", "best"});
constexpr std::string_view kFieldPrefix = "state/";
constexpr std::size_t kHistoryColumns = 6;
constexpr std::size_t kVerdictColumns = 7;

std::vector<double> to_table(const std::vector<HistoryPoint>& history) {
  std::vector<double> table;
  for (const HistoryPoint& point : history) {
    table.insert(table.end(),
                 {static_cast<double>(point.iteration), point.seconds, point.train_rmse,
                  point.valid_rmse.value_or(-1), point.lambda, point.momentum});
  }
  return table;
}

std::vector<HistoryPoint> read_history(const ModelReader& file) {
  const Array<double> table = file.read<double>("history", 2);
  const std::vector<double> maes = file.version() == 1
                                       ? valid_maes_of_version_1(file, table.shape[0])
                                       : file.read<double>("valid_mae", 1).items;
  if (table.shape[0] == 0 || table.shape[1] != kHistoryColumns || maes.size() != table.shape[0])
    throw Fault("the history is damaged");
  const auto if_known = [](double error) {
    return error < 0 ? std::nullopt : std::optional(error);
  };
  std::vector<HistoryPoint> history;
  for (const double mae : maes) {
    const double* row = &table.items[history.size() * kHistoryColumns];
    history.push_back({static_cast<std::size_t>(std::llround(row[0])), row[1], row[2],
                       if_known(row[3]), row[4], row[5], if_known(mae)});
  }
  return history;
}

std::vector<double> to_table(const std::vector<Verdict>& verdicts) {
  std::vector<double> table;
  const auto add = [&](auto... numbers) { (table.push_back(static_cast<double>(numbers)), ...); };
  for (const auto& [one, took_the_lead] : verdicts) {
    add(one.form, one.rank, one.solver, one.weights, one.iterations, one.valid_error,
        took_the_lead);
  }
  return table;
}

std::vector<Verdict> read_verdicts(const ModelReader& file) {
  const Array<double> table = file.version() == 1 ? search_of_version_1(file, kVerdictColumns)
                                                  : file.read<double>("search", 2);
  if (table.shape[1] != kVerdictColumns) throw Fault("the search is damaged");
  std::vector<Verdict> verdicts;
  for (std::size_t at = 0; at < table.items.size(); at += kVerdictColumns) {
    const auto whole = [&](std::size_t column) {
      return static_cast<std::size_t>(std::llround(table.items[at + column]));
    };
    verdicts.push_back({{static_cast<Form>(whole(0)), whole(1), static_cast<Solver>(whole(2)),
                         static_cast<Weights>(whole(3)), whole(4), table.items[at + 5]},
                        whole(6) != 0});
  }
  return verdicts;
}

Fields read_fields(const ModelReader& file, const Recipe& recipe) {
  if (file.version() == 1) return fields_of_version_1(file, recipe);
  Fields fields;
  for (const std::string& name : file.names()) {
    if (name.starts_with(kFieldPrefix))
      fields[name.substr(kFieldPrefix.size())] = file.read<std::uint64_t>(name, 1).items;
  }
  return fields;
}

/// Gives every rank the fields that rank 0 has.
Fields fields_for_all(Team& team, const Fields& own) {
  Fields fields;
  auto next = own.begin();
  for (std::size_t left = total(team, own.size()); left > 0; --left) {
    const auto [name, numbers] = team.leads() ? *next++ : Fields::value_type();
    const std::vector<char> letters = joined<char>(team, name);
    fields[{letters.begin(), letters.end()}] = joined<std::uint64_t>(team, numbers);
  }
  return fields;
}

std::uint64_t fingerprint_in(const ModelReader& file) {
  file.meta(kKind);
  return file.read<std::uint64_t>("fingerprint", 0).items[0];
}

std::filesystem::path path_for(const CheckpointOptions& options, std::uint64_t fingerprint) {
  std::filesystem::path path = options.path;
  if (options.automatic) path += fmt::format(".{:08x}.checkpoint", fingerprint >> 32);
  return path;
}

bool is_there(const std::filesystem::path& path) {
  std::error_code unreadable;
  return exists(path, unreadable);
}

}  // namespace

Checkpoints::Checkpoints(const FitContext& context, CheckpointOptions options, Shard shard,
                         const std::vector<std::uint64_t>& fingerprints)
    : options_(std::move(options)), on_warning_(context.on_warning), shard_(std::move(shard)) {
  if (options_.path.empty()) return;
  Team& team = context.team;
  fingerprint_ = fingerprints.front();
  const auto found = std::ranges::find_if(fingerprints, [&](std::uint64_t print) {
    return on_any_rank(team, team.leads() && is_there(path_for(options_, print)));
  });
  used_ = is_to_load_ = found != fingerprints.end();
  path_ = path_for(options_, used_ ? *found : fingerprint_);
  if (!used_) return;
  if (team.leads()) verdicts_ = open(fingerprints);
  verdicts_ = joined<Verdict>(team, verdicts_);
  is_of_version_1_ = on_any_rank(team, team.leads() && ModelReader(path_).version() == 1);
}

bool Checkpoints::exist(const Context& context, const CheckpointOptions& options,
                        std::uint64_t fingerprint) {
  const auto is_its_own = [&] {
    try {
      return fingerprint_in(ModelReader(path_for(options, fingerprint))) == fingerprint;
    } catch (const Fault&) {
      return false;
    }
  };
  return on_any_rank(context.team, context.team.leads() && is_its_own());
}

std::vector<Verdict> Checkpoints::open(const std::vector<std::uint64_t>& fingerprints) const try {
  const ModelReader file(path_);
  if (std::ranges::count(fingerprints, fingerprint_in(file)) == 0)
    throw Fault("it belongs to other data or settings");
  return read_verdicts(file);
} catch (const Fault& fault) {
  refuse(fault.what());
}

void Checkpoints::refuse(std::string_view cause) const {
  throw InputError(
      fmt::format("{}: cannot resume: {}. Remove the file, or name another with ⟦checkpoint⟧",
                  path_.string(), cause));
}

std::optional<Snapshot> Checkpoints::load(const Geometry& geometry, const Recipe& recipe) try {
  if (!std::exchange(is_to_load_, false)) return std::nullopt;
  Team& team = shard_.team();
  std::optional<ModelReader> file;
  Snapshot snapshot;
  if (team.leads()) {
    snapshot.history = read_history(file.emplace(path_));
    snapshot.fields = read_fields(*file, recipe);
  }
  snapshot.history = joined<HistoryPoint>(team, snapshot.history);
  snapshot.fields = fields_for_all(team, snapshot.fields);
  for (std::size_t n = 0; n < kSetNames.size(); ++n) {
    snapshot.sets[n] = scatter_set(
        shard_, geometry,
        file ? file->open_list<float>(kSetNames[n], shard_.whole(geometry).size()) : nullptr);
  }
  resumed_at_ = snapshot.history.back().iteration;
  return snapshot;
} catch (const Fault& fault) {
  refuse(fault.what());
}

bool Checkpoints::is_due(std::optional<StopReason> stop) const {
  if (path_.empty() || (stop && stop != StopReason::kInterrupted)) return false;
  const bool wanted_at_the_end = used_ || !options_.automatic;
  return of_first_rank(shard_.team(), since_saving_.seconds()) >= options_.seconds ||
         (stop && wanted_at_the_end);
}

void Checkpoints::save(const Snapshot& snapshot, const Geometry& geometry) {
  Team& team = shard_.team();
  ModelWriter writer;
  writer.add_one("fingerprint", fingerprint_);
  std::deque<SetStream> streams;
  for (std::size_t n = 0; n < kSetNames.size(); ++n) {
    SetStream& stream = streams.emplace_back(shard_, geometry, snapshot.sets[n]);
    writer.add_streamed<float>(kSetNames[n], {shard_.whole(geometry).size()},
                               [&] { return stream.next(); });
  }
  writer.add("history", {snapshot.history.size(), kHistoryColumns}, to_table(snapshot.history));
  std::vector<double> errors(snapshot.history.size());
  std::ranges::transform(snapshot.history, errors.begin(),
                         [](const HistoryPoint& point) { return point.valid_mae.value_or(-1); });
  writer.add("valid_mae", {errors.size()}, errors);
  for (const auto& [name, numbers] : snapshot.fields)
    writer.add(std::string(kFieldPrefix) + name, {numbers.size()}, numbers);
  writer.add("search", {verdicts_.size(), kVerdictColumns}, to_table(verdicts_));
  writer.add_meta(kKind, "{}");
  bool failed = false;
  try {
    if (team.leads()) writer.save(path_);
  } catch (const std::runtime_error& error) {
    failed = true;
    if (!std::exchange(warned_, true))
      on_warning_(fmt::format("{}; the fit goes on without a new checkpoint", error.what()));
  }
  for (SetStream& stream : streams) stream.drain();
  if (!on_any_rank(team, failed)) used_ = true;
  since_saving_.lap();
}

}  // namespace tenfill
