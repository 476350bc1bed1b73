#include "io/fill_wide.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <numeric>

#include "data/spellings.hpp"
#include "data/time_order.hpp"
#include "io/byte_stream.hpp"
#include "io/fault.hpp"
#include "io/values.hpp"
#include "io/wide_rows.hpp"
#include "io/write_blocks.hpp"
#include "model/predictor.hpp"
#include "model/sums.hpp"
#include "tenfill/error.hpp"
#include "tenfill/text.hpp"

namespace tenfill {
namespace {

/// A table of only gaps: the series in the order of the model's columns, and the times in theirs.
WideText empty_table(const Schema& schema, const Labels& slice, char separator) {
  const std::vector<std::string>& series = slice[kSeriesMode];
  const std::vector<std::string>& times = slice[kWideTimeMode];
  std::vector<std::string> columns;
  const std::vector<std::uint32_t> places = match_ids(schema.wide_columns, series);
  for (const std::uint32_t place : places) {
    if (place != kUnknownRow) columns.push_back(series[place]);
  }
  std::string text = csv_field(schema.name(kWideTimeMode));
  for (const std::string& name : with_further_ids(columns, series))
    text += separator + csv_field(name);
  text += '\n';

  std::vector<std::size_t> order(times.size());
  std::iota(order.begin(), order.end(), std::size_t{0});
  if (const TimeKeys keys = time_keys(times))
    std::ranges::sort(order, {}, [&](std::size_t n) { return std::pair((*keys)[n], n); });
  for (const std::size_t n : order)
    text.append(csv_field(times[n])).append(series.size(), separator).append("\n");
  WideText table = {.time = "@1", .decimal_mark = '.'};
  append(table.bytes, text);
  return table;
}

/// Finds the values that a tensor has for the cells of a wide table.
class KeptValues {
 public:
  KeptValues(std::span<const Entry> entries, IdMap to_own)
      : entries_(entries), to_own_(std::move(to_own)) {}

  std::optional<float> operator()(const Cell& cell) const {
    const Cell own = to_own_(cell);
    const Index index = {own[0], own[1], 0};
    const auto found = std::ranges::lower_bound(entries_, index, {}, &Entry::index);
    if (found == entries_.end() || found->index != index) return std::nullopt;
    return found->value;
  }

 private:
  std::span<const Entry> entries_;
  IdMap to_own_;
};

/// Fills the gaps of a block of lines. It copies all else, and then splices the numbers in.
class BlockFiller {
 public:
  BlockFiller(const WideRows& rows, const MissingMarks& marks)
      : rows_(rows), format_(rows.format()), record_(format_.separator), values_(marks) {
    values_.begin_file(format_.decimal_mark, format_.separator);
  }

  void add_line(std::size_t n) {
    const std::string_view line = harmless(rows_.line(n), rows_.time(n) != kUnknownRow);
    const char* copied = line.data();
    for (std::uint32_t series = 0;
         rows_.time(n) != kUnknownRow && series < format_.value_columns.size(); ++series) {
      const std::string_view field = record_.fields()[format_.value_columns[series]];
      if (values_(field)) continue;
      if (field.data() < copied || field.data() > line.data() + line.size())
        throw Fault("a mark for a missing cell has a quote in it");
      text_.append(copied, field.data());
      copied = field.data() + field.size();
      cells_.push_back({series, rows_.time(n)});
      gaps_.push_back({text_.size(),
                       field.data() > line.data() && line[field.data() - line.data() - 1] == '"'});
    }
    text_.append(copied, line.data() + line.size());
  }

  const std::vector<Cell>& cells() const { return cells_; }

  void write(std::span<const Prediction> values, std::string& bytes) const {
    std::size_t copied = 0;
    for (std::size_t n = 0; n < gaps_.size(); ++n) {
      bytes.append(text_, copied, gaps_[n].place - copied);
      copied = gaps_[n].place;
      std::string number = fmt::to_string(values[n].value);
      // Beside whole numbers, 12.345 might be read back as thousands.
      if (format_.decimal_mark == 0 && may_group_thousands(number, format_.separator))
        number += '0';
      if (format_.decimal_mark == ',') std::ranges::replace(number, '.', ',');
      const bool needs_quotes = !gaps_[n].is_quoted && contains(number, format_.separator);
      bytes += needs_quotes ? '"' + number + '"' : number;
    }
    bytes.append(text_, copied);
  }

 private:
  struct Gap {
    std::size_t place;  ///< In `text_`.
    bool is_quoted;
  };

  bool is_harmful(std::string_view field) {
    const auto is_plain = [](char c) { return c >= ' ' && c <= '~'; };
    if (!std::ranges::all_of(field, is_plain) && printable(field) != field) return true;
    return field.find_first_of("=+-@") == 0 && !is_number(field) && !means_missing(field) &&
           !values_.marks().matches(field);
  }

  /// Reads the line into `record_`. If a spreadsheet or a terminal would run one of its fields, the
  /// line is written anew first.
  std::string_view harmless(std::string_view line, bool is_record) {
    const std::string_view content = line.substr(0, line.find_last_not_of("\r\n") + 1);
    try {
      record_.read(line.data(), line.data() + line.size());
    } catch (const Fault&) {
      if (is_record) throw;
      return rewritten_ = csv_field(content).append(line.substr(content.size()));
    }
    const std::vector<std::string_view>& fields = record_.fields();
    if (fields.size() <= 1 && record_.may_be_comment())
      return rewritten_ = printable(content).append(line.substr(content.size()));
    if (std::ranges::none_of(fields, [&](std::string_view field) { return is_harmful(field); }))
      return line;
    std::string anew;
    for (const std::string_view field : fields) {
      const bool is_safe = !is_harmful(field) && !contains(field, '"');
      const bool splits = contains(field, format_.separator);
      const std::string safe = is_safe ? std::string(field) : csv_field(field);
      anew += splits && !safe.starts_with('"') ? fmt::format("\"{}\"", safe) : safe;
      anew.append(format_.separator == kDoubleColon ? 2 : 1, format_.separator);
    }
    anew.pop_back();
    if (format_.separator == kDoubleColon) anew.pop_back();
    rewritten_ = anew.append(line.substr(content.size())) + '\n';
    record_.read(rewritten_.data(), &rewritten_.back());
    return {rewritten_.data(), rewritten_.size() - 1};
  }

  const WideRows& rows_;
  const TableFormat& format_;
  Record record_;
  ValueReader values_;
  std::string rewritten_;
  std::string text_;  ///< The lines without their gaps.
  std::vector<Cell> cells_;
  std::vector<Gap> gaps_;
};

/// Gives each gap a value that is kept for it, or else its prediction.
class GapValues {
 public:
  GapValues(const ReadyModel& ready, const Tensor& observed, const Labels& labels, int threads)
      : predictor_(ready, labels, threads), threads_(threads) {
    const Model& model = ready.model();
    const Ids ids = model.schema.ids;
    if (!observed.entries.empty())
      kept_.emplace_back(observed.entries, find_labels(labels, observed.labels, ids));
    if (model.observations)
      kept_.emplace_back(model.observations->entries, find_labels(labels, model.labels(), ids));
  }

  std::vector<Prediction> operator()(std::span<const Cell> cells) {
    std::vector<Prediction> values = predictor_(cells);
    const std::size_t kept =
        sum_ranges(cells.size(), threads_, [&](std::size_t begin, std::size_t end) {
          std::size_t found = 0;
          for (std::size_t n = begin; n < end; ++n) {
            std::optional<float> value;
            for (const KeptValues& source : kept_) value = value ? value : source(cells[n]);
            if (value) values[n] = {*value, true};
            found += value ? 1 : 0;
          }
          return found;
        });
    predicted_ += cells.size() - kept;
    unknown_ += std::ranges::count(values, false, &Prediction::known);
    return values;
  }

  std::size_t cells_at_once() const { return predictor_.cells_at_once(); }
  std::size_t predicted() const { return predicted_; }
  std::size_t unknown() const { return unknown_; }

 private:
  Predictor predictor_;
  int threads_;
  std::vector<KeptValues> kept_;
  std::size_t predicted_ = 0, unknown_ = 0;
};

}  // namespace

FillReport fill_wide(const ReadyModel& ready, const Labels& slice, const Tensor& observed,
                     char separator, OutputFile& file, bool gzipped, int threads) try {
  const Model& model = ready.model();
  const bool is_given = !observed.entries.empty();
  const WideText* text = is_given ? &observed.wide_text : nullptr;
  if (!is_given && model.observations) text = &model.observations->wide_text;
  WideText made;
  if (text == nullptr || text->bytes.empty() || slice != model.labels()) {
    made = empty_table(model.schema, slice, separator);
    text = &made;
  }
  const WideRows rows(*text, text == &observed.wide_text ? observed.schema : model.schema);
  if (separator == '\t' && rows.format().separator != '\t')
    throw InputError("the table comes back with its own separator, which is no tab; name it .csv");

  const std::size_t series = rows.labels()[kSeriesMode].size();
  GapValues values_of(ready, observed, rows.labels(), threads);
  const std::size_t block_lines = divide_up(kBlockCells, series);
  const std::size_t lines_at_once =
      round_up(divide_up(values_of.cells_at_once(), series), block_lines);
  for (std::size_t first = 0; first < rows.size(); first += lines_at_once) {
    const std::size_t lines = std::min(lines_at_once, rows.size() - first);
    std::deque<BlockFiller> blocks;
    while (blocks.size() * block_lines < lines)
      blocks.emplace_back(rows, MissingMarks(text->missing));
    parallel_ranges(lines, block_lines, threads, [&](std::size_t begin, std::size_t end) {
      for (std::size_t n = begin; n < end; ++n) blocks[begin / block_lines].add_line(first + n);
    });
    std::vector<Cell> gaps;
    std::vector<std::size_t> starts;
    for (const BlockFiller& block : blocks) {
      starts.push_back(gaps.size());
      gaps.insert(gaps.end(), block.cells().begin(), block.cells().end());
    }
    const std::vector<Prediction> values = values_of(gaps);
    const auto write_block = [&](std::size_t block, std::size_t /*end*/, std::string& bytes) {
      blocks[block].write(std::span(values).subspan(starts[block]), bytes);
    };
    write_blocks(file, gzipped, blocks.size(), threads, write_block, kBlockCells);
  }
  const std::size_t cells = rows.records() * series;
  return {
      .cells = cells, .observed = cells - values_of.predicted(), .unknown = values_of.unknown()};
} catch (const Fault& fault) {
  throw InputError(fmt::format("the text of the wide table is damaged: {}", fault.what()));
}

}  // namespace tenfill
