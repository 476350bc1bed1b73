#include "io/table_sample.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "data/words.hpp"
#include "io/fault.hpp"
#include "io/records.hpp"
#include "io/values.hpp"

namespace tenfill {
namespace {

/// A line that starts with `#` may be a record if it has data, or a header if a word follows.
bool is_sure_comment(const Record& record, char separator) {
  const std::vector<std::string_view>& fields = record.fields();
  if (!record.may_be_comment() || fields.empty()) return record.may_be_comment();
  return std::ranges::none_of(fields, is_data) &&
         (separator == kBlanks || fields[0].size() < 2 || !is_letter(fields[0][1]));
}

std::vector<SampleRow> split_rows(const std::string& text, char separator) {
  constexpr std::size_t kMostRows = 200;
  const char* const end = text.data() + text.size() - 1;  // At the last newline.
  std::vector<SampleRow> rows;
  Record record(separator);
  std::size_t lines = 0;
  std::size_t comments = 0;
  for (const char* at = text.data(); at < end && rows.size() < kMostRows;) {
    SampleRow row = {.line = lines + 1};
    try {
      at = record.read(at, end);
      lines += record.lines();
      const bool is_comment = is_sure_comment(record, separator);
      comments += is_comment ? 1 : 0;
      if (is_comment || record.fields().empty()) continue;
      row.fields.assign(record.fields().begin(), record.fields().end());
    } catch (const Fault&) {  // The separator may be the wrong one, or the line a title.
      const char* const line_end = std::find_if(at, end, is_line_end);
      row.fields = {std::string(at, line_end)};
      at = skip_line_end(line_end);
      ++lines;
    }
    for (std::size_t n = 0; n < row.fields.size(); ++n) row.quoted.push_back(record.is_quoted(n));
    row.comments = comments;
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
  for (const char candidate : {'\t', ';', '|', ',', kDoubleColon, kBlanks}) {
    const std::string_view spelling =
        candidate == kDoubleColon ? "::" : std::string_view(&candidate, 1);
    if (candidate != kBlanks && text.find(spelling) == std::string::npos) continue;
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

/// R writes no name above its row names, so its header is one field short. This adds an empty one.
void name_row_names(TableSample& sample) {
  if (sample.rows.size() < 2) return;
  SampleRow& header = sample.rows.front();
  const SampleRows body = SampleRows(sample.rows).subspan(1);
  std::set<std::string> names;
  for (const SampleRow& row : body) {
    const std::string& name = row.fields.front();
    const bool is_row_name = row.quoted.front() || name == std::to_string(names.size() + 1);
    if (row.fields.size() != header.fields.size() + 1 || row.fields.back().empty() ||
        !is_row_name || !names.insert(name).second) {
      return;
    }
  }
  if (header.fields.size() < 2 || std::ranges::any_of(header.fields, is_data)) return;
  header.fields.emplace(header.fields.begin());
  header.quoted.insert(header.quoted.begin(), false);
  sample.fields = header.fields.size();
}

// A decimal comma, or a blank in a name, splits a row in two by chance. So two fields count only
// where three cannot be had.
TableSample split_sample(const std::string& text, std::optional<std::size_t> needed) {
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

}  // namespace

std::vector<std::string> column_texts(SampleRows rows, std::size_t column) {
  std::vector<std::string> texts;
  for (const SampleRow& row : rows) {
    if (column < row.fields.size()) texts.push_back(row.fields[column]);
  }
  return texts;
}

TableSample sample_table(const std::string& text, std::optional<std::size_t> needed) {
  TableSample sample = split_sample(text, needed);
  name_row_names(sample);
  return sample;
}

}  // namespace tenfill
