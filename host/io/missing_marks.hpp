#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "tenfill/io.hpp"

namespace tenfill {

/// Recognises the user's marks for a missing cell, and counts the matches of each.
class MarkMatcher {
 public:
  /// Values that are float32 hold a mark as it was rounded.
  explicit MarkMatcher(const MissingMarks& marks, bool is_float32 = false);

  bool any() const { return !marks_.empty(); }

  /// A quick test of a value that was rounded. If it passes, `matches` decides.
  bool may_match(float value) const {
    for (const Range& range : ranges_) {  // NOLINT(readability-use-anyofallof): not inlined.
      if (value >= range.lowest && value <= range.highest) return true;
    }
    return false;
  }

  bool matches(double number);
  bool matches(std::string_view word);

  /// For each mark.
  std::vector<std::uint64_t>& counts() { return counts_; }

 private:
  struct Range {
    float lowest, highest;
  };
  struct Mark {
    std::string word;
    double number;  ///< NaN if it is none.
  };

  std::vector<Mark> marks_;
  std::vector<Range> ranges_;
  std::vector<std::uint64_t> counts_;
};

}  // namespace tenfill
