#include <memory>

#include "command.hpp"
#include "console.hpp"
#include "options.hpp"
#include "reading.hpp"
#include "results.hpp"
#include "tenfill/io.hpp"

namespace tenfill::cli {
namespace {

struct EvalArguments {
  std::filesystem::path model;
  std::filesystem::path data;
  ReadOptions read;
  bool json = false;
};

void run(const EvalArguments& arguments) {
  const Model model = load_model_without_observations(arguments.model);
  const Tensor tensor = read_tensor(arguments.data, matching(arguments.read, model));
  const Scores scores = evaluate(model, tensor, arguments.read.threads);
  print(arguments.json ? to_json(scores) + '\n' : eval_summary(scores));
}

}  // namespace

Command eval_command() {
  const auto arguments = std::make_shared<EvalArguments>();
  return {
      .name = "eval",
      .summary = "Score a model on a file of entries",
      .example = "tenfill eval model.npz test.tns",
      .options = with_read_options(
          {{"MODEL", "", "A model that train saved", set_path(arguments->model)},
           {"DATA", "", "The ids and a value in each row, as for train", set_path(arguments->data)},
           json_option(arguments->json)},
          arguments->read, /*with_bin=*/false),
      .run = [arguments] { run(*arguments); }};
}

}  // namespace tenfill::cli
