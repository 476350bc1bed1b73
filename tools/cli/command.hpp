#pragma once

#include <functional>
#include <string>
#include <vector>

#include "tenfill/team.hpp"

namespace tenfill::cli {

/// Takes an option's text, and throws InputError if it is not valid.
using Setter = std::function<void(const std::string&)>;

struct Option {
  std::string names;  ///< Such as "-o,--output". A name without dashes is a required argument.
  std::string value;  ///< What help shows for the value. An option without one is a flag.
  std::string help;
  Setter set;
  bool required = false;
  bool repeated = false;  ///< Whether it may be given any number of times.
  bool is_rare = false;   ///< Only --help-all shows it.
};

inline Option rare(Option option) {
  option.is_rare = true;
  return option;
}

/// A command as plain data, so that program.cpp alone has to compile the parser's large header.
struct Command {
  std::string name;  ///< Such as "train" or "hinge train". A group, such as "hinge", has no `run`.
  std::string summary;
  std::string example;
  std::vector<Option> options;
  std::function<void()> run;  ///< Owns what the options' setters write to.
};

Command train_command(Team& team);
Command eval_command();
Command predict_command();
Command top_command();
Command fill_command();
Command forecast_command();
Command anomalies_command();
Command export_command();
Command info_command();
Command compare_command();
Command generate_command();
Command devices_command();
Command hinge_train_command();
Command hinge_predict_command();
Command hinge_compare_command();

}  // namespace tenfill::cli
