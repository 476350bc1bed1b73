#include <algorithm>
#include <numeric>
#include <set>

#include "data/words.hpp"
#include "io/choose_columns.hpp"
#include "io/fault.hpp"
#include "io/looks_wide.hpp"
#include "io/row_kind.hpp"
#include "io/settle_schema.hpp"
#include "io/values.hpp"

namespace tenfill {
namespace {

struct WideColumns {
  Located time;
  std::vector<std::size_t> series;
};

WideColumns around_time(const TableTop& top, const Located& time) {
  std::vector<std::size_t> series = top.used;
  // Without a header, a series shows only by its values, which may begin late.
  if (!top.header) {
    series.resize(top.used.back() + 1);
    std::iota(series.begin(), series.end(), std::size_t{0});
  }
  std::erase_if(series, [&](std::size_t n) { return n == time.column || n == time.clock; });
  return {time, series};
}

/// The time is the column that is named so, or has the model's name for it, or is at an end.
WideColumns first_choice(const TableTop& top, const ReadOptions& options) {
  if (!options.columns.empty()) {
    WideColumns chosen = {top.column_of(options.time.empty() ? options.columns[0] : options.time)};
    for (const std::string& name : options.columns) {
      const std::size_t column = top.column_of(name).column;
      if (column != chosen.time.column && column != chosen.time.clock)
        chosen.series.push_back(column);
    }
    return chosen;
  }
  if (!options.time.empty()) return around_time(top, top.column_of(options.time));
  if (options.like && options.like->is_wide() && top.header) {
    const std::optional<Located> time = locate(&*top.header, options.like->name(kWideTimeMode));
    if (time && time->column < top.fields) return around_time(top, *time);
  }
  const auto has_dates = [&](std::size_t n) { return mostly(top.texts({n}), is_sure_date); };
  const auto dates = std::ranges::find_if(top.used, has_dates);
  // Between other columns, dates are most likely the last id of a long table.
  const bool takes_dates =
      dates != top.used.end() && (options.is_wide || *dates == top.used.back());
  return around_time(top, {takes_dates ? *dates : top.used.front()});
}

Arrangement layout_of(const TableTop& top, const WideColumns& columns, const ReadOptions& options) {
  TableTop records = top;
  std::erase_if(records.rows, [&](const SampleRow& row) {
    return row.fields.size() != top.fields || means_total(row.fields[columns.time.column]) ||
           (top.header && row.fields == top.header->fields);
  });
  return guess_arrangement(records.rows, records.texts(columns.time), columns.series, options);
}

/// A column of only words, such as notes, is no series. It comes back as it is.
WideColumns without_text(const TableTop& top, WideColumns columns, const ReadOptions& options) {
  MarkMatcher marks(options.missing);
  std::erase_if(columns.series, [&](std::size_t column) {
    std::vector<std::string> texts = top.texts({column});
    std::erase_if(
        texts, [&](const std::string& text) { return means_missing(text) || marks.matches(text); });
    const bool is_known_series =
        options.like && top.header &&
        std::ranges::count(options.like->wide_columns, top.header->fields[column]) > 0;
    return !texts.empty() && std::ranges::none_of(texts, is_number) && !is_known_series;
  });
  return columns;
}

/// A date and a clock as the first two columns are one time. Without any, the row numbers are.
std::optional<WideColumns> with_unnamed_time(const TableTop& top, Arrangement of_first,
                                             const ReadOptions& options) {
  if (!top.header || !options.time.empty() || !options.columns.empty()) return std::nullopt;
  if (const std::optional<std::string> joined = top.date_and_clock()) {
    const WideColumns timed = around_time(top, top.column_of(*joined));
    if (timed.time.column == top.used.front() &&
        (options.is_wide || layout_of(top, timed, options) == Arrangement::kWide)) {
      return without_text(top, timed, options);
    }
  }
  if (!top.has_row_names || of_first != Arrangement::kLong) return std::nullopt;
  WideColumns numbered = around_time(top, {0});
  return layout_of(top, numbered, options) == Arrangement::kWide
             ? std::optional(std::move(numbered))
             : std::nullopt;
}

/// Nothing for a long table.
std::optional<WideColumns> find_wide_columns(const TableTop& top, const ReadOptions& options) {
  WideColumns first = first_choice(top, options);
  const Arrangement layout = layout_of(top, first, options);
  if (std::optional<WideColumns> columns = with_unnamed_time(top, layout, options)) return columns;
  if (options.is_wide) return options.columns.empty() ? without_text(top, first, options) : first;
  if (options.like) {
    const bool is_long = !top.header || locate(&*top.header, options.like->name(kSeriesMode));
    return is_long ? std::nullopt : std::optional(without_text(top, first, options));
  }
  const auto is_named_value = [&] {
    return same_letters(top.header->fields[top.used.back()], "value");
  };
  if (layout == Arrangement::kLong || (top.header && is_named_value())) return std::nullopt;
  if (layout == Arrangement::kWide && top.header) return first;
  // Without a header, lines of only numbers are a tensor's entries, as they are in a .tns file.
  if (!top.header && is_number(top.rows.front().fields.front())) return std::nullopt;
  std::string all;
  for (const std::size_t column : top.used)
    all.append(all.empty() ? "" : ",").append(top.handle(column));
  top.refuse(
      fmt::format("each time seems to occur once, so the other columns may be series; pass ⟦wide⟧ "
                  "if they are, or else name the ids and the value with ⟦columns{}⟧",
                  top.used.size() <= kUsualModes + 1 ? ' ' + all : ""));
}

}  // namespace

bool choose_wide_columns(const TableTop& top, const ReadOptions& options, TableFormat& format) {
  if (top.used.empty()) return false;
  const std::optional<WideColumns> columns = find_wide_columns(top, options);
  if (!columns) return false;
  if (columns->series.empty()) top.refuse("a wide table needs a time and at least one series");
  std::set<std::string> names;
  for (const std::size_t column : columns->series) {
    if (!names.insert(format.name_of(column)).second)
      top.refuse(
          fmt::format("two series are named {}; rename one", excerpt(format.name_of(column))));
  }
  format.is_wide = true;
  format.id_columns = {columns->time.column};
  format.clock_column = columns->time.clock;
  format.named_time = kWideTimeMode;
  format.value_columns = columns->series;
  format.fewest_fields = 1 + std::max({columns->time.column, columns->time.clock.value_or(0),
                                       std::ranges::max(columns->series)});
  format.most_fields =
      options.columns.empty() ? std::max(format.fewest_fields, top.used.back() + 1) : top.fields;
  return true;
}

}  // namespace tenfill
