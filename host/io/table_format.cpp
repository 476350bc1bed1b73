// Works out a table's format from its first lines: the separator, the header, the roles of the
// columns and the decimal mark.

#include "io/table_format.hpp"

#include <algorithm>
#include <numeric>

#include "data/words.hpp"
#include "io/choose_columns.hpp"
#include "io/fault.hpp"
#include "io/row_kind.hpp"
#include "io/settle_schema.hpp"
#include "io/unicode.hpp"
#include "io/values.hpp"
#include "tenfill/error.hpp"

namespace tenfill {
namespace {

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

/// A later part of a table has the columns of the first, by name wherever both have a header.
ReadOptions options_for_part(ReadOptions options, const TableFormat& first) {
  options.like.reset();
  options.is_wide = first.is_wide;
  if (first.named_time) options.time = first.option_for_id(first.is_wide ? 0 : *first.named_time);
  if (first.header.empty()) options.has_header = false;
  if (first.is_wide) {
    Schema& like = options.like.emplace(Schema{.id_names = {"series", "time"}});
    for (const std::size_t column : first.value_columns)
      like.wide_columns.push_back(first.name_of(column));
    return options;
  }
  options.columns.clear();
  for (std::size_t id = 0; id < first.id_columns.size(); ++id)
    options.columns.push_back(first.option_for_id(id));
  for (const std::size_t column : first.value_columns)
    options.columns.push_back(first.option_for(column));
  return options;
}

class Detector {
 public:
  Detector(const std::string& start, bool needs_value, ReadOptions options,
           const TableFormat* first)
      : start_(start), options_(std::move(options)), first_(first) {
    // With `time` date+clock, `columns` may list both. Together they are one id.
    if (const std::size_t plus = options_.time.find('+'); plus != std::string::npos)
      std::erase(options_.columns, options_.time.substr(plus + 1));
    const bool is_like_wide = options_.like && options_.like->is_wide();
    may_be_wide_ =
        needs_value && (options_.is_wide || ((is_like_wide || !options_.like) &&
                                             options_.columns.empty() && options_.time != "none"));
    format_.needs_value = needs_value;
    if (!may_be_wide_) modes_ = known_modes(needs_value, options_);
    sample_ = sample_table(start, modes_ ? std::optional(needed()) : std::nullopt);
    format_.separator = sample_.separator;
  }

  TableFormat detect() && {
    format_.declaration = read_declaration(sample_.rows);
    const TableTop top =
        format_.declaration ? follow_declaration(*format_.declaration) : read_top();
    format_.has_rows = !top.rows.empty();
    if (!format_.has_rows && !format_.declaration) return std::move(*this).without_rows();
    if (!may_be_wide_ || !choose_wide_columns(top, options_, format_)) {
      choose_long_columns(top, modes_ ? modes_ : known_modes(format_.needs_value, options_),
                          options_, format_);
    }
    if (format_.is_wide && options_.like && options_.like->id_names.size() != 2)
      top.refuse("a wide table has the ids series and time, and the model has others");
    describe_columns(top);
    format_.decimal_mark = options_.decimal_mark != 0 ? options_.decimal_mark : find_decimal_mark();
    return std::move(format_);
  }

 private:
  /// Nothing shows the columns, so any line that follows must have the plainest ones.
  TableFormat without_rows() && {
    format_.id_columns.resize(
        known_modes(format_.needs_value, {.like = options_.like}).value_or(kUsualModes));
    std::iota(format_.id_columns.begin(), format_.id_columns.end(), std::size_t{0});
    const std::size_t modes = format_.id_columns.size();
    format_.samples.resize(modes);
    if (format_.needs_value) format_.value_columns = {modes};
    format_.fewest_fields = modes + format_.value_columns.size();
    format_.most_fields = modes + 1;
    format_.roles.resize(modes + 1);
    return std::move(format_);
  }

  /// The fields that a record must fill. Where nothing says, this is enough to tell it from a
  /// title.
  std::size_t needed() const {
    if (modes_) return *modes_ + (format_.needs_value ? 1 : 0);
    std::size_t filled = 0;
    for (const SampleRow& row : sample_.rows) {
      if (row.fields.size() == sample_.fields) filled = std::max(filled, row.filled_fields());
    }
    return filled < 2 ? kUsualModes + 1 : std::min(filled, kUsualModes + 1);
  }

  std::vector<std::string> wanted_names() const {
    std::vector<std::string> names = options_.columns;
    if (names.empty() && options_.like && modes_) names = options_.like->names(*modes_);
    if (modes_ && names.size() > needed()) names.resize(needed());
    if (names.empty() && !options_.time.empty() && options_.time != "none") names = {options_.time};
    return names;
  }

  /// The top without its first rows, of which so many are titles.
  TableTop below(std::size_t rows, std::size_t titles) {
    if (rows > 0) {
      const SampleRow& last = sample_.rows[rows - 1];
      format_.skipped_bytes = last.end_bytes;
      format_.skipped_lines = last.end_lines;
      format_.skipped = {titles, last.comments};
    }
    const SampleRows rest = SampleRows(sample_.rows).subspan(rows);
    return {.rows = {rest.begin(), rest.end()}, .fields = sample_.fields};
  }

  TableTop follow_declaration(const Declaration& declaration) {
    const std::size_t modes = declaration.shape.size();
    if (const auto known = known_modes(format_.needs_value, options_); known && *known != modes) {
      throw LineFault(declaration.sizes_line,
                      fmt::format("the tensor has {} modes, not {}", modes, *known));
    }
    modes_ = modes;
    may_be_wide_ = false;
    TableTop top = below(declaration.rows, 0);
    top.fields = std::max(top.fields, modes + 1);
    find_used_columns(top, needed());
    return top;
  }

  TableTop read_top() {
    const SampleRow* header = find_header(
        sample_, {wanted_names(), needed(), format_.needs_value, !modes_, given_header()});
    std::size_t titles = contains(start_, '\0') ? 0 : count_titles(sample_, needed());
    if (header != nullptr) titles = header - sample_.rows.data();
    const std::size_t further =
        header != nullptr && format_.needs_value
            ? count_further_header_rows(SampleRows(sample_.rows).subspan(titles + 1))
            : 0;
    TableTop top = below(titles + further + (header != nullptr ? 1 : 0), titles + further);
    if (header != nullptr) {
      top.header = *header;
    } else if (first_ != nullptr && !first_->header.empty()) {
      top.header = SampleRow{first_->header, 1};  // As `split` leaves the parts after the first.
    }
    if (top.header) set_header(*top.header);
    if (top.header) top.fields = format_.header.size();
    find_used_columns(top, modes_ ? needed() : 2);
    return top;
  }

  /// A later part may have no header though the first has.
  std::optional<bool> given_header() const {
    if (first_ == nullptr || options_.has_header != true) return options_.has_header;
    const bool repeats = !sample_.rows.empty() && sample_.rows.front().fields == first_->header;
    return repeats ? options_.has_header : std::nullopt;
  }

  void set_header(const SampleRow& header) {
    for (const std::string& name : header.fields) {
      if (is_utf8(name) && !contains(name, '\0')) continue;
      throw LineFault(header.line,
                      why_not_text(name, start_).value_or("the name " + not_utf8(name)));
    }
    format_.header = header.fields;
  }

  ColumnSample sample_of(const TableTop& top, std::size_t id) const {
    const std::size_t column = format_.id_columns[id];
    const std::optional<std::size_t> clock =
        format_.is_joined(id) ? format_.clock_column : std::nullopt;
    const bool is_named = column < format_.header.size() && !format_.header[column].empty();
    return {is_named ? format_.name_of(column) + (clock ? '+' + format_.name_of(*clock) : "") : "",
            top.texts({column, clock}), top.is_quoted(column) ? Ids::kText : Ids::kAuto};
  }

  void describe_columns(const TableTop& top) {
    if (format_.is_wide) format_.samples.push_back({.name = "series", .kind = Ids::kText});
    for (std::size_t id = 0; id < format_.id_columns.size(); ++id) {
      ColumnSample& sample = format_.samples.emplace_back(sample_of(top, id));
      if (format_.is_wide && sample.name.empty()) sample.name = "time";
      std::erase_if(sample.texts, [](const std::string& text) { return text.starts_with('#'); });
      if (mostly(sample.texts, is_data)) format_.data_columns.push_back(format_.id_columns[id]);
    }
    if (options_.like && !options_.like->id_names.empty())
      format_.last_name = options_.like->name(options_.like->id_names.size() - 1);
    std::vector<std::optional<Role>> roles(std::max(top.fields, format_.most_fields));
    for (const std::size_t column : top.used) roles[column] = Role::kIgnored;
    if (top.has_row_names) roles[0] = Role::kRowName;
    for (const std::size_t column : format_.id_columns) roles[column] = Role::kId;
    for (const std::size_t column : format_.value_columns)
      roles[column] = format_.is_wide ? Role::kSeries : Role::kValue;
    if (format_.clock_column) roles[*format_.clock_column] = Role::kTime;
    format_.roles = std::move(roles);
  }

  /// The first value that proves a mark decides. Without one, a point is decimal unless the file
  /// looks as if it grouped thousands. Then the mark stays open, and the parser refuses that value.
  char find_decimal_mark() const {
    const char* const end = &start_.back();
    bool has_point = false;
    bool may_group = false;
    bool has_whole_number = format_.separator == ';';  // Such files come from where that is done.
    Record record(format_.separator);
    try {
      for (const char* at = start_.data() + format_.skipped_bytes; at < end;) {
        at = record.read(at, end);
        if (kind_of(record, format_) != RowKind::kRecord) continue;
        for (const std::size_t column : format_.value_columns) {
          const std::string_view value = record.fields()[column];
          if (value.find_first_of(".,") == std::string_view::npos) {
            has_whole_number = has_whole_number || (!value.empty() && is_digit(value.back()));
          } else if (const char proven = proven_decimal_mark(value)) {
            return proven;
          } else {
            has_point = has_point || contains(value, '.');
            may_group = may_group || may_group_thousands(value, format_.separator);
          }
        }
      }
    } catch (const Fault&) {  // NOLINT(bugprone-empty-catch): the parser reports it, with its line.
    }
    if (first_ != nullptr && first_->decimal_mark != 0 && first_->separator == format_.separator)
      return first_->decimal_mark;
    return has_point && !(may_group && has_whole_number) ? '.' : 0;
  }

  const std::string& start_;
  ReadOptions options_;
  const TableFormat* first_;
  bool may_be_wide_;
  std::optional<std::size_t> modes_;  ///< If the table is long, and something gives their number.
  TableSample sample_;
  TableFormat format_;
};

}  // namespace

TableFormat detect_format(const std::string& start, bool needs_value, const ReadOptions& options,
                          const TableFormat* first) {
  TableFormat format =
      Detector(start, needs_value, first != nullptr ? options_for_part(options, *first) : options,
               first)
          .detect();
  const auto has_spare_column = [](const TableFormat& own) {
    return std::ranges::count(own.roles, Role::kIgnored) > 0;
  };
  const bool are_chosen = !options.columns.empty() || (options.like && !format.header.empty());
  if (first != nullptr && !are_chosen && !format.is_wide && needs_value &&
      has_spare_column(format)) {
    throw LineFault(
        std::max<std::size_t>(format.skipped_lines, 1),
        "this part has more columns than the first; choose the ids and the value with ⟦columns⟧");
  }
  return format;
}

}  // namespace tenfill
