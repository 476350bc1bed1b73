#include "reading.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "console.hpp"
#include "options.hpp"
#include "tenfill/answers.hpp"
#include "tenfill/error.hpp"

namespace tenfill::cli {
namespace {

Setter set_columns(std::vector<std::string>& columns) {
  return [&columns](const std::string& text) {
    const std::vector<std::string_view> names = split(text, ',');
    if (std::ranges::count(names, "") != 0) {
      throw InputError(fmt::format(
          "expected 1 to {} ids and the value, as in user,service,time,value or 2,1,3,5",
          kMaxModes));
    }
    columns.assign(names.begin(), names.end());
  };
}

Setter set_decimal_mark(char& mark) {
  return [&mark](const std::string& text) {
    mark = parse_choice(text, std::to_array<std::string_view>({"point", "comma"})) == 0 ? '.' : ',';
  };
}

Setter set_header(std::optional<bool>& has_header) {
  return [&has_header](const std::string& text) {
    has_header = parse_choice(text, std::to_array<std::string_view>({"yes", "no"})) == 0;
  };
}

std::size_t mode_named(const Model& model, const std::string& name) {
  const std::vector<std::string> names = model.schema.names(model.modes.size());
  if (const auto found = std::ranges::find(names, name); found != names.end())
    return found - names.begin();
  for (std::size_t mode = 0; mode < names.size(); ++mode) {
    if (name == std::to_string(mode + 1) || name == Schema().name(mode)) return mode;
  }
  if (name == "time" && model.timeline) return model.timeline->mode;
  throw InputError(fmt::format("expected NAME=ID, where NAME is {}, or a position from 1 to {}",
                               listed(names, "or"), names.size()));
}

void tell_if_unknown(const Model& model, std::size_t mode, const std::string& label) {
  const std::vector<std::string>& labels = model.modes[mode].labels;
  const auto row = static_cast<std::size_t>(std::ranges::find(labels, label) - labels.begin());
  if (row < labels.size() && model.modes[mode].is_trained(row)) return;
  tell(fmt::format("training did not see the {} {}, so it {}", model.schema.name(mode), label,
                   model.timeline && model.timeline->mode == mode
                       ? "is interpolated or forecast or, before the first, takes the mean row"
                       : "takes the mean row"));
}

}  // namespace

std::vector<Option> with_read_options(std::vector<Option> options, ReadOptions& read,
                                      bool with_bin) {
  options.push_back({"--columns", "A,B,...,VALUE", "The ids and the value, by name or position",
                     set_columns(read.columns)});
  if (with_bin) {
    options.push_back(
        {"--bin", "LENGTH", "Bin the time: 15m, 1h, 1d, 1w",
         [&read](const std::string& text) { read.bin_seconds = parse_duration(text); }});
  }
  options.insert(
      options.end(),
      {{.names = "--missing",
        .value = "X",
        .help = "A number or word that marks a missing cell; repeatable",
        .set = [&read](const std::string& text) { read.missing.push_back(text); },
        .repeated = true},
       rare({"--wide", "", "A time and a column for each series [from the rows]",
             set_flag(read.is_wide, true)}),
       rare({"--time", "COLUMN", "The time: a column, DATE+CLOCK or none [the dates]",
             set_text(read.time)}),
       rare({"--zone", "NAME", "Put times on this clock, such as Asia/Tokyo", set_text(read.zone)}),
       rare({"--merge", "HOW", "Repeats of a cell: mean or sum [mean]", set_enum(read.merge)}),
       rare(
           {"--ids", "KIND", "3.1 and 3.10 are two as text, and one by value", set_enum(read.ids)}),
       rare({"--header", "yes|no", "Whether there is one [from the rows]",
             set_header(read.has_header)}),
       encoding_option(read.encoding),
       rare({"--signed", "", "Take values such as -1 and 9999 as data",
             set_flag(read.is_signed, true)}),
       rare({"--dates", "ORDER", "dmy, mdy, compact, unix or none [from the ids]",
             set_enum(read.dates)}),
       rare({"--decimal", "MARK", "point or comma [from the values]",
             set_decimal_mark(read.decimal_mark)}),
       rare({"--array", "NAME", "Which array of an .npz [the one of most axes]",
             [&read](const std::string& text) { read.array = text; }}),
       threads_option(read.threads)});
  return options;
}

Tensor read_with_cautions(std::span<const std::filesystem::path> paths, const ReadOptions& read) {
  Tensor tensor = read_tensor(paths, read);
  for (const std::string& caution : tensor.notes.cautions) tell(caution);
  return tensor;
}

Tensor read_matching(std::span<const std::filesystem::path> paths, const ReadOptions& read,
                     const Model& model) {
  Tensor tensor = read_with_cautions(paths, matching(read, model));
  if (const std::string note = note_on_spellings(model, tensor.labels); !note.empty()) tell(note);
  return tensor;
}

ReadOptions matching(ReadOptions read, const Model& model) {
  read.like = model.schema;
  return read;
}

ChosenIds chosen_ids(const Model& model, const std::vector<std::string>& choices) {
  ChosenIds chosen = {.is_each = std::vector<bool>(model.modes.size())};
  chosen.labels.resize(model.modes.size());
  for (const std::string& choice : choices) {
    try {
      const std::size_t sign = choice.find('=');
      const std::size_t mode =
          mode_named(model, sign == std::string::npos ? "" : choice.substr(0, sign));
      const std::string text = choice.substr(sign + 1);
      std::vector<std::string>& labels = chosen.labels[mode];
      if (std::optional<std::vector<std::string>> all = labels_for_each(model, mode, text)) {
        labels = std::move(*all);
        chosen.is_each[mode] = true;
        continue;
      }
      const std::string label = label_for(model, mode, text);
      if (text != "next") tell_if_unknown(model, mode, label);
      if (std::ranges::count(labels, label) == 0) labels.push_back(label);
    } catch (const InputError& error) {
      throw InputError(fmt::format("'{}': {}", choice, error.what()));
    }
  }
  return chosen;
}

}  // namespace tenfill::cli
