#include <fmt/format.h>
#include <fmt/ranges.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdio>
#include <exception>
#include <new>

#include "command.hpp"
#include "console.hpp"
#include "tenfill/error.hpp"

namespace tenfill::cli {
namespace {

constexpr int kSuccess = 0;
constexpr int kFailure = 1;
constexpr int kBadInput = 2;

void add_option(CLI::App& parser, const Option& option, bool show_all) {
  const auto set = [&option](const std::string& text) {
    try {
      option.set(text);
    } catch (const InputError& error) {
      const std::string name = option.names.substr(option.names.rfind(',') + 1);
      throw InputError(fmt::format("{} '{}': {}", name, text, error.what()));
    }
  };
  const bool is_argument = !option.names.starts_with('-');
  CLI::Option* added = nullptr;
  if (option.repeated) {
    const auto set_each = [set](const std::vector<std::string>& texts) {
      std::ranges::for_each(texts, set);
    };
    added =
        parser.add_option_function<std::vector<std::string>>(option.names, set_each, option.help);
  } else if (is_argument || !option.value.empty()) {
    added = parser.add_option_function<std::string>(option.names, set, option.help)
                ->required(is_argument || option.required);
  } else {
    added = parser.add_flag_callback(option.names, [set] { set({}); }, option.help);
  }
  added->option_text(option.value.empty() ? " " : option.value);
  if (option.is_rare && !show_all) added->group("");
}

/// Such as "hinge train"; empty if no command was named.
std::string chosen_name(const CLI::App& app) {
  std::vector<std::string> words;
  for (auto next = app.get_subcommands(); !next.empty(); next = next.front()->get_subcommands()) {
    words.push_back(next.front()->get_name());
  }
  return fmt::to_string(fmt::join(words, " "));
}

int run(int argc, const char* const* argv) {
  const std::vector<Command> commands = {
      train_command(),
      eval_command(),
      predict_command(),
      top_command(),
      fill_command(),
      export_command(),
      info_command(),
      compare_command(),
      generate_command(),
      devices_command(),
      {.name = "hinge",
       .summary = "Classify by hinge loss under an L1 constraint",
       .example = "tenfill hinge train a9a --test a9a.t"},
      hinge_train_command(),
      hinge_predict_command(),
      hinge_compare_command()};
  CLI::App app("Completes non-negative three-way tensors.", "tenfill");
  app.set_help_flag("-h,--help", "Show this help");
  app.set_version_flag("--version", "tenfill " TENFILL_VERSION, "Show the version");
  app.require_subcommand(0, 1);
  app.get_formatter()->column_width(26);
  app.footer(
      "Example: tenfill train log.csv --columns user,service,time,ms --bin 1h\n"
      "'tenfill SUBCOMMAND --help' lists a command's options.");
  const bool show_all = std::count(argv, argv + argc, std::string_view("--help-all")) != 0;
  for (const Command& command : commands) {
    const std::size_t space = command.name.find(' ');
    CLI::App* group =
        space == std::string::npos ? &app : app.get_subcommand(command.name.substr(0, space));
    CLI::App* parser = group->add_subcommand(command.name.substr(space + 1), command.summary);
    parser->footer("Example: " + command.example);
    if (std::ranges::any_of(command.options, &Option::is_rare)) {
      parser->set_help_flag("-h,--help,--help-all", "Show this help; --help-all has more");
    }
    for (const Option& option : command.options) add_option(*parser, option, show_all);
  }

  try {
    app.parse(argc, argv);
  } catch (const CLI::CallForHelp&) {
    print(app.help());
    return kSuccess;
  } catch (const CLI::CallForVersion& version) {
    print(fmt::format("{}\n", version.what()));
    return kSuccess;
  } catch (const CLI::ParseError& error) {
    const std::string name = chosen_name(app);
    tell(fmt::format("{}; see 'tenfill {}{}--help'", error.what(), name, name.empty() ? "" : " "));
    return kBadInput;
  }

  for (const Command& command : commands) {
    if (command.name != chosen_name(app) || !command.run) continue;
    command.run();
    return kSuccess;
  }
  std::fputs(app.help().c_str(), stderr);
  return kBadInput;
}

}  // namespace
}  // namespace tenfill::cli

int main(int argc, char** argv) {
  namespace cli = tenfill::cli;
  try {
    return cli::run(argc, argv);
  } catch (const tenfill::InputError& error) {
    cli::tell(error.what());
    return cli::kBadInput;
  } catch (const std::bad_alloc&) {
    cli::tell("out of memory");
  } catch (const std::exception& error) {
    cli::tell(error.what());
  }
  return cli::kFailure;
}
