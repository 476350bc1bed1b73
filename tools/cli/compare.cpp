#include "tenfill/compare.hpp"

#include <fmt/format.h>

#include <memory>
#include <sstream>
#include <utility>

#include "command.hpp"
#include "console.hpp"
#include "files.hpp"
#include "options.hpp"
#include "reading.hpp"
#include "results.hpp"
#include "tenfill/devices.hpp"
#include "tenfill/text.hpp"

namespace tenfill::cli {
namespace {

struct CompareArguments {
  Paths data;
  std::filesystem::path report;
  ReadOptions read;
  bool json = false;
  CompareOptions options;
};

Setter set_contenders(std::vector<Contender>& contenders) {
  return [&contenders](const std::string& text) {
    contenders.clear();
    std::istringstream names(text);
    for (std::string name; std::getline(names >> std::ws, name, ',');) {
      contenders.push_back(name == "auto" ? Contender() : parse_enum<Preset>(name));
    }
  };
}

/// Returns the comparison as text or JSON too.
std::pair<Comparison, std::string> run_comparison(const CompareArguments& arguments) {
  CompareOptions options = arguments.options;
  options.train.threads = arguments.read.threads;
  ProgressLine progress;
  progress.show("Reading " + arguments.data.front().string());
  options.on_fit = [&progress](const Contender& contender, std::size_t fit, std::size_t fits) {
    progress.show(fmt::format("Fit {} of {}: {}", fit + 1, fits, name_of(contender)));
  };
  const std::jthread gpu_start =
      start_device(options.train.device, options.train.path, likely_entries(arguments.data));
  const Tensor tensor = read_with_cautions(arguments.data, arguments.read);
  const Comparison comparison = compare(tensor, options);
  return {comparison, arguments.json ? with_notes(to_json(comparison), tensor) + '\n'
                                     : reading_lines(tensor) + to_text(comparison)};
}

void run(const CompareArguments& arguments) {
  validate(arguments.options);
  if (!arguments.report.empty()) check_output(arguments.report, FileKind::kReport, arguments.data);
  const auto [comparison, text] = run_comparison(arguments);
  print(text);
  if (arguments.report.empty()) return;
  write_file(to_html(comparison, arguments.data.front().filename().string()), arguments.report);
  if (!arguments.json)
    print(fmt::format("\nSaved the plots to {}\n", printable(arguments.report.string())));
}

}  // namespace

Command compare_command() {
  const auto arguments = std::make_shared<CompareArguments>();
  CompareOptions& options = arguments->options;
  TrainOptions& train = options.train;
  return {
      .name = "compare",
      .summary = "Cross-validate the paper's five models",
      .example = "tenfill compare rtdata.txt --report paper.html",
      .options = with_read_options(
          {data_option(arguments->data, "Tables, a folder of them, or an array; - is the input"),
           {"--report", "FILE", "An HTML page with the convergence plots",
            set_output_file(arguments->report)},
           {"--presets", "LIST", "Of m1 to m5, and auto [m1,m2,m3,m4,m5]",
            set_contenders(options.contenders)},
           {"--folds", "N", fmt::format("Of the cross-validation [{}]", options.folds),
            set_count(options.folds)},
           {"--repeats", "N", fmt::format("Of all folds, with the next seed [{}]", options.repeats),
            set_count(options.repeats)},
           rare({"--rank", "N", fmt::format("Of each term [{}]", kDefaultRank),
                 set_count(train.rank)}),
           rare({"--max-iters", "N", fmt::format("Most iterations [{}]", train.max_iterations),
                 set_count(train.max_iterations)}),
           rare({"--tol", "X",
                 fmt::format("Stop at a smaller relative gain; 0 never [{}]", kDefaultTolerance),
                 set_amount(train.tolerance)}),
           rare({"--max-seconds", "S", "Time limit of each fit [none]",
                 set_amount(train.max_seconds)}),
           device_option(train.device),
           rare({"--seed", "N", "Decides the folds and the starts [0]", set_count(train.seed)}),
           json_option(arguments->json)},
          arguments->read, /*with_bin=*/true),
      .run = [arguments] { run(*arguments); }};
}

}  // namespace tenfill::cli
