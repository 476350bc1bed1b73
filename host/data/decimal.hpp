#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace tenfill {

/// The exact value of a number's text: 0.DIGITS x 10^point, where DIGITS is `head` and then `tail`,
/// without leading or trailing zeros. Zero has no digits and no sign. It refers to the text.
struct Decimal {
  bool negative = false;
  std::string_view head;
  std::string_view tail;
  std::int64_t point = 0;

  std::int64_t digits() const { return static_cast<std::int64_t>(head.size() + tail.size()); }
};

/// Reads all of `text` as `[+-]digits[.digits][e[+-]digits]`; `5.` and `.5` are numbers too.
std::optional<Decimal> parse_decimal(std::string_view text);

/// The value without its decimals, which must fit.
std::int64_t whole_part(const Decimal& number);

/// The value, if it is an integer of at most 18 digits.
std::optional<std::int64_t> to_integer(const Decimal& number);

/// The one spelling of a value: no exponent, no `+`, and no zero or point that can be left out,
/// except the zero of `0.5`. Its length grows with |point|, which the caller must bound.
std::string canonical_spelling(const Decimal& number);

/// The same as `parse_decimal`, but a number too long to be spelt out is a name.
std::optional<Decimal> parse_numeric_id(std::string_view text);

/// By exact value.
std::strong_ordering compare(const Decimal& a, const Decimal& b);

}  // namespace tenfill
