#include "hinge/intercept.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "hinge/rows.hpp"

namespace tenfill::hinge {

// The centres and the constant come from the least and the greatest values, which unlike sums do
// not depend on the order of the rows.
WithIntercept::WithIntercept(const Examples& source) : centres_(source.features.size()) {
  check_for_training(source);
  const std::size_t rows = source.labels.size();
  const auto width = static_cast<std::uint32_t>(source.features.size());
  struct Range {
    double least = kLargestNumber, most = -kLargestNumber;
    std::size_t count = 0;
  };
  std::vector<Range> ranges(width);
  for (std::size_t at = 0; at < source.values.size(); ++at) {
    Range& range = ranges[source.columns[at]];
    range = {std::min(range.least, source.values[at]), std::max(range.most, source.values[at]),
             range.count + 1};
  }
  for (std::size_t j = 0; j < width; ++j) {
    const auto [least, most, count] = ranges[j];
    // A feature around 0 needs no centre, and one of a single value stays, as the user's intercept.
    if (count == rows && least < most && (least > 0 || most < 0)) centres_[j] = (least + most) / 2;
    if (count > 0)
      constant_ =
          std::max({constant_, std::abs(least - centres_[j]), std::abs(most - centres_[j])});
  }

  examples_.features.resize(width + 1);
  std::iota(examples_.features.begin(), examples_.features.end(), std::uint64_t{0});
  examples_.labels = source.labels;
  examples_.columns.reserve(source.columns.size() + rows);
  examples_.values.reserve(source.values.size() + rows);
  for (std::size_t row = 0; row < rows; ++row) {
    for (std::size_t at = source.starts[row]; at < source.starts[row + 1]; ++at) {
      examples_.columns.push_back(source.columns[at]);
      examples_.values.push_back(source.values[at] - centres_[source.columns[at]]);
    }
    examples_.columns.push_back(width);
    examples_.values.push_back(constant_);
    examples_.starts.push_back(examples_.values.size());
  }
}

double WithIntercept::intercept(std::span<const double> weights) const {
  return weights.back() * constant_ -
         std::inner_product(centres_.begin(), centres_.end(), weights.begin(), 0.0);
}

}  // namespace tenfill::hinge
