#include "reading.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "console.hpp"
#include "options.hpp"
#include "tenfill/error.hpp"
#include "tenfill/text.hpp"

namespace tenfill::cli {
namespace {

Setter set_columns(std::vector<std::string>& columns) {
  return [&columns](const std::string& text) {
    for (std::size_t start = 0; start <= text.size();) {
      const std::size_t end = std::min(text.find(',', start), text.size());
      std::string& name = columns.emplace_back(text, start, end - start);
      name.erase(0, name.find_first_not_of(' ')).erase(name.find_last_not_of(' ') + 1);
      start = end + 1;
    }
    if (columns.size() < kAxes || columns.size() > kAxes + 1 ||
        std::ranges::count(columns, "") != 0) {
      throw InputError(
          "expected the three ids and the value, as in user,service,time,value or 2,1,3,5");
    }
  };
}

Setter set_decimal_mark(char& mark) {
  return [&mark](const std::string& text) {
    mark = parse_choice(text, std::to_array<std::string_view>({"point", "comma"})) == 0 ? '.' : ',';
  };
}

std::size_t mode_named(const Schema& schema, const std::string& name) {
  for (std::size_t mode = 0; mode < kAxes; ++mode) {
    if (name == schema.name(mode)) return mode;
  }
  for (std::size_t mode = 0; mode < kAxes; ++mode) {
    if (name == std::to_string(mode + 1) || name == Schema().name(mode)) return mode;
  }
  throw InputError(
      fmt::format("expected NAME=ID, where NAME is {}, {} or {}, or a position from 1 to 3",
                  schema.name(0), schema.name(1), schema.name(2)));
}

/// "latest" stands for the mode's last trained id, unless it is an id itself.
std::string label_for(const Model& model, std::size_t mode, const std::string& text) {
  const std::vector<std::string>& labels = model.labels[mode];
  if (std::ranges::find(labels, text) != labels.end()) return text;
  if (text != "latest") return parse_id(text, mode, model.schema);
  std::size_t row = labels.size() - 1;
  while (!model.is_trained(mode, row)) --row;
  return labels[row];
}

}  // namespace

std::vector<Option> with_read_options(std::vector<Option> options, ReadOptions& read,
                                      bool with_bin) {
  options.push_back({"--columns", "A,B,C,VALUE", "The ids and the value, by name or position",
                     set_columns(read.columns)});
  if (with_bin) {
    options.push_back(
        {"--bin", "LENGTH", "Bin the third id, a time: 15m, 1h, 1d, 1w",
         [&read](const std::string& text) { read.bin_seconds = parse_duration(text); }});
  }
  options.insert(options.end(),
                 {missing_option(read.missing),
                  rare({"--dates", "ORDER", "dmy, mdy, or none for no dates [from the ids]",
                        set_enum(read.dates)}),
                  rare({"--decimal", "MARK", "point or comma [from the values]",
                        set_decimal_mark(read.decimal_mark)}),
                  rare({"--array", "NAME", "Which array of an .npz [the 3-dimensional one]",
                        [&read](const std::string& text) { read.array = text; }}),
                  threads_option(read.threads)});
  return options;
}

ReadOptions matching(ReadOptions read, const Schema& schema) {
  read.like = schema;
  return read;
}

Labels chosen_ids(const Model& model, const std::vector<std::string>& choices) {
  Labels chosen;
  for (const std::string& choice : choices) {
    try {
      const std::size_t sign = choice.find('=');
      const std::size_t mode =
          mode_named(model.schema, sign == std::string::npos ? "" : choice.substr(0, sign));
      const std::string label = label_for(model, mode, choice.substr(sign + 1));
      const std::vector<std::string>& labels = model.labels[mode];
      const auto row = static_cast<std::size_t>(std::ranges::find(labels, label) - labels.begin());
      if (row == labels.size() || !model.is_trained(mode, row)) {
        tell(fmt::format("training did not see the {} {}, so it takes the mean row",
                         model.schema.name(mode), label));
      }
      if (std::ranges::count(chosen[mode], label) == 0) chosen[mode].push_back(label);
    } catch (const InputError& error) {
      throw InputError(fmt::format("'{}': {}", choice, error.what()));
    }
  }
  return chosen;
}

std::string csv_header(const Schema& schema) {
  return fmt::format("{},{},{}", csv_field(schema.name(0)), csv_field(schema.name(1)),
                     csv_field(schema.name(2)));
}

}  // namespace tenfill::cli
