#include "io/table_file.hpp"

#include "io/chunk_reader.hpp"
#include "io/foreign_formats.hpp"
#include "io/npy.hpp"
#include "io/zip_archive.hpp"
#include "tenfill/limits.hpp"

namespace tenfill {

std::string table_start(const std::function<std::string_view(std::size_t)>& peek) {
  std::size_t asked = kChunkBytes;
  std::string_view start = peek(asked);
  if (start.size() == asked && whole_records(start, kBlanks) < asked / 2)
    start = peek(asked = 2 * kMaxLineBytes);
  if (start.size() == asked) start = start.substr(0, whole_records(start, kBlanks));
  return std::string(start) + '\n';
}

TableFormat peek_format(ByteSource& source, bool needs_value, const ReadOptions& options,
                        const TableFormat* first) {
  return naming_faults(source, [&] {
    std::string start = table_start([&](std::size_t count) { return source.peek(count); });
    if (const std::optional<std::string> refusal = why_foreign(start)) throw Fault(*refusal);
    if (start.starts_with(kNpyMagic) || start.starts_with(kZipMagic)) {
      throw Fault(needs_value ? "only tables can be the parts of one table, and this is no text"
                              : "the queries must be a table of text, such as CSV");
    }
    // The line at which reading failed is cut short.
    if (!source.failure().empty())
      start = start.substr(0, whole_records({start.data(), start.size() - 1}, kBlanks)) + '\n';
    return detect_format(start, needs_value, options, first);
  });
}

std::vector<IdRules> id_rules(const TableFormat& format, const ReadOptions& options,
                              const Schema& schema) {
  std::vector<IdRules> rules;
  for (const ColumnSample& sample : format.samples) {
    IdRules& own = rules.emplace_back(options, schema, rules.size());
    // A declared shape counts its ids, so 007 is 7.
    own.kind = format.declaration ? Ids::kValue : sample.kind;
    own.is_new = own.is_new && format.needs_value;
    own.decimal_mark = format.decimal_mark;
  }
  if (format.is_wide) {
    IdRules& series = rules[kSeriesMode];
    series.ids = Ids::kText;
    series.is_time = false;
    series.decimal_mark = '.';
  }
  return rules;
}

}  // namespace tenfill
