#include <fmt/compile.h>
#include <fmt/format.h>

#include <algorithm>
#include <memory>

#include "command.hpp"
#include "console.hpp"
#include "options.hpp"
#include "reading.hpp"
#include "results.hpp"
#include "tenfill/io.hpp"
#include "tenfill/text.hpp"

namespace tenfill::cli {
namespace {

struct PredictArguments {
  std::filesystem::path model;
  std::filesystem::path queries;
  ReadOptions read;
};

/// Each value has the fewest digits that read back to the same float.
void print_csv(const Queries& queries, const std::vector<Prediction>& predictions) {
  Labels fields = queries.labels;
  for (auto& mode : fields) std::ranges::transform(mode, mode.begin(), csv_field);

  constexpr std::size_t kRowsPerWrite = 1 << 13;
  fmt::memory_buffer text;
  for (std::size_t n = 0; n < predictions.size(); ++n) {
    for (std::size_t mode = 0; mode < fields.size(); ++mode) {
      text.append(fields[mode][queries.cells[n][mode]]);
      text.push_back(',');
    }
    fmt::format_to(fmt::appender(text), FMT_COMPILE("{},{}\n"), predictions[n].value,
                   predictions[n].known);
    if ((n + 1) % kRowsPerWrite == 0 || n + 1 == predictions.size()) {
      print({text.data(), text.size()});
      text.clear();
    }
  }
}

void run(const PredictArguments& arguments) {
  const Model model = load_model_for_predictions(arguments.model);
  const Queries queries = read_queries(arguments.queries, matching(arguments.read, model));
  tell_skipped(queries.notes);
  const std::vector<Prediction> predictions = predict(model, queries, arguments.read.threads);
  print(csv_header(model));
  print_csv(queries, predictions);

  const auto unknown = std::count_if(predictions.begin(), predictions.end(),
                                     [](Prediction prediction) { return !prediction.known; });
  if (unknown != 0) {
    tell(fmt::format("{} of {} had an unknown id, which takes its mode's mean row{}",
                     grouped(unknown), counted(predictions.size(), "query", "queries"),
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
                set_path(arguments->queries)}},
              arguments->read, /*with_bin=*/false),
          .run = [arguments] { run(*arguments); }};
}

}  // namespace tenfill::cli
