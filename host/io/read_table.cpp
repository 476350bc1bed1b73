#include "io/read_table.hpp"

#include <algorithm>
#include <deque>
#include <utility>

#include "data/id_exchange.hpp"
#include "io/entry_store.hpp"
#include "io/fault.hpp"
#include "io/table_parser.hpp"
#include "runtime/collectives.hpp"
#include "runtime/parallel.hpp"
#include "tenfill/io.hpp"
#include "tenfill/limits.hpp"

namespace tenfill {
namespace {

TableFormat read_format(ByteSource& source, bool needs_value, const ReadOptions& options) {
  std::string_view start = source.peek(kChunkBytes);
  const bool is_all = start.size() < kChunkBytes && source.failure().empty();
  if (!is_all && whole_records(start, kBlanks) < kChunkBytes / 2)
    start = source.peek(2 * kMaxLineBytes);
  if (!is_all) start = start.substr(0, whole_records(start, kBlanks));
  TableFormat format = detect_format(std::string(start) + '\n', needs_value, options);
  source.skip(format.skipped_bytes);
  return format;
}

/// The spellings of one column on all threads and ranks.
struct Spellings {
  IdTable all;
  /// For each parser, what each of its own numbers stands for: first in `all`, then in the labels.
  std::vector<std::vector<std::uint32_t>> numbers;

  void renumber(const std::vector<std::uint32_t>& new_numbers) {
    for (std::vector<std::uint32_t>& list : numbers) {
      for (std::uint32_t& number : list) number = new_numbers[number];
    }
  }
};

std::vector<Spellings> join_spellings(const Context& context, std::deque<TableParser>& parsers,
                                      std::size_t modes, std::size_t first_chunk) {
  std::vector<Spellings> columns(modes);
  parallel_for(modes, context.threads, [&](std::size_t mode) {
    std::vector<IdTable*> tables(parsers.size());
    std::ranges::transform(parsers, tables.begin(),
                           [&](TableParser& parser) { return &parser.spellings(mode); });
    columns[mode].numbers = join_ids(tables, columns[mode].all);
  });
  if (context.team.size() == 1) return columns;
  for (Spellings& column : columns) {
    column.all.shift_places(first_chunk);
    const IdTable own = std::exchange(column.all, ids_of_team(context.team, column.all));
    column.renumber(column.all.absorb(own));
  }
  return columns;
}

/// Fills in the labels, and returns each parser's map from its numbers to their places in those.
std::vector<IdMap> set_labels(std::vector<Spellings> columns, const std::vector<IdRules>& rules,
                              const std::function<std::size_t(Place)>& line_of, int threads,
                              Tensor& tensor) {
  std::vector<IdMap> maps(columns[0].numbers.size());
  for (IdMap& map : maps) map.ids.resize(columns.size());
  std::vector<DateOrder> orders(columns.size());
  tensor.labels.resize(columns.size());
  parallel_for(columns.size(), threads, [&](std::size_t mode) {
    ColumnLabels column = to_labels(std::move(columns[mode].all), rules[mode], line_of);
    columns[mode].renumber(column.rows);
    for (std::size_t n = 0; n < maps.size(); ++n)
      maps[n].ids[mode] = std::move(columns[mode].numbers[n]);
    tensor.labels[mode] = std::move(column.labels);
    orders[mode] = column.dates;
  });
  tensor.schema.dates =
      rules[0].dates == DateOrder::kNone ? DateOrder::kNone : std::ranges::max(orders);
  return maps;
}

Schema schema_of(const TableFormat& format, const IdRules& last_rules) {
  const auto name_of = [&](std::size_t n) {
    const bool is_named = n < format.columns.size() && format.columns[n] < format.header.size();
    return is_named ? format.header[format.columns[n]] : "";
  };
  Schema schema = {.value_name = name_of(format.modes), .bin_seconds = last_rules.bin_seconds};
  for (std::size_t mode = 0; mode < format.modes; ++mode) schema.id_names.push_back(name_of(mode));
  return schema;
}

Records parse_records(const Context& context, ByteSource& source, const TableFormat& format,
                      const ReadOptions& options) {
  std::vector<IdRules> rules;
  while (rules.size() < format.modes)
    rules.emplace_back(options, rules.size() + 1 == format.modes, format.values.decimal_mark);
  const std::size_t workers = thread_count(context.threads);
  std::deque<TableParser> parsers;
  std::unique_ptr<EntryStore> store;
  const auto begin = [&] {
    parsers.clear();
    while (parsers.size() < workers) parsers.emplace_back(format, rules);
    store = std::make_unique<EntryStore>();
  };
  const auto parse = [&](std::size_t parser, const Chunk& chunk) {
    Parsed parsed = parsers[parser].parse(chunk);
    if (parsed.fault.empty()) store->add(chunk.number, parser, parsers[parser].entries());
    return parsed;
  };
  const ChunkLines lines = read_own_chunks(
      context.team, source, {kMaxLineBytes, format.separator, format.skipped_lines + 1}, workers,
      begin, parse);
  const auto line_of = [&](Place place) { return lines.first_lines[place.chunk] + place.line; };

  Records records = {.tensor = {.schema = schema_of(format, rules.back())},
                     .refuse = [](std::size_t line, const std::string& cause) {
                       throw LineFault(line, "the value " + cause);
                     }};
  Tensor& tensor = records.tensor;
  std::vector<IdMap> ids =
      set_labels(join_spellings(context, parsers, format.modes, lines.first_chunk), rules, line_of,
                 context.threads, tensor);
  std::vector<RowMap> rows;
  for (TableParser& parser : parsers) {
    rows.push_back(
        add_prefixes(std::move(ids[rows.size()]), std::move(parser.prefixes()), tensor.prefixes));
    tensor.missing += parser.missing();
    for (const auto [value, place] : parser.lowest().list()) {
      if (value == 0) break;
      records.lowest.note(value,
                          line_of({static_cast<std::uint32_t>(lines.first_chunk + (place >> 32)),
                                   static_cast<std::uint32_t>(place)}));
    }
  }
  tensor.entries = store->gather(rows, context.threads);
  tensor.missing = total(context.team, tensor.missing);
  return records;
}

}  // namespace

Records read_table(const Context& context, ByteSource& source, bool needs_value,
                   const ReadOptions& options) {
  const TableFormat format = read_format(source, needs_value, options);
  const bool is_declared = needs_value && format.declaration;
  if (is_declared && options.bin_seconds != 0) throw Fault("a declared shape cannot be binned");
  Records records = parse_records(context, source, format, options);
  Tensor& tensor = records.tensor;
  const std::size_t entries = total(context.team, tensor.entries.size());
  if (entries == 0 && tensor.missing > 0) throw Fault("no entries: every value is missing");
  if (entries == 0) {
    throw Fault(format.header.empty() ? "no entries: the file is empty or only comments"
                                      : "no entries: the file has only a header");
  }
  if (is_declared && tensor.schema.bin_seconds == 0) {
    widen(tensor, declared_labels(*format.declaration, tensor.labels, entries + tensor.missing),
          context.threads);
  }
  return records;
}

}  // namespace tenfill
