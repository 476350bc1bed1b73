#pragma once

// Settles, before a table's rows are read, the conventions that they are read by. Files and frames
// share it.

#include <optional>
#include <span>
#include <string_view>

#include "tenfill/arrays.hpp"

namespace tenfill {

/// Whether over half of the texts pass a test.
bool mostly(std::span<const std::string> texts, bool (*test)(std::string_view));

/// Whether a text is a date that could be nothing else. 10.11.12 and 2020.1.3 may be versions.
bool is_sure_date(std::string_view text);

/// Whether it is a number like the Unix time or the compact date of a moment from 1990 to 2040.
bool is_recent_time(std::string_view text);

/// From the options, from what they are `like`, and from the first ids of each mode. `named_time`
/// is the mode that the option `time` names. Throws InputError.
Schema settle_schema(std::span<const ColumnSample> ids, const ReadOptions& options,
                     std::optional<std::size_t> named_time);

}  // namespace tenfill
