#include "io/values.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <string>

#include "data/dates.hpp"
#include "data/decimal.hpp"
#include "io/fault.hpp"
#include "io/records.hpp"

namespace tenfill {
namespace {

/// What word processors and web pages write for a minus.
constexpr std::string_view kMinusSign = "\u2212";

/// What else groups thousands, whatever marks the decimals: spaces of three widths, and
/// apostrophes.
constexpr auto kGroupBlanks =
    std::to_array<std::string_view>({" ", "\u00a0", "\u202f", "'", "\u2019"});

char other_mark(char mark) { return mark == '.' ? ',' : '.'; }

/// Whether `text` is like 1,234 or 12,345,678.
bool is_grouped(std::string_view text, char group_mark) {
  if (text.starts_with('-') || text.starts_with('+')) text.remove_prefix(1);
  if (text.size() < 5 || text.size() % 4 == 0 || text.front() == '0') return false;
  for (std::size_t n = 0; n < text.size(); ++n) {
    if ((text.size() - n) % 4 == 0 ? text[n] != group_mark : !is_digit(text[n])) return false;
  }
  return true;
}

/// `text` with a decimal point and no groups; nothing if its groups are not of three digits.
std::optional<std::string> with_decimal_point(std::string_view text, char mark) {
  std::string plain(text);
  if (plain.starts_with(kMinusSign)) text = plain.replace(0, kMinusSign.size(), "-");
  const char group_mark = other_mark(mark);
  for (const std::string_view blank : kGroupBlanks) {
    for (std::size_t at = 0; (at = plain.find(blank, at)) != std::string::npos;)
      text = plain.replace(at, blank.size(), 1, group_mark);
  }
  const std::size_t point = std::min(text.find(mark), text.size());
  if (contains(text, group_mark) && (contains(text.substr(point), group_mark) ||
                                     !is_grouped(text.substr(0, point), group_mark))) {
    return std::nullopt;
  }
  std::erase(plain, group_mark);
  std::ranges::replace(plain, mark, '.');
  return plain;
}

bool is_number_with(std::string_view text, char mark) {
  const std::optional<std::string> plain = with_decimal_point(text, mark);
  return plain && parse_decimal(*plain);
}

}  // namespace

bool means_missing(std::string_view text) {
  constexpr auto kWords = std::to_array<std::string_view>(
      {"", "na", "n/a", "#n/a", "<na>", "nan", "-nan", "null", "none", "\\n"});
  return std::ranges::any_of(kWords,
                             [&](std::string_view word) { return same_letters(text, word); });
}

char proven_decimal_mark(std::string_view text) {
  const bool with_point = is_number_with(text, '.');
  if (with_point == is_number_with(text, ',')) return 0;
  return with_point ? '.' : ',';
}

bool is_number(std::string_view text) {
  return is_number_with(text, '.') || is_number_with(text, ',');
}

bool is_data(std::string_view text) { return is_number(text) || parse_stamp(text); }

bool may_group_thousands(std::string_view text, char separator) {
  return separator != kBlanks && is_grouped(text, '.') && (separator != ',' || text.back() == '0');
}

std::optional<float> ValueReader::read_plain(std::string_view text) {
  if (double precise = 0;
      marks_.any() && read_number(text, precise) == std::errc{} && marks_.matches(precise)) {
    return std::nullopt;
  }
  float value = 0;
  const std::errc error = read_number(text, value);
  if (error == std::errc{} && value != 0 && std::isfinite(value)) return value;
  const std::optional<Decimal> exact = parse_decimal(text);
  if (!exact && std::ranges::any_of(text, is_digit) && !text.starts_with('#')) {
    throw Fault(
        fmt::format("the value {} is not a number; write it without a unit, or choose another "
                    "column with ⟦columns⟧",
                    excerpt(text)));
  }
  if (!exact) {
    throw Fault(fmt::format(
        "the value {0} is not {1}; if it marks a missing cell, pass ⟦missing {0}⟧, and if the "
        "column "
        "holds no values, choose others with ⟦columns⟧",
        excerpt(text), std::isinf(value) && error == std::errc{} ? "finite" : "a number"));
  }
  if (exact->point > 0) {
    throw Fault(fmt::format("the value {:.40} is too large for float32 (at most 3.4e38)", text));
  }
  return 0.0F;  // Zero of either sign, or a value that rounds to it.
}

std::optional<float> ValueReader::read_any(std::string_view text) {
  if (text.empty()) return std::nullopt;
  text = trim(text.substr(0, text.find(" #")));
  if (marks_.matches(text) || means_missing(text)) return std::nullopt;
  const bool has_point_only = decimal_mark_ != ',' && !contains(text, ',') &&
                              (decimal_mark_ == '.' || !may_group_thousands(text, separator_));
  const auto is_unusual = [](char c) { return c == ' ' || c == '\'' || (c & 0x80) != 0; };
  if ((has_point_only && std::ranges::none_of(text, is_unusual)) || !is_number(text))
    return read_plain(text);

  const char given = has_point_only ? '.' : decimal_mark_;
  const char mark = given != 0 ? given : proven_decimal_mark(text);
  if (mark == 0) {
    throw Fault(
        fmt::format("the {} in the value {} may mark decimals or thousands; pass "
                    "⟦decimal comma⟧ or ⟦decimal point⟧, whichever marks decimals in this file",
                    contains(text, ',') ? "comma" : "point", excerpt(text)));
  }
  const std::optional<std::string> plain = with_decimal_point(text, mark);
  if (!plain) {
    throw Fault(fmt::format("the value {} does not fit the file's decimal {}", excerpt(text),
                            mark == '.' ? "point" : "comma"));
  }
  return read_plain(*plain);
}

}  // namespace tenfill
