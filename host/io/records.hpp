#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// The syntax of a table's text: line ends, separators, quotes and comments.

namespace tenfill {

inline constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

/// As a separator, it stands for any run of spaces and tabs.
inline constexpr char kBlanks = ' ';

/// And this for "::", as in MovieLens.
inline constexpr char kDoubleColon = ':';

inline bool is_line_end(char c) { return c == '\n' || c == '\r'; }

inline const char* skip_line_end(const char* at) {
  return at[0] == '\r' && at[1] == '\n' ? at + 2 : at + 1;
}

/// The length of the whole records in `text`. Unless the separator is kBlanks, a quoted field may
/// hold line ends. A final CR may be half of a CRLF, so it ends nothing.
std::size_t whole_records(std::string_view text, char separator);

/// Says so if a line that could not be read, or the text around it, is not plain text at all.
std::optional<std::string> why_not_text(std::string_view line, std::string_view around);

/// One record's fields, without their quotes and outer blanks.
class Record {
 public:
  explicit Record(char separator) : separator_(separator) {}

  /// Reads the record at `at`, and returns the start of the next. A newline must follow `end` in
  /// memory. Throws Fault.
  const char* read(const char* at, const char* end);

  /// Empty for a blank line, a sure comment, or a row of empty fields. Valid until the next `read`.
  const std::vector<std::string_view>& fields() const { return fields_; }

  /// Whether a field lies in the record itself, and not in the text.
  bool has_copies() const { return !unquoted_.empty(); }

  std::size_t lines() const { return lines_; }

  /// Whether it starts like a comment. If it has fields, its first id may also start with `#`.
  bool may_be_comment() const { return may_be_comment_; }

  /// Whether one of the first 64 fields was in quotes.
  bool is_quoted(std::size_t field) const { return field < 64 && (quoted_ >> field & 1) != 0; }

 private:
  const char* read_fields(const char* at, const char* end);
  const char* read_delimited(const char* at, const char* end);
  const char* read_blank_separated(const char* at, const char* end);
  const char* read_quoted(const char* at, const char* end);

  char separator_;
  std::vector<std::string_view> fields_;
  std::deque<std::string> unquoted_;  ///< The fields that had a doubled quote.
  std::size_t lines_ = 0;
  std::uint64_t quoted_ = 0;
  bool may_be_comment_ = false;
};

}  // namespace tenfill
