#include "data/clock.hpp"

#include <date/tz.h>
#include <fmt/format.h>

#include "tenfill/error.hpp"

namespace tenfill {

Clock::Clock(const std::string& zone, std::int64_t bin_seconds)
    : bin_seconds_(bin_seconds),
      keeps_own_clock_(zone.empty() && bin_seconds != 0 && bin_seconds % kDaySeconds == 0) {
  if (zone.empty() || zone == "UTC") return;
  try {
    zone_ = date::locate_zone(zone);
  } catch (const std::runtime_error&) {
    throw InputError(fmt::format(
        "the system's tzdata has no zone {:?}; name one as in ⟦zone Europe/London⟧ or ⟦zone UTC⟧",
        zone));
  }
  offset_end_ = offset_begin_;
}

std::int64_t Clock::shifted(const Moment& moment) {
  if (keeps_own_clock_) {
    has_cut_local_days_ = has_cut_local_days_ || moment.offset != 0;
    return moment.seconds;
  }
  const std::int64_t utc = moment.in_utc();
  if (utc < offset_begin_ || utc >= offset_end_) {
    const date::sys_info rule = zone_->get_info(date::sys_seconds(std::chrono::seconds(utc)));
    offset_ = rule.offset.count();
    offset_begin_ = rule.begin.time_since_epoch().count();
    offset_end_ = rule.end.time_since_epoch().count();
  }
  return utc + offset_;
}

// Bins count from 1970-01-01, and whole weeks from the Monday after.
void Clock::find_bin(std::int64_t seconds) {
  const std::int64_t origin = bin_seconds_ % (7 * kDaySeconds) == 0 ? 4 * kDaySeconds : 0;
  bin_start_ = origin + floor_to(seconds - origin, bin_seconds_);
}

}  // namespace tenfill
