// What the summaries say about how their input was read.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>

#include "console.hpp"
#include "results.hpp"

namespace tenfill::cli {
namespace {

/// Such as "ids: user and service". Of a wide table's many series, it names the first and the last.
std::string role_text(const std::vector<Column>& columns, Role role) {
  constexpr auto kWords = std::to_array<std::string_view>(
      {"ids", "time", "value", "series", "row names, skipped", "not used"});
  constexpr std::size_t kMostSeries = 8;
  std::vector<std::string> names;
  for (const Column& column : columns) {
    if (column.role == role) names.push_back(column.name);
  }
  if (names.empty()) return {};
  const std::string_view word =
      role == Role::kId && names.size() == 1 ? "id" : kWords.at(static_cast<std::size_t>(role));
  if (role == Role::kSeries && names.size() > kMostSeries)
    return fmt::format("{} series: {} to {}", grouped(names.size()), names.front(), names.back());
  return fmt::format("{}: {}", word, listed(names));
}

std::string skipped_text(const Skipped& skipped) {
  std::vector<std::string> parts;
  const auto add = [&](std::size_t count, std::string_view one, std::string_view many) {
    if (count > 0) parts.push_back(counted(count, one, many));
  };
  add(skipped.titles, "title line", "title lines");
  add(skipped.comments, "comment", "comments");
  add(skipped.repeated_headers, "repeat of the header", "repeats of the header");
  add(skipped.totals, "row of totals", "rows of totals");
  return listed(parts);
}

}  // namespace

std::string column_lines(const ReadNotes& notes) {
  std::vector<std::string> roles;
  for (const Role role :
       {Role::kId, Role::kTime, Role::kValue, Role::kSeries, Role::kRowName, Role::kIgnored}) {
    if (std::string text = role_text(notes.columns, role); !text.empty())
      roles.push_back(std::move(text));
  }
  std::string lines = notes.files > 1 ? line("Files", grouped(notes.files)) : "";
  if (!roles.empty()) lines += line("Columns", fmt::to_string(fmt::join(roles, "; ")));
  if (const std::string text = skipped_text(notes.skipped); !text.empty())
    lines += line("Skipped", text);
  return lines;
}

std::string record_lines(std::string_view file, const Schema& schema,
                         std::optional<std::size_t> missing, std::optional<std::size_t> merged) {
  std::string lines;
  if (missing && *missing > 0) {
    lines += line("Missing", fmt::format("{} without a value in the {}",
                                         schema.is_wide() ? counted(*missing, "cell", "cells")
                                                          : counted(*missing, "record", "records"),
                                         file));
  }
  if (merged && *merged > 0) {
    lines += line("Merged",
                  fmt::format("{} of a cell in the {}, {}", counted(*merged, "repeat", "repeats"),
                              file, schema.merge == Merge::kSum ? "added up" : "averaged"));
  }
  return lines;
}

std::string reading_lines(const Tensor& tensor) {
  return column_lines(tensor.notes) +
         record_lines("data", tensor.schema, tensor.missing, tensor.merged);
}

void tell_skipped(const ReadNotes& notes) {
  if (const std::string text = skipped_text(notes.skipped); !text.empty())
    tell(fmt::format("skipped {} in {}", text, notes.source));
}

}  // namespace tenfill::cli
