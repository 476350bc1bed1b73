#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <string_view>

#include "data/words.hpp"

// Readers of numbers. Those that take `at` move it past what they read; the newline after a chunk
// stops them all.

namespace tenfill {

/// This many digits always fit into a signed 64-bit integer.
inline constexpr std::ptrdiff_t kMaxDigits = 18;

/// Appends the digits at `at` to `number`, and returns their count.
inline std::ptrdiff_t read_digits(const char*& at, std::uint64_t& number) {
  const char* const start = at;
  for (std::uint64_t digit = 0; (digit = static_cast<unsigned char>(*at) - 48UL) < 10; ++at) {
    number = number * 10 + digit;
  }
  return at - start;
}

/// Whether it is an integer from 0 in its one plain spelling, and so can be kept as that integer.
inline bool is_plain_integer(std::string_view text) {
  return !text.empty() && std::ssize(text) <= kMaxDigits && std::ranges::all_of(text, is_digit) &&
         (text.front() != '0' || text.size() == 1);
}

inline bool read_id(const char*& at, std::int64_t& id) {
  std::uint64_t number = 0;
  const std::ptrdiff_t digits = read_digits(at, number);
  id = static_cast<std::int64_t>(number);
  return digits > 0 && digits <= kMaxDigits;
}

/// Reads `digits[.digits]` as m / 10^k, if both are exact in `Real`: their quotient is then
/// correctly rounded (Clinger, 1990).
template <class Real>
[[gnu::always_inline]] inline bool read_short_value(const char*& at, Real& value) {
  static constexpr std::array<Real, 11> kPowersOfTen = {1e0, 1e1, 1e2, 1e3, 1e4, 1e5,
                                                        1e6, 1e7, 1e8, 1e9, 1e10};
  constexpr std::uint64_t kLargestExact = std::uint64_t{1} << std::numeric_limits<Real>::digits;
  std::uint64_t mantissa = 0;
  const std::ptrdiff_t whole = read_digits(at, mantissa);
  const std::ptrdiff_t decimals = *at == '.' ? read_digits(++at, mantissa) : 0;
  if (whole == 0 || whole + decimals > kMaxDigits) return false;
  if (mantissa > kLargestExact || decimals >= std::ssize(kPowersOfTen)) return false;
  value = static_cast<Real>(static_cast<std::int64_t>(mantissa)) / kPowersOfTen[decimals];
  return true;
}

/// Reads all of `text`, which unlike from_chars may start with `+`.
template <class Number>
std::errc read_number(std::string_view text, Number& number) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  const char* const end = text.data() + text.size();
  const std::from_chars_result result = std::from_chars(text.data(), end, number);
  return result.ptr == end ? result.ec : std::errc::invalid_argument;
}

inline std::optional<std::size_t> to_count(std::string_view text) {
  std::size_t count = 0;
  return read_number(text, count) == std::errc{} ? std::optional(count) : std::nullopt;
}

}  // namespace tenfill
