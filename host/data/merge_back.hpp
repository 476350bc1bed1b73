#pragma once

#include <span>

#include "tenfill/entry.hpp"

namespace tenfill {

/// As memmove within one array.
void shift_entries(std::span<const Entry> from, Entry* to, int threads);

/// Makes one sorted list of three that follow each other in an array. It takes memory for the last
/// two.
void merge_back(std::span<Entry> main, std::span<const Entry> second, std::span<const Entry> third,
                int threads);

}  // namespace tenfill
