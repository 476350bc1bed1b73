// Not a CSV library: chunks are parsed in place on several threads, and blanks separate too.

#include "io/records.hpp"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include <algorithm>
#include <bit>
#include <cstdint>

#include "data/words.hpp"
#include "io/fault.hpp"

namespace tenfill {
namespace {

constexpr std::size_t kNone = std::string_view::npos;

const char* end_of_line(const char* at) {
  while (!is_line_end(*at)) ++at;
  return at;
}

/// The first separator or line end. It looks at 16 bytes at a time where it can.
const char* end_of_field(const char* at, [[maybe_unused]] const char* end, char separator) {
#ifdef __SSE2__
  for (; end - at >= 16; at += 16) {
    const __m128i bytes = _mm_loadu_si128(reinterpret_cast<const __m128i*>(at));
    const auto matches = [bytes](char c) { return _mm_cmpeq_epi8(bytes, _mm_set1_epi8(c)); };
    const auto found = static_cast<unsigned>(
        _mm_movemask_epi8(matches(separator) | matches('\n') | matches('\r')));
    if (found != 0) return at + std::countr_zero(found);
  }
#endif
  while (*at != separator && !is_line_end(*at)) ++at;
  return at;
}

/// Whether only spaces lie between `place` and the start of its field.
bool starts_field(std::string_view text, std::size_t place, char separator) {
  while (place > 0 && text[place - 1] == ' ') --place;
  return place == 0 || text[place - 1] == separator || is_line_end(text[place - 1]);
}

/// The quote that closes the field which the one at `place` opens.
std::size_t closing_quote(std::string_view text, std::size_t place) {
  place = text.find('"', place + 1);
  while (place != kNone && text.substr(place + 1).starts_with('"'))
    place = text.find('"', place + 2);
  return place;
}

}  // namespace

std::size_t whole_records(std::string_view text, char separator) {
  if (text.ends_with('\r')) text.remove_suffix(1);
  const auto after_last_line_end = [&](std::size_t before) {
    return text.substr(0, before).find_last_of("\r\n") + 1;
  };
  std::size_t length = after_last_line_end(text.size());
  if (separator == kBlanks) return length;

  struct Span {
    std::size_t open, close;
  };
  std::vector<Span> quoted;
  for (std::size_t at = text.find('"'); at < length; at = text.find('"', at + 1)) {
    if (!starts_field(text, at, separator)) continue;
    quoted.push_back({at, closing_quote(text, at)});
    at = std::min(quoted.back().close, length);
  }
  for (; !quoted.empty(); quoted.pop_back()) {
    if (quoted.back().open >= length) continue;
    if (quoted.back().close < length) break;
    length = after_last_line_end(quoted.back().open);
  }
  return length;
}

std::optional<std::string> why_not_text(std::string_view line, std::string_view around) {
  const bool printable = std::ranges::all_of(line, [](char c) { return c >= '\t' && c <= '~'; });
  if (!printable && contains(around, '\0')) {
    return "the file is binary, or text that is not UTF-8; name its encoding, as in ⟦encoding "
           "utf-16⟧";
  }
  return std::nullopt;
}

const char* Record::read(const char* at, const char* end) {
  fields_.clear();
  if (!unquoted_.empty()) unquoted_.clear();
  lines_ = 1;
  quoted_ = 0;
  if (std::string_view(at, end).starts_with(kByteOrderMark)) at += kByteOrderMark.size();
  while (is_blank(*at) && (*at != separator_ || separator_ == kBlanks)) ++at;

  const bool has_slashes = separator_ == kBlanks && at[0] == '/' && at[1] == '/';
  may_be_comment_ = *at == '#' || has_slashes;
  if (!may_be_comment_) return skip_line_end(read_fields(at, end));

  const char* const line_end = end_of_line(at);
  try {
    if (!has_slashes && (separator_ != kBlanks || !is_blank(at[1]))) read_fields(at, line_end);
  } catch (const Fault&) {  // A comment may have any quotes.
    fields_.clear();
  }
  return skip_line_end(line_end);
}

inline const char* Record::read_fields(const char* at, const char* end) {
  at = separator_ == kBlanks ? read_blank_separated(at, end) : read_delimited(at, end);
  if (std::ranges::all_of(fields_, &std::string_view::empty)) fields_.clear();
  return at;
}

const char* Record::read_delimited(const char* at, const char* end) {
  const char separator = separator_;
  for (;; ++at) {
    while (*at == ' ') ++at;
    if (*at == '"') {
      at = read_quoted(at, end);
      while (*at == ' ') ++at;
      if (*at != separator && !is_line_end(*at)) {
        throw Fault(
            fmt::format("the quoted field {} is followed by more text; write a quote within "
                        "it twice",
                        excerpt(fields_.back())));
      }
    } else {
      const char* const start = at;
      at = end_of_field(at, end, separator);
      while (separator == kDoubleColon && at[0] == ':' && at[1] != ':')
        at = end_of_field(at + 1, end, separator);
      fields_.push_back(trim({start, at}));
    }
    if (*at != separator) return at;
    if (separator == kDoubleColon && at[1] == ':') ++at;
  }
}

const char* Record::read_blank_separated(const char* at, const char* end) {
  while (!is_line_end(*at) && (*at != '#' || fields_.empty())) {
    if (*at == '"') {
      at = read_quoted(at, std::min(end, end_of_line(at)));
    } else {
      const char* const start = at;
      while (!is_blank(*at) && !is_line_end(*at)) ++at;
      fields_.emplace_back(start, at);
    }
    while (is_blank(*at)) ++at;
  }
  return end_of_line(at);
}

const char* Record::read_quoted(const char* at, const char* end) {
  const std::string_view rest(at, end);
  const std::size_t close = closing_quote(rest, 0);
  if (close == kNone) throw Fault("a quote is not closed");
  std::string_view text = rest.substr(1, close - 1);
  bool has_quote = false;
  for (const char& c : text) {
    has_quote |= c == '"';
    lines_ += c == '\n' || (c == '\r' && (&c)[1] != '\n') ? 1 : 0;
  }
  if (has_quote) {
    std::string& copy = unquoted_.emplace_back();
    for (std::size_t n = 0; n < text.size(); n += text[n] == '"' ? 2 : 1) copy += text[n];
    text = copy;
  }
  if (fields_.size() < 64) quoted_ |= std::uint64_t{1} << fields_.size();
  fields_.push_back(trim(text));
  return at + close + 1;
}

}  // namespace tenfill
