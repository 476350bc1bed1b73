#include "io/wide_rows.hpp"

#include <algorithm>
#include <utility>

#include "data/labels.hpp"
#include "io/row_kind.hpp"
#include "io/settle_schema.hpp"
#include "io/table_file.hpp"
#include "tenfill/text.hpp"

namespace tenfill {

WideRows::WideRows(const WideText& text, const Schema& like) try {
  append(bytes_, {text.bytes.data(), text.bytes.size()});
  bytes_.push_back('\n');
  const std::string_view all(bytes_.data(), text.bytes.size());
  const ReadOptions options = {.missing = MissingMarks(text.missing),
                               .decimal_mark = text.decimal_mark,
                               .like = like,
                               .time = text.time,
                               .is_wide = true,
                               .has_header = text.has_header};
  format_ = detect_format(table_start([&](std::size_t count) { return all.substr(0, count); }),
                          /*needs_value=*/true, options);
  if (!format_.is_wide) throw Fault("it has no series");
  labels_.resize(2);
  for (const std::size_t column : format_.value_columns)
    labels_[kSeriesMode].push_back(unescaped_id(format_.name_of(column)));
  index_lines(options);
} catch (const Fault& fault) {
  throw InputError(fmt::format("the text of the wide table is damaged: {}", fault.what()));
}

void WideRows::index_lines(const ReadOptions& options) {
  const std::vector<IdRules> rules =
      id_rules(format_, options, settle_schema(format_.samples, options, kWideTimeMode));
  IdCollector collector(rules[kWideTimeMode]);
  Record record(format_.separator);
  std::string joined_time;
  const char* const end = &bytes_.back();
  for (const char* at = bytes_.data(); at < end;) {
    starts_.push_back(at);
    std::uint32_t& time = times_.emplace_back(kUnknownRow);
    const char* const first_record = bytes_.data() + format_.skipped_bytes;
    try {
      at = record.read(at, end);
    } catch (const Fault&) {  // A title may have any quotes.
      if (at >= first_record) throw;
      at = skip_line_end(std::find_if(at, end, is_line_end));
    }
    if (starts_.back() < first_record || kind_of(record, format_) != RowKind::kRecord) continue;
    collector.add(id_field(record, format_, 0, joined_time), {}, time);
    collector.table().flush();
  }
  starts_.push_back(end);
  ColumnLabels column =
      to_labels(collector.table(), rules[kWideTimeMode], [](Place) { return "a line"; });
  labels_[kWideTimeMode] = std::move(column.labels);
  for (std::uint32_t& time : times_) time = time != kUnknownRow ? column.rows[time] : time;
}

WideText join_wide_texts(const WideText& earlier, const Schema& earlier_schema, WideText later,
                         const Schema& later_schema) {
  if (earlier.bytes.empty() || later.bytes.empty()) return {};
  const WideRows old_rows(earlier, earlier_schema);
  const WideRows new_rows(later, later_schema);
  const IdMap to_new = match_labels(old_rows.labels(), new_rows.labels());
  if (std::ranges::all_of(to_new.ids, [](const auto& ids) { return is_known(ids); })) return later;
  const TableFormat& old_format = old_rows.format();
  const TableFormat& new_format = new_rows.format();
  const bool orders_differ = earlier_schema.dates != DateOrder::kAuto &&
                             later_schema.dates != DateOrder::kAuto &&
                             earlier_schema.dates != later_schema.dates;
  if (old_format.header != new_format.header || old_format.separator != new_format.separator ||
      old_format.value_columns != new_format.value_columns || orders_differ ||
      (earlier.decimal_mark == ',') != (later.decimal_mark == ',')) {
    return {};
  }

  std::vector<std::string> lines_of_time(new_rows.labels()[kWideTimeMode].size());
  const auto ended = [](std::string_view line) {
    return std::string(line) + (line.empty() || is_line_end(line.back()) ? "" : "\n");
  };
  for (std::size_t n = 0; n < new_rows.size(); ++n) {
    if (new_rows.time(n) != kUnknownRow) lines_of_time[new_rows.time(n)] += ended(new_rows.line(n));
  }
  WideText joint = {{},
                    earlier.time,
                    with_further_ids(earlier.missing, later.missing),
                    std::max(earlier.decimal_mark, later.decimal_mark),
                    earlier.has_header};
  const auto add_new_lines = [&](std::uint32_t time) {
    append(joint.bytes, std::exchange(lines_of_time[time], {}));
  };
  for (std::size_t n = 0; n < old_rows.size(); ++n) {
    const std::uint32_t time = old_rows.time(n);
    if (time != kUnknownRow && to_new.ids[kWideTimeMode][time] != kUnknownRow) {
      add_new_lines(to_new.ids[kWideTimeMode][time]);
    } else {
      append(joint.bytes, ended(old_rows.line(n)));
    }
  }
  for (std::size_t n = 0; n < new_rows.size(); ++n) {
    if (new_rows.time(n) != kUnknownRow) add_new_lines(new_rows.time(n));
  }
  return joint;
}

}  // namespace tenfill
