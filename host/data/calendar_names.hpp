#pragma once

// Months, quarters and weeks that are named by their year and number: 2024-03, 2024M03, 202403,
// 2024Q1, 2024-Q1 and the ISO week 2024-W09.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace tenfill {

/// Its start, in seconds since 1970. Nothing for any other text.
std::optional<std::int64_t> start_of_named(std::string_view name);

/// The name of the month, quarter or week that the time lies in, spelt like another one.
std::string named_like(std::string_view other, std::int64_t seconds);

}  // namespace tenfill
