#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "data/words.hpp"
#include "io/fault.hpp"
#include "io/ids.hpp"
#include "io/to_tensor.hpp"
#include "tenfill/arrays.hpp"
#include "tenfill/error.hpp"

namespace tenfill {
namespace {

bool lacks_value(const Entry& entry) { return std::isnan(entry.value); }

[[noreturn]] void refuse_row(std::size_t row, std::string_view cause) {
  throw InputError(fmt::format("row {}: {}", row, cause));
}

}  // namespace

TableBuilder::TableBuilder(std::size_t rows, ReadOptions options, std::size_t modes)
    : options_(std::move(options)) {
  if (rows > std::numeric_limits<std::uint32_t>::max())
    throw InputError("a table has at most 4,294,967,295 rows");
  if (modes < 1 || modes > kMaxModes)
    throw InputError(fmt::format("a table has 1 to {} columns of ids, not {}", kMaxModes, modes));
  if (options_.like) require_modes(modes, options_.like->id_names.size());
  has_ids_.resize(modes);
  rows_.labels.resize(modes);
  rows_.entries.assign(rows, Entry{});
  // Until all ids are in, each row has a prefix of its own.
  rows_.prefixes.resize(modes > kAxes ? rows : 0);
  for (std::uint32_t row = 0; row < rows_.prefixes.size(); ++row) rows_.entries[row].index[0] = row;
}

void TableBuilder::set_values(std::size_t first, std::span<const double> values) {
  if (std::ranges::count(has_ids_, true) > 0)
    throw InputError("the values must be set before the ids");
  if (first + values.size() > rows_.entries.size())
    throw InputError("there are more values than rows");
  for (std::size_t n = 0; n < values.size(); ++n) {
    const std::optional<float> value = to_value(values[n]);
    if (!value && !std::isnan(values[n])) {
      refuse_row(first + n, fmt::format("the value {} is not finite as a float32; NaN marks a "
                                        "missing one",
                                        values[n]));
    }
    rows_.entries[first + n].value = value.value_or(NAN);
  }
}

void TableBuilder::set_ids(std::size_t mode, std::span<const std::int64_t> codes,
                           const std::vector<std::string>& spellings) {
  Buffer<Entry>& entries = rows_.entries;
  const std::size_t modes = has_ids_.size();
  if (mode >= modes || codes.size() != entries.size())
    throw InputError(fmt::format("the table has {} ids in each of {} rows", modes, entries.size()));
  const IdRules rules(options_, /*is_last=*/mode + 1 == modes, '.');
  IdTable table;
  // As in a file, an id counts only if a row with a value has it.
  std::vector<std::uint32_t> numbers(spellings.size());
  std::vector<bool> seen(spellings.size());
  ColumnLabels column;
  std::size_t row = 0;
  try {
    for (; row < codes.size(); ++row) {
      if (lacks_value(entries[row])) continue;
      const auto code = static_cast<std::size_t>(codes[row]);
      if (code < seen.size() && seen[code]) continue;
      if (code >= seen.size() || trim(spellings[code]).empty())
        throw Fault(fmt::format("the id in column {} is missing", mode));
      seen[code] = true;
      add_spelling(table, trim(spellings[code]), rules, {.line = static_cast<std::uint32_t>(row)},
                   numbers[code]);
    }
    table.flush();
    column = to_labels(std::move(table), rules, [](Place place) { return place.line; });
  } catch (const LineFault& fault) {
    refuse_row(fault.line, fault.what());
  } catch (const Fault& fault) {
    refuse_row(row, fault.what());
  }
  for (row = 0; row < codes.size(); ++row) {
    if (!lacks_value(entries[row]))
      id_in(entries[row], rows_.prefixes, modes, mode) = column.rows[numbers[codes[row]]];
  }

  rows_.labels[mode] = std::move(column.labels);
  Schema& schema = rows_.schema;
  schema.dates =
      rules.dates == DateOrder::kNone ? DateOrder::kNone : std::max(schema.dates, column.dates);
  if (mode + 1 == modes) schema.bin_seconds = rules.bin_seconds;
  has_ids_[mode] = true;
}

Tensor TableBuilder::take_rows() {
  if (std::ranges::count(has_ids_, false) > 0) throw InputError("the ids of a mode were not set");
  has_ids_.assign(has_ids_.size(), false);
  Tensor taken = std::exchange(rows_, {});
  rows_.labels.resize(has_ids_.size());
  return taken;
}

Tensor TableBuilder::take_tensor() {
  Records records = {.tensor = take_rows(),
                     .refuse = [](std::size_t row, const std::string& cause) {
                       refuse_row(row, "the value " + cause);
                     }};
  Buffer<Entry>& entries = records.tensor.entries;
  for (std::size_t row = 0; row < entries.size(); ++row)
    records.lowest.note(entries[row].value, row);
  records.tensor.missing = std::erase_if(entries, lacks_value);
  if (entries.empty()) throw InputError("no entries: no row has a value");
  return to_tensor({options_.threads}, std::move(records), options_);
}

Queries TableBuilder::take_queries() { return to_queries(take_rows()); }

}  // namespace tenfill
