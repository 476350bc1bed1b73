#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <limits>
#include <utility>

#include "data/words.hpp"
#include "io/joined_column.hpp"
#include "io/settle_schema.hpp"
#include "io/table_header.hpp"
#include "io/to_tensor.hpp"
#include "runtime/parallel.hpp"
#include "tenfill/arrays.hpp"
#include "tenfill/error.hpp"

namespace tenfill {
namespace {

constexpr std::size_t kRowsPerTask = 1 << 16;

bool lacks_value(const Entry& entry) { return std::isnan(entry.value); }

[[noreturn]] void refuse_row(std::size_t row, std::string_view cause) {
  throw InputError(fmt::format("row {}: {}", row, cause));
}

std::optional<std::size_t> named_time(const std::vector<ColumnSample>& ids,
                                      const std::string& time) {
  if (time.empty() || time == "none") return std::nullopt;
  SampleRow header;
  for (const ColumnSample& column : ids) header.fields.push_back(column.name);
  const std::optional<Located> found = locate(&header, time);
  if (found && !found->clock && found->column < ids.size()) return found->column;
  throw InputError(fmt::format(
      "⟦time⟧ must be the name of a column, a position from 1 to {}, or none", ids.size()));
}

/// Without a sample to show where the dates are, the last column is the time.
ReadOptions with_time_last(ReadOptions options, std::size_t modes) {
  if (options.time.empty() && !options.like) options.time = std::to_string(modes);
  return options;
}

/// Returns false for an id that is missing.
bool add_text(IdCollector& collector, std::string_view text, bool may_be_empty, std::size_t row,
              std::uint32_t& number) {
  text = trim(text);
  if (text.empty() && !may_be_empty) return false;
  collector.add(text, {.line = static_cast<std::uint32_t>(row)}, number);
  return true;
}

}  // namespace

TableBuilder::TableBuilder(std::size_t rows, ReadOptions options,
                           const std::vector<ColumnSample>& ids, const std::string& value_name)
    : options_(std::move(options)), has_ids_(ids.size()) {
  const std::size_t modes = ids.size();
  validate(options_);
  if (rows > std::numeric_limits<std::uint32_t>::max())
    throw InputError("a table has at most 4,294,967,295 rows");
  if (modes < 1 || modes > kMaxModes)
    throw InputError(fmt::format("a table has 1 to {} columns of ids, not {}", kMaxModes, modes));
  if (options_.like) require_modes(modes, options_.like->id_names.size());
  Schema& schema = rows_.schema = settle_schema(ids, options_, named_time(ids, options_.time));
  schema.value_name = value_name;
  for (std::size_t mode = 0; mode < modes; ++mode) {
    kinds_.push_back(ids[mode].kind);
    rows_.notes.columns.push_back(
        {schema.name(mode), schema.time_mode == mode ? Role::kTime : Role::kId});
  }
  rows_.notes.columns.push_back({value_name.empty() ? "value" : value_name, Role::kValue});

  rows_.entries.resize(rows);
  // Until all ids are in, each row has a prefix of its own.
  rows_.prefixes.resize(modes > kAxes ? rows : 0);
  parallel_ranges(
      rows, 8 * kRowsPerTask, options_.threads, [&](std::size_t begin, std::size_t end) {
        for (std::size_t row = begin; row < end; ++row)
          rows_.entries[row] = {{modes > kAxes ? static_cast<std::uint32_t>(row) : 0}, 0};
      });
}

TableBuilder::TableBuilder(std::size_t rows, ReadOptions options, std::size_t modes)
    : TableBuilder(rows, with_time_last(std::move(options), modes),
                   std::vector<ColumnSample>(modes)) {}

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

/// `add_row(worker, collector, row, number)` adds a row's id, or returns false if it has none. Each
/// worker takes one range of the rows, so that they can be renumbered by its own map.
template <class AddRow>
void TableBuilder::set_column(std::size_t mode, std::size_t rows, const AddRow& add_row) try {
  Buffer<Entry>& entries = rows_.entries;
  const std::size_t modes = has_ids_.size();
  if (mode >= modes || rows != entries.size())
    throw InputError(fmt::format("the table has {} ids in each of {} rows", modes, entries.size()));
  IdRules rules(options_, rows_.schema, mode);
  rules.kind = kinds_[mode];
  // A column of times in a frame has no spelling of its own to keep.
  rules.is_time = rules.is_time || rules.kind == Ids::kValue;
  const std::size_t workers =
      std::min<std::size_t>(thread_count(options_.threads), 1 + rows / kRowsPerTask);
  std::deque<IdCollector> collectors;
  std::vector<IdCollector*> all;
  while (all.size() < workers) all.push_back(&collectors.emplace_back(rules));
  const auto for_rows = [&](const auto& visit) {
    parallel_for(workers, options_.threads, [&](std::size_t worker) {
      for (std::size_t row = rows * worker / workers; row < rows * (worker + 1) / workers; ++row)
        visit(worker, row, id_in(entries[row], rows_.prefixes, modes, mode));
    });
  };

  for_rows([&](std::size_t worker, std::size_t row, std::uint32_t& number) {
    try {
      if (add_row(worker, *all[worker], row, number)) return;
      if (!lacks_value(entries[row]))
        throw Fault(fmt::format("the id in column {} is missing", mode));
      number = kUnknownRow;
    } catch (const Fault& fault) {
      refuse_row(row, fault.what());
    }
  });
  for (IdCollector& collector : collectors) collector.table().flush();
  JoinedColumn column(all);
  set_labels(column.label(rules, [](Place place) { return fmt::format("row {}", place.line); }),
             mode, rows_);
  for_rows([&](std::size_t worker, std::size_t /*row*/, std::uint32_t& number) {
    number = number != kUnknownRow ? column.places(worker)[number] : 0;
  });
  has_ids_[mode] = true;
} catch (const PlacedFault& fault) {
  refuse_row(fault.place.line, fault.what());
}

void TableBuilder::set_ids(std::size_t mode, std::span<const std::int64_t> codes,
                           const std::vector<std::string>& spellings) {
  const bool may_be_empty = schema().ids == Ids::kText;
  // For each worker, the number of each spelling that it has met.
  std::vector<std::vector<std::uint32_t>> known(thread_count(options_.threads));
  set_column(
      mode, codes.size(),
      [&](std::size_t worker, IdCollector& collector, std::size_t row, std::uint32_t& number) {
        const auto code = static_cast<std::size_t>(codes[row]);
        if (code >= spellings.size()) return false;
        if (known[worker].empty()) known[worker].assign(spellings.size(), kUnknownRow);
        std::uint32_t& own = known[worker][code];
        if (own == kUnknownRow) {
          if (!add_text(collector, spellings[code], may_be_empty, row, own)) return false;
          collector.table().flush();
        }
        number = own;
        return true;
      });
}

void TableBuilder::set_texts(std::size_t mode, std::span<const std::int64_t> starts,
                             std::string_view bytes) {
  if (starts.empty() || starts.front() < 0 || starts.back() > std::ssize(bytes) ||
      !std::ranges::is_sorted(starts)) {
    throw InputError("the starts of the texts do not fit their bytes");
  }
  const bool may_be_empty = schema().ids == Ids::kText;
  set_column(
      mode, starts.size() - 1,
      [&](std::size_t /*worker*/, IdCollector& collector, std::size_t row, std::uint32_t& number) {
        return add_text(collector, {bytes.data() + starts[row], bytes.data() + starts[row + 1]},
                        may_be_empty, row, number);
      });
}

void TableBuilder::set_integers(std::size_t mode, std::span<const std::int64_t> ids) {
  constexpr std::int64_t kLeastLong = 1'000'000'000'000'000'000;
  const bool is_binned = schema().bin_seconds != 0 && schema().time_mode == mode;
  set_column(
      mode, ids.size(),
      [&](std::size_t /*worker*/, IdCollector& collector, std::size_t row, std::uint32_t& number) {
        if (ids[row] >= 0 && (is_binned || ids[row] < kLeastLong)) {
          number = collector.add(ids[row]);
        } else {
          const std::string text = std::to_string(ids[row]);
          add_text(collector, text, false, row, number);
          collector.table().flush();
        }
        return true;
      });
}

void TableBuilder::set_times(std::size_t mode, std::span<const std::int64_t> clock,
                             std::span<const std::int64_t> utc, std::int64_t ticks_per_second) {
  constexpr std::int64_t kYear1 = -62'135'596'800;
  constexpr std::int64_t kYear10000 = 253'402'300'800;
  if (schema().bin_seconds == 0 || schema().time_mode != mode || ticks_per_second < 1 ||
      (!utc.empty() && utc.size() != clock.size())) {
    throw InputError("only the time of a binned table is set from ticks");
  }
  const auto seconds_of = [&](std::int64_t ticks) {
    return ticks / ticks_per_second - (ticks % ticks_per_second < 0 ? 1 : 0);
  };
  set_column(
      mode, clock.size(),
      [&](std::size_t /*worker*/, IdCollector& collector, std::size_t row, std::uint32_t& number) {
        if (clock[row] == INT64_MIN) return false;  // NumPy's NaT
        Moment moment = {seconds_of(clock[row])};
        if (moment.seconds < kYear1 || moment.seconds >= kYear10000)
          throw Fault("the time is not in the years 1 to 9999");
        if (!utc.empty())
          moment.offset = static_cast<std::int32_t>(moment.seconds - seconds_of(utc[row]));
        number = collector.add(moment);
        return true;
      });
}

Tensor TableBuilder::take_rows() {
  if (std::ranges::count(has_ids_, false) > 0) throw InputError("the ids of a mode were not set");
  has_ids_.assign(has_ids_.size(), false);
  return std::exchange(rows_, {.schema = rows_.schema});
}

Tensor TableBuilder::take_tensor() {
  Records records = {.tensor = take_rows(),
                     .refuse = [](std::size_t row, const std::string& cause) {
                       refuse_row(row, "the value " + cause);
                     }};
  Buffer<Entry>& entries = records.tensor.entries;
  for (std::size_t row = 0; row < entries.size(); ++row) {
    records.lowest.note(entries[row].value, row);
    records.tensor.missing += lacks_value(entries[row]) ? 1 : 0;
  }
  if (records.tensor.missing > 0) std::erase_if(entries, lacks_value);
  if (entries.empty()) throw InputError("no entries: no row has a value");
  options_.missing.clear();
  return to_tensor({options_.threads}, std::move(records), options_);
}

Queries TableBuilder::take_queries() { return to_queries(take_rows()); }

}  // namespace tenfill
