#pragma once

// How a table was read: the conventions that later files follow, and notes for the user.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace tenfill {

/// How a date is read where its spelling leaves that open.
enum class DateOrder : std::uint8_t {
  kAuto,
  kDayFirst,    ///< 01/02/2011 is in February.
  kMonthFirst,  ///< It is in January.
  kNone,        ///< No id is a date.
  kCompact,     ///< 2020081306, when binned, is an hour in 2020.
  kUnix,        ///< It is a second in 2034.
};

/// What two spellings of one number, such as 3.1 and 3.10, are.
enum class Ids : std::uint8_t {
  kAuto,   ///< Two ids in a column of text. In one of only numbers, they are refused.
  kText,   ///< Two ids. An empty field is an id too.
  kValue,  ///< One id. Every number and date is rewritten in one spelling.
};

/// What becomes of several values for one cell.
enum class Merge : std::uint8_t { kMean, kSum };

/// How a file was read, so that later files can be read to match it.
struct Schema {
  std::vector<std::string> id_names;     ///< One for each mode; empty where a column has no name.
  std::string value_name;                ///< Likewise.
  std::int64_t bin_seconds = 0;          ///< Of the time; 0 if it was not binned.
  DateOrder dates = DateOrder::kAuto;    ///< kAuto if no date called for an order.
  bool is_signed = false;                ///< Whether negative values are known to be data.
  std::optional<std::size_t> time_mode;  ///< The one that was named so, or that has the dates.
  bool is_timeless = false;              ///< Whether the user said that no mode is a time.
  std::string zone;  ///< The time zone whose clock the times are put on; empty for none.
  /// Whether days were cut by the clock as written, and that had an offset from UTC.
  bool has_local_days = false;
  Ids ids = Ids::kAuto;
  Merge merge = Merge::kMean;
  /// Of a wide table, its series in the order of the columns. Its modes are series and time.
  std::vector<std::string> wide_columns;

  bool has_names() const { return !id_names.empty() && !id_names.front().empty(); }
  bool is_wide() const { return !wide_columns.empty(); }

  /// The column's name or, without one, "id_0" and so on.
  std::string name(std::size_t mode) const {
    const bool is_named = mode < id_names.size() && !id_names[mode].empty();
    return is_named ? id_names[mode] : "id_" + std::to_string(mode);
  }

  /// Those of the first so many modes.
  std::vector<std::string> names(std::size_t modes) const {
    std::vector<std::string> all;
    while (all.size() < modes) all.push_back(name(all.size()));
    return all;
  }

  friend bool operator==(const Schema&, const Schema&) = default;
};

enum class Role : std::uint8_t { kId, kTime, kValue, kSeries, kRowName, kIgnored };

struct Column {
  std::string name;  ///< From the header, or else its position from 1.
  Role role;

  friend bool operator==(const Column&, const Column&) = default;
};

/// The lines of a table that hold no record, other than blank ones and its header.
struct Skipped {
  std::uint64_t titles = 0, comments = 0, repeated_headers = 0, totals = 0;

  Skipped& operator+=(const Skipped& other) {
    titles += other.titles;
    comments += other.comments;
    repeated_headers += other.repeated_headers;
    totals += other.totals;
    return *this;
  }
};

/// What a reader made of its input, for a summary to pass on.
struct ReadNotes {
  std::string source;           ///< What messages call the input; empty for data in memory.
  std::vector<Column> columns;  ///< In the order of the table; empty for an array.
  std::size_t files = 1;
  Skipped skipped;
  std::vector<std::string> cautions;  ///< Such as a mark for missing cells that matched nothing.
  /// For each mode, whether its ids are text or numbers; kAuto where the input does not tell.
  std::vector<Ids> id_kinds;
};

}  // namespace tenfill
