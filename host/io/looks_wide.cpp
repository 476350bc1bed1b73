#include "io/looks_wide.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "data/decimal.hpp"
#include "data/time_order.hpp"
#include "io/choose_columns.hpp"
#include "io/settle_schema.hpp"
#include "io/values.hpp"

namespace tenfill {
namespace {

enum class Content : std::uint8_t {
  kText,
  kConstant,
  kFewNumbers,    ///< As ids and versions are.
  kWholeNumbers,  ///< Counts, or many ids.
  kDecimals,
  kGaps,
};

bool has_fraction(std::string number) {
  if (!contains(number, '.')) std::ranges::replace(number, ',', '.');
  std::erase(number, ',');
  const std::optional<Decimal> exact = parse_decimal(number);
  return !exact || exact->point < exact->digits();
}

std::size_t count_distinct(const std::vector<std::string>& texts) {
  return std::set(texts.begin(), texts.end()).size();
}

bool runs_one_way(const TimeKeys& keys) {
  return keys && keys->size() > 1 &&
         (std::ranges::is_sorted(*keys) || std::ranges::is_sorted(*keys, std::greater()));
}

Content content_of(const std::vector<std::string>& texts, MarkMatcher& marks) {
  constexpr std::size_t kFew = 12;
  std::size_t gaps = 0;
  std::size_t words = 0;
  bool has_decimals = false;
  for (const std::string& text : texts) {
    if (means_missing(text) || marks.matches(text)) {
      ++gaps;
    } else if (!is_number(text)) {
      ++words;
    } else {
      has_decimals = has_decimals || has_fraction(text);
    }
  }
  // A few words among decimals are more likely marks for missing cells, which the parser will name.
  if (words > (has_decimals ? texts.size() / 2 : 0)) return Content::kText;
  if (gaps > 0) return Content::kGaps;
  const std::size_t distinct = count_distinct(texts);
  if (distinct == 1 && texts.size() > 1) return Content::kConstant;
  if (distinct <= std::min(kFew, texts.size() / 2)) return Content::kFewNumbers;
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

/// As a coordinate does that is run through again for each of the other ids.
bool rises_but_for_restarts(const std::vector<std::string>& numbers) {
  std::vector<std::string> with_points = numbers;
  for (std::string& number : with_points) std::ranges::replace(number, ',', '.');
  const TimeKeys keys = time_keys(with_points);
  if (!keys) return false;
  std::vector<double> steps;
  for (std::size_t n = 1; n < keys->size(); ++n) {
    if ((*keys)[n] != (*keys)[n - 1]) steps.push_back((*keys)[n] - (*keys)[n - 1]);
  }
  const auto is_like_the_first = [&](double step) {
    return std::abs(step / steps.front() - 1) < 0.01;
  };
  return runs_one_way(keys) ||
         4 * std::ranges::count_if(steps, is_like_the_first) > 3 * std::ssize(steps);
}

/// Enough for chance not to make ids look like measurements.
constexpr std::size_t kEnoughRows = 20;

/// For measurements beside a first column that has no order which tenfill knows.
Arrangement layout_beside_names(const std::vector<std::string>& names) {
  if (names.size() >= kEnoughRows && !mostly(names, is_number)) return Arrangement::kWide;
  const auto may_be_time = [](const std::string& name) {
    return std::ranges::count_if(name, is_digit) >= 4;
  };
  return std::ranges::all_of(names, may_be_time) && names.size() > 2 ? Arrangement::kUnclear
                                                                     : Arrangement::kLong;
}

/// For dates beside columns that hold either ids or counts. `counts` has how many hold what.
Arrangement layout_of_whole_numbers(const std::map<Content, std::size_t>& counts,
                                    bool has_every_step, const ReadOptions& options) {
  std::size_t ids = 1;
  for (const auto& [content, count] : counts) ids += count;
  // A long table that is sorted by its ids begins with some that do not change.
  if (ids <= kUsualModes && counts.contains(Content::kConstant)) return Arrangement::kLong;
  if (options.bin_seconds != 0) return has_every_step ? Arrangement::kUnclear : Arrangement::kLong;
  return has_every_step && ids > kUsualModes ? Arrangement::kWide : Arrangement::kUnclear;
}

}  // namespace

Arrangement guess_arrangement(SampleRows rows, const std::vector<std::string>& times,
                              std::span<const std::size_t> series, const ReadOptions& options) {
  // The hour that repeats in autumn may be among them.
  if (series.size() < 2 || rows.empty() || 10 * count_distinct(times) < 9 * times.size())
    return Arrangement::kLong;
  MarkMatcher matcher(options.missing);
  const Content last = content_of(column_texts(rows, series.back()), matcher);
  // The last column holds values in either layout, so only those before it tell.
  const std::size_t telling = series.size() - 1;
  std::map<Content, std::size_t> counts;
  for (const std::size_t column : series.first(telling))
    ++counts[content_of(column_texts(rows, column), matcher)];
  if (last == Content::kText || counts[Content::kText] > 0) return Arrangement::kLong;

  const bool are_measured = counts[Content::kGaps] > 0 || counts[Content::kDecimals] == telling;
  const bool are_dates = mostly(times, is_sure_date);
  const TimeKeys keys = time_keys(times);
  if (!are_dates && !runs_one_way(keys))
    return are_measured ? layout_beside_names(times) : Arrangement::kLong;
  if (are_measured) return Arrangement::kWide;

  // Dates that may have the day or the month first have no keys.
  const bool has_every_step = keys && is_regular(*keys);
  if (counts[Content::kDecimals] > 0)
    return has_every_step || !keys ? Arrangement::kWide : Arrangement::kUnclear;
  return are_dates ? layout_of_whole_numbers(counts, has_every_step, options) : Arrangement::kLong;
}

bool looks_measured(const std::vector<std::string>& texts) {
  const MissingMarks no_marks;
  MarkMatcher marks(no_marks);
  std::vector<std::string> values = texts;
  std::erase_if(values, means_missing);
  return values.size() >= kEnoughRows && content_of(values, marks) == Content::kDecimals &&
         4 * count_distinct(values) > values.size() && !mostly(values, is_recent_time) &&
         !rises_but_for_restarts(values);
}

}  // namespace tenfill
