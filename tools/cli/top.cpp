#include <fmt/format.h>

#include <algorithm>
#include <memory>

#include "console.hpp"
#include "options.hpp"
#include "reading.hpp"
#include "results.hpp"
#include "tenfill/answers.hpp"
#include "tenfill/error.hpp"
#include "tenfill/text.hpp"

namespace tenfill::cli {
namespace {

struct TopArguments {
  std::filesystem::path model;
  std::vector<std::string> choices;
  std::size_t count = 10;
  bool highest = false;
  bool json = false;
};

void run(const TopArguments& arguments) {
  const Model model = load_model_for_predictions(arguments.model);
  const Schema schema = model.schema;
  Labels slice = chosen_ids(model, arguments.choices);
  const auto has_one = [](const std::vector<std::string>& ids) { return ids.size() == 1; };
  if (std::ranges::count_if(slice, has_one) != std::ssize(slice) - 1) {
    throw InputError(fmt::format("fix one id in all but one of {}, as in {}={}",
                                 listed(schema.names(slice.size())), schema.name(0),
                                 model.modes[0].labels.front()));
  }
  const auto mode =
      static_cast<std::size_t>(std::ranges::find_if_not(slice, has_one) - slice.begin());
  if (slice[mode].empty()) slice[mode] = model.modes[mode].labels;

  const std::vector<RankedCell> cells = top(model, slice, mode, arguments.count, arguments.highest);
  if (arguments.json) {
    print(top_json(schema, slice, cells));
    return;
  }
  std::string text = csv_header(model);
  for (const auto& [cell, prediction] : cells) {
    for (std::size_t n = 0; n < slice.size(); ++n) text += csv_field(slice[n][cell[n]]) + ',';
    text += fmt::format("{},{}\n", prediction.value, prediction.known);
  }
  print(text);
}

}  // namespace

Command top_command() {
  const auto arguments = std::make_shared<TopArguments>();
  return {.name = "top",
          .summary = "Rank the ids of one mode, with the others fixed",
          .example = "tenfill top model.npz user=ann time=latest -k 5",
          .options = {{"MODEL", "", "A model that train saved", set_path(arguments->model)},
                      choices_option(arguments->choices, "The ids to fix, and any to rank alone"),
                      {"-k,--count", "N", "How many to list [10]", set_count(arguments->count)},
                      {"--highest", "", "List the highest values, not the lowest",
                       set_flag(arguments->highest, true)},
                      json_option(arguments->json)},
          .run = [arguments] { run(*arguments); }};
}

}  // namespace tenfill::cli
