#pragma once

#include <cstdint>
#include <string>

#include "data/dates.hpp"

namespace date {
class time_zone;  // NOLINT(readability-identifier-naming): the library's.
}

namespace tenfill {

/// Puts times on the one clock that labels them, and into their bins.
///
/// A time without an offset stays as it is. One with an offset goes to the zone's clock if a zone
/// is named. Otherwise it keeps its own clock if the bins are whole days, so that no day is cut in
/// two, and goes to UTC if not, so that the hour which repeats in autumn stays two hours.
///
/// It remembers the zone's last rule, so each thread needs a copy of its own.
class Clock {
 public:
  /// Throws InputError for a zone that the system does not know.
  Clock(const std::string& zone, std::int64_t bin_seconds);

  std::int64_t bin_seconds() const { return bin_seconds_; }

  /// The seconds since 1970 on this clock of the time or, with bins, of the start of its bin.
  std::int64_t operator()(const Moment& moment) {
    const std::int64_t seconds = moment.offset == kNoOffset ? moment.seconds : shifted(moment);
    if (bin_seconds_ == 0) return seconds;
    if (seconds < bin_start_ || seconds - bin_start_ >= bin_seconds_) find_bin(seconds);
    return bin_start_;
  }

  /// Whether it has kept a clock that was not UTC.
  bool has_cut_local_days() const { return has_cut_local_days_; }

 private:
  std::int64_t shifted(const Moment& moment);
  void find_bin(std::int64_t seconds);

  const date::time_zone* zone_ = nullptr;
  std::int64_t bin_seconds_;
  std::int64_t bin_start_ = INT64_MAX;
  bool keeps_own_clock_;
  bool has_cut_local_days_ = false;
  /// The zone's offset, from one second in UTC up to another.
  std::int64_t offset_ = 0, offset_begin_ = INT64_MIN, offset_end_ = INT64_MAX;
};

}  // namespace tenfill
