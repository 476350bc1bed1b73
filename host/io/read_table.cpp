// A table from its files to records with labels: the format, the schema, the rows, the ids.

#include "io/read_table.hpp"

#include <algorithm>
#include <utility>

#include "io/joined_column.hpp"
#include "io/row_kind.hpp"
#include "io/settle_schema.hpp"
#include "io/table_parts.hpp"
#include "runtime/collectives.hpp"
#include "runtime/parallel.hpp"
#include "tenfill/text.hpp"

namespace tenfill {
namespace {

std::vector<Column> columns_of(const TableFormat& format, const Schema& schema) {
  std::vector<std::optional<Role>> roles = format.roles;
  if (schema.time_mode)
    roles[format.id_columns[format.is_wide ? 0 : *schema.time_mode]] = Role::kTime;
  std::vector<Column> columns;
  for (std::size_t n = 0; n < roles.size(); ++n) {
    if (const std::optional<Role>& role = roles[n]) columns.push_back({format.name_of(n), *role});
  }
  return columns;
}

/// Sets the labels, and returns each parser's map from its numbers to their places in those.
std::vector<IdMap> label_ids(const Context& context, TableParts& parts,
                             const std::vector<IdRules>& rules, Tensor& tensor) try {
  std::deque<TableParser>& parsers = parts.parsers();
  const std::size_t modes = rules.size();
  std::vector<std::unique_ptr<JoinedColumn>> columns(modes);
  parallel_for(modes, context.threads, [&](std::size_t mode) {
    std::vector<IdCollector*> collectors(parsers.size());
    std::ranges::transform(parsers, collectors.begin(),
                           [&](TableParser& parser) { return &parser.ids(mode); });
    columns[mode] = std::make_unique<JoinedColumn>(collectors);
  });
  for (const auto& column : columns) column->join_team(context.team, parts.first_chunk());
  std::vector<ColumnLabels> labels(modes);
  parallel_for(modes, context.threads, [&](std::size_t mode) {
    labels[mode] =
        columns[mode]->label(rules[mode], [&](Place place) { return parts.where(place); });
  });
  std::vector<IdMap> maps(parsers.size());
  for (std::size_t mode = 0; mode < modes; ++mode) {
    set_labels(std::move(labels[mode]), mode, tensor);
    for (std::size_t n = 0; n < maps.size(); ++n)
      maps[n].ids.push_back(std::move(columns[mode]->places(n)));
  }
  return maps;
} catch (const PlacedFault& fault) {
  throw InputError(fmt::format("{}: {}", parts.where(fault.place), fault.what()));
}

void gather_records(const Context& context, TableParts& parts, std::vector<IdMap> ids,
                    Records& records) {
  Tensor& tensor = records.tensor;
  std::vector<RowMap> rows;
  std::uint64_t like_comments = 0;
  for (TableParser& parser : parts.parsers()) {
    rows.push_back(
        add_prefixes(std::move(ids[rows.size()]), std::move(parser.prefixes()), tensor.prefixes));
    tensor.missing += parser.missing();
    like_comments += parser.like_comments();
    const std::vector<std::uint64_t>& counts = parser.marks().counts();
    records.mark_counts.resize(counts.size());
    std::ranges::transform(counts, records.mark_counts, records.mark_counts.begin(), std::plus());
    for (const auto [value, own_place] : parser.lowest().list()) {
      Place place = unpacked(own_place);
      place.chunk += static_cast<std::uint32_t>(parts.first_chunk());
      records.lowest.note(value, packed(place));
    }
  }
  EntryStore& store = parts.store();
  tensor.entries =
      parts.format().is_wide
          ? store.gather_by_first_index(rows, tensor.labels[kSeriesMode].size(), context.threads)
          : store.gather(rows, context.threads);
  tensor.missing = total(context.team, tensor.missing);
  if (const std::uint64_t count = total(context.team, like_comments)) {
    tensor.notes.cautions.push_back(fmt::format(
        "lines that start with # but are whole records are read as records: {}", count));
  }
}

/// Later files may bring further series, which follow those of the first.
std::vector<std::string> wide_columns_of(const TableFormat& format,
                                         const std::vector<std::string>& series) {
  std::vector<std::string> columns(format.value_columns.size());
  std::ranges::transform(format.value_columns, columns.begin(),
                         [&](std::size_t column) { return unescaped_id(format.name_of(column)); });
  return with_further_ids(std::move(columns), series);
}

/// Beside other ids, "Total" may be a subtotal or a series in its own right.
void note_totals_among_ids(Tensor& tensor) {
  for (std::size_t mode = 0; mode < tensor.labels.size(); ++mode) {
    const std::vector<std::string>& ids = tensor.labels[mode];
    const auto total = std::ranges::find_if(ids, means_total);
    if (total == ids.end() || ids.size() == 1) continue;
    tensor.notes.cautions.push_back(fmt::format(
        "{} is read as an id of {}; if its values are sums of the others, leave them out",
        excerpt(*total), tensor.schema.name(mode)));
  }
}

[[noreturn]] void refuse_as_empty(const std::string& source, const TableFormat& format,
                                  std::size_t missing) {
  const char* const without_rows =
      format.header.empty() ? "the file is empty or only comments" : "the file has only a header";
  throw InputError(fmt::format("{}: no entries: {}", source,
                               missing > 0 ? "every value is missing" : without_rows));
}

}  // namespace

Records read_table(const Context& context, std::span<const std::filesystem::path> files,
                   std::unique_ptr<ByteSource> opened, bool needs_value,
                   const ReadOptions& options) {
  const std::string source =
      opened->name() + (files.size() > 1 ? fmt::format(" and {} more", files.size() - 1) : "");
  const auto parts =
      std::make_shared<TableParts>(context, files, std::move(opened), needs_value, options);
  const TableFormat& format = parts->format();
  Records records = {.refuse = [parts](std::uint64_t place, const std::string& cause) {
    throw InputError(fmt::format("{}: the value {}", parts->where(unpacked(place)), cause));
  }};
  Tensor& tensor = records.tensor;
  Schema& schema = tensor.schema;
  schema = settle_schema(format.samples, options, format.named_time);
  if (format.declaration && needs_value && schema.bin_seconds != 0)
    throw InputError(source + ": a declared shape cannot be binned");
  const std::vector<IdRules> rules = id_rules(format, options, schema);
  // A column that was left out must not end up in the model's file.
  const bool keeps_text =
      format.is_wide && schema.bin_seconds == 0 &&
      (options.columns.empty() || std::ranges::count(format.roles, Role::kIgnored) == 0);
  parts->parse(rules, keeps_text);
  gather_records(context, *parts, label_ids(context, *parts, rules, tensor), records);
  const std::size_t entries = total(context.team, tensor.entries.size());
  if (entries == 0) refuse_as_empty(source, format, tensor.missing);

  tensor.readers = parts->readers();
  ReadNotes& notes = tensor.notes;
  notes.source = source;
  notes.files = files.size();
  notes.columns = columns_of(format, schema);
  notes.skipped = parts->skipped();
  if (!format.is_wide && !options.has_header && std::ranges::any_of(format.header, is_data)) {
    notes.cautions.push_back(
        fmt::format("line {} is taken as the header and skipped, though it has a number in it",
                    format.skipped_lines));
  }
  if (needs_value && !options.like) note_totals_among_ids(tensor);
  if (format.is_wide) {
    schema.value_name = "value";
    schema.wide_columns = wide_columns_of(format, tensor.labels[kSeriesMode]);
    tensor.wide_text = {parts->take_text(), format.option_for_id(0), options.missing,
                        format.decimal_mark, !format.header.empty()};
  } else if (needs_value && format.value_columns[0] < format.header.size()) {
    schema.value_name = format.header[format.value_columns[0]];
  }
  if (format.declaration && needs_value) {
    try {
      widen(tensor,
            declared_labels(*format.declaration, tensor.labels, entries + tensor.missing,
                            notes.cautions),
            context.threads);
    } catch (const LineFault& fault) {
      throw InputError(fmt::format("{}:{}: {}", source, fault.line, fault.what()));
    }
  }
  return records;
}

}  // namespace tenfill
