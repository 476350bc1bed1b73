#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <memory>

#include "command.hpp"
#include "console.hpp"
#include "files.hpp"
#include "interrupt.hpp"
#include "options.hpp"
#include "results.hpp"
#include "tenfill/error.hpp"
#include "tenfill/hinge.hpp"

namespace tenfill::cli {
namespace {

struct HingeArguments {
  std::filesystem::path data;
  std::filesystem::path output;  ///< Empty for a new file in the current folder.
  std::filesystem::path test;
  std::optional<int> shift;
  std::string encoding;
  bool json = false;
  hinge::Options options;
};

hinge::Examples read_test(const HingeArguments& arguments, const hinge::Examples& data) {
  hinge::Examples test = read_libsvm(arguments.test, hinge::Labels::kAny, arguments.options.threads,
                                     arguments.encoding);
  // The model is not there yet, but its numbering is that of the data.
  const hinge::Model numbering = {.meta =
                                      fmt::format(R"({{"first_feature": {}, "last_feature": {}}})",
                                                  data.features.front(), data.features.back())};
  align_rows(numbering, test, arguments.shift, arguments.test);
  const auto [smaller, larger] = std::ranges::minmax(data.labels);
  for (std::size_t row = 0; row < test.labels.size(); ++row) {
    if (test.labels[row] == smaller || test.labels[row] == larger) continue;
    throw InputError(fmt::format("{}: row {} is labelled neither {} nor {}, the classes of {}",
                                 arguments.test.string(), row + 1, smaller, larger,
                                 arguments.data.string()));
  }
  return test;
}

std::string progress_text(const hinge::Progress& progress) {
  return fmt::format("{} {:g}, step {}: loss {:.6f}, bound {:.6f}",
                     progress.choosing_radius ? "Trying radius" : "Radius", progress.radius,
                     grouped(progress.steps), progress.objective, progress.lower_bound);
}

HingeOutcome train_and_save(const HingeArguments& arguments) {
  const auto start = std::chrono::steady_clock::now();
  hinge::Options options = arguments.options;
  ProgressLine progress;
  progress.show("Reading " + arguments.data.string());
  const hinge::Examples data =
      read_libsvm(arguments.data, hinge::Labels::kTwoClasses, options.threads, arguments.encoding);
  const hinge::Examples test =
      arguments.test.empty() ? hinge::Examples() : read_test(arguments, data);
  const double read_seconds = seconds_since(start);

  catch_interrupts();
  options.interrupted = interrupted;
  options.on_progress = [&progress](const hinge::Progress& point) {
    if (progress.due()) progress.show(progress_text(point));
  };
  const hinge::Result result = train(data, options);

  const bool is_cut_short = interrupted();
  if (is_cut_short) note_cut_short();
  HingeOutcome outcome = {
      .report = result.report,
      .output = save_trained(result.model, arguments.output, arguments.data, is_cut_short)};
  if (!arguments.test.empty()) outcome.test = evaluate(result.model, test, options.threads);
  outcome.report.seconds.read = read_seconds;
  outcome.report.seconds.total = seconds_since(start);
  return outcome;
}

void run(const HingeArguments& arguments) {
  validate(arguments.options);
  check_training_files(arguments.output, FileKind::kHingeModel, {arguments.data}, {arguments.test});
  const HingeOutcome outcome = train_and_save(arguments);
  print(arguments.json
            ? to_json(arguments.options, outcome.report, outcome.test, outcome.output) + '\n'
            : hinge_summary(arguments.options, outcome));
  if (arguments.json && !outcome.report.certified) {
    tell(fmt::format("the model is not certified: it may be up to {:.3g} above the optimum",
                     outcome.report.objective - outcome.report.lower_bound));
  }
}

}  // namespace

Command hinge_train_command() {
  const auto arguments = std::make_shared<HingeArguments>();
  hinge::Options& options = arguments->options;
  return {
      .name = "hinge train",
      .summary = "Fit a sparse linear classifier, with a certificate",
      .example = "tenfill hinge train a9a --test a9a.t -o model.npz",
      .options = {{"DATA", "", "A LIBSVM file with two classes, plain or packed",
                   set_path(arguments->data)},
                  {"-o,--output", "FILE", "The model to write [a new file named after DATA]",
                   set_output_file(arguments->output)},
                  {"--test", "FILE", "Rows that are only scored", set_path(arguments->test)},
                  radius_option(options.radius),
                  {"--gap", "X",
                   fmt::format("Stop this near the optimum, with proof [{}]", options.gap),
                   set_amount(options.gap)},
                  {"--method", "NAME", "ahb, or a baseline such as adam or psg [ahb]",
                   set_enum(options.method)},
                  {"--alpha", "X", "Step size [set for each feature]", set_amount(options.alpha)},
                  batch_option(options.batch),
                  {"--steps", "N", "Most steps; with --alpha, exactly these, unpruned",
                   set_count(options.steps)},
                  shift_option(arguments->shift),
                  encoding_option(arguments->encoding),
                  threads_option(options.threads),
                  {"--seed", "N", "Decides the order of the rows [0]", set_count(options.seed)},
                  json_option(arguments->json)},
      .run = [arguments] { run(*arguments); }};
}

}  // namespace tenfill::cli
