#include <algorithm>
#include <deque>
#include <utility>

#include "data/canonical.hpp"
#include "data/deal.hpp"
#include "data/id_exchange.hpp"
#include "io/entry_store.hpp"
#include "io/fault.hpp"
#include "io/npy.hpp"
#include "io/read_array.hpp"
#include "io/table_parser.hpp"
#include "runtime/parallel.hpp"
#include "tenfill/error.hpp"
#include "tenfill/io.hpp"
#include "tenfill/limits.hpp"

namespace tenfill {
namespace {

TableFormat read_format(ByteSource& source, bool needs_value, const ReadOptions& options) {
  if (const std::size_t count = options.columns.size();
      count != 0 && count != kAxes && count != kAxes + 1) {
    throw InputError("⟦columns⟧ needs the three ids and the value, as in user,service,time,value");
  }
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
  std::vector<std::vector<std::uint32_t>> numbers;  ///< There, of each parser's own.

  void renumber(const std::vector<std::uint32_t>& new_numbers) {
    for (std::vector<std::uint32_t>& list : numbers) {
      for (std::uint32_t& number : list) number = new_numbers[number];
    }
  }
};

std::array<Spellings, kAxes> join_spellings(std::deque<TableParser>& parsers,
                                            std::size_t first_chunk, int threads, Team& team) {
  std::array<Spellings, kAxes> columns;
  parallel_for(kAxes, threads, [&](std::size_t mode) {
    std::vector<IdTable*> tables(parsers.size());
    std::ranges::transform(parsers, tables.begin(),
                           [&](TableParser& parser) { return &parser.spellings(mode); });
    columns[mode].numbers = join_ids(tables, columns[mode].all);
  });
  if (team.size() == 1) return columns;
  for (Spellings& column : columns) {
    column.all.shift_places(first_chunk);
    const IdTable own = std::exchange(column.all, ids_of_team(team, column.all));
    column.renumber(column.all.absorb(own));
  }
  return columns;
}

/// Fills in the labels, and returns each parser's map from its numbers to their rows.
std::vector<RowMap> set_labels(std::array<Spellings, kAxes> columns,
                               const std::array<IdRules, kAxes>& rules,
                               const std::vector<std::size_t>& first_lines, int threads,
                               Tensor& tensor) {
  std::vector<RowMap> maps(columns[0].numbers.size());
  std::array<DateOrder, kAxes> orders{};
  parallel_for(kAxes, threads, [&](std::size_t mode) {
    ColumnLabels column = to_labels(std::move(columns[mode].all), rules[mode], [&](Place place) {
      return first_lines[place.chunk] + place.line;
    });
    columns[mode].renumber(column.rows);
    for (std::size_t n = 0; n < maps.size(); ++n)
      maps[n].rows[mode] = std::move(columns[mode].numbers[n]);
    tensor.labels[mode] = std::move(column.labels);
    orders[mode] = column.dates;
  });
  tensor.schema.dates =
      rules[0].dates == DateOrder::kNone ? DateOrder::kNone : std::ranges::max(orders);
  return maps;
}

/// This rank's records that have a value, in the order of the file.
Tensor read_records(ByteSource& source, const TableFormat& format, const ReadOptions& options,
                    Team& team) {
  const char mark = format.values.decimal_mark;
  const std::array rules = {IdRules(options, 0, mark), IdRules(options, 1, mark),
                            IdRules(options, 2, mark)};
  const std::size_t workers = thread_count(options.threads);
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
  const auto [first_lines, first_chunk] =
      read_own_chunks(team, source, {kMaxLineBytes, format.separator, format.skipped_lines + 1},
                      workers, begin, parse);

  Tensor records{.schema = {.bin_seconds = rules.back().bin_seconds}};
  for (std::size_t n = 0; n < format.columns.size(); ++n) {
    if (format.columns[n] < format.header.size())
      records.schema.columns[n] = format.header[format.columns[n]];
  }
  for (const TableParser& parser : parsers) records.missing += parser.missing();
  records.missing = total(team, records.missing);
  records.entries =
      store->gather(set_labels(join_spellings(parsers, first_chunk, options.threads, team), rules,
                               first_lines, options.threads, records),
                    options.threads);
  if (on_any_rank(team, !records.entries.empty())) return records;
  if (records.missing > 0) throw Fault("no entries: every value is missing");
  throw Fault(format.header.empty() ? "no entries: the file is empty or only comments"
                                    : "no entries: the file has only a header");
}

Tensor read_table(ByteSource& source, const ReadOptions& options, Team& team) {
  const TableFormat format = read_format(source, /*needs_value=*/true, options);
  if (format.declaration && options.bin_seconds != 0)
    throw Fault("a declared shape cannot be binned");
  Tensor tensor = read_records(source, format, options, team);
  fill_bins(tensor, options.threads);
  if (format.declaration && tensor.schema.bin_seconds == 0) {
    const std::size_t records = total(team, tensor.entries.size()) + tensor.missing;
    widen(tensor, declared_labels(*format.declaration, tensor.labels, records), options.threads);
  }
  return tensor;
}

/// Opens the file for `read`, and puts its name before what is wrong with it.
template <class Read>
auto with_source(const std::filesystem::path& path, const Read& read) {
  ByteSource source(path);
  const auto cause = [&](const Fault& fault) {
    return source.proves_damaged() ? source.failure() : fault.what();
  };
  try {
    return read(source);
  } catch (const LineFault& fault) {
    throw InputError(fmt::format("{}:{}: {}", source.name(), fault.line, cause(fault)));
  } catch (const Fault& fault) {
    throw InputError(fmt::format("{}: {}", source.name(), cause(fault)));
  }
}

/// Every rank opens the file by itself, so it must be one that they can all read alike.
void require_common_file(const std::filesystem::path& path, Team& team) {
  std::error_code error;
  if (path == "-" || is_other(status(path, error))) {
    throw InputError(fmt::format(
        "{}: several ranks cannot read from a pipe or a device; save the data to a file",
        path == "-" ? "standard input" : path.string()));
  }
  const ByteSource opens(path);
  const std::vector<std::uint64_t> sizes = of_each_rank(team, file_size(path));
  if (const auto [least, most] = std::ranges::minmax(sizes); least != most) {
    throw InputError(
        fmt::format("{}: one rank finds {} bytes, and another {}; all need the same file",
                    path.string(), least, most));
  }
}

}  // namespace

Tensor read_tensor(const std::filesystem::path& path, const ReadOptions& options, Team& team) {
  if (team.size() > 1) require_common_file(path, team);
  Tensor tensor = with_source(path, [&](ByteSource& source) {
    const std::string_view start = source.peek(kNpyMagic.size());
    if (start.starts_with("PK\3\4")) return read_npz(path, options, team);
    return (start == kNpyMagic ? read_npy : read_table)(source, options, team);
  });
  if (team.size() > 1) {
    deal_out(team, tensor, options.threads);
  } else {
    sort_and_merge(tensor, options.threads);
  }
  return tensor;
}

Queries read_queries(const std::filesystem::path& path, const ReadOptions& options) {
  return to_queries(with_source(path, [&](ByteSource& source) {
    return read_records(source, read_format(source, /*needs_value=*/false, options), options,
                        Team::alone());
  }));
}

}  // namespace tenfill
