#pragma once

#include <algorithm>
#include <optional>
#include <string_view>

#include "data/words.hpp"
#include "io/digits.hpp"
#include "io/missing_marks.hpp"

// What the text of a value means, and what to say when it is wrong.

namespace tenfill {

/// Whether it is empty, NA or the like.
bool means_missing(std::string_view text);

/// The decimal mark that a number proves; 0 for one such as 12 or 1,234, which proves none.
char proven_decimal_mark(std::string_view text);

/// Whether it is a number under some decimal mark.
bool is_number(std::string_view text);

/// Whether it is a number, a date or a time.
bool is_data(std::string_view text);

/// Whether the point in a number such as 1.200 may well group thousands, in a table with that
/// separator. Programs write between blanks, and between commas it takes a last zero to suggest it.
bool may_group_thousands(std::string_view text, char separator);

/// Reads the values of one table, on one thread.
class ValueReader {
 public:
  explicit ValueReader(const MissingMarks& marks) : marks_(marks) {}

  /// `decimal_mark` is '.' or ',', and the other one groups thousands. It is 0 if it is not known.
  void begin_file(char decimal_mark, char separator) {
    decimal_mark_ = decimal_mark;
    separator_ = separator;
  }

  /// The nearest float, or nothing if the value is missing. Throws Fault unless it is one of the
  /// two. Something that is no digit must follow the field in memory.
  [[gnu::always_inline]] std::optional<float> operator()(std::string_view field) {
    const char* at = field.data();
    float value = 0;
    if (!field.empty() && read_short_value(at, value) && at == field.data() + field.size() &&
        (are_all_settled() || is_settled(field, value))) {
      return value;
    }
    return read_any(field);
  }

  /// Whether a plain number with a decimal point, if any, needs no further thought.
  bool is_settled(std::string_view text, float value) const {
    return (decimal_mark_ == '.' || std::ranges::count(text, '.') == 0) && !marks_.may_match(value);
  }

  /// Whether every such number is.
  bool are_all_settled() const { return decimal_mark_ == '.' && !marks_.any(); }

  MarkMatcher& marks() { return marks_; }

 private:
  std::optional<float> read_any(std::string_view text);
  std::optional<float> read_plain(std::string_view text);

  char decimal_mark_ = '.', separator_ = ',';
  MarkMatcher marks_;
};

}  // namespace tenfill
