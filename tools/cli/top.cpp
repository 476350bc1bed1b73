#include <fmt/format.h>

#include <memory>

#include "answers_table.hpp"
#include "console.hpp"
#include "options.hpp"
#include "reading.hpp"
#include "results.hpp"
#include "tenfill/answers.hpp"
#include "tenfill/error.hpp"

namespace tenfill::cli {
namespace {

struct TopArguments {
  std::filesystem::path model;
  std::vector<std::string> choices;
  RankOptions options;
  bool json = false;
};

void run(const TopArguments& arguments) {
  const Model model = arguments.options.only_unseen
                          ? load_model(arguments.model, arguments.options.threads)
                          : load_model_for_predictions(arguments.model, arguments.options.threads);
  const Schema& schema = model.schema;
  auto [slice, is_each] = chosen_ids(model, arguments.choices);
  std::vector<std::size_t> free;
  for (std::size_t mode = 0; mode < slice.size(); ++mode) {
    if (slice[mode].size() != 1 && !is_each[mode]) free.push_back(mode);
  }
  if (free.size() != 1) {
    throw InputError(fmt::format("fix one id in all but one of {}, as in {}={} or {}=each",
                                 listed(schema.names(slice.size())), schema.name(0),
                                 model.modes[0].labels.front(), schema.name(0)));
  }
  const std::size_t mode = free.front();
  if (slice[mode].empty()) slice[mode] = model.modes[mode].labels;

  const Answers answers = rank(model, std::move(slice), mode, arguments.options);
  if (answers.cells.empty() && arguments.options.only_unseen)
    tell("nothing is left once the observed are left out");
  if (arguments.json) {
    print(top_json(schema, answers));
  } else {
    print_answers(schema, answers, {.has_intervals = arguments.options.level.has_value()});
  }
}

}  // namespace

Command top_command() {
  const auto arguments = std::make_shared<TopArguments>();
  return {
      .name = "top",
      .summary = "Rank the ids of one mode, with the others fixed",
      .example = "tenfill top model.npz user=each time=next -k 5",
      .options = {{"MODEL", "", "A model that train saved", set_path(arguments->model)},
                  choices_option(arguments->choices,
                                 "The ids to fix; each, latest and next also do"),
                  {"-k,--count", "N", "How many to list [10]", set_count(arguments->options.count)},
                  {"--highest", "", "List the highest values, not the lowest",
                   set_flag(arguments->options.highest, true)},
                  {"--unseen", "", "Leave out what was observed",
                   set_flag(arguments->options.only_unseen, true)},
                  interval_option(arguments->options.level),
                  threads_option(arguments->options.threads),
                  json_option(arguments->json)},
      .run = [arguments] { run(*arguments); }};
}

}  // namespace tenfill::cli
