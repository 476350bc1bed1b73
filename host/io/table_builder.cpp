#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "data/canonical.hpp"
#include "data/labels.hpp"
#include "data/words.hpp"
#include "io/fault.hpp"
#include "io/ids.hpp"
#include "tenfill/arrays.hpp"
#include "tenfill/error.hpp"

namespace tenfill {
namespace {

bool lacks_value(const Entry& entry) { return std::isnan(entry.value); }

[[noreturn]] void refuse_row(std::size_t row, std::string_view cause) {
  throw InputError(fmt::format("row {}: {}", row, cause));
}

}  // namespace

TableBuilder::TableBuilder(std::size_t rows, ReadOptions options) : options_(std::move(options)) {
  if (rows > std::numeric_limits<std::uint32_t>::max())
    throw InputError("a table has at most 4,294,967,295 rows");
  rows_.entries.assign(rows, Entry{});
}

void TableBuilder::set_values(std::size_t first, std::span<const double> values) {
  if (has_ids_ != decltype(has_ids_){}) throw InputError("the values must be set before the ids");
  if (first + values.size() > rows_.entries.size())
    throw InputError("there are more values than rows");
  for (std::size_t n = 0; n < values.size(); ++n) {
    const double value = values[n];
    if (value < 0 || value > std::numeric_limits<float>::max()) {
      refuse_row(first + n, fmt::format("the value {} is {}; NaN marks a missing one", value,
                                        value < 0 ? "negative" : "not finite as a float32"));
    }
    rows_.entries[first + n].value = std::abs(static_cast<float>(value));
  }
}

void TableBuilder::set_ids(std::size_t mode, std::span<const std::int64_t> codes,
                           const std::vector<std::string>& spellings) {
  Buffer<Entry>& entries = rows_.entries;
  if (mode >= kAxes || codes.size() != entries.size())
    throw InputError("a table has three ids in each row");
  const IdRules rules(options_, mode, '.');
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
    if (!lacks_value(entries[row])) entries[row].index[mode] = column.rows[numbers[codes[row]]];
  }
  rows_.labels[mode] = std::move(column.labels);
  Schema& schema = rows_.schema;
  schema.dates =
      rules.dates == DateOrder::kNone ? DateOrder::kNone : std::max(schema.dates, column.dates);
  if (mode == kAxes - 1) schema.bin_seconds = rules.bin_seconds;
  has_ids_[mode] = true;
}

void TableBuilder::require_ids() const {
  if (std::ranges::count(has_ids_, false) > 0) throw InputError("the ids of a mode were not set");
}

Tensor TableBuilder::take_tensor() {
  require_ids();
  has_ids_ = {};
  Tensor tensor = std::exchange(rows_, {});
  tensor.missing = std::erase_if(tensor.entries, lacks_value);
  if (tensor.entries.empty()) throw InputError("no entries: no row has a value");
  fill_bins(tensor, options_.threads);
  sort_and_merge(tensor, options_.threads);
  return tensor;
}

Queries TableBuilder::take_queries() {
  require_ids();
  has_ids_ = {};
  return to_queries(std::exchange(rows_, {}));
}

}  // namespace tenfill
