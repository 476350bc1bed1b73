#include <memory>

#include "answers_table.hpp"
#include "options.hpp"
#include "reading.hpp"
#include "results.hpp"

namespace tenfill::cli {
namespace {

struct AnomalyArguments {
  std::filesystem::path model;
  std::vector<std::filesystem::path> data;
  std::size_t count = AnomalyOptions().count;
  std::optional<double> level;
  Device device;
  ReadOptions read;
};

Anomalies find(const AnomalyArguments& arguments, const Model& model) {
  const AnomalyOptions options = {arguments.count, arguments.level.value_or(AnomalyOptions().level),
                                  arguments.read.threads};
  if (arguments.data.empty()) return anomalies({model, arguments.device}, options);
  // A value such as -1 or 9999 is just what is being looked for.
  ReadOptions read = arguments.read;
  read.is_signed = true;
  const Tensor tensor = read_matching(arguments.data, read, model);
  tell_skipped(tensor.notes);
  return anomalies({model, arguments.device}, tensor, options);
}

void run(const AnomalyArguments& arguments) {
  const Model model = load_model(arguments.model, arguments.read.threads);
  const auto [expected, values, scores] = find(arguments, model);
  const std::string& value_name = model.schema.value_name;
  print_answers(model.schema, expected,
                {.has_known = false,
                 .has_intervals = true,
                 .first = {value_name.empty() ? std::string_view("value") : value_name, values},
                 .last = {"score", scores}});
}

}  // namespace

Command anomalies_command() {
  const auto arguments = std::make_shared<AnomalyArguments>();
  Option data = data_option(arguments->data, "Entries to judge [those that the model holds]");
  data.required = false;
  return {.name = "anomalies",
          .summary = "Print the values that are the least expected, as CSV",
          .example = "tenfill anomalies model.npz -k 50",
          .options = with_read_options(
              {{"MODEL", "", "A model that train saved", set_path(arguments->model)},
               data,
               {"-k,--count", "N", "How many to list [20]", set_count(arguments->count)},
               interval_option(arguments->level, "Of the columns lower and upper [0.9]"),
               device_option(arguments->device)},
              arguments->read, /*with_bin=*/false),
          .run = [arguments] { run(*arguments); }};
}

}  // namespace tenfill::cli
