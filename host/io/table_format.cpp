#include "io/table_format.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>
#include <set>
#include <span>

#include "data/dates.hpp"
#include "data/words.hpp"
#include "io/digits.hpp"
#include "io/fault.hpp"
#include "io/table_sample.hpp"
#include "io/unicode.hpp"
#include "tenfill/error.hpp"

namespace tenfill {
namespace {

using Rows = std::span<const SampleRow>;
using Names = std::vector<std::string>;

bool is_data(const std::string& field) { return is_number(field) || parse_stamp(field); }

/// The column that has the name; in another case only if none has it exactly.
std::optional<std::size_t> find_column(const SampleRow& header, const std::string& name) {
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

std::string listed(const SampleRow& row) {
  constexpr std::size_t kMost = 20;
  Names shown;
  for (const std::string& field : row.fields) {
    if (shown.size() < kMost) shown.push_back(excerpt(field));
  }
  return fmt::format("{}{}", fmt::join(shown, ", "), row.fields.size() > kMost ? ", ..." : "");
}

/// The number of ids, if something other than the table itself says it.
std::optional<std::size_t> known_modes(bool needs_value, const ReadOptions& options) {
  const std::size_t named = options.columns.size();
  if (options.like && !options.like->id_names.empty()) {
    const std::size_t modes = options.like->id_names.size();
    if (named != 0 && named != modes && named != modes + 1) {
      throw InputError(fmt::format("⟦columns⟧ must name the model's {} ids{}, and it names {}",
                                   modes, needs_value ? " and the value" : "", named));
    }
    return modes;
  }
  if (named == 0) return needs_value ? std::nullopt : std::optional<std::size_t>(3);
  const std::size_t modes = named - (needs_value ? 1 : 0);
  if (modes < 1 || modes > kMaxModes) {
    throw InputError(
        fmt::format("⟦columns⟧ needs 1 to {} ids and then the value, as in user,service,time,value",
                    kMaxModes));
  }
  return modes;
}

std::size_t filled_fields(const SampleRow& row) {
  return row.fields.size() - std::ranges::count(row.fields, "");
}

class Detector {
 public:
  Detector(const std::string& start, bool needs_value, const ReadOptions& options)
      : start_(start),
        options_(options),
        modes_(known_modes(needs_value, options)),
        sample_(
            sample_table(start, modes_ ? std::optional(*modes_ + (needs_value ? 1 : 0)) : modes_)),
        rows_(sample_.rows) {
    format_.separator = sample_.separator;
    format_.needs_value = needs_value;
    format_.values = {options.decimal_mark, options.missing};
    format_.modes = modes_.value_or(likely_modes());
    wanted_ = options.columns;
    for (std::size_t n = 0; options.columns.empty() && options.like && n < format_.modes; ++n) {
      wanted_.push_back(options.like->name(n));
    }
    if (wanted_.size() > needed()) wanted_.resize(needed());
  }

  TableFormat detect() {
    if (rows_.empty()) return format_;
    format_.declaration = read_declaration(rows_);
    if (format_.declaration) {
      follow_declaration(*format_.declaration);
    } else {
      find_header();
    }
    if (header_ == nullptr) skip_titles();
    find_used_columns();
    if (!modes_) format_.modes = count_modes();
    measure_width();
    choose_columns();
    if (format_.needs_value && format_.values.decimal_mark == 0) find_decimal_mark();
    return format_;
  }

 private:
  /// Up to so many ids are taken without being named.
  static constexpr std::size_t kUsualModes = 3;

  std::size_t needed() const { return format_.modes + (format_.needs_value ? 1 : 0); }
  std::size_t fields() const {
    return header_ != nullptr ? header_->fields.size() : sample_.fields;
  }

  /// Good enough to tell a full row from a title.
  std::size_t likely_modes() const {
    std::size_t filled = 0;
    for (const SampleRow& row : rows_) {
      if (row.fields.size() == sample_.fields) filled = std::max(filled, filled_fields(row));
    }
    return filled < 2 ? kUsualModes : std::min(filled - 1, kUsualModes);
  }

  void follow_declaration(const Declaration& declaration) {
    const std::size_t modes = declaration.shape.size();
    if (modes_ && *modes_ != modes) {
      throw LineFault(declaration.sizes_line,
                      fmt::format("the tensor has {} modes, not {}", modes, *modes_));
    }
    modes_ = format_.modes = modes;
    sample_.fields = std::max(sample_.fields, modes + 1);
    skip(declaration.rows);
  }

  void skip(std::size_t count) {
    if (count == 0) return;
    format_.skipped_bytes = rows_[count - 1].end_bytes;
    format_.skipped_lines = rows_[count - 1].end_lines;
    rows_ = rows_.subspan(count);
  }

  bool is_full(const SampleRow& row) const {
    // The header of row numbers is empty.
    const bool numbered = !modes_ && row.fields.size() > 2 && row.fields.front().empty();
    return filled_fields(row) + (numbered ? 1 : 0) >= needed() &&
           (row.fields.size() == sample_.fields || format_.separator != kBlanks);
  }

  bool has_wanted_names(const SampleRow& row) const {
    const auto is_position = [](const std::string& name) { return to_count(name).has_value(); };
    return !std::ranges::all_of(wanted_, is_position) &&
           std::ranges::all_of(
               wanted_, [&](auto& name) { return is_position(name) || find_column(row, name); });
  }

  /// A header has only words. Rows of queries may too, so there some column must have data below
  /// it.
  bool looks_like_header(Rows rows) const {
    const Names& fields = rows.front().fields;
    const auto is_wanted = [&](const std::string& name) {
      return !to_count(name) && find_column(rows.front(), name);
    };
    if (std::ranges::count_if(wanted_, is_wanted) >= 2) return true;
    if (std::ranges::any_of(fields, [](auto& field) {
          return is_data(field) || (!field.empty() && means_missing(field));
        })) {
      return false;
    }
    for (std::size_t n = 0; n < fields.size() && !format_.needs_value && rows.size() > 1; ++n) {
      const auto has_data = [&](const SampleRow& row) {
        return n < row.fields.size() && is_data(row.fields[n]);
      };
      if (std::ranges::all_of(rows.subspan(1), has_data)) return true;
    }
    return format_.needs_value;
  }

  void find_header() {
    // Records do not come before the header, so none is ever skipped as a title.
    const auto is_record = [&](const SampleRow& row) {
      return is_full(row) && std::ranges::any_of(row.fields, is_number);
    };
    auto found = std::ranges::find_if(
        rows_, [&](const SampleRow& row) { return has_wanted_names(row) || is_record(row); });
    if (found == rows_.end() || !has_wanted_names(*found)) {
      found = std::ranges::find_if(rows_, [&](const SampleRow& row) { return is_full(row); });
      if (found == rows_.end() || !looks_like_header({found, rows_.end()})) return;
    }
    header_ = &*found;
    format_.header = header_->fields;
    if (!std::ranges::all_of(format_.header, is_utf8)) {
      throw LineFault(header_->line,
                      why_not_text(format_.header[0], start_)
                          .value_or("the header is not UTF-8; save the file as UTF-8"));
    }
    skip(found - rows_.begin() + 1);
  }

  /// Without a header, a line is a title only if it cannot be a record that is cut short.
  void skip_titles() {
    const auto first = std::ranges::find_if(rows_, [&](const SampleRow& row) {
      return filled_fields(row) >= (format_.separator == kBlanks
                                        ? sample_.fields
                                        : std::min<std::size_t>(needed(), 2)) ||
             std::ranges::any_of(row.fields, is_data) ||
             (std::ranges::any_of(row.fields[0], is_digit) &&
              std::ranges::none_of(row.fields[0], is_letter));
    });
    if (first != rows_.end() && !contains(start_, '\0')) skip(first - rows_.begin());
  }

  /// Those that only pad are not in use, nor are the row numbers that R and pandas add.
  void find_used_columns() {
    for (std::size_t n = 0; n < fields(); ++n) {
      const auto fills = [&](const SampleRow& row) {
        return row.fields.size() == fields() && !row.fields[n].empty();
      };
      const bool row_numbers =
          n == 0 && header_ != nullptr && !fills(*header_) && fields() > (modes_ ? needed() : 2);
      if (!row_numbers &&
          ((header_ != nullptr && fills(*header_)) || std::ranges::any_of(rows_, fills))) {
        used_.push_back(n);
      }
    }
  }

  /// A further column is more often one too many than a fourth id. So more than three ids count
  /// only where the table shows it: by FROSTT's layout, or by a last column that is named "value".
  std::size_t count_modes() const {
    // Without a header, an empty last column may be of values that are missing.
    const std::size_t columns =
        header_ == nullptr && fields() <= kUsualModes + 1 ? fields() : used_.size();
    if (columns < 2) return kUsualModes;
    if (columns <= kUsualModes + 1) return columns - 1;
    const auto has_whole_ids = [&](const SampleRow& row) {
      return std::all_of(row.fields.begin(), row.fields.end() - 1,
                         [](const std::string& field) { return to_count(field).has_value(); });
    };
    const bool is_shown = header_ != nullptr ? same_letters(header_->fields[used_.back()], "value")
                                             : format_.separator == kBlanks &&
                                                   std::ranges::all_of(rows_, has_whole_ids);
    return is_shown && columns <= kMaxModes + 1 ? columns - 1 : kUsualModes;
  }

  void measure_width() {
    const std::size_t plain_fields = format_.modes + 1;
    if (used_.size() < needed() || (fields() <= plain_fields && header_ == nullptr)) {
      used_.resize(plain_fields);
      std::iota(used_.begin(), used_.end(), std::size_t{0});
    }
    // A column that is not chosen may be empty at first, and fill later.
    format_.most_fields =
        std::max(options_.columns.empty() ? used_.back() + 1 : fields(), plain_fields);
    format_.fewest_fields = format_.is_plain() && header_ == nullptr ? needed() : used_.back() + 1;
  }

  [[noreturn]] void refuse_columns(std::string_view cause) const {
    if (header_ == nullptr)
      throw LineFault(rows_.empty() ? 1 : rows_.front().line, std::string(cause));
    throw LineFault(header_->line, fmt::format("{}. The columns are {}", cause, listed(*header_)));
  }

  std::size_t column_of(const std::string& name) const {
    if (const auto found = header_ != nullptr ? find_column(*header_, name) : std::nullopt)
      return *found;
    const std::optional<std::size_t> position = to_count(name);
    if (!position) {
      refuse_columns(fmt::format(
          "{} column named {}; choose with ⟦columns⟧",
          header_ != nullptr ? "there is no" : "there is no header, and so no", excerpt(name)));
    }
    if (*position == 0 || *position > format_.most_fields) {
      refuse_columns(
          fmt::format("there is no column {}: they count from 1 to {}", name, format_.most_fields));
    }
    return *position - 1;
  }

  void choose_columns() {
    const bool by_schema = options_.columns.empty() && options_.like && header_ != nullptr &&
                           (options_.like->has_names() || has_wanted_names(*header_));
    std::vector<std::size_t> chosen(by_schema || !options_.columns.empty() ? wanted_.size() : 0);
    for (std::size_t n = 0; n < chosen.size(); ++n) chosen[n] = column_of(wanted_[n]);
    if (std::set(chosen.begin(), chosen.end()).size() < chosen.size()) {
      refuse_columns("⟦columns⟧ names one column twice");
    }
    std::erase_if(used_, [&](std::size_t n) { return std::ranges::count(chosen, n) != 0; });
    if (chosen.size() == format_.modes && format_.needs_value && used_.size() != 1) {
      if (!by_schema || options_.like->value_name.empty())
        refuse_columns("name the value too, as the last of ⟦columns⟧");
      used_ = {column_of(options_.like->value_name)};
    }
    if (chosen.empty() && used_.size() > format_.modes + 1) {
      refuse_columns(fmt::format(
          "there are {} columns; choose the {}ids{} with ⟦columns⟧, by name or position",
          used_.size(), modes_ ? fmt::format("{} ", *modes_) : "",
          format_.needs_value ? " and the value" : ""));
    }
    for (std::size_t n = 0; n < needed(); ++n) {
      format_.columns.push_back(n < chosen.size() ? chosen[n] : used_.at(n - chosen.size()));
      format_.fewest_fields = std::max(format_.fewest_fields, format_.columns[n] + 1);
    }
  }

  /// The first value that proves a mark decides. If there are points but no proof, they are
  /// decimal.
  void find_decimal_mark() {
    const std::size_t column = format_.columns.back();
    const char* const end = &start_.back();
    char& mark = format_.values.decimal_mark;
    Record record(format_.separator);
    try {
      for (const char* at = start_.data() + format_.skipped_bytes; at < end;) {
        at = record.read(at, end);
        if (column >= record.fields().size() || record.may_be_comment()) continue;
        const std::string_view value = record.fields()[column];
        if (value.find_first_of(".,") == std::string_view::npos) continue;
        if (const char proven = proven_decimal_mark(value)) {
          mark = proven;
          return;
        }
        if (contains(value, '.')) mark = '.';
      }
    } catch (const Fault&) {  // NOLINT(bugprone-empty-catch): the parser reports it, with its line.
    }
  }

  const std::string& start_;
  const ReadOptions& options_;
  std::optional<std::size_t> modes_;  ///< If known_modes or a declaration gives their number.
  TableSample sample_;
  Rows rows_;  ///< Those that are not skipped.
  const SampleRow* header_ = nullptr;
  Names wanted_;
  std::vector<std::size_t> used_;
  TableFormat format_;
};

}  // namespace

TableFormat detect_format(const std::string& start, bool needs_value, const ReadOptions& options) {
  return Detector(start, needs_value, options).detect();
}

}  // namespace tenfill
