#include "io/signs.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace tenfill {
namespace {

/// Such as -99, -9999 or -999.9.
bool is_all_nines(float value) {
  return value <= -99 && fmt::format("{}", value).find_first_not_of("-9.") == std::string::npos;
}

Mark mark_at(LowestValues::Found found, std::string_view why) {
  return {found,
          fmt::format("{0} is {1}; if it marks a missing cell, pass ⟦missing {0}⟧, and if it "
                      "is data, pass ⟦signed⟧",
                      found.value, why)};
}

}  // namespace

void LowestValues::insert(Found found) {
  auto* const place = std::ranges::lower_bound(lowest_, found.value, {}, &Found::value);
  if (place->value == found.value) {
    place->place = std::min(place->place, found.place);
    return;
  }
  std::shift_right(place, lowest_.end(), 1);
  *place = found;
}

std::optional<Mark> find_mark(const LowestValues& lowest, float highest, bool expects_signs) {
  const LowestValues::List& list = lowest.list();
  if (!lowest.any()) return std::nullopt;
  if (list[1].value == 0 && highest >= 0 && !expects_signs)
    return mark_at(list[0], "negative, and no other value is");

  // A mark stands apart: it is ten times as far below 0 as the lowest of the rest, and either is
  // spelt like a mark, or is further from the rest than those are from each other.
  constexpr double kApart = 10;
  for (std::size_t n = 0; n + 1 < list.size() && list[n].value < highest; ++n) {
    const double value = list[n].value;
    const double next = list[n + 1].value;
    const bool is_remote = !expects_signs && next < highest && next - value > highest - next;
    if (value < kApart * next && (is_remote || is_all_nines(list[n].value)))
      return mark_at(list[0], "far below the other values");
  }
  return std::nullopt;
}

std::optional<std::string> find_high_mark(std::vector<float> sample) {
  constexpr float kHuge = 1e30F;
  constexpr std::size_t kLeastCount = 3;
  constexpr std::size_t kLeastShare = 100;
  constexpr float kApart = 10;
  if (sample.empty()) return std::nullopt;
  const std::size_t size = sample.size();
  const float highest = std::ranges::max(sample);
  const std::size_t count = std::erase(sample, highest);
  if (count < std::max(kLeastCount, size / kLeastShare) || sample.empty() || highest < 999 ||
      (highest < kHuge && !is_all_nines(-highest)) || kApart * std::ranges::max(sample) > highest) {
    return std::nullopt;
  }
  return mark_at({highest}, "frequent, and far above the other values").cause;
}

}  // namespace tenfill
