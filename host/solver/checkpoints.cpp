#include "solver/checkpoints.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cmath>

#include "data/random.hpp"
#include "io/model_archive.hpp"
#include "solver/steering.hpp"
#include "tenfill/error.hpp"
#include "tenfill/io.hpp"

namespace tenfill {
namespace {

constexpr ModelKind kKind = {.name = "checkpoint", .version = 1};
constexpr auto kSetNames = std::to_array<std::string_view>({"current", "previous", "best"});
constexpr std::size_t kHistoryColumns = 6;

/// A sum, so that neither the order nor the threads matter.
std::uint64_t hash_entries(std::span<const Entry> entries, int threads) {
  constexpr std::size_t kGrain = 1 << 16;
  std::atomic<std::uint64_t> total = 0;
  parallel_ranges(entries.size(), kGrain, threads, [&](std::size_t begin, std::size_t end) {
    std::uint64_t sum = 0;
    for (const Entry& entry : entries.subspan(begin, end - begin)) {
      const auto halves = std::bit_cast<std::array<std::uint64_t, 2>>(entry);
      sum += mix(halves[0] * kGoldenRatio + halves[1]);
    }
    total += sum;
  });
  return total;
}

std::uint64_t fingerprint_of(const Problem& problem, const TrainOptions& options,
                             std::span<const float> start) {
  const Geometry& geometry = problem.geometry;
  std::string settings = fmt::format(
      "{} {} {} {} {} {} {} {} {} {}", static_cast<int>(options.solver),
      static_cast<int>(options.extrapolation.value_or(Extrapolation::kGeometric)), geometry.rank,
      geometry.bias, options.lambda.value_or(-1), options.momentum.value_or(-1),
      most_trials(options), options.max_iterations, options.tolerance, options.seed);
  if (!problem.is_plain())
    settings += fmt::format(" {} {}", geometry.cp_rank, static_cast<int>(problem.weighting));
  std::uint64_t print = hash(hash_entries(problem.train, options.threads), settings);
  print = hash(print, hash_entries(problem.valid, options.threads));
  for (const std::size_t rows : geometry.shape) print = hash(print, rows);
  for (const float value : start) print = hash(print, std::bit_cast<std::uint32_t>(value));
  return print;
}

std::vector<double> to_table(const std::vector<HistoryPoint>& history) {
  std::vector<double> table;
  for (const HistoryPoint& point : history) {
    table.insert(table.end(),
                 {static_cast<double>(point.iteration), point.seconds, point.train_rmse,
                  point.valid_rmse.value_or(-1), point.lambda, point.momentum});
  }
  return table;
}

std::vector<HistoryPoint> to_history(const Array<double>& table) {
  if (table.shape[0] == 0 || table.shape[1] != kHistoryColumns)
    throw Fault("the history is damaged");
  std::vector<HistoryPoint> history;
  for (std::size_t at = 0; at < table.items.size(); at += kHistoryColumns) {
    const double* row = &table.items[at];
    history.push_back({static_cast<std::size_t>(std::llround(row[0])), row[1], row[2],
                       row[3] < 0 ? std::nullopt : std::optional(row[3]), row[4], row[5]});
  }
  return history;
}

}  // namespace

Checkpoints::Checkpoints(const Problem& problem, const TrainOptions& options,
                         std::span<const float> start)
    : options_(options), set_size_(problem.geometry.size()), path_(options.checkpoint.path) {
  if (path_.empty()) return;
  fingerprint_ = fingerprint_of(problem, options, start);
  if (options.checkpoint.automatic) path_ += fmt::format(".{:08x}.checkpoint", fingerprint_ >> 32);
}

std::optional<Snapshot> Checkpoints::load() try {
  if (std::error_code unreadable; path_.empty() || !exists(path_, unreadable)) return std::nullopt;
  const ModelReader file(path_);
  file.meta(kKind);
  if (file.read<std::uint64_t>("fingerprint", 0).items[0] != fingerprint_) {
    throw Fault("it belongs to other data or settings");
  }
  Snapshot snapshot = {.history = to_history(file.read<double>("history", 2)),
                       .words = file.read<std::uint64_t>("state", 1).items};
  for (std::size_t n = 0; n < kSetNames.size(); ++n) {
    const std::vector<float> values = file.read<float>(kSetNames[n], 1).items;
    if (values.size() != set_size_) throw Fault("its parameters have another size");
    snapshot.sets[n].assign(values.begin(), values.end());
  }
  if (file.has("valid_mae")) {
    const std::vector<double> errors = file.read<double>("valid_mae", 1).items;
    if (errors.size() != snapshot.history.size()) throw Fault("the history is damaged");
    for (std::size_t n = 0; n < errors.size(); ++n) {
      if (errors[n] >= 0) snapshot.history[n].valid_mae = errors[n];
    }
  }
  used_ = true;
  return snapshot;
} catch (const Fault& fault) {
  throw InputError(
      fmt::format("{}: cannot resume: {}. Remove the file, or name another with --checkpoint",
                  path_.string(), fault.what()));
}

bool Checkpoints::is_due(std::optional<StopReason> stop) const {
  if (path_.empty() || (stop && stop != StopReason::kInterrupted)) return false;
  const bool wanted_at_the_end = used_ || !options_.checkpoint.automatic;
  return since_saving_.seconds() >= options_.checkpoint.seconds || (stop && wanted_at_the_end);
}

void Checkpoints::save(const Snapshot& snapshot) {
  ModelWriter writer;
  writer.add("fingerprint", {}, std::vector{fingerprint_});
  for (std::size_t n = 0; n < kSetNames.size(); ++n) {
    writer.add(kSetNames[n], {set_size_},
               std::vector(snapshot.sets[n].begin(), snapshot.sets[n].end()));
  }
  writer.add("history", {snapshot.history.size(), kHistoryColumns}, to_table(snapshot.history));
  std::vector<double> errors(snapshot.history.size());
  std::ranges::transform(snapshot.history, errors.begin(),
                         [](const HistoryPoint& point) { return point.valid_mae.value_or(-1); });
  writer.add("valid_mae", {errors.size()}, errors);
  writer.add("state", {snapshot.words.size()}, snapshot.words);
  try {
    write_file(writer.finish(kKind, "{}"), path_);
    used_ = true;
  } catch (const std::runtime_error& error) {
    if (options_.on_warning && !std::exchange(warned_, true)) {
      options_.on_warning(
          fmt::format("{}; the fit goes on without a new checkpoint", error.what()));
    }
  }
  since_saving_.lap();
}

}  // namespace tenfill
