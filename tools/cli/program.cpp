#include "program.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdio>
#include <exception>
#include <new>

#include "console.hpp"
#include "interrupt.hpp"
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
  const auto set_each = [set, &option](const std::vector<std::string>& texts) {
    if (texts.size() > 1 && !option.repeated) throw InputError(option.names + " is given twice");
    std::ranges::for_each(texts, set);
  };
  CLI::Option* added = nullptr;
  if (is_argument && !option.repeated) {
    added = parser.add_option_function<std::string>(option.names, set, option.help)->required();
  } else if (is_argument || !option.value.empty()) {
    // An option takes one word each time, and leaves the next to the arguments.
    added =
        parser.add_option_function<std::vector<std::string>>(option.names, set_each, option.help)
            ->allow_extra_args(is_argument)
            ->required(option.required);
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

int run_command(const Program& program, int argc, const char* const* argv, bool leads) {
  const std::vector<Command>& commands = program.commands;
  CLI::App app(program.summary, program.name);
  app.set_help_flag("-h,--help", "Show this help");
  app.set_version_flag("--version", program.name + " " TENFILL_VERSION, "Show the version");
  app.require_subcommand(0, 1);
  app.get_formatter()->column_width(26);
  app.footer(fmt::format("Example: {}\n'{} SUBCOMMAND --help' lists a command's options.",
                         commands.front().example, program.name));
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
    throw InputError(fmt::format("{}; see '{} {}{}--help'", error.what(), program.name, name,
                                 name.empty() ? "" : " "));
  }

  for (const Command& command : commands) {
    if (command.name != chosen_name(app) || !command.run) continue;
    command.run();
    return final_status();
  }
  if (leads) std::fputs(app.help().c_str(), stderr);
  return kBadInput;
}

}  // namespace

int run_program(const Program& program, int argc, const char* const* argv, Team& team) try {
  if (!team.leads()) fall_silent();
  clean_up_on_signals();
  try {
    const int status = run_command(program, argc, argv, team.leads());
    team.roll_call();
    return status;
  } catch (const TeamFailure&) {
    throw;
  } catch (const InputError& error) {
    team.fail(kBadInput, error.what());
  } catch (const std::bad_alloc&) {
    team.fail(kFailure, "out of memory");
  } catch (const std::exception& error) {
    team.fail(kFailure, error.what());
  }
  return kFailure;
} catch (const TeamFailure& failure) {
  tell(failure.rank == 0 ? failure.what()
                         : fmt::format("rank {}: {}", failure.rank, failure.what()));
  return failure.status;
}

}  // namespace tenfill::cli
