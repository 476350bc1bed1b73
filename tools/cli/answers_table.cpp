#include "answers_table.hpp"

#include <fmt/compile.h>
#include <fmt/format.h>

#include <algorithm>

#include "console.hpp"
#include "tenfill/text.hpp"

namespace tenfill::cli {
namespace {

std::string header_of(const std::vector<std::string>& ids, const AnswerColumns& columns) {
  std::string header;
  for (const std::string& name : ids) header += csv_field(name) + ',';
  if (!columns.first.name.empty()) header += csv_field(columns.first.name) + ',';
  header += "prediction";
  if (columns.has_known) header += ",known";
  if (columns.has_intervals) header += ",lower,upper";
  if (!columns.last.name.empty()) header.append(",").append(columns.last.name);
  return header + '\n';
}

}  // namespace

void print_answers(const Schema& schema, const Answers& answers, const AnswerColumns& columns) {
  constexpr std::size_t kBytesPerWrite = 1 << 18;
  print(header_of(schema.names(answers.labels.size()), columns));
  Labels fields = answers.labels;
  for (auto& mode : fields) std::ranges::transform(mode, mode.begin(), csv_field);

  fmt::memory_buffer text;
  const fmt::appender end(text);
  for (std::size_t n = 0; n < answers.cells.size(); ++n) {
    for (std::size_t mode = 0; mode < fields.size(); ++mode) {
      text.append(fields[mode][answers.cells[n][mode]]);
      text.push_back(',');
    }
    if (!columns.first.name.empty())
      fmt::format_to(end, FMT_COMPILE("{},"), columns.first.numbers[n]);
    fmt::format_to(end, FMT_COMPILE("{}"), answers.predictions[n].value);
    if (columns.has_known) fmt::format_to(end, FMT_COMPILE(",{}"), answers.predictions[n].known);
    if (columns.has_intervals)
      fmt::format_to(end, FMT_COMPILE(",{},{}"), answers.intervals[n].lower,
                     answers.intervals[n].upper);
    if (!columns.last.name.empty())
      fmt::format_to(end, FMT_COMPILE(",{}"), columns.last.numbers[n]);
    text.push_back('\n');
    if (text.size() >= kBytesPerWrite || n + 1 == answers.cells.size()) {
      print({text.data(), text.size()});
      text.clear();
    }
  }
}

}  // namespace tenfill::cli
