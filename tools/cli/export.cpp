#include <fmt/format.h>

#include <memory>

#include "console.hpp"
#include "files.hpp"
#include "options.hpp"
#include "tenfill/answers.hpp"
#include "tenfill/error.hpp"
#include "tenfill/io.hpp"
#include "tenfill/kruskal.hpp"
#include "tenfill/train.hpp"

namespace tenfill::cli {
namespace {

struct ExportArguments {
  std::filesystem::path model, output;
};

/// Says so if that takes a new fit.
Model load_plain_model(const std::filesystem::path& path) {
  Model model = load_model(path);
  const bool is_exact = is_kruskal(model);
  try {
    model = plain_model(std::move(model));
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", path.string(), error.what()));
  }
  if (!is_exact)
    tell(
        "the model is more than its factors, so a plain one was made in its place; their "
        "predictions differ");
  return model;
}

void run(const ExportArguments& arguments) {
  const bool is_model = arguments.output.extension() == ".npz";
  check_output(arguments.output, is_model ? FileKind::kTensorModel : FileKind::kKtensor,
               {arguments.model});
  if (is_model) {
    save_model(load_plain_model(arguments.model), arguments.output);
    tell(fmt::format("wrote {}, a plain model that holds no entries", arguments.output.string()));
    return;
  }
  if (!arguments.output.string().starts_with("/dev/std"))
    check_output(labels_beside(arguments.output), FileKind::kTable, {arguments.model});
  const auto labels_file = write_ktensor(load_plain_model(arguments.model), arguments.output);
  tell(fmt::format("wrote {} as ktensor text{}{}", arguments.output.string(),
                   labels_file.empty() ? "" : "; the ids are in ", labels_file.string()));
}

}  // namespace

Command export_command() {
  const auto arguments = std::make_shared<ExportArguments>();
  return {.name = "export",
          .summary = "Write a model's plain factors, without its data",
          .example = "tenfill export model.npz -o model.ktensor",
          .options = {{"MODEL", "", "A model that train saved", set_path(arguments->model)},
                      {"-o,--output", "FILE", "A model if it ends in .npz, and else a ktensor",
                       set_output(arguments->output),
                       /*required=*/true}},
          .run = [arguments] { run(*arguments); }};
}

}  // namespace tenfill::cli
