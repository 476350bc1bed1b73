#pragma once

// `time,a,b,c` may be a wide table of three series, or a long one of three ids and a value. Only
// the fields tell: a wide table has each time once, and ids have neither gaps nor decimals.

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "io/table_sample.hpp"
#include "tenfill/io.hpp"

namespace tenfill {

enum class Arrangement : std::uint8_t { kLong, kWide, kUnclear };

/// `times` has a text for each row, and `series` are the other columns.
Arrangement guess_arrangement(SampleRows rows, const std::vector<std::string>& times,
                              std::span<const std::size_t> series, const ReadOptions& options);

/// Whether a column has many decimals in no order, which are hardly the ids of a long table.
bool looks_measured(const std::vector<std::string>& texts);

}  // namespace tenfill
