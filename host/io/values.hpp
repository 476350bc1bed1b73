#pragma once

#include <optional>
#include <string_view>

// What the text of a value means, and what to say when it is wrong.

namespace tenfill {

struct ValueRules {
  char decimal_mark = 0;  ///< '.' or ','; the other one groups thousands. 0 if it is not known.
  std::optional<double> missing;
};

/// Whether it is empty, NA or the like.
bool means_missing(std::string_view text);

/// The decimal mark that a number proves; 0 for one such as 12 or 1,234, which proves none.
char proven_decimal_mark(std::string_view text);

/// Whether it is a number under some decimal mark.
bool is_number(std::string_view text);

/// The nearest float, or nothing if the value is missing. Throws Fault unless it is one of the two.
std::optional<float> parse_value(std::string_view text, const ValueRules& rules);

}  // namespace tenfill
