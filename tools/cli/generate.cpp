#include "tenfill/generate.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <memory>

#include "command.hpp"
#include "console.hpp"
#include "files.hpp"
#include "options.hpp"
#include "tenfill/error.hpp"
#include "tenfill/io.hpp"

namespace tenfill::cli {
namespace {

struct GenerateArguments {
  std::filesystem::path output;
  std::optional<std::size_t> entries;
  std::optional<double> density;
  GenerateOptions options;
};

Setter set_shape(std::vector<std::size_t>& shape) {
  return [&shape](const std::string& text) {
    shape.clear();
    for (const std::string_view size : split(text, 'x')) shape.push_back(parse_count(size));
    if (std::ranges::min(shape) == 0) throw InputError("each size must be at least 1");
  };
}

std::size_t entry_count(const GenerateArguments& arguments) {
  if (arguments.entries && arguments.density) {
    throw InputError("give either --entries or --density, not both");
  }
  if (arguments.entries) return *arguments.entries;
  double cells = 1;
  for (const std::size_t size : arguments.options.shape) cells *= static_cast<double>(size);
  if (!arguments.density) {
    return static_cast<std::size_t>(
        std::min(std::ceil(cells / 2), static_cast<double>(arguments.options.entries)));
  }
  const double density = *arguments.density;
  if (density > 1) throw InputError(fmt::format("--density must be at most 1, not {}", density));
  const double entries = std::round(density * cells);
  if (entries < 1 || entries >= 0x1p64) {
    throw InputError(fmt::format("--density {} of {:g} cells is too {} entries", density, cells,
                                 entries < 1 ? "few" : "many"));
  }
  return static_cast<std::size_t>(entries);
}

void run(const GenerateArguments& arguments) {
  GenerateOptions options = arguments.options;
  options.entries = entry_count(arguments);
  check_output(arguments.output, FileKind::kEntries, {});
  const Tensor tensor = generate(options);
  write_tensor(tensor, arguments.output, options.threads);
  tell(fmt::format("wrote {} with {} ids to {}", counted(options.entries, "entry", "entries"),
                   shape_text(sizes_of(tensor.labels)), arguments.output.string()));
}

std::vector<Option> options_for(GenerateArguments& arguments) {
  GenerateOptions& options = arguments.options;
  return {
      {"-o,--output", "FILE", "Required: the file to write, gzipped if it ends in .gz",
       set_output(arguments.output), /*required=*/true},
      {"--shape", "IxJx...",
       fmt::format("Ids in each of 1 to {} modes [{}]", kMaxModes, fmt::join(options.shape, "x")),
       set_shape(options.shape)},
      {"--entries", "N", fmt::format("Cells to observe [half, at most {}]", options.entries),
       set_count(arguments.entries)},
      {"--density", "D", "The same as a share of all cells", set_amount(arguments.density)},
      {"--rank", "N", fmt::format("Rank of the planted model [{}]", options.rank),
       set_count(options.rank)},
      {"--noise", "X", fmt::format("Relative standard deviation [{}]", options.noise),
       set_amount(options.noise)},
      {"--skew", "X", fmt::format("The r-th commonest id has weight r^-X [{}]", options.skew),
       set_amount(options.skew)},
      {"--seed", "N", fmt::format("One seed gives one file [{}]", options.seed),
       set_count(options.seed)},
      threads_option(options.threads),
  };
}

}  // namespace

Command generate_command() {
  const auto arguments = std::make_shared<GenerateArguments>();
  return {.name = "generate",
          .summary = "Write synthetic response times from a planted model",
          .example = "tenfill generate -o demo.tns --shape 200x500x48 --density 0.1",
          .options = options_for(*arguments),
          .run = [arguments] { run(*arguments); }};
}

}  // namespace tenfill::cli
