#include <memory>

#include "command.hpp"
#include "console.hpp"
#include "files.hpp"
#include "options.hpp"
#include "reading.hpp"
#include "results.hpp"
#include "tenfill/answers.hpp"
#include "tenfill/io.hpp"

namespace tenfill::cli {
namespace {

struct EvalArguments {
  std::filesystem::path model;
  Paths data;
  ReadOptions read;
  Device device;
  bool json = false;
};

void run(const EvalArguments& arguments) {
  const Model model = load_model_for_predictions(arguments.model, arguments.read.threads);
  const Tensor tensor = read_matching(arguments.data, arguments.read, model);
  const Scores scores = evaluate({model, arguments.device}, tensor, arguments.read.threads);
  if (arguments.json) tell_skipped(tensor.notes);
  print(arguments.json ? to_json(scores) + '\n' : eval_summary(scores, tensor));
}

}  // namespace

Command eval_command() {
  const auto arguments = std::make_shared<EvalArguments>();
  return {.name = "eval",
          .summary = "Score a model on a file of entries",
          .example = "tenfill eval model.npz test.tns",
          .options = with_read_options(
              {{"MODEL", "", "A model that train saved", set_path(arguments->model)},
               data_option(arguments->data, "The entries to score, as for train"),
               json_option(arguments->json),
               device_option(arguments->device)},
              arguments->read, /*with_bin=*/false),
          .run = [arguments] { run(*arguments); }};
}

}  // namespace tenfill::cli
