#include <fmt/format.h>

#include <memory>

#include "answers_table.hpp"
#include "command.hpp"
#include "console.hpp"
#include "options.hpp"
#include "reading.hpp"
#include "results.hpp"
#include "tenfill/io.hpp"

namespace tenfill::cli {
namespace {

struct PredictArguments {
  std::filesystem::path model;
  std::filesystem::path queries;
  std::optional<double> level;
  Device device;
  ReadOptions read;
};

void run(const PredictArguments& arguments) {
  const Model model = load_model_for_predictions(arguments.model, arguments.read.threads);
  Queries queries = read_queries(arguments.queries, matching(arguments.read, model));
  tell_skipped(queries.notes);
  const Answers answers = answer({model, arguments.device}, std::move(queries), arguments.level,
                                 arguments.read.threads);
  print_answers(model.schema, answers, {.has_intervals = arguments.level.has_value()});
  if (answers.unknown != 0) {
    tell(fmt::format("{} of {} had an unknown id, which takes its mode's mean row{}",
                     grouped(answers.unknown), counted(answers.cells.size(), "query", "queries"),
                     model.timeline ? "; a time between trained ones is interpolated" : ""));
  }
}

}  // namespace

Command predict_command() {
  const auto arguments = std::make_shared<PredictArguments>();
  return {.name = "predict",
          .summary = "Print a model's values for a list of cells, as CSV",
          .example = "tenfill predict model.npz cells.txt > predictions.csv",
          .options = with_read_options(
              {{"MODEL", "", "A model that train saved", set_path(arguments->model)},
               {"QUERIES", "", "A table of ids; a header matches by name",
                set_path(arguments->queries)},
               interval_option(arguments->level),
               device_option(arguments->device)},
              arguments->read, /*with_bin=*/false),
          .run = [arguments] { run(*arguments); }};
}

}  // namespace tenfill::cli
