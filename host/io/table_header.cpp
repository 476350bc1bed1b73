#include "io/table_header.hpp"

#include <algorithm>

#include "data/words.hpp"
#include "io/digits.hpp"
#include "io/fault.hpp"
#include "io/settle_schema.hpp"
#include "io/values.hpp"

namespace tenfill {
namespace {

std::optional<std::size_t> column_named(const SampleRow& header, const std::string& name) {
  for (const bool exact : {true, false}) {
    const auto matches = [&](const std::string& field) {
      return exact ? field == name : same_letters(field, name);
    };
    const auto found = std::ranges::find_if(header.fields, matches);
    if (found == header.fields.end()) continue;
    if (std::ranges::count_if(header.fields, matches) > 1) {
      throw LineFault(header.line,
                      fmt::format("several columns are named {}; choose by position with ⟦columns⟧",
                                  excerpt(name)));
    }
    return found - header.fields.begin();
  }
  return std::nullopt;
}

bool is_position(const std::string& name) { return locate(nullptr, name).has_value(); }

bool is_word(std::string_view field) {
  return field.empty() || (!is_data(field) && !means_missing(field));
}

bool is_year(std::string_view field) {
  const std::size_t number = field.size() == 4 ? to_count(field).value_or(0) : 0;
  return number >= 1900 && number < 2100;
}

/// The first full row of a table, and what those below it say about it.
class FirstRow {
 public:
  FirstRow(SampleRows rows, char separator)
      : row_(rows.front()), fields_(row_.fields), below_(rows.subspan(1)), separator_(separator) {}

  bool is_header(const HeaderRules& rules) const {
    const auto is_wanted = [&](const std::string& name) {
      return !is_position(name) && locate(&row_, name);
    };
    if (std::ranges::count_if(rules.wanted, is_wanted) >= 2) return true;
    const std::size_t words = std::ranges::find_if_not(fields_, is_word) - fields_.begin();
    // A row of queries may have only words too.
    if (words == fields_.size()) return rules.needs_value || stands_over_data(words);
    if (below_.empty()) return false;
    return numbers_its_columns() || (words > 0 && has_numbers_as_names(words));
  }

 private:
  /// Whether one of the first so many fields has only data below it, or a total.
  bool stands_over_data(std::size_t fields) const {
    for (std::size_t n = 0; n < fields; ++n) {
      const std::vector<std::string> texts = column_texts(below_, n);
      if (!texts.empty() &&
          std::all_of(texts.begin(), texts.end() - (texts.size() > 2 ? 1 : 0), is_data)) {
        return true;
      }
    }
    return false;
  }

  /// pandas writes 0,1,2,3 above columns without names, and a first 0 is empty above its index.
  bool numbers_its_columns() const {
    const std::size_t first = fields_.front().empty() ? 1 : 0;
    const std::size_t from = fields_[first] == "1" ? 1 : 0;
    bool differs = first == 1;
    for (std::size_t n = first; n < fields_.size(); ++n) {
      if (fields_[n] != std::to_string(from + n - first)) return false;
      const std::vector<std::string> texts = column_texts(below_, n);
      // Below a 3, values with decimals are a sign only where pandas would have written 3.0.
      const bool is_value = n + 1 == fields_.size();
      differs = differs || (std::ranges::none_of(texts, is_plain_integer) &&
                            (!is_value || (from == 0 && separator_ != kBlanks)));
    }
    if (!differs && from == 0 && separator_ != kBlanks) refuse_as_unclear();
    return differs;
  }

  /// As in user,service,time,2024, or in time,1001,1002. An id would come again in its column.
  bool has_numbers_as_names(std::size_t words) const {
    for (std::size_t n = 0; n < words; ++n) {
      if (std::ranges::count(column_texts(below_, n), fields_[n]) > 0) return false;
    }
    const auto rest = std::span(fields_).subspan(words);
    if (words == 1 && stands_over_data(1) && rest.size() > 1) return true;
    if (rest.size() > 1 && rest[0] != rest[1] &&
        (std::ranges::all_of(rest, is_year) || std::ranges::all_of(rest, is_sure_date))) {
      throw LineFault(row_.line,
                      "this looks like a header of times, and a wide table has a row for each "
                      "time; transpose it, or pass ⟦header yes⟧ to take it as it is, or ⟦header "
                      "no⟧ if this line is a record");
    }
    if (rest.size() > 1 || means_missing(rest[0])) return false;
    if (stands_over_data(words)) return true;
    const auto is_as_large = [](const std::string& text) {
      return text.find_first_not_of("0123456789") >= 4 && text.size() >= 4;
    };
    if (is_year(rest[0]) && std::ranges::none_of(column_texts(below_, words), is_as_large))
      refuse_as_unclear();
    return false;
  }

  [[noreturn]] void refuse_as_unclear() const {
    throw LineFault(row_.line,
                    "this line may be a header or a record; pass ⟦header yes⟧ or ⟦header no⟧");
  }

  const SampleRow& row_;
  const std::vector<std::string>& fields_;
  SampleRows below_;
  char separator_;
};

}  // namespace

std::optional<Located> locate(const SampleRow* header, const std::string& name) {
  const auto one = [&](const std::string& part) -> std::optional<std::size_t> {
    if (const auto found = header != nullptr ? column_named(*header, part) : std::nullopt)
      return found;
    const std::optional<std::size_t> position =
        to_count(std::string_view(part).substr(part.starts_with('@') ? 1 : 0));
    return position ? std::optional(*position - 1) : std::nullopt;
  };
  if (const std::optional<std::size_t> whole = one(name)) return Located{*whole};
  const std::size_t plus = name.find('+');
  if (plus == std::string::npos) return std::nullopt;
  const std::optional<std::size_t> date = one(name.substr(0, plus));
  const std::optional<std::size_t> clock = one(name.substr(plus + 1));
  return date && clock ? std::optional(Located{*date, clock}) : std::nullopt;
}

bool has_names(const SampleRow& row, const std::vector<std::string>& wanted) {
  return !std::ranges::all_of(wanted, is_position) &&
         std::ranges::all_of(wanted, [&](auto& name) { return locate(&row, name).has_value(); });
}

const SampleRow* find_header(const TableSample& sample, const HeaderRules& rules) {
  if (rules.is_there == false) return nullptr;
  const SampleRows rows = sample.rows;
  const auto is_full = [&](const SampleRow& row) {
    const bool unnamed =
        rules.may_lack_first_name && row.fields.size() > 2 && row.fields[0].empty();
    return row.filled_fields() + (unnamed ? 1 : 0) >= rules.needed &&
           (row.fields.size() == sample.fields || sample.separator != kBlanks);
  };
  // Records do not come before the header, so none is ever skipped as a title.
  auto found = std::ranges::find_if(rows, [&](const SampleRow& row) {
    return has_names(row, rules.wanted) ||
           (is_full(row) && std::ranges::any_of(row.fields, is_number));
  });
  if (found != rows.end() && has_names(*found, rules.wanted)) return &*found;
  found = std::ranges::find_if(rows, is_full);
  if (found == rows.end()) return nullptr;
  const bool is_header =
      rules.is_there || FirstRow({found, rows.end()}, sample.separator).is_header(rules);
  return is_header ? &*found : nullptr;
}

std::size_t count_further_header_rows(SampleRows rows) {
  constexpr std::size_t kMost = 3;
  // A record of a wide table may be a name such as W1, and then only gaps.
  const auto may_be_record = [](const SampleRow& row) {
    return std::ranges::any_of(row.fields, is_data) ||
           (std::ranges::any_of(row.fields[0], is_digit) && row.filled_fields() == 1) ||
           (!row.fields.back().empty() && means_missing(row.fields.back()));
  };
  const std::size_t count = std::ranges::find_if(rows, may_be_record) - rows.begin();
  if (count == 0 || count > kMost || count == rows.size()) return 0;
  // A record that lacks its value has data in another column, unless that was its only one.
  const SampleRows records = rows.subspan(count);
  const auto has_only_data = [](std::vector<std::string> texts) {
    std::erase_if(texts, means_missing);
    return mostly(texts, is_data);
  };
  std::size_t data_columns = 0;
  for (std::size_t n = 0; n < records.front().fields.size(); ++n)
    data_columns += has_only_data(column_texts(records, n)) ? 1 : 0;
  return data_columns >= 2 ? count : 0;
}

std::size_t count_titles(const TableSample& sample, std::size_t needed) {
  const std::size_t least = sample.separator == kBlanks ? sample.fields : std::min(needed, 2UL);
  const auto first = std::ranges::find_if(sample.rows, [&](const SampleRow& row) {
    return row.filled_fields() >= least || std::ranges::any_of(row.fields, is_data) ||
           (std::ranges::any_of(row.fields[0], is_digit) &&
            std::ranges::none_of(row.fields[0], is_letter));
  });
  return first != sample.rows.end() ? first - sample.rows.begin() : 0;
}

}  // namespace tenfill
