#include "tenfill/train.hpp"

#include <fmt/format.h>

#include <chrono>
#include <cmath>
#include <memory>
#include <utility>

#include "command.hpp"
#include "console.hpp"
#include "files.hpp"
#include "interrupt.hpp"
#include "options.hpp"
#include "reading.hpp"
#include "results.hpp"
#include "tenfill/devices.hpp"
#include "tenfill/error.hpp"
#include "tenfill/io.hpp"

namespace tenfill::cli {
namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;

/// Where the validation or the test entries come from.
struct Part {
  fs::path file;  ///< Empty if they are split off the data, or if there are none.
  bool none = false;
  double share = HeldOut{}.share;
};

struct TrainArguments {
  Paths data;
  fs::path output;  ///< Empty for a new file in the current folder.
  Part valid;
  Part test;
  fs::path start;
  fs::path report;
  ReadOptions read;
  bool json = false;
  TrainOptions options;
};

Setter set_part(Part& part) {
  return [&part](const std::string& text) {
    part.none = text == "none";
    if (!part.none) set_path(part.file)(text);
  };
}

Setter set_split(Part& valid, Part& test) {
  return [&valid, &test](const std::string& text) {
    const auto parts = split(text, '/');
    if (parts.size() != 3) throw InputError("expected three numbers, as in 80/10/10");
    const std::array shares = {parse_amount(parts[0]), parse_amount(parts[1]),
                               parse_amount(parts[2])};
    const double sum = shares[0] + shares[1] + shares[2];
    if (shares[0] == 0) throw InputError("the training share must be above 0");
    if (!std::isfinite(sum)) throw InputError("the shares are too large");
    valid.share = shares[1] / sum;
    test.share = shares[2] / sum;
  };
}

Setter set_bounds(std::optional<Bounds>& bounds) {
  return [&bounds](const std::string& text) {
    const std::vector<std::string_view> ends = split(text, ',');
    if (ends.size() != 2) throw InputError("expected two numbers, as in 1,5");
    bounds.emplace();
    if (!ends[0].empty() && ends[0] != "-inf") bounds->lowest = parse_number(ends[0]);
    if (!ends[1].empty() && ends[1] != "inf") bounds->highest = parse_number(ends[1]);
  };
}

Setter set_rank(TrainOptions& options) {
  return [&options](const std::string& text) {
    options.chooses_rank = text == "auto";
    if (!options.chooses_rank) options.rank = parse_count(text);
  };
}

HeldOut read_part(const Part& part, const ReadOptions& options, Team& team) {
  if (part.file.empty()) return {.share = part.none ? 0 : part.share};
  Tensor given = read_tensor(part.file, options, team);
  tell_skipped(given.notes);
  return {.share = 0, .given = std::move(given)};
}

std::string progress_text(const HistoryPoint& point) {
  return fmt::format(
      "Iteration {}, {:.1f} s: RMSE {:#.5g} training{}", point.iteration, point.seconds,
      point.train_rmse,
      point.valid_rmse ? fmt::format(", {:#.5g} validation", *point.valid_rmse) : "");
}

/// The saved model's shape is a given, so options that contradict it are mistakes.
Model load_start(const TrainArguments& arguments) {
  Model model = load_model(arguments.start, arguments.read.threads);
  const TrainOptions& options = arguments.options;
  const Factors& factors = model.members.front().factors;
  const std::size_t rank = factors.term_rank();
  if (rank > 0 && (options.rank.value_or(rank) != rank || (!options.bias && factors.has_biases()) ||
                   (options.form != Form::kAuto && options.form != factors.form()))) {
    throw InputError(fmt::format(
        "{}: a model that is continued keeps its rank, {}, its biases and its terms, {}",
        arguments.start.string(), rank, name_of(factors.form())));
  }
  return model;
}

TrainingData read_data(const TrainArguments& arguments, Team& team) {
  TrainingData data;
  ReadOptions read = arguments.read;
  if (!arguments.start.empty()) read.like = data.start.emplace(load_start(arguments)).schema;
  data.tensor = read_tensor(arguments.data, read, team);
  // Names carry over to the other files through the schema, wherever those have the columns.
  const Schema& schema = data.tensor.schema;
  if (schema.has_names() && !schema.is_wide()) {
    read.columns.clear();
    read.time.clear();
  }
  // A held-out file of a wide table may be long, and then its header shows that.
  if (schema.is_wide() && read.columns.empty() && data.tensor.wide_text.has_header) {
    read.is_wide = false;
    read.time.clear();
  }
  if (!read.like || schema.has_names()) read.like = schema;
  data.valid = read_part(arguments.valid, read, team);
  data.test = read_part(arguments.test, read, team);
  return data;
}

TrainOptions options_of(const TrainArguments& arguments) {
  TrainOptions options = arguments.options;
  options.threads = arguments.read.threads;
  options.diagnose = !arguments.report.empty();
  if (options.checkpoint.path.empty()) {
    const bool beside_output =
        !arguments.output.empty() && !arguments.output.string().starts_with("/dev/");
    options.checkpoint.path = beside_output ? arguments.output : model_stem(arguments.data.front());
    options.checkpoint.automatic = true;
  }
  return options;
}

/// Returns the model's path.
fs::path save(const TrainArguments& arguments, TrainResult& result, Team& team) {
  const bool is_cut_short = result.report.stop_reason == StopReason::kInterrupted;
  const fs::path& data = arguments.data.front();
  fs::path output = save_trained(result.model, arguments.output, data, is_cut_short, team);
  if (!team.leads()) return {};
  if (fs::path& checkpoint = result.report.checkpoint; !checkpoint.empty() && !is_cut_short)
    fs::remove(std::exchange(checkpoint, {}));
  if (arguments.report.empty()) return output;
  if (is_cut_short && would_replace_a_file(arguments.report)) {
    tell(fmt::format("{} stays as it was, since the fit was interrupted",
                     arguments.report.string()));
  } else {
    write_file(to_html(result, data.filename().string()), arguments.report);
  }
  return output;
}

TrainOutcome train_and_save(const TrainArguments& arguments, TrainOptions options, Team& team) {
  const auto start = Clock::now();
  ProgressLine progress;
  progress.show("Reading " + arguments.data.front().string());
  const std::jthread gpu_start =
      start_device(options.device, options.path, likely_entries(arguments.data), team);
  TrainingData data = read_data(arguments, team);
  TrainOutcome outcome{.wanted_split = data.valid.share > 0 || data.test.share > 0};
  const double read_seconds = seconds_since(start);

  catch_interrupts();
  progress.show("Preparing");
  options.interrupted = interrupted;
  options.on_warning = tell;
  options.on_candidate = [&progress](const Candidate& candidate) {
    progress.show("Trying " + describe(candidate));
  };
  options.on_progress = [&progress](const HistoryPoint& point) {
    if (progress.due()) progress.show(progress_text(point));
  };
  TrainResult result = train(std::move(data), options, team);

  if (result.report.stop_reason == StopReason::kInterrupted) note_cut_short();
  outcome.output = save(arguments, result, team);
  outcome.report = std::move(result.report);
  outcome.report.seconds.read = read_seconds;
  outcome.report.seconds.total = seconds_since(start);
  return outcome;
}

void check_files(const TrainArguments& arguments) {
  const fs::path& valid = arguments.valid.file;
  const fs::path& test = arguments.test.file;
  check_training_files(arguments.output, FileKind::kTensorModel, arguments.data, {valid, test});
  const fs::path& checkpoint = arguments.options.checkpoint.path;
  check_distinct({arguments.output, arguments.report, checkpoint});
  Paths inputs = arguments.data;
  inputs.insert(inputs.end(), {valid, test, arguments.start});
  if (!arguments.report.empty()) check_output(arguments.report, FileKind::kReport, inputs);
  if (!checkpoint.empty()) check_output(checkpoint, inputs);
  for (const fs::path& file : {valid, test}) {
    if (std::error_code error; !file.empty() && file != "-" && !exists(file, error)) {
      throw InputError(file.string() + ": No such file or directory");
    }
  }
}

void run(TrainArguments arguments, Team& team) {
  if (arguments.read.threads == 0) arguments.read.threads = team.seat().cores;
  const TrainOptions options = options_of(arguments);
  validate(options);
  validate(arguments.read);
  if (team.leads()) check_files(arguments);
  const TrainOutcome outcome = train_and_save(arguments, options, team);
  print(arguments.json ? to_json(outcome.report, outcome.output) + '\n' : train_summary(outcome));
}

std::vector<Option> options_for(TrainArguments& arguments) {
  TrainOptions& options = arguments.options;
  const double held_out = 100 * HeldOut{}.share;
  return with_read_options(
      {data_option(arguments.data, "Tables, a folder of them, or an array; - is the input"),
       {"-o,--output", "FILE", "The model to write [a new file named after DATA]",
        set_output_file(arguments.output)},
       {"--report", "FILE", "An HTML page on how good the filled values are",
        set_output_file(arguments.report)},
       {"--from", "MODEL", "Add DATA to a saved model, and go on from it",
        set_path(arguments.start)},
       rare({"--factors-only", "", "Leave the data out of the model's file",
             set_flag(options.factors_only, true)}),
       rare({"--bounds", "LO,HI", "Of the predictions; leave one empty for none [from DATA]",
             set_bounds(options.bounds)}),
       rare({"--valid", "FILE|none", "Entries that tune and stop the fit [split off DATA]",
             set_part(arguments.valid)}),
       {"--test", "FILE|none", "Entries that are only scored [split off DATA]",
        set_part(arguments.test)},
       {"--holdout", "KIND", "Split off gaps, cells, pairs, runs or future [gaps]",
        set_enum(options.holdout)},
       rare({"--run-length", "N", "Slices of a run [a twentieth] or the future [a tenth]",
             set_count(options.run_length)}),
       rare({"--split", "A/B/C",
             fmt::format("Training, validation and test shares [{:g}/{:g}/{:g}]",
                         100 - 2 * held_out, held_out, held_out),
             set_split(arguments.valid, arguments.test)}),
       rare({"--no-refit", "", "Do not train on split-off entries after scoring",
             set_flag(options.refit, false)}),
       rare({"--preset", "NAME", "One of the paper's models, m1 to m5", set_enum(options.preset)}),
       rare({"--model", "NAME", "auto, pairwise, cp or full [auto]", set_enum(options.form)}),
       rare({"--rank", "N",
             fmt::format("Of each term, or auto [chosen; {} for a given model]", kDefaultRank),
             set_rank(options)}),
       rare({"--no-bias", "", "Leave out the biases", set_flag(options.bias, false)}),
       rare({"--loss", "NAME", "squared or absolute [squared]", set_enum(options.loss)}),
       rare({"--weights", "NAME", "Of the entries: auto, equal or level [auto]",
             set_enum(options.weights)}),
       rare({"--solver", "NAME", "auto, als, bayes, nag, mu or sgd [auto]",
             set_enum(options.solver)}),
       rare({"--extrapolation", "NAME", "geometric, clipped, velocity or projected [auto]",
             set_enum(options.extrapolation)}),
       rare({"--lambda", "X", "Regularisation [searched]", set_amount(options.lambda)}),
       rare({"--momentum", "X", "Momentum of nag or als [searched]", set_amount(options.momentum)}),
       rare({"--particles", "N", "Size of the search's swarm [set by the solver]",
             set_count(options.particles)}),
       rare({"--max-iters", "N", fmt::format("Most iterations [{}]", options.max_iterations),
             set_count(options.max_iterations)}),
       rare({"--tol", "X",
             fmt::format("Stop at a smaller relative gain; 0 never [{}]", kDefaultTolerance),
             set_amount(options.tolerance)}),
       rare(
           {"--max-seconds", "S", "Time limit of the fit [none]", set_amount(options.max_seconds)}),
       rare({"--checkpoint", "FILE", "Where to save and resume [beside the model]",
             set_output_file(options.checkpoint.path)}),
       rare({"--checkpoint-seconds", "S",
             fmt::format("Time between checkpoints [{}]", options.checkpoint.seconds),
             set_amount(options.checkpoint.seconds)}),
       device_option(options.device),
       rare({"--path", "NAME", fmt::format("auto, tables or entries [{}]", name_of(options.path)),
             set_enum(options.path)}),
       rare({"--seed", "N", fmt::format("Decides the split and the start [{}]", options.seed),
             set_count(options.seed)}),
       json_option(arguments.json)},
      arguments.read, /*with_bin=*/true);
}

}  // namespace

Command train_command(Team& team) {
  const auto arguments = std::make_shared<TrainArguments>();
  return {.name = "train",
          .summary = "Fit a model, and score it on held-out entries",
          .example = "tenfill train log.csv --columns user,service,time,ms --bin 1h",
          .options = options_for(*arguments),
          .run = [arguments, &team] { run(*arguments, team); }};
}

}  // namespace tenfill::cli
