#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

// Labels are sorted by their bytes, which is not the order in time of W9 and W10, or of Dec-24 and
// Jan-25. That order is read from the spellings of a whole mode.

namespace tenfill {

using TimeKeys = std::optional<std::vector<double>>;

/// The value of a label that is a number.
std::optional<double> as_number(std::string_view text);

/// The seconds since 1970 of each label. Nothing unless all are dates, and they show whether the
/// day or the month comes first.
TimeKeys seconds_of_dates(std::span<const std::string> labels);

/// The same for labels that may also all be numbers which stand for times, such as 20110131, or
/// names such as 2011-01 and 2011Q1.
TimeKeys seconds_of_times(std::span<const std::string> labels);

/// For each label, a number that rises with time. They must all be numbers, or dates, or lengths of
/// time, or alike but for a count, a month and a year. Other names have no order.
TimeKeys time_keys(std::span<const std::string> labels);

}  // namespace tenfill
