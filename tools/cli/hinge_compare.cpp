#include "tenfill/hinge_compare.hpp"

#include <fmt/format.h>

#include <memory>

#include "command.hpp"
#include "console.hpp"
#include "files.hpp"
#include "options.hpp"
#include "tenfill/io.hpp"
#include "tenfill/text.hpp"

namespace tenfill::cli {
namespace {

struct HingeCompareArguments {
  std::filesystem::path data;
  std::filesystem::path report;
  std::string encoding;
  bool json = false;
  hinge::CompareOptions options;
};

hinge::Comparison run_comparison(const HingeCompareArguments& arguments) {
  hinge::CompareOptions options = arguments.options;
  ProgressLine progress;
  progress.show("Finding the optimum of " + arguments.data.string());
  options.on_progress = [&progress](hinge::Method method) {
    progress.show(fmt::format("Method {} of {}: {}", static_cast<int>(method) + 1,
                              kNames<hinge::Method>.size(), name_of(method)));
  };
  return compare(
      read_libsvm(arguments.data, hinge::Labels::kTwoClasses, options.threads, arguments.encoding),
      options);
}

void run(const HingeCompareArguments& arguments) {
  validate(arguments.options);
  const bool with_report = !arguments.report.empty();
  if (with_report) check_output(arguments.report, FileKind::kReport, {arguments.data});
  const hinge::Comparison comparison = run_comparison(arguments);
  if (with_report)
    write_file(to_html(comparison, arguments.data.filename().string()), arguments.report);
  print(arguments.json ? to_json(comparison) + '\n' : to_text(comparison));
  if (with_report && !arguments.json) {
    print(fmt::format("\nSaved the plots to {}\n", printable(arguments.report.string())));
  }
}

}  // namespace

Command hinge_compare_command() {
  const auto arguments = std::make_shared<HingeCompareArguments>();
  hinge::CompareOptions& options = arguments->options;
  return {.name = "hinge compare",
          .summary = "Run all eleven methods over step sizes and seeds",
          .example = "tenfill hinge compare a9a --radius 20 --report a9a.html",
          .options = {{"DATA", "", "A LIBSVM file with two classes, plain or packed",
                       set_path(arguments->data)},
                      {"--report", "FILE", "An HTML page with the plots",
                       set_output_file(arguments->report)},
                      radius_option(options.radius),
                      batch_option(options.batch),
                      {"--steps", "N", fmt::format("Steps of each run [{}]", options.steps),
                       set_count(options.steps)},
                      {"--seeds", "N", fmt::format("Runs of each setting [{}]", options.seeds),
                       set_count(options.seeds)},
                      encoding_option(arguments->encoding),
                      threads_option(options.threads),
                      {"--seed", "N", "Decides the order of the rows [0]", set_count(options.seed)},
                      json_option(arguments->json)},
          .run = [arguments] { run(*arguments); }};
}

}  // namespace tenfill::cli
