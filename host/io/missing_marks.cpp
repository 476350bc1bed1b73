#include "io/missing_marks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "data/words.hpp"
#include "io/digits.hpp"

namespace tenfill {
namespace {

/// A huge mark, such as NetCDF's 9.96921e+36, is known to people only by its first six digits.
double leeway(double mark) { return std::abs(mark) >= 1e16 ? 1e-5 * std::abs(mark) : 0; }

float rounded(double number) {
  constexpr double kLargest = std::numeric_limits<float>::max();
  return static_cast<float>(std::clamp(number, -kLargest, kLargest));
}

}  // namespace

MissingMarks::MissingMarks(double number) : vector{fmt::to_string(number)} {}

MarkMatcher::MarkMatcher(const MissingMarks& marks, bool is_float32) : counts_(marks.size()) {
  for (const std::string& text : marks) {
    std::string with_point(trim(text));
    std::ranges::replace(with_point, ',', '.');
    double number = 0;
    if (read_number(with_point, number) != std::errc{}) number = NAN;
    if (is_float32 && std::isfinite(number)) number = rounded(number);
    marks_.push_back({std::string(trim(text)), number});
    if (std::isfinite(number))
      ranges_.push_back({rounded(number - leeway(number)), rounded(number + leeway(number))});
  }
}

bool MarkMatcher::matches(double number) {
  for (std::size_t n = 0; n < marks_.size(); ++n) {
    const double mark = marks_[n].number;
    // -999.9 may have passed through a float32 on its way here. 99999999 is not 1e8, though.
    const bool is_alike =
        std::isfinite(mark) && (std::abs(number - mark) <= leeway(mark) ||
                                (mark != std::floor(mark) && rounded(number) == rounded(mark)));
    if (number == mark || is_alike) return ++counts_[n] > 0;
  }
  return false;
}

bool MarkMatcher::matches(std::string_view word) {
  for (std::size_t n = 0; n < marks_.size(); ++n) {
    if (same_letters(word, marks_[n].word)) return ++counts_[n] > 0;
  }
  return false;
}

}  // namespace tenfill
