#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "data/words.hpp"
#include "io/choose_columns.hpp"
#include "io/digits.hpp"
#include "io/fault.hpp"
#include "io/looks_wide.hpp"
#include "io/settle_schema.hpp"

namespace tenfill {
namespace {

class LongColumns {
 public:
  LongColumns(TableTop top, std::optional<std::size_t> modes, const ReadOptions& options,
              TableFormat& format)
      : top_(std::move(top)), options_(options), format_(format), is_counted_(!modes) {
    if (!options.time.empty() && options.time != "none") time_ = top_.column_of(options.time);
    if (time_ && time_->clock) std::erase(top_.used, *time_->clock);
    modes_ = modes ? *modes : count_modes();
  }

  void choose() {
    measure_width();
    std::vector<std::size_t> columns = named_columns();
    if (columns.empty()) require_no_spare_column();
    for (std::size_t n = 0; columns.size() < needed(); ++n) {
      if (n == top_.used.size()) top_.refuse("there are too few columns for the ids and the value");
      columns.push_back(top_.used[n]);
    }
    format_.fewest_fields = std::max(format_.fewest_fields, std::ranges::max(columns) + 1);
    format_.id_columns.assign(columns.data(), columns.data() + modes_);
    if (format_.needs_value) format_.value_columns = {columns.back()};
    if (time_) set_time(*time_);
    if (format_.needs_value && is_counted_) require_value_is_no_time();
    if (format_.needs_value && is_counted_ && modes_ > 1 && options_.ids == Ids::kAuto)
      require_no_measured_id();
  }

 private:
  std::size_t needed() const { return modes_ + (format_.needs_value ? 1 : 0); }
  std::size_t joined_columns() const { return time_ && time_->clock ? 1 : 0; }

  /// A further column is more often one too many than a fourth id. So more than three ids count
  /// only where the table shows it: by FROSTT's layout, or by a last column that is named "value".
  std::size_t count_modes() const {
    // Without a header, an empty last column may be of values that are missing.
    const std::size_t columns = !top_.header && top_.fields <= kUsualModes + 1
                                    ? top_.fields - joined_columns()
                                    : top_.used.size();
    if (columns < 2) return kUsualModes;
    if (columns <= kUsualModes + 1) return columns - 1;
    const auto has_whole_ids = [&](const SampleRow& row) {
      return std::all_of(row.fields.begin(), row.fields.end() - 1,
                         [](const std::string& field) { return to_count(field).has_value(); });
    };
    const bool is_shown =
        top_.header ? same_letters(top_.header->fields[top_.used.back()], "value")
                    : format_.separator == kBlanks && std::ranges::all_of(top_.rows, has_whole_ids);
    return is_shown && columns <= kMaxModes + 1 ? columns - 1 : kUsualModes;
  }

  void measure_width() {
    const std::size_t plain_fields = modes_ + 1;
    std::vector<std::size_t>& used = top_.used;
    const bool is_bare = !top_.header && top_.fields <= plain_fields && joined_columns() == 0;
    if (used.size() < needed() || is_bare) {
      used.resize(plain_fields);
      std::iota(used.begin(), used.end(), std::size_t{0});
    }
    // A column that is not chosen may be empty at first, and fill later.
    format_.most_fields =
        std::max(options_.columns.empty() ? used.back() + 1 : top_.fields, plain_fields);
    top_.fields = std::max(top_.fields, format_.most_fields);
    const bool may_lack_value = format_.most_fields == plain_fields && !top_.header;
    format_.fewest_fields = may_lack_value ? needed() : used.back() + 1;
  }

  /// Those that the options or the model name, which then leave `used`. The value may be left out.
  std::vector<std::size_t> named_columns() {
    std::vector<std::string> names = options_.columns;
    const std::optional<Schema>& like = options_.like;
    const bool by_schema = names.empty() && like && top_.header &&
                           (like->has_names() || has_names(*top_.header, like->names(modes_)));
    if (by_schema) names = like->names(modes_);
    names.resize(std::min(names.size(), needed()));
    std::vector<std::size_t> columns;
    columns.reserve(needed());
    for (const std::string& name : names) columns.push_back(named_column(name, by_schema));
    if (std::set(columns.begin(), columns.end()).size() < columns.size())
      top_.refuse("⟦columns⟧ names one column twice");
    std::erase_if(top_.used, [&](std::size_t n) {
      return std::ranges::count(columns, n) != 0 || (time_ && time_->clock == n);
    });
    if (columns.size() == modes_ && format_.needs_value && top_.used.size() != 1) {
      if (!by_schema || like->value_name.empty())
        top_.refuse("name the value too, as the last of ⟦columns⟧");
      top_.used = {top_.column_of(like->value_name).column};
    }
    return columns;
  }

  std::size_t named_column(const std::string& name, bool by_schema) {
    // An index that pandas wrote has no name.
    if (by_schema && top_.header && top_.header->fields[0].empty() && !top_.has_row_names &&
        name == Schema().name(0)) {
      return 0;
    }
    const Located found = top_.column_of(name);
    if (found.clock) time_ = found;
    return found.column;
  }

  void require_no_spare_column() const {
    const std::optional<std::string> joined = time_ ? std::nullopt : top_.date_and_clock();
    const std::size_t columns = top_.used.size();
    // The column after a query's ids may be a value, which is not read.
    if (columns <= modes_ + 1 && (format_.needs_value || !joined || top_.fields <= modes_ ||
                                  !mostly(top_.texts({modes_ - 1, modes_}), is_sure_date))) {
      return;
    }
    top_.refuse(fmt::format(
        "there are {} columns; {}choose the {}ids{} with ⟦columns⟧, by name or position{}", columns,
        joined ? fmt::format("join the date and the clock with ⟦time {}⟧, or ", *joined) : "",
        is_counted_ ? "" : fmt::format("{} ", modes_), format_.needs_value ? " and the value" : "",
        is_counted_ || (format_.needs_value && options_.like && options_.like->is_wide())
            ? ", or pass ⟦wide⟧ for a time and a column for each series"
            : ""));
  }

  void set_time(const Located& time) {
    const auto found = std::ranges::find(format_.id_columns, time.column);
    if (found == format_.id_columns.end())
      top_.refuse("⟦time⟧ must name one of the ids; choose those with ⟦columns⟧");
    format_.named_time = found - format_.id_columns.begin();
    format_.clock_column = time.clock;
    format_.fewest_fields = std::max(format_.fewest_fields, time.clock.value_or(0) + 1);
    format_.most_fields = std::max(format_.most_fields, format_.fewest_fields);
  }

  /// A wide table that was not recognised must not pass as a long one.
  void require_no_measured_id() const {
    for (const std::size_t column : format_.id_columns) {
      if (top_.is_quoted(column) || !looks_measured(top_.texts({column}))) continue;
      std::vector<std::string> all(top_.used.size());
      std::ranges::transform(top_.used, all.begin(), [&](std::size_t n) { return top_.handle(n); });
      top_.refuse(
          fmt::format("column {} looks like measurements, and would be taken as an id; pass ⟦wide⟧ "
                      "for a time and "
                      "a column for each series, or name the ids and the value, as in ⟦columns {}⟧",
                      top_.handle(column), fmt::join(all, ",")));
    }
  }

  /// MovieLens and many logs have the time last.
  void require_value_is_no_time() const {
    const std::size_t value = format_.value_columns.front();
    const auto is_written_as_time = [](std::string_view text) {
      return is_sure_date(text) ||
             (is_recent_time(text) && text.find_first_of("eE") == std::string_view::npos);
    };
    const auto has_dates = [&](std::size_t n) { return mostly(top_.texts({n}), is_sure_date); };
    const std::vector<std::string> values = top_.texts({value});
    if (values.size() < 2 || !std::ranges::all_of(values, is_written_as_time) ||
        same_letters(format_.name_of(value), "value") ||
        std::ranges::any_of(format_.id_columns, has_dates)) {
      return;
    }
    std::vector<std::string> others(modes_);
    std::ranges::transform(format_.id_columns, others.begin(),
                           [&](std::size_t n) { return top_.handle(n); });
    std::vector<std::string> swapped = others;
    swapped.insert(swapped.end() - 1, top_.handle(value));
    top_.refuse(fmt::format(
        "the last column holds times, and the last is taken as the value; name the ids and then "
        "the value, as in ⟦columns {}⟧{}",
        fmt::join(swapped, ","),
        modes_ > 1 ? fmt::format(" or, without the time, ⟦columns {}⟧", fmt::join(others, ","))
                   : ""));
  }

  TableTop top_;
  const ReadOptions& options_;
  TableFormat& format_;
  bool is_counted_;  ///< Whether only the table's width gives the number of ids.
  std::size_t modes_;
  std::optional<Located> time_;
};

}  // namespace

void choose_long_columns(TableTop top, std::optional<std::size_t> modes, const ReadOptions& options,
                         TableFormat& format) {
  LongColumns(std::move(top), modes, options, format).choose();
}

}  // namespace tenfill
