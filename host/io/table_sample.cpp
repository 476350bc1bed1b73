#include "io/table_sample.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "io/fault.hpp"
#include "io/records.hpp"
#include "io/values.hpp"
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

/// The commonest number of fields, of at least `least`. In a tie, the four of a three-way table
/// win, and else the later rows.
Agreement agreement(const std::vector<SampleRow>& rows, std::size_t least) {
  constexpr std::size_t kUsualFields = 4;
  std::map<std::size_t, std::size_t> counts;
  Agreement best;
  for (const SampleRow& row : rows) {
    if (row.fields.size() < least) continue;
    const std::size_t count = ++counts[row.fields.size()];
    if (count > best.rows || (count == best.rows && best.fields != kUsualFields)) {
      best = {count, row.fields.size()};
    }
  }
  return best;
}

/// The sample, and the number of its rows that agree.
std::pair<TableSample, std::size_t> best_split(const std::string& text, std::size_t least) {
  TableSample best;
  Agreement agreed;
  std::size_t best_score = 0;
  for (const char candidate : {'\t', ';', '|', ',', kBlanks}) {
    std::vector<SampleRow> split = split_rows(text, candidate);
    const Agreement found = agreement(split, least);
    // Blanks also occur in names and after commas, so they must do far better than all but tabs.
    const std::size_t score = candidate == kBlanks && best.separator != '\t'
                                  ? std::min(found.rows, found.rows / 2 + 1)
                                  : found.rows;
    if (score <= best_score && (candidate != kBlanks || best_score > 0)) continue;
    best_score = score;
    agreed = found;
    best = {candidate, found.fields, std::move(split)};
  }
  return {std::move(best), agreed.rows};
}

}  // namespace

// A decimal comma, or a blank in a name, splits a row in two by chance. So two fields count only
// where three cannot be had.
TableSample sample_table(const std::string& text, std::optional<std::size_t> needed) {
  constexpr std::size_t kSureFields = 3;
  if (needed == 1) {
    auto [sample, rows] = best_split(text, 2);
    const bool has_more = sample.separator != kBlanks && 2 * rows > sample.rows.size();
    return has_more ? sample : TableSample{',', 1, split_rows(text, ',')};
  }
  if (needed) return best_split(text, std::min(*needed, kSureFields)).first;

  auto [wide, wide_rows] = best_split(text, kSureFields);
  auto [narrow, narrow_rows] = best_split(text, 2);
  const auto ends_in_number = [](const SampleRow& row) { return is_number(row.fields.back()); };
  const bool wide_fails =
      narrow_rows > 2 * wide_rows || (wide.separator == kBlanks && narrow.separator != kBlanks &&
                                      std::ranges::none_of(wide.rows, ends_in_number));
  return wide_fails ? narrow : wide;
}

}  // namespace tenfill
