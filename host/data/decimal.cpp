#include "data/decimal.hpp"

#include <algorithm>
#include <cstdlib>

namespace tenfill {
namespace {

constexpr std::int64_t kMaxIntegerDigits = 18;
constexpr std::int64_t kHugeExponent = 1'000'000'000'000;

bool take(std::string_view& text, char wanted) {
  const bool found = text.starts_with(wanted);
  if (found) text.remove_prefix(1);
  return found;
}

/// Removes a sign, if there is one, and returns whether it was a minus.
bool take_sign(std::string_view& text) { return !take(text, '+') && take(text, '-'); }

std::string_view take_digits(std::string_view& text) {
  std::size_t count = 0;
  while (count < text.size() && text[count] >= '0' && text[count] <= '9') ++count;
  const std::string_view digits = text.substr(0, count);
  text.remove_prefix(count);
  return digits;
}

void trim_zeros(Decimal& number) {
  while (take(number.head, '0')) --number.point;
  while (number.head.empty() && take(number.tail, '0')) --number.point;
  while (number.tail.ends_with('0')) number.tail.remove_suffix(1);
  while (number.tail.empty() && number.head.ends_with('0')) number.head.remove_suffix(1);
}

std::strong_ordering compare_sizes(const Decimal& a, const Decimal& b) {
  if (a.digits() == 0 || b.digits() == 0) return a.digits() <=> b.digits();
  if (a.point != b.point) return a.point <=> b.point;
  const auto digit = [](const Decimal& number, std::size_t n) {
    return n < number.head.size() ? number.head[n] : number.tail[n - number.head.size()];
  };
  for (std::int64_t n = 0; n < std::min(a.digits(), b.digits()); ++n) {
    if (digit(a, n) != digit(b, n)) return digit(a, n) <=> digit(b, n);
  }
  return a.digits() <=> b.digits();
}

}  // namespace

std::optional<Decimal> parse_decimal(std::string_view text) {
  Decimal number;
  number.negative = take_sign(text);
  number.head = take_digits(text);
  if (take(text, '.')) number.tail = take_digits(text);
  if (number.digits() == 0) return std::nullopt;
  number.point = static_cast<std::int64_t>(number.head.size());

  if (take(text, 'e') || take(text, 'E')) {
    const bool negative = take_sign(text);
    const std::string_view digits = take_digits(text);
    if (digits.empty()) return std::nullopt;
    std::int64_t exponent = 0;
    for (const char digit : digits) exponent = std::min(exponent * 10 + digit - '0', kHugeExponent);
    number.point += negative ? -exponent : exponent;
  }
  if (!text.empty()) return std::nullopt;

  trim_zeros(number);
  return number.digits() == 0 ? Decimal{} : number;
}

std::int64_t whole_part(const Decimal& number) {
  std::int64_t value = 0;
  std::int64_t place = 0;
  for (const std::string_view digits : {number.head, number.tail}) {
    for (const char digit : digits) {
      if (place++ < number.point) value = value * 10 + (digit - '0');
    }
  }
  for (; place < number.point; ++place) value *= 10;
  return number.negative ? -value : value;
}

std::optional<std::int64_t> to_integer(const Decimal& number) {
  if (number.point < number.digits() || number.point > kMaxIntegerDigits) return std::nullopt;
  return whole_part(number);
}

std::string canonical_spelling(const Decimal& number) {
  if (number.digits() == 0) return "0";
  std::string text = number.negative ? "-" : "";
  if (number.point <= 0) text.append("0.").append(-number.point, '0');
  text.append(number.head).append(number.tail);
  const std::int64_t decimals = number.digits() - number.point;
  if (decimals <= 0) {
    text.append(-decimals, '0');
  } else if (number.point > 0) {
    text.insert(text.size() - decimals, 1, '.');
  }
  return text;
}

std::optional<Decimal> parse_numeric_id(std::string_view text) {
  constexpr std::int64_t kMaxDigits = 400;  // Enough for any double, written out.
  const std::optional<Decimal> number = parse_decimal(text);
  return number && std::abs(number->point) <= kMaxDigits ? number : std::nullopt;
}

std::strong_ordering compare(const Decimal& a, const Decimal& b) {
  if (a.negative != b.negative)
    return a.negative ? std::strong_ordering::less : std::strong_ordering::greater;
  return a.negative ? compare_sizes(b, a) : compare_sizes(a, b);
}

}  // namespace tenfill
