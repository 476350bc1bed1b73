#include <fmt/compile.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <memory>

#include "command.hpp"
#include "console.hpp"
#include "options.hpp"
#include "results.hpp"
#include "tenfill/error.hpp"
#include "tenfill/hinge.hpp"

namespace tenfill::cli {
namespace {

struct HingePredictArguments {
  std::filesystem::path model;
  std::filesystem::path data;
  std::optional<int> shift;
  std::string encoding;
  int threads = 0;
  bool json = false;
};

void run(const HingePredictArguments& arguments) {
  const hinge::Model model = hinge::load_model(arguments.model);
  hinge::Examples data =
      read_libsvm(arguments.data, hinge::Labels::kAny, arguments.threads, arguments.encoding);
  align_rows(model, data, arguments.shift, arguments.data);
  const std::vector<double> values = decision_values(model, data, arguments.threads);
  const std::optional<hinge::Scores> scores = evaluate(model, data, arguments.threads);
  if (arguments.json) {
    print(hinge_predictions_json(model, values, scores));
  } else {
    std::string text = "prediction,score\n";
    for (const double value : values) {
      fmt::format_to(std::back_inserter(text), FMT_COMPILE("{},{}\n"), class_of(model, value),
                     value);
    }
    print(text);
    if (scores) tell(hinge_scores_text(*scores));
  }
  if (!scores &&
      !std::ranges::all_of(data.labels, [](double label) { return std::isnan(label); })) {
    tell(fmt::format("no accuracy, since not every row is labelled {} or {}, the model's classes",
                     model.classes[0], model.classes[1]));
  }
}

}  // namespace

void align_rows(const hinge::Model& model, hinge::Examples& rows, std::optional<int> shift,
                const std::filesystem::path& file) try {
  align_features(model, rows, shift);
} catch (const InputError& error) {
  throw InputError(fmt::format("{}: {}", file.string(), error.what()));
}

Command hinge_predict_command() {
  const auto arguments = std::make_shared<HingePredictArguments>();
  return {
      .name = "hinge predict",
      .summary = "Print each row's class and score, as CSV",
      .example = "tenfill hinge predict model.npz a9a.t > predictions.csv",
      .options = {{"MODEL", "", "A model that hinge train saved", set_path(arguments->model)},
                  {"DATA", "", "A LIBSVM file; labels may be absent", set_path(arguments->data)},
                  shift_option(arguments->shift),
                  encoding_option(arguments->encoding),
                  threads_option(arguments->threads),
                  json_option(arguments->json)},
      .run = [arguments] { run(*arguments); }};
}

}  // namespace tenfill::cli
