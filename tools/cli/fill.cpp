#include <fmt/format.h>

#include <memory>

#include "console.hpp"
#include "files.hpp"
#include "options.hpp"
#include "reading.hpp"
#include "results.hpp"
#include "tenfill/answers.hpp"

namespace tenfill::cli {
namespace {

struct FillArguments {
  std::filesystem::path model;
  std::vector<std::string> choices;
  std::filesystem::path data;
  std::filesystem::path output = "/dev/stdout";
  std::optional<double> level;
  Device device;
  ReadOptions read;
};

void run(const FillArguments& arguments) {
  const Paths inputs = {arguments.model, arguments.data};
  check_output(arguments.output, inputs);
  if (const auto labels = labels_file_for(arguments.output); !labels.empty())
    check_output(labels, FileKind::kTable, inputs);
  const Model model = load_model(arguments.model, arguments.read.threads);
  Labels slice = chosen_ids(model, arguments.choices).labels;
  for (std::size_t mode = 0; mode < slice.size(); ++mode) {
    if (slice[mode].empty()) slice[mode] = model.modes[mode].labels;
  }
  const bool with_data = !arguments.data.empty();
  const Tensor observed =
      with_data ? read_matching({&arguments.data, 1}, arguments.read, model) : Tensor();

  const FillReport report = fill({model, arguments.device}, slice, observed, arguments.output,
                                 arguments.read.threads, arguments.level);
  std::string message = fmt::format(
      "wrote {}, {}", counted(report.cells, "cell", "cells"),
      with_data || model.observations ? fmt::format("{} of them observed", grouped(report.observed))
                                      : "all predicted; --data keeps the observed values");
  tell_skipped(observed.notes);
  if (!report.labels_file.empty()) message += "; the ids are in " + report.labels_file.string();
  tell(message);
  if (report.unknown > 0) {
    tell(fmt::format(
        "{} lay in a row or a column without any value, and so rest on the others alone",
        counted(report.unknown, "gap", "gaps")));
  }
  if (arguments.choices.empty() && report.left_out > 0) {
    tell(fmt::format("left out {} with an id that the model lacks; train --from takes them in",
                     counted(report.left_out, "entry", "entries")));
  }
}

}  // namespace

Command fill_command() {
  const auto arguments = std::make_shared<FillArguments>();
  return {.name = "fill",
          .summary = "Write the table or tensor without its gaps, or a slice",
          .example = "tenfill fill model.npz user=ann --data log.csv -o ann.csv",
          .options = with_read_options(
              {{"MODEL", "", "A model that train saved", set_path(arguments->model)},
               choices_option(arguments->choices, "The ids of a slice [all]"),
               {"--data", "FILE", "Values to keep, beside those that the model holds",
                set_path(arguments->data)},
               {"-o,--output", "FILE", ".csv, .tsv, .tns or .npy, and .gz [CSV to the output]",
                set_output(arguments->output)},
               interval_option(arguments->level),
               device_option(arguments->device)},
              arguments->read, /*with_bin=*/false),
          .run = [arguments] { run(*arguments); }};
}

}  // namespace tenfill::cli
