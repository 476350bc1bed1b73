#include "io/table_top.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "data/words.hpp"
#include "io/fault.hpp"
#include "io/settle_schema.hpp"
#include "io/values.hpp"

namespace tenfill {
namespace {

/// R and pandas write them without a name, and pandas calls them "Unnamed: 0" on reading them back.
/// An index of dates, or of names that repeat, is an id instead.
bool starts_with_row_names(const TableTop& top) {
  if (!top.header || (!top.header->fields[0].empty() && top.header->fields[0] != "Unnamed: 0"))
    return false;
  const std::vector<std::string> texts = column_texts(top.rows, 0);
  if (std::ranges::all_of(texts, is_plain_integer)) return true;
  return !mostly(texts, is_sure_date) &&
         std::set(texts.begin(), texts.end()).size() == texts.size();
}

}  // namespace

void TableTop::refuse(std::string_view cause) const {
  constexpr std::size_t kMostShown = 20;
  if (!header) throw LineFault(rows.empty() ? 1 : rows.front().line, std::string(cause));
  std::vector<std::string> shown(std::min(kMostShown, header->fields.size()));
  for (std::size_t n = 0; n < shown.size(); ++n) shown[n] = excerpt(header->fields[n]);
  throw LineFault(header->line,
                  fmt::format("{}. The columns are {}{}", cause, fmt::join(shown, ", "),
                              shown.size() < header->fields.size() ? ", ..." : ""));
}

Located TableTop::column_of(const std::string& name) const {
  const std::optional<Located> found = locate(header ? &*header : nullptr, name);
  if (!found) {
    refuse(fmt::format("{} column named {}; choose with ⟦columns⟧",
                       header ? "there is no" : "there is no header, and so no", excerpt(name)));
  }
  if (std::max(found->column, found->clock.value_or(0)) >= fields)
    refuse(fmt::format("there is no column {}: they count from 1 to {}", name, fields));
  return *found;
}

std::vector<std::string> TableTop::texts(const Located& id) const {
  std::vector<std::string> all;
  for (const SampleRow& row : rows) {
    if (std::max(id.column, id.clock.value_or(0)) >= row.fields.size()) continue;
    all.push_back(row.fields[id.column] + (id.clock ? ' ' + row.fields[*id.clock] : ""));
  }
  return all;
}

bool TableTop::is_quoted(std::size_t column) const {
  return std::ranges::any_of(
      rows, [&](const SampleRow& row) { return column < row.quoted.size() && row.quoted[column]; });
}

std::optional<std::string> TableTop::date_and_clock() const {
  for (std::size_t n = 0; n + 1 < fields; ++n) {
    // A series that begins late or ends early is mostly empty, and would add nothing to the date.
    std::vector<std::string> clocks = texts({n + 1});
    std::erase_if(clocks, means_missing);
    const auto has_digit = [](const std::string& text) {
      return std::ranges::any_of(text, is_digit);
    };
    if (std::ranges::any_of(clocks, has_digit) && !mostly(clocks, is_number) &&
        mostly(texts({n}), is_sure_date) && mostly(texts({n, n + 1}), is_sure_date)) {
      return handle(n) + '+' + handle(n + 1);
    }
  }
  return std::nullopt;
}

std::string TableTop::handle(std::size_t column) const {
  std::string name = header && column < header->fields.size() ? header->fields[column] : "";
  const auto is_safe = [](char c) { return is_letter(c) || is_digit(c) || c == '_' || c == '.'; };
  const bool will_do = header && !name.empty() && std::ranges::all_of(name, is_safe) &&
                       std::ranges::count(header->fields, name) == 1;
  if (will_do) return name;
  std::string position = std::to_string(column + 1);
  if (header && std::ranges::count(header->fields, position) > 0) position.insert(0, 1, '@');
  return position;
}

void find_used_columns(TableTop& top, std::size_t needed) {
  top.has_row_names = top.fields > needed && starts_with_row_names(top);
  for (std::size_t n = top.has_row_names ? 1 : 0; n < top.fields; ++n) {
    const auto fills = [&](const SampleRow& row) {
      return row.fields.size() == top.fields && !row.fields[n].empty();
    };
    if ((top.header && fills(*top.header)) || std::ranges::any_of(top.rows, fills))
      top.used.push_back(n);
  }
}

}  // namespace tenfill
