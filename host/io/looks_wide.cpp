#include "io/looks_wide.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "data/time_order.hpp"
#include "io/settle_schema.hpp"
#include "io/values.hpp"

namespace tenfill {
namespace {

enum class Content : std::uint8_t { kText, kConstant, kWholeNumbers, kDecimals, kGaps };

Content content_of(const std::vector<std::string>& texts, MarkMatcher& marks) {
  std::size_t gaps = 0;
  std::size_t words = 0;
  bool has_decimals = false;
  for (const std::string& text : texts) {
    if (means_missing(text) || marks.matches(text)) {
      ++gaps;
    } else if (!is_number(text)) {
      ++words;
    } else if (const std::size_t mark = text.find_last_of(".,"); mark != std::string::npos) {
      has_decimals = has_decimals || text.find_first_not_of('0', mark + 1) != std::string::npos;
    }
  }
  // A few words among decimals are more likely marks for missing cells, which the parser will name.
  if (words > (has_decimals ? texts.size() / 2 : 0)) return Content::kText;
  if (gaps > 0) return Content::kGaps;
  if (texts.size() > 1 && std::ranges::count(texts, texts.front()) == std::ssize(texts))
    return Content::kConstant;
  return has_decimals ? Content::kDecimals : Content::kWholeNumbers;
}

/// Whether there are enough times to tell, and most are one step apart, give or take a tenth.
bool is_regular(std::vector<double> keys) {
  constexpr std::size_t kLeastTimes = 12;
  if (keys.size() < kLeastTimes) return false;
  std::ranges::sort(keys);
  std::vector<double> steps(keys.size() - 1);
  for (std::size_t n = 0; n < steps.size(); ++n) steps[n] = keys[n + 1] - keys[n];
  std::ranges::sort(steps);
  return steps[steps.size() * 5 / 8] <= 1.11 * steps[steps.size() / 8];
}

}  // namespace

Layout guess_layout(SampleRows rows, const std::vector<std::string>& times,
                    std::span<const std::size_t> series, const MissingMarks& marks) {
  // The hour that repeats in autumn may be among them.
  if (series.size() < 2 || rows.empty() ||
      10 * std::set(times.begin(), times.end()).size() < 9 * times.size()) {
    return Layout::kLong;
  }
  const bool are_dates = mostly(times, is_sure_date);
  const TimeKeys keys = time_keys(times);
  const bool run_one_way =
      keys && times.size() > 1 &&
      (std::ranges::is_sorted(*keys) || std::ranges::is_sorted(*keys, std::greater()));
  if (!are_dates && !run_one_way) return Layout::kLong;

  MarkMatcher matcher(marks);
  if (content_of(column_texts(rows, series.back()), matcher) == Content::kText)
    return Layout::kLong;
  // The last column holds values in either layout, so only those before it tell.
  const std::size_t telling = series.size() - 1;
  std::map<Content, std::size_t> counts;
  for (const std::size_t column : series.first(telling))
    ++counts[content_of(column_texts(rows, column), matcher)];
  if (counts[Content::kText] > 0) return Layout::kLong;
  if (counts[Content::kGaps] > 0 || counts[Content::kDecimals] == telling) return Layout::kWide;

  // A long table that is sorted by its ids begins with ids that do not change.
  if (counts[Content::kConstant] > 0 && counts[Content::kDecimals] == 0 && telling <= 2)
    return Layout::kLong;
  if (!are_dates && counts[Content::kDecimals] == 0) return Layout::kLong;
  // Dates that may have the day or the month first have no keys.
  const bool is_series = keys ? is_regular(*keys) : counts[Content::kDecimals] > 0;
  return is_series ? Layout::kWide : Layout::kUnclear;
}

}  // namespace tenfill
