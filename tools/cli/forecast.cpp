#include <memory>

#include "answers_table.hpp"
#include "options.hpp"
#include "tenfill/io.hpp"

namespace tenfill::cli {
namespace {

struct ForecastArguments {
  std::filesystem::path model;
  std::size_t steps = 1;
  std::optional<double> level;
  int threads = 0;
};

void run(const ForecastArguments& arguments) {
  const Model model = load_model(arguments.model, arguments.threads);
  print_answers(model.schema, forecast(model, arguments.steps, arguments.level, arguments.threads),
                {.has_known = false, .has_intervals = arguments.level.has_value()});
}

}  // namespace

Command forecast_command() {
  const auto arguments = std::make_shared<ForecastArguments>();
  return {.name = "forecast",
          .summary = "Print every series' values for the next slices, as CSV",
          .example = "tenfill forecast model.npz --steps 24 --interval 0.9 > tomorrow.csv",
          .options = {{"MODEL", "", "A model that train saved", set_path(arguments->model)},
                      {"--steps", "N", "How many slices [1]", set_count(arguments->steps)},
                      interval_option(arguments->level),
                      threads_option(arguments->threads)},
          .run = [arguments] { run(*arguments); }};
}

}  // namespace tenfill::cli
