#include "io/table_sample.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "io/fault.hpp"
#include "io/records.hpp"
#include "tenfill/entry.hpp"

namespace tenfill {
namespace {

std::vector<SampleRow> split_rows(const std::string& text, char separator) {
  constexpr std::size_t kMostRows = 200;
  const char* const end = text.data() + text.size() - 1;  // At the last newline.
  std::vector<SampleRow> rows;
  Record record(separator);
  std::size_t lines = 0;
  for (const char* at = text.data(); at < end && rows.size() < kMostRows;) {
    SampleRow row = {.line = lines + 1};
    try {
      at = record.read(at, end);
      lines += record.lines();
      if (record.fields().empty()) continue;
      row.fields.assign(record.fields().begin(), record.fields().end());
    } catch (const Fault&) {  // The separator may be the wrong one, or the line a title.
      const char* const line_end = std::find_if(at, end, is_line_end);
      row.fields = {std::string(at, line_end)};
      at = skip_line_end(line_end);
      ++lines;
    }
    row.end_lines = lines;
    row.end_bytes = at - text.data();
    rows.push_back(std::move(row));
  }
  return rows;
}

struct Agreement {
  std::size_t rows = 0;
  std::size_t fields = 0;
};

/// The commonest number of fields, of at least three. In a tie, four win, and else the later rows.
Agreement agreement(const std::vector<SampleRow>& rows) {
  std::map<std::size_t, std::size_t> counts;
  Agreement best;
  for (const SampleRow& row : rows) {
    if (row.fields.size() < kAxes) continue;
    const std::size_t count = ++counts[row.fields.size()];
    if (count > best.rows || (count == best.rows && best.fields != kAxes + 1)) {
      best = {count, row.fields.size()};
    }
  }
  return best;
}

}  // namespace

TableSample::TableSample(const std::string& text) {
  std::size_t best_score = 0;
  for (const char candidate : {'\t', ';', '|', ',', kBlanks}) {
    std::vector<SampleRow> split = split_rows(text, candidate);
    const Agreement found = agreement(split);
    // Blanks also occur in names and after commas, so they must do far better than all but tabs.
    const std::size_t score = candidate == kBlanks && separator != '\t'
                                  ? std::min(found.rows, found.rows / 2 + 1)
                                  : found.rows;
    if (score <= best_score && (candidate != kBlanks || best_score > 0)) continue;
    best_score = score;
    separator = candidate;
    fields = found.fields;
    rows = std::move(split);
  }
}

}  // namespace tenfill
